"""Distances between rows, as matrix products taken a block at a time."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from bakeoff_plugins.numerics.validation import Floats

Indices = NDArray[np.intp]

BLOCK_CELLS = 2**17  # a megabyte of float64, so that a block stays in the cache between passes
TIE = 1e-11  # distances that differ by less than this share of the data's size count as equal
STRIP = 512  # columns summed at once in float32: the error bound grows with a sum's length


def row_blocks(rows: int, row_length: int, columns: int = 0) -> Iterator[slice]:
    """Slices that cut a (rows, row_length) result into blocks small enough for the cache.

    Products over many `columns` get taller blocks, since BLAS packs its other operand again for each.
    """
    length = max(row_length, 1)
    tall = min(max(32, 2 * columns), 32 * BLOCK_CELLS // length)
    step = max(BLOCK_CELLS // length, tall, 1)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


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
        if self.norms.max() > self.far:  # between outliers, no origin helps: subtract instead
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


def nearest_rows(queries: Floats, rows: Floats, count: int = 1, metric: str = "euclidean") -> Indices:
    """(len(queries), count) indices of the nearest rows, nearest first, in bounded memory.

    `metric` is euclidean or cityblock. Rows that are equally near but for rounding come in index order.
    """
    nearest = np.empty((len(queries), count), np.intp)
    slack = TIE * np.sqrt(squared_norms(queries)) / 10
    todo = np.arange(len(queries))
    if count < len(rows) and min(len(rows), len(queries)) > 16 * 3 ** min(rows.shape[1], 20):
        # In very few dimensions a tree beats any scan. It settles all but the ties.
        distances, found = KDTree(rows).query(queries, count + 1, p=2 if metric == "euclidean" else 1)
        nearest[:] = found[:, :count]
        todo = np.flatnonzero(
            (distances[:, 1:] <= distances[:, :-1] * (1 + TIE) + slack[:, None]).any(axis=1)
        )
        queries, slack = queries[todo], slack[todo]
    screen = _Screen(rows) if metric == "euclidean" and len(todo) else None
    for block in row_blocks(len(todo), len(rows) // 2, rows.shape[1]):
        if screen is None:
            nearest[todo[block]] = _in_order(cdist(queries[block], rows, metric), slack[block], count)
            continue
        found, unsure, candidates = screen.shortlist(queries[block], slack[block], count)
        if unsure.size:
            distances = cdist(queries[block][unsure], rows[candidates])
            found[unsure] = candidates[_in_order(distances, slack[block][unsure], count)]
        nearest[todo[block]] = found
    return nearest


def _in_order(distances: Floats, slack: Floats, count: int) -> Indices:
    nearest = np.empty((len(distances), count), np.intp)
    for rank in range(count):
        limit = distances.min(axis=1) * (1 + TIE) + slack
        nearest[:, rank] = (distances <= limit[:, None]).argmax(axis=1)
        distances[np.arange(len(distances)), nearest[:, rank]] = np.inf
    return nearest


class _Screen:
    """Ranks rows in float32, at twice the speed, and knows when its rounding could have misled it."""

    def __init__(self, rows: Floats) -> None:
        self.anchors = Anchors(rows)
        self.unit = float(np.sqrt(self.anchors.norms.max())) or 1.0  # keeps float32 in its range
        self.error = (
            min(rows.shape[1], STRIP) + rows.shape[1] // STRIP + 8
        ) * 2.0**-24  # of a score, at most, relative to |q|^2 + 2|a|^2
        self.norms = self.anchors.norms / self.unit**2
        # With a 1 after each query, the product is |a|^2 - 2 q.a, less the row's share of the error.
        self.rows = self._single(self.anchors.rows, -2, self.norms * (1 - 2 * self.error))

    def _single(self, X: Floats, factor: float, last: Floats | float) -> NDArray[np.float32]:
        single = np.empty((len(X), X.shape[1] + 1), np.float32)
        np.multiply(X, factor / self.unit, out=single[:, :-1], casting="same_kind")
        single[:, -1] = last
        return single

    def shortlist(self, queries: Floats, slack: Floats, count: int) -> tuple[Indices, Indices, Indices]:
        """The likely nearest rows, the queries for which they are in doubt, and all rows that those need."""
        queries = self.anchors.shift(queries)
        norms = squared_norms(queries) / self.unit**2
        each = np.arange(len(queries))
        found = np.empty((count + 1, len(queries)), np.intp)
        least = np.empty(found.shape)
        with np.errstate(over="ignore", invalid="ignore"):  # a query beyond float32 ends up in doubt
            single = self._single(queries, 1, 1)
            scores = single[:, :STRIP] @ self.rows[:, :STRIP].T
            for start in range(STRIP, single.shape[1], STRIP):
                scores += single[:, start : start + STRIP] @ self.rows[:, start : start + STRIP].T
            for rank in range(count + 1):
                found[rank] = scores.argmin(axis=1)
                least[rank] = scores[each, found[rank]]
                scores[each, found[rank]] = np.inf
            reach = slack / self.unit
            doubt = 2 * self.error * (norms + 2 * self.norms[found[:-1]]) + 1e-30
            most = least[:-1] + doubt + reach * (reach + 2 * np.sqrt(abs(least[:-1] + norms) + doubt))
        unsure = np.flatnonzero(~(np.isfinite(most) & (least[1:] > most)).all(axis=0))
        if not unsure.size:
            return found[:-1].T, unsure, unsure
        limit = np.where(np.isfinite(most[:, unsure]), most[:, unsure], np.inf).max(axis=0)
        needed = ~(scores[unsure] > limit[:, None]).all(axis=0)
        needed[found[:, unsure]] = True
        return found[:-1].T, unsure, np.flatnonzero(needed)
