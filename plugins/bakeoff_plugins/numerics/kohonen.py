"""The two rules that train a Kohonen map. Weights are (rows, columns, features), and change in place."""

import numpy as np
from scipy import sparse

from bakeoff_plugins.numerics.compiling import cached_njit
from bakeoff_plugins.numerics.distances import TIE, Indices
from bakeoff_plugins.numerics.neighbours import nearest_rows
from bakeoff_plugins.numerics.validation import Floats

_UNREACHED = 1e-8  # a unit on which the samples weigh less than this stays where it is
# Units around a lone sample converge on it, until rounding decides between them. So each epoch adds back
# this share of where they started.
_TRACE = 1e-6


def initial_weights(X: Floats, shape: tuple[int, int], rng: np.random.RandomState) -> Floats:
    """A sheet laid near the principal plane, the long side first, so that the map starts in order.

    A few power iterations find the plane: on whitened data, rounding would choose exact eigenvectors.
    The samples must be in random order.
    """
    mean = X[:500].mean(axis=0)
    rest = X[:500] - mean
    # A little of the samples themselves tells apart the units that data on a line would make alike.
    weights = mean + 0.01 * rest[rng.randint(len(rest), size=shape)]
    for side in (0, 1) if shape[0] >= shape[1] else (1, 0):
        scores = rng.standard_normal(len(rest))
        for _ in range(6):
            scores = rest @ (scores @ rest)
            scores /= np.linalg.norm(scores) or 1
        axis = scores @ rest
        rest -= np.outer(scores, axis)
        steps = (np.arange(shape[side]) + 0.5) / shape[side] * 2 - 1
        weights += np.expand_dims(np.outer(steps, axis * np.sqrt(3 / len(rest))), 1 - side)
    return weights


def radii(shape: tuple[int, int], sigma: float, steps: int) -> Floats:
    """The neighbourhood's width at each step: wide to order the map, and `sigma` for the last tenth."""
    start = max(max(shape) / 5, sigma)
    to_go = np.maximum(1 - np.arange(1, steps + 1) / (0.9 * steps), 0)
    return sigma * (start / sigma) ** to_go


def spread(values: Floats, shape: tuple[int, int], sigma: float, stride: int = 1) -> Floats:
    """Each unit's Gaussian-weighted sum of `values`, which has a row for every unit of `_lattice`."""
    kernels = []
    for length in shape:  # a Gaussian on the map is the product of one on each side
        positions = np.arange(length)
        exponents = 0.5 * ((positions[:, None] - positions[_lattice(length, stride)]) / sigma) ** 2
        kernels.append(np.exp(-exponents) * (exponents < 200))  # subnormal products would be slow
    down, across = kernels
    values = across @ values.reshape(down.shape[1], across.shape[1], -1)
    return (down @ values.reshape(len(values), -1)).reshape(*shape, -1)


def _lattice(length: int, stride: int) -> slice:
    """Every `stride`-th position, centred."""
    return slice((length - 1) % stride // 2, None, stride)


def train_batch(weights: Floats, X: Floats, sigma: float, learning_rate: float, epochs: int) -> None:
    """Each epoch moves every unit towards the samples' mean, weighted by how near they landed.

    The samples must be in random order.
    """
    rows, columns, width = weights.shape
    trace = _TRACE * weights
    for radius in radii((rows, columns), sigma, epochs):
        # A wide neighbourhood blurs where a sample lands and averages many of them. So while it is still
        # shrinking, a coarser lattice of units competes, for fewer samples.
        stride = max(int(2 * radius), 1) if radius > sigma else 1
        rivals = weights[_lattice(rows, stride), _lattice(columns, stride)].reshape(-1, width)
        count = min(len(X), max(200, 8 * len(rivals))) if stride > 1 else len(X)
        winners = nearest_rows(X[:count], rivals)[:, 0]
        landed = sparse.csc_array((np.ones(count), winners, np.arange(count + 1)), shape=(len(rivals), count))
        totals = np.column_stack([landed @ X[:count], np.bincount(winners, minlength=len(rivals))])
        totals = spread(totals, (rows, columns), radius, stride)
        sums, mass = totals[..., :-1], totals[..., -1:]
        rate = learning_rate * (mass > _UNREACHED)
        weights *= 1 - rate
        weights += sums * (rate / np.maximum(mass, _UNREACHED))
        weights += trace


def train_online(
    weights: Floats, X: Floats, sigma: float, learning_rate: float, epochs: int, rng: np.random.RandomState
) -> None:
    """Each sample in turn pulls its winner and the winner's neighbours, at a rate that falls to nothing."""
    steps, trace = epochs * len(X), _TRACE * weights
    widths = radii((weights.shape[0], weights.shape[1]), sigma, steps).reshape(epochs, -1)
    rates = np.linspace(learning_rate, 0, steps, endpoint=False).reshape(epochs, -1)
    for epoch in range(epochs):
        _online_epoch(weights, X, rng.permutation(len(X)), widths[epoch], rates[epoch])
        weights += trace


@cached_njit(fastmath=True, error_model="numpy")
def _online_epoch(weights: Floats, X: Floats, order: Indices, widths: Floats, rates: Floats) -> None:
    rows, columns, width = weights.shape
    for step in range(len(order)):
        sample, least, row, column = order[step], 1e300, 0, 0
        for i in range(rows):
            for j in range(columns):
                squared = 0.0
                for k in range(width):
                    squared += (X[sample, k] - weights[i, j, k]) ** 2
                if squared < least * (1 - TIE) - TIE:
                    least, row, column = squared, i, j
        for i in range(rows):
            for j in range(columns):
                exponent = ((i - row) ** 2 + (j - column) ** 2) / (2 * widths[step] ** 2)
                if exponent < 12:  # beyond this the pull is a few millionths
                    pull = rates[step] * np.exp(-exponent)
                    for k in range(width):
                        weights[i, j, k] += pull * (X[sample, k] - weights[i, j, k])


def u_matrix(weights: Floats) -> Floats:
    """Each unit's mean distance to the units above, below and beside it."""
    total, count = np.zeros((2, *weights.shape[:2]))
    for units, sums, counts in (weights, total, count), (weights.swapaxes(0, 1), total.T, count.T):
        gaps = np.linalg.norm(units[1:] - units[:-1], axis=2)
        for ends in slice(1, None), slice(None, -1):
            sums[ends] += gaps
            counts[ends] += 1
    return total / np.maximum(count, 1)
