"""Euclidean distances between rows, as matrix products taken a block at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bakeoff_plugins.numerics.validation import Floats

BLOCK_CELLS = 2**17  # a megabyte of float64, so that a block stays in the cache between passes
TIE = 1e-11  # distances that differ by less than this share of the data's size count as equal


def row_blocks(rows: int, row_length: int) -> Iterator[slice]:
    """Slices that cut a (rows, row_length) result into blocks small enough for the cache."""
    step = max(BLOCK_CELLS // max(row_length, 1), 64)  # BLAS is slow on fewer rows
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def squared_norms(X: Floats) -> Floats:
    return np.vecdot(X, X)


class Anchors:
    """Rows prepared once, to measure many queries against.

    |q - a|^2 = |q|^2 - 2 q.a + |a|^2 is one matrix product, but loses its digits far from the origin.
    So the origin moves to the anchors' middle first.
    """

    def __init__(self, rows: Floats) -> None:
        self.origin = rows.mean(axis=0)
        self.rows = rows - self.origin
        self.norms = squared_norms(self.rows)

    def squared_distances(self, queries: Floats) -> Floats:
        """The whole (queries, anchors) matrix: cut many queries with `row_blocks`."""
        queries = queries - self.origin
        squared = queries @ self.rows.T
        squared *= -2
        squared += self.norms
        squared += squared_norms(queries)[:, None]
        return np.maximum(squared, 0, out=squared)


def squared_distances(A: Floats, B: Floats) -> Floats:
    """The (len(A), len(B)) matrix of squared Euclidean distances."""
    return Anchors(B).squared_distances(A)


def nearest_rows(queries: Floats, rows: Floats, count: int = 1) -> NDArray[np.intp]:
    """(len(queries), count) indices of the nearest rows, nearest first, in bounded memory.

    Rows that are equally near but for rounding come in the order of their index.
    """
    anchors = Anchors(rows)
    nearest = np.empty((len(queries), count), np.intp)
    for block in row_blocks(len(queries), len(rows)):
        squared = anchors.squared_distances(queries[block])
        slack = TIE * squared_norms(queries[block] - anchors.origin)
        for rank in range(count):
            limit = squared.min(axis=1) * (1 + TIE) + slack
            nearest[block, rank] = (squared <= limit[:, None]).argmax(axis=1)
            squared[np.arange(len(squared)), nearest[block, rank]] = np.inf
    return nearest


def median_distance(X: Floats) -> float:
    """The median distance between rows that differ, from at most 500 of them; 1 if all are alike."""
    if len(X) > 500:
        X = X[np.random.default_rng(0).choice(len(X), 500, replace=False)]
    anchors = Anchors(X)
    squared = anchors.squared_distances(X)
    apart = squared[squared > TIE * anchors.norms]
    return float(np.sqrt(np.median(apart))) if apart.size else 1.0
