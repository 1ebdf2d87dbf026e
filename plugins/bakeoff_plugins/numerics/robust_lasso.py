"""The lasso with one more atom for each pixel: min |y - x A - e|^2 / 2 + alpha (|x|_1 + |e|_1).

Most pixels' atoms are in use, too many for an active set. Eliminating e leaves a Huber loss on y - z, with
z = x A. ADMM (Parikh and Boyd's graph form) alternates between the two penalties, which act entry by entry,
and a projection onto z = x A, which is a matrix product for all targets at once.
"""

import numpy as np
from numpy.typing import NDArray

from bakeoff_plugins.numerics.distances import Indices, squared_norms
from bakeoff_plugins.numerics.validation import Floats

_CHECK_EVERY = 10
_RELAXATION = 1.7


def shrink(values: Floats, amount: float) -> Floats:
    return values - np.clip(values, -amount, amount)


class RobustLasso:
    """Codes over fixed atoms, to a relative duality gap of `tol`. Atoms and targets have length 1 or 0."""

    def __init__(self, atoms: Floats, alpha: float, tol: float, max_iter: int = 5000) -> None:
        count, width = atoms.shape
        self.atoms, self.alpha, self.tol, self.max_iter = atoms, alpha, tol, max_iter
        # ADMM is quickest with steps near the size of a typical coefficient and of a typical pixel's error.
        self.code_step, self.pixel_step = 0.02, 0.3 / np.sqrt(width)
        self.weight = self.code_step / self.pixel_step
        products = atoms @ atoms.T if count <= width else atoms.T @ atoms
        self.inverse = np.linalg.inv(np.eye(len(products)) + self.weight * products)

    def solve(self, targets: Floats) -> tuple[Floats, NDArray[np.bool_], Indices]:
        """The codes, whether each met the tolerance, and the iterations that each took."""
        codes = np.zeros((len(targets), len(self.atoms)))
        converged, iterations = np.zeros(len(targets), bool), np.zeros(len(targets), np.intp)
        pending: Indices = np.arange(len(targets))
        code_state: Floats = np.zeros_like(codes)
        pixel_state = np.zeros_like(targets)
        for iteration in range(1, self.max_iter + 1):
            # Each penalty's gradient times its step, taken implicitly.
            code_pull = np.clip(code_state, -self.code_step, self.code_step)
            pixel_pull = (pixel_state - targets) * (self.pixel_step / (self.alpha + self.pixel_step))
            np.clip(pixel_pull, -self.pixel_step, self.pixel_step, out=pixel_pull)
            x, z = code_state - code_pull, pixel_state - pixel_pull
            mirrored_x, mirrored_z = x - code_pull, z - pixel_pull
            fitted_x, fitted_z = self._project(mirrored_x, mirrored_z)
            code_state += _RELAXATION * (fitted_x - x)
            pixel_state += _RELAXATION * (fitted_z - z)
            if iteration % _CHECK_EVERY and iteration < self.max_iter:
                continue
            # Each target stops by itself, so its code does not depend on the batch.
            done = self._is_close(targets, x, (mirrored_z - fitted_z) / self.pixel_step)
            codes[pending], converged[pending], iterations[pending] = x, done, iteration
            pending, targets = pending[~done], targets[~done]
            code_state, pixel_state = code_state[~done], pixel_state[~done]
            if not len(pending):
                break
        return codes, converged, iterations

    def _project(self, x: Floats, z: Floats) -> tuple[Floats, Floats]:
        """The nearest pair with z = x A, in the metric of the two steps."""
        if len(self.inverse) == len(self.atoms):
            x = (x + self.weight * (z @ self.atoms.T)) @ self.inverse
            return x, x @ self.atoms
        shift = (z - x @ self.atoms) @ self.inverse
        return x + self.weight * (shift @ self.atoms.T), z - shift

    def _is_close(self, targets: Floats, codes: Floats, dual: Floats) -> NDArray[np.bool_]:
        """Whether the objective, over alpha, is within `tol` of the lower bound that `dual` proves."""
        errors = np.abs(targets - codes @ self.atoms)
        small = np.minimum(errors, self.alpha)
        objective = np.vecdot(small, errors - small / 2) / self.alpha + np.abs(codes).sum(axis=1)
        dual = dual / np.abs(np.hstack([dual, dual @ self.atoms.T])).max(axis=1, keepdims=True, initial=1)
        bound = np.vecdot(dual, targets) - self.alpha / 2 * squared_norms(dual)
        return objective - bound <= self.tol * objective
