"""Where the iterative separators start: a rotation, then a rough answer from a few of the samples."""

from collections.abc import Callable

import numpy as np

from bakeoff_plugins.numerics.separation import Solution
from bakeoff_plugins.numerics.validation import Floats
from bakeoff_plugins.numerics.whitening import White, power, scattered

THINNING = 8
LEAST_SAMPLES = 2000
LEAST_PER_COMPONENT = 80
ROUGH_ITERATIONS = 100


def nearest_rotation(matrix: Floats) -> Floats:
    """(M M')^(-1/2) M: orthonormal rows, none of them favoured."""
    values, vectors = np.linalg.eigh(matrix @ matrix.T)
    if values[0] > 1e-6 * values[-1]:
        return (vectors / np.sqrt(values)) @ (vectors.T @ matrix)
    left, _, right = np.linalg.svd(matrix)  # slower, but does not square the condition number
    return left @ right


def coarse_to_fine(
    solve: Callable[[White, Floats, int, float], Solution],
    white: White,
    start: Floats,
    max_iter: int,
    tol: float,
    rough_tol: float,
) -> Solution:
    """`solve(white, start, max_iter, tol)`, started from its rough answer on an eighth of the samples.

    That is done recursively, so the long search is made on few samples and only the last steps on all.
    """
    count, samples = white.shape
    fewer = samples // THINNING
    if fewer >= max(LEAST_SAMPLES, LEAST_PER_COMPONENT * count):
        thinned = white.take(scattered(samples, fewer), axis=1)
        covariance = (thinned @ thinned.T).astype(np.float64) / fewer
        if np.linalg.eigvalsh(covariance)[0] > 0.1:  # else the thinning has missed a source of rare bursts
            rewhiten = power(covariance, -0.5)
            thinned = rewhiten.astype(white.dtype) @ thinned
            rough = coarse_to_fine(
                solve, thinned, start, min(max_iter, ROUGH_ITERATIONS), max(tol, rough_tol), rough_tol
            )
            start = rough.unmixing @ rewhiten
    return solve(white, start, max_iter, tol)
