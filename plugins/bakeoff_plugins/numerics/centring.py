"""Matrix products about the mean that keep their digits far from the origin, without copying the data."""

from collections.abc import Iterator

import numpy as np

from bakeoff_plugins.numerics.distances import nearby_origin, row_blocks
from bakeoff_plugins.numerics.validation import Floats


def check_squarable(X: Floats, sum_of_squares: float | None = None) -> None:
    """The sum saves a pass over X, where the caller has it."""
    if not 1e-280 < (np.vdot(X, X) if sum_of_squares is None else sum_of_squares) < 1e290 and X.any():
        raise ValueError("these values are too large or too small to square in float64: rescale them")


def shifted_blocks(X: Floats, origin: Floats) -> Iterator[tuple[slice, Floats]]:
    """X - origin, some rows at a time. Each block overwrites the one before."""
    blocks = list(row_blocks(len(X), 2 * X.shape[1], X.shape[1]))
    room = np.empty((blocks[0].stop, X.shape[1]))
    # numpy loops over each short row by itself, unless both operands are whole matrices.
    origins = np.tile(origin, (len(room), 1)) if X.shape[1] < 64 and len(blocks) > 2 else origin[None]
    for rows in blocks:
        count = rows.stop - rows.start
        yield rows, np.subtract(X[rows], origins[:count], out=room[:count])


def project(X: Floats, mean: Floats, components: Floats) -> Floats:
    """(X - mean) @ components.T"""
    # Long rows are slow to centre, and near the origin it costs a digit at most to subtract afterwards.
    if X.shape[1] > max(2 * len(components), 256) and nearby_origin(X) is None:
        scores = X @ components.T
        scores -= components @ mean
        return scores
    scores = np.empty((len(X), len(components)))
    for rows, block in shifted_blocks(X, mean):
        np.matmul(block, components.T, out=scores[rows])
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


def centred_scatter(X: Floats) -> tuple[Floats, Floats]:
    """The mean, and the sum of the samples' outer products about it."""
    count, width = X.shape
    # Any point inside the cloud prevents cancellation, and finding one takes no pass over the data.
    anchor = X[:: max(1, count // 64)].mean(axis=0)
    total, scatter = np.zeros(width), np.zeros((width, width))
    for _, block in shifted_blocks(X, anchor):
        total += np.ones(len(block)) @ block
        scatter += block.T @ block
    scatter -= np.outer(total, total / count)
    return anchor + total / count, scatter
