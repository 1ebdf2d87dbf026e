"""Infomax (Bell and Sejnowski 1995; extended by Lee, Girolami and Sejnowski 1999).

The outputs' entropy is greatest where the relative gradient E[f(y) y'] - I is zero.
"""

import numpy as np
from sklearn.utils import check_random_state

import bakeoff
from bakeoff_plugins.numerics.moments import output_moments, tanh
from bakeoff_plugins.numerics.quasi_newton import ROUGH_TOL, Slope, TailSwitch, descend, precise_enough
from bakeoff_plugins.numerics.separation import Separator, Solution, check_stopping
from bakeoff_plugins.numerics.validation import Floats, check_choice
from bakeoff_plugins.numerics.warm_start import coarse_to_fine, nearest_rotation
from bakeoff_plugins.numerics.whitening import White

GAUSSIAN_SPREAD = 0.33  # of sech^2(y) E[y^2] - y tanh y, for one Gaussian sample


def logistic_infomax(white: White, start: Floats, max_iter: int, tol: float) -> Solution:
    """The logistic density: f(y) = tanh(y / 2)."""

    def slope_at(unmixing: Floats) -> Slope:
        expected = output_moments(white, unmixing / 2, tanh)
        return Slope(unmixing, 2 * expected.products - np.eye(len(white)), 2 * expected.curvatures)

    return descend(slope_at, start, max_iter, tol)


def extended_infomax(white: White, start: Floats, max_iter: int, tol: float) -> Solution:
    """f(y) = y + tanh y for a peaked source and y - tanh y for a flat one: whichever is stable."""
    count, samples = white.shape
    tails = TailSwitch(count)

    def slope_at(unmixing: Floats) -> Slope:
        expected = output_moments(white, unmixing, tanh)
        covariance = unmixing @ unmixing.T
        stability = expected.slopes * covariance.diagonal() - expected.products.diagonal()
        switched = tails.update(stability * np.sqrt(samples) / GAUSSIAN_SPREAD)
        sides = np.where(tails.heavy, 1.0, -1.0)[:, None]
        gradient = covariance + sides * expected.products - np.eye(count)
        return Slope(unmixing, gradient, covariance.diagonal() + sides * expected.curvatures, switched)

    return descend(slope_at, start, max_iter, tol)


class Infomax(Separator):
    """Maximum-entropy ICA (Bell and Sejnowski), by quasi-Newton steps.

    The usual choice for EEG and other real recordings. It does not force its sources to be uncorrelated,
    and it converges where the model fits only roughly.

    n_components: a count, a share of the variance (below 1), or None to count the sources.
    extended: model each source as peaked or flat, as it proves to be. False is the logistic density,
        which parts peaked (super-Gaussian) sources only.
    max_iter, tol: stop when no entry of the relative gradient exceeds tol.
    random_state: seeds the starting rotation.
    """

    def __init__(
        self,
        n_components: float | None = None,
        extended: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-6,
        random_state: int | None = 0,
    ):
        self.n_components = n_components
        self.extended = extended
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _check_parameters(self) -> None:
        check_choice("extended", self.extended, (True, False))
        check_stopping(self.max_iter, self.tol)

    def _separate(self, white: White) -> Solution:
        start = nearest_rotation(check_random_state(self.random_state).standard_normal((len(white),) * 2))
        solve = extended_infomax if self.extended else logistic_infomax
        return coarse_to_fine(
            solve, precise_enough(white, self.tol), start, self.max_iter, self.tol, ROUGH_TOL
        )


@bakeoff.hookimpl
def separator() -> dict[str, type]:
    return {"infomax": Infomax}
