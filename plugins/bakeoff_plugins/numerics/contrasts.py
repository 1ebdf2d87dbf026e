"""The nonlinear statistics that iterative separators drive to zero, and a cheap start for the iteration."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bakeoff_plugins.numerics.separation import Solution
from bakeoff_plugins.numerics.validation import Floats
from bakeoff_plugins.numerics.whitening import White, blocks, power, scattered

Nonlinearity = Callable[[White], tuple[White, White]]  # y -> g(y), g'(y)

THINNING = 8
LEAST_SAMPLES = 2000
LEAST_PER_COMPONENT = 200
ROUGH_ITERATIONS = 100


def tanh(y: White) -> tuple[White, White]:
    value = np.tanh(y)
    slope = np.square(value)
    return value, np.subtract(1, slope, out=slope)


def gaussian(y: White) -> tuple[White, White]:
    squares = np.square(y)
    bell = np.exp(-0.5 * np.minimum(squares, 100))  # the cap keeps clear of slow subnormal numbers
    return y * bell, (1 - squares) * bell


def cube(y: White) -> tuple[White, White]:
    squares = np.square(y)
    return squares * y, np.multiply(squares, 3, out=squares)


@dataclass(frozen=True, eq=False)
class Moments:
    """Averages over the samples z and their outputs y = W z."""

    products: Floats  # E[g(y) z']
    slopes: Floats  # E[g'(y)]
    curvatures: Floats  # E[g'(y_i) y_j^2], where asked for


def moments(white: White, unmixing: Floats, g: Nonlinearity, *, curvatures: bool = False) -> Moments:
    """One pass over the data. Single precision within a block errs by about 1e-7, far less than sampling."""
    outputs, samples = len(unmixing), white.shape[1]
    products, slopes, bends = np.zeros(unmixing.shape), np.zeros(outputs), np.zeros((outputs, outputs))
    weights = unmixing.astype(white.dtype)
    for block in blocks(samples, outputs):
        z = white[:, block]
        y = weights @ z
        value, slope = g(y)
        products += value @ z.T
        slopes += slope @ np.ones(z.shape[1], z.dtype)
        if curvatures:
            bends += slope @ np.square(y, out=y).T
    return Moments(products / samples, slopes / samples, bends / samples)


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
