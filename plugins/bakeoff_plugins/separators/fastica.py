"""FastICA (Hyvärinen 1999): w <- E[z g(w'z)] - E[g'(w'z)] w, then orthonormalise."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.utils import check_random_state

import bakeoff
from bakeoff_plugins.numerics.separation import Separator, Solution, check_stopping
from bakeoff_plugins.numerics.threads import in_parallel, summed
from bakeoff_plugins.numerics.validation import Floats, check_choice
from bakeoff_plugins.numerics.warm_start import coarse_to_fine, nearest_rotation
from bakeoff_plugins.numerics.whitening import White, blocks

Nonlinearity = Callable[[White], White]  # overwrites y with g(y), and returns each row's sum of g'(y)

ROUGH_TOL = 1e-4
PATIENCE = 20


def logcosh(y: White) -> White:
    np.tanh(y, out=y)
    return y.shape[1] - np.vecdot(y, y)


def exp(y: White) -> White:
    squares = np.square(y)
    bell = np.exp(-0.5 * np.minimum(squares, 100))  # the cap keeps clear of slow subnormal numbers
    y *= bell
    return np.vecdot(1 - squares, bell)


def cube(y: White) -> White:
    slopes = 3 * np.vecdot(y, y)
    y *= np.square(y)
    return slopes


def update(g: Nonlinearity, white: White, rows: Floats) -> Floats:
    """E[z g(w'z)] - E[g'(w'z)] w, for each row w."""
    weights = rows.astype(white.dtype)

    def sums(run: list[slice]) -> tuple[Floats, Floats]:
        products, slopes = np.zeros(rows.shape), np.zeros(len(rows))
        for block in run:
            y = weights @ white[:, block]
            slopes += g(y)
            products += y @ white[:, block].T
        return products, slopes

    products, slopes = summed(in_parallel(sums, blocks(white.shape[1], len(rows))))
    return (products - slopes[:, None] * rows) / white.shape[1]


def fixed_point(
    g: Nonlinearity,
    white: White,
    start: Floats,
    max_iter: int,
    tol: float,
    orthonormalise: Callable[[Floats], Floats] = nearest_rotation,
) -> Solution:
    """Iterate until the rule turns no row by more than `tol`, as 1 - cosine."""
    rows, share, least, waited = orthonormalise(start), 1.0, np.inf, 0
    for iteration in range(1, max_iter + 1):
        target = orthonormalise(update(g, white, rows))
        cosines = np.vecdot(target, rows)
        turn = 1 - np.abs(cosines).min()
        if turn < tol:
            return Solution(target, iteration)
        # Where the model fits badly, whole steps can circle for ever. Shorter ones rest at the same points.
        least, waited = (turn, 0) if turn < least else (least, waited + 1)
        if waited == PATIENCE:
            share, least = max(share / 2, 0.25), np.inf
        if share < 1:
            target = orthonormalise((1 - share) * rows + np.copysign(share, cosines)[:, None] * target)
        rows = target
    return Solution(rows, max_iter, converged=False)


def _unit_within(free: Floats, row: Floats) -> Floats:
    """The row's direction within the span of the orthonormal rows of `free`."""
    coordinates = row @ free.T
    length = np.linalg.norm(coordinates)
    return coordinates / length @ free if length > 0 else free[:1]


def deflation(g: Nonlinearity, white: White, start: Floats, max_iter: int, tol: float) -> Solution:
    """One row at a time, each kept orthogonal to those before it."""
    free, found = np.eye(len(start)), []
    for row in start:
        found.append(fixed_point(g, white, row[None], max_iter, tol, partial(_unit_within, free)))
        free = np.linalg.qr(free @ found[-1].unmixing.T, mode="complete")[0][:, 1:].T @ free
    return Solution(
        np.vstack([one.unmixing for one in found]),
        max(one.iterations for one in found),
        all(one.converged for one in found),
    )


CONTRASTS = {"logcosh": logcosh, "exp": exp, "cube": cube}
ALGORITHMS = {"symmetric": fixed_point, "deflation": deflation}


class FastICA(Separator):
    """Fixed-point ICA: the rotation that makes every source least Gaussian.

    Fast and accurate on peaked and flat sources alike, and the one to start with. Its sources are
    exactly uncorrelated.

    n_components: a count, a share of the variance (below 1), or None to count the sources.
    contrast: logcosh (general), exp (least swayed by outliers) or cube (kurtosis).
    algorithm: symmetric finds all sources together; deflation one by one, handing on its errors.
    max_iter, tol: stop when no direction turns by more than tol, as 1 - cosine.
    random_state: seeds the starting rotation.
    """

    def __init__(
        self,
        n_components: float | None = None,
        contrast: str = "logcosh",
        algorithm: str = "symmetric",
        max_iter: int = 1000,
        tol: float = 1e-7,
        random_state: int | None = 0,
    ):
        self.n_components = n_components
        self.contrast = contrast
        self.algorithm = algorithm
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _check_parameters(self) -> None:
        check_choice("contrast", self.contrast, tuple(CONTRASTS))
        check_choice("algorithm", self.algorithm, tuple(ALGORITHMS))
        check_stopping(self.max_iter, self.tol)

    def _separate(self, white: White) -> Solution:
        start = check_random_state(self.random_state).standard_normal((len(white), len(white)))
        solve = partial(ALGORITHMS[self.algorithm], CONTRASTS[self.contrast])
        return coarse_to_fine(solve, white, start, self.max_iter, self.tol, ROUGH_TOL)


@bakeoff.hookimpl
def separator() -> dict[str, type]:
    return {"fastica": FastICA}
