"""Distances between rows, as matrix products taken a block at a time."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from bakeoff_plugins.numerics.validation import Floats

Indices = NDArray[np.intp]

BLOCK_CELLS = 2**17  # a megabyte of float64, so that a block stays in the cache between passes
TIE = 1e-11  # distances that differ by less than this share of the data's size count as equal


def row_blocks(rows: int, row_length: int, columns: int = 0) -> Iterator[slice]:
    """Slices that cut a (rows, row_length) result into blocks small enough for the cache.

    Products over many `columns` get taller blocks, since BLAS packs its other operand again for each.
    """
    length = max(row_length, 1)
    tall = min(max(32, 2 * columns), 32 * BLOCK_CELLS // length)
    step = max(BLOCK_CELLS // length, tall, 1)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def vector_blocks(matrix: Floats) -> Iterator[slice]:
    """Rows to multiply by several vectors in turn: few enough for the cache, and enough for BLAS's threads.

    Give the vectors as a stack, (count, 1, length). For a matrix of them, BLAS would first copy the block.
    """
    return row_blocks(len(matrix), matrix.shape[1] // 4)


def squared_norms(X: Floats) -> Floats:
    return np.vecdot(X, X)


def nearby_origin(X: Floats) -> Floats | None:
    """A row in the midst of the data, or None if zero is about as close. Outliers do not move it."""
    sample = X[:: len(X) // 9 + 1]
    middle = len(sample) // 2
    origin = sample[squared_norms(sample).argsort()[middle]]
    spread = np.sort(squared_norms(sample - origin))[middle]
    return origin.copy() if origin @ origin > 30 * spread else None


class Anchors:
    """Rows prepared once, to measure many queries against.

    |q - a|^2 = |q|^2 - 2 q.a + |a|^2 is one matrix product, but loses its digits far from the origin.
    So the origin moves to the data first, where it is not there already.
    """

    def __init__(self, rows: Floats) -> None:
        self.origin = nearby_origin(rows)
        self.rows = self.shift(rows)
        self.norms = squared_norms(self.rows)
        self.far = 1e6 * np.partition(self.norms, len(rows) // 2)[len(rows) // 2] or np.inf

    def shift(self, X: Floats) -> Floats:
        return X if self.origin is None else X - self.origin

    @cached_property
    def _extended(self) -> Floats:
        return np.vstack([-2 * self.rows.T, self.norms, np.ones(len(self.rows))])

    def squared_distances(self, queries: Floats, scale: float = 1.0, out: Floats | None = None) -> Floats:
        """`scale` times the whole (queries, anchors) matrix: cut many queries with `row_blocks`."""
        queries = self.shift(queries)
        norms = self.norms if queries is self.rows else squared_norms(queries)
        largest = self.norms.max()
        if max(largest, norms.max()) > 1e300:
            raise ValueError("values beyond 1e150 are too large to square: rescale the data")
        if queries.shape[1] < min(len(self.rows) // 2, 128):
            # On narrow data, two more columns in the product cost less than passes over its result.
            extended = np.column_stack([queries, np.ones(len(queries)), norms])
            extended *= scale
            out = np.matmul(extended, self._extended, out=out)
        else:
            out = np.matmul(queries, self.rows.T, out=out)
            out *= -2 * scale
            out += scale * self.norms
            out += scale * norms[:, None]
        if largest > self.far:  # between outliers, no origin helps: subtract instead
            strays = np.flatnonzero(norms > self.far / 4), np.flatnonzero(self.norms > self.far)
            out[np.ix_(*strays)] = scale * cdist(queries[strays[0]], self.rows[strays[1]], "sqeuclidean")
        # Rounding can leave a distance of zero on the wrong side of it.
        return out.clip(0, np.inf, out=out) if scale > 0 else out.clip(-np.inf, 0, out=out)


def squared_distances(A: Floats, B: Floats) -> Floats:
    """The (len(A), len(B)) matrix of squared Euclidean distances."""
    return Anchors(B).squared_distances(A)


def median_distance(X: Floats) -> float:
    """The median distance between rows that differ, from at most 300 of them; 1 if all are alike."""
    sample = X[np.random.default_rng(0).choice(len(X), 300, replace=False)] if len(X) > 300 else X
    anchors = Anchors(sample)
    squared = anchors.squared_distances(sample)
    apart = squared[squared > TIE * anchors.norms.max(initial=0, where=anchors.norms <= anchors.far)]
    if not apart.size and len(X) > 300:  # the few rows that differ were not drawn
        squared = squared_norms(X - sample[0])
        apart = squared[squared > TIE**2 * (sample[0] @ sample[0])]
    if not apart.size:
        return 1.0
    apart.partition(apart.size // 2)
    return float(np.sqrt(apart[apart.size // 2]))
