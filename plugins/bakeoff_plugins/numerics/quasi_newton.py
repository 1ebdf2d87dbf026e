"""Descent by relative steps W <- exp(D) W: L-BFGS, preconditioned by each pair of outputs' own curvature.

After Ablin, Cardoso and Gramfort 2018, but steps are judged by the slope at their end rather than by the
loss. That needs no logarithms, and holds in single precision long after changes in the loss have drowned.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bakeoff_plugins.numerics.separation import Solution
from bakeoff_plugins.numerics.validation import Floats
from bakeoff_plugins.numerics.whitening import White

MEMORY = 10
LEAST_CURVATURE = 0.01
LONGEST_STEP = 0.5
TRIES = 6
ROUGH_TOL = 1e-3
SINGLE_PRECISION_TOL = 1e-6


@dataclass(frozen=True, eq=False)
class Slope:
    unmixing: Floats  # where it was taken, which may be a rescaling of where it was asked for
    gradient: Floats  # E[f(y_i) y_j] - I
    curvatures: Floats  # E[f'(y_i) y_j^2]
    switched: bool = False  # some output has just changed its f, so earlier slopes are of another surface

    @property
    def steepness(self) -> float:
        """The largest gradient, discounted where a very sparse source lets a rounding error tilt it."""
        return float((np.abs(self.gradient) / np.maximum(1, self.curvatures / 10)).max())


class TailSwitch:
    """Whether each output counts as heavy-tailed (super-Gaussian).

    Every change of mind takes stronger evidence than the last, or a nearly Gaussian output would waver
    for ever.
    """

    def __init__(self, count: int):
        self.heavy: NDArray[np.bool_] = np.ones(count, bool)
        self._changes = np.zeros(count)

    def update(self, evidence: Floats) -> bool:
        """Take evidence of heavy tails, in standard errors, and say whether any output changed sides."""
        changed = np.where(self.heavy, -evidence, evidence) > 0.1 * self._changes
        self.heavy ^= changed
        self._changes += changed
        return bool(changed.any())


def precise_enough(white: White, tol: float) -> White:
    """The signals, in double precision if a gradient as small as `tol` would be lost in single."""
    return white.astype("float64") if tol < SINGLE_PRECISION_TOL else white


def _newton_step(gradient: Floats, curvatures: Floats) -> Floats:
    """Solve [[h_ij, 1], [1, h_ji]] for each pair, after lifting its lower eigenvalue clear of zero."""
    lowest = (curvatures + curvatures.T - np.sqrt((curvatures - curvatures.T) ** 2 + 4)) / 2
    lifted = curvatures + np.maximum(LEAST_CURVATURE - lowest, 0)
    step = (lifted.T * gradient - gradient.T) / (lifted * lifted.T - 1)
    np.fill_diagonal(step, gradient.diagonal() / (curvatures.diagonal() + 1))
    return step


def _direction(here: Slope, memory: deque[tuple[Floats, Floats, float]]) -> Floats:
    rest, weights = here.gradient, []
    for step, change, product in reversed(memory):
        weights.append(np.vdot(step, rest) / product)
        rest = rest - weights[-1] * change
    direction = _newton_step(rest, here.curvatures)
    for (step, change, product), weight in zip(memory, reversed(weights), strict=True):
        direction += (weight - np.vdot(change, direction) / product) * step
    return -direction


def descend(slope_at: Callable[[Floats], Slope], start: Floats, max_iter: int, tol: float) -> Solution:
    """Step until no entry of the relative gradient exceeds `tol`."""
    here, iterations = slope_at(start), 0
    memory: deque[tuple[Floats, Floats, float]] = deque(maxlen=MEMORY)
    while here.steepness >= tol and iterations < max_iter:
        iterations += 1
        step = _direction(here, memory)
        step *= LONGEST_STEP / np.sqrt(np.vecdot(step, step).max(initial=LONGEST_STEP**2))
        for attempt in range(TRIES):
            moved = step @ here.unmixing
            there = slope_at(here.unmixing + moved + step @ moved / 2)
            fall, rise = -np.vdot(here.gradient, step), np.vdot(there.gradient, step)
            if there.switched or rise <= 0.7 * fall or attempt == TRIES - 1:
                break
            step *= max(0.1, float(fall / (fall + rise)))  # to where the slope, if linear, is zero
        if there.switched or fall + rise <= 0:
            memory.clear()
        else:
            memory.append((step, there.gradient - here.gradient, float(fall + rise)))
        here = there
    return Solution(here.unmixing, max(iterations, 1), here.steepness < tol)
