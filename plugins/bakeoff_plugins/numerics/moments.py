"""Higher-order statistics of whitened signals, each from one pass over them.

Sums within a block are in single precision, which errs by about 1e-7: far less than sampling does.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bakeoff_plugins.numerics.threads import in_parallel, summed
from bakeoff_plugins.numerics.validation import Floats
from bakeoff_plugins.numerics.whitening import White, blocks

Nonlinearity = Callable[[White, White], tuple[White, White]]  # (y, y^2) -> f(y), f'(y)


def tanh(y: White, squares: White) -> tuple[White, White]:
    value = np.tanh(y, out=y)
    slope = np.square(value)
    return value, np.subtract(1, slope, out=slope)


def cube(y: White, squares: White) -> tuple[White, White]:
    return np.multiply(y, squares, out=y), 3 * squares


@dataclass(frozen=True, eq=False)
class Moments:
    products: Floats  # E[f(y_i) y_j]
    slopes: Floats  # E[f'(y_i)]
    curvatures: Floats  # E[f'(y_i) y_j^2]


def output_moments(white: White, unmixing: Floats, f: Nonlinearity) -> Moments:
    """Averages over the outputs y = W z."""
    count, samples = white.shape
    weights = unmixing.astype(white.dtype)

    def sums(run: list[slice]) -> tuple[Floats, ...]:
        products, slopes, curvatures = np.zeros((count, count)), np.zeros(count), np.zeros((count, count))
        for block in run:
            y = weights @ white[:, block]
            squares = np.square(y)
            value, slope = f(y, squares)
            products += value @ white[:, block].T
            slopes += slope.sum(axis=1)
            curvatures += slope @ squares.T
        return products, slopes, curvatures

    products, slopes, curvatures = summed(in_parallel(sums, blocks(samples, count)))
    return Moments(products @ unmixing.T / samples, slopes / samples, curvatures / samples)


def fourth_moment(white: White) -> Floats:
    """E[|z|^2 z z']."""
    count, samples = white.shape
    total = np.zeros((count, count))
    for block in blocks(samples, count):
        z = white[:, block]
        total += (z * np.square(z).sum(axis=0)) @ z.T
    return total / samples
