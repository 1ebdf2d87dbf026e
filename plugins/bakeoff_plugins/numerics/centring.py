"""Matrix products about the mean that keep their digits far from the origin, without copying the data."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from bakeoff_plugins.numerics.distances import nearby_origin, row_blocks, vector_blocks
from bakeoff_plugins.numerics.threads import in_parallel, summed
from bakeoff_plugins.numerics.validation import Floats

T = TypeVar("T")

WIDE = 512  # columns from which BLAS divides a product among its threads well


def check_squarable(X: Floats, sum_of_squares: float | None = None) -> None:
    """The sum saves a pass over X, where the caller has it."""
    if not 1e-280 < (np.vdot(X, X) if sum_of_squares is None else sum_of_squares) < 1e290 and X.any():
        raise ValueError("these values are too large or too small to square in float64: rescale them")


def _over_shifted(X: Floats, origin: Floats, work: Callable[[Iterator[tuple[slice, Floats]]], T]) -> list[T]:
    """`work` on runs of the rows of X - origin. In a run, each block overwrites the one before."""
    width = X.shape[1]
    blocks = list(row_blocks(len(X), 2 * width, width))
    height = max((rows.stop for rows in blocks[:1]), default=0)
    # numpy loops over each short row by itself, unless both operands are whole matrices.
    origins = np.tile(origin, (height, 1)) if width < 64 and len(blocks) > 2 else origin[None]

    def shifted(run: list[slice]) -> Iterator[tuple[slice, Floats]]:
        room = np.empty((height, width))
        for rows in run:
            count = rows.stop - rows.start
            yield rows, np.subtract(X[rows], origins[:count], out=room[:count])

    return [work(shifted(blocks))] if width > WIDE else in_parallel(lambda run: work(shifted(run)), blocks)


def project(X: Floats, mean: Floats, components: Floats) -> Floats:
    """(X - mean) @ components.T"""
    # Long rows are slow to centre, and near the origin it costs a digit at most to subtract afterwards.
    if X.shape[1] > WIDE and nearby_origin(X) is None:
        scores = X @ components.T
        scores -= components @ mean
        return scores
    scores = np.empty((len(X), len(components)))

    def fill(blocks: Iterator[tuple[slice, Floats]]) -> None:
        for rows, block in blocks:
            np.matmul(block, components.T, out=scores[rows])

    _over_shifted(X, mean, fill)
    return scores


def combine_samples(weights: Floats, X: Floats, mean: Floats) -> Floats:
    """weights @ (X - mean), where `mean` is the mean of X."""
    weights = np.subtract(weights, weights.mean(axis=1, keepdims=True), order="C")  # these cancel the mean
    if nearby_origin(X) is None:
        return weights @ X
    combined = np.empty((len(weights), X.shape[1]))
    for columns in row_blocks(X.shape[1], len(X), len(X)):
        np.matmul(weights, X[:, columns] - mean[columns], out=combined[:, columns])
    return combined


def double_centre(gram: Floats) -> Floats:
    """Turns inner products into those about the samples' mean, in place."""
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    return gram


def centred_gram(X: Floats) -> tuple[Floats, Floats]:
    """The mean, and the samples' inner products about it."""
    count, width = X.shape
    mean, gram = np.empty(width), np.zeros((count, count))
    for columns in row_blocks(width, count, count):
        mean[columns] = X[:, columns].mean(axis=0)
        block = X[:, columns] - mean[columns]
        gram += block @ block.T
    # Centring again removes the rounding error of the mean, which would pass for a component.
    return mean, double_centre(gram)


def centred_squares(X: Floats, mean: Floats) -> float:
    """The sum of the squares of X - mean."""
    return float(sum(_over_shifted(X, mean, lambda blocks: sum(np.vdot(b, b) for _, b in blocks))))


def centred_scatter(X: Floats) -> tuple[Floats, Floats]:
    """The mean, and the sum of the samples' outer products about it."""
    count, width = X.shape
    # Any point inside the cloud prevents cancellation, and finding one takes no pass over the data.
    anchor = X[:: max(1, count // 64)].mean(axis=0)

    def sums(blocks: Iterator[tuple[slice, Floats]]) -> tuple[Floats, Floats]:
        total, scatter = np.zeros(width), np.zeros((width, width))
        for _, block in blocks:
            total += np.ones(len(block)) @ block
            scatter += block.T @ block
        return total, scatter

    total, scatter = summed(_over_shifted(X, anchor, sums))
    scatter -= np.outer(total, total / count)
    return anchor + total / count, scatter


def scatter_product(X: Floats, mean: Floats, trace: float) -> Callable[[Floats], Floats]:
    """Multiplies a few rows by the matrix of `centred_scatter` without forming it, in one pass over X."""
    # Centring each block doubles the time. Taking the mean's part off the products costs two digits at most.
    far = len(X) * (mean @ mean) > 1e4 * trace
    remainder = np.zeros_like(mean) if far else mean  # of the centring, once a block has had its own

    def product(rows: Floats) -> Floats:
        stack = rows[:, None]
        offsets, total = stack @ remainder[:, None], np.zeros(stack.shape)
        scores = np.empty((len(rows), 1, len(X)))
        for samples in vector_blocks(X):
            block = X[samples] - mean if far else X[samples]
            total += np.subtract(stack @ block.T, offsets, out=scores[..., samples]) @ block
        return total[:, 0] - scores.sum(axis=2) * remainder

    return product
