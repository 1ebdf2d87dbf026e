"""The exact nearest rows to each query."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from bakeoff_plugins.numerics.distances import TIE, Indices, nearby_origin, row_blocks, squared_norms
from bakeoff_plugins.numerics.screening import Screen
from bakeoff_plugins.numerics.threads import cores, in_parallel
from bakeoff_plugins.numerics.validation import Floats


def nearest_rows(queries: Floats, rows: Floats, count: int = 1, metric: str = "euclidean") -> Indices:
    """(len(queries), count) indices of the nearest rows, nearest first, in bounded memory.

    `metric` is euclidean or cityblock. Rows that are equally near but for rounding come in index order.
    """
    if min(len(rows), len(queries)) >= 500 and len(kept := _first_copies(rows, count)) < 0.9 * len(rows):
        return kept[nearest_rows(queries, rows[kept], count, metric)]
    # Rounding grows with the values themselves, but a large offset must not make ties of real differences.
    extent = np.ptp(rows[:: len(rows) // 9 + 1], axis=0).max() or np.inf
    slack = np.minimum(TIE / 10 * np.sqrt(squared_norms(queries)), 1e-7 * extent)
    if count >= len(rows) or min(len(rows), len(queries)) <= 16 * 3 ** min(rows.shape[1], 20):
        return _scan(queries, rows, slack, count, metric)
    # In very few dimensions a tree beats any scan. It settles all but the ties.
    distances, found = _from_tree(queries, rows, count + 1, 2 if metric == "euclidean" else 1)
    tied = (distances[:, 1:] <= distances[:, :-1] * (1 + TIE) + slack[:, None]).any(axis=1)
    if tied.any():
        found[tied, :count] = _scan(queries[tied], rows, slack[tied], count, metric)
    return found[:, :count]


def _from_tree(queries: Floats, rows: Floats, count: int, power: int) -> tuple[Floats, Indices]:
    if len(rows) < 20_000:
        return KDTree(rows).query(queries, count, p=power)
    # A tree this large leaves the cache, unless near rows lie together and near queries follow each other.
    lying, asking = (KDTree(X, 256, balanced_tree=False).indices for X in (rows, queries))
    tree = KDTree(rows[lying], balanced_tree=False)
    distances, found = tree.query(queries[asking], count, p=power, workers=cores())
    back = asking.argsort()
    return distances[back], lying[found[back]]


def _first_copies(rows: Floats, count: int) -> Indices:
    """The rows that repeat fewer than `count` earlier ones. Tables of categories are mostly repeats."""
    sums = np.vecdot(rows, np.sqrt(np.arange(rows.shape[1]) + np.pi))
    if len(np.unique(sums)) > 0.9 * len(rows):
        return np.arange(len(rows))
    order, places = sums.argsort(kind="stable"), np.arange(len(rows))
    repeats = np.append(False, (rows[order[1:]] == rows[order[:-1]]).all(axis=1))
    earlier = places - np.maximum.accumulate(np.where(repeats, 0, places))
    return np.sort(order[earlier < count])


def _scan(queries: Floats, rows: Floats, slack: Floats, count: int, metric: str) -> Indices:
    if metric == "euclidean":
        search = partial(_euclidean, Screen(rows, nearby_origin(rows)), rows, count)
    else:
        search = partial(_cityblock, rows, count)
    nearest = np.empty((len(queries), count), np.intp)

    def fill(run: list[slice]) -> None:
        for block in run:
            nearest[block] = search(queries[block], slack[block])

    # A block costs some thirty calls of numpy, so even narrow ones are tall.
    in_parallel(fill, row_blocks(len(queries), len(rows) // 2, max(rows.shape[1], 32)))
    return nearest


def _euclidean(screen: Screen, rows: Floats, count: int, queries: Floats, slack: Floats) -> Indices:
    nearest, unsure, needed = screen.shortlist(queries, slack, count)
    if unsure.size:
        pairs = _pairs(needed)
        nearest[unsure] = _in_order(*pairs, _measure(queries[unsure], rows, *pairs), slack[unsure], count)
    return nearest


def _cityblock(rows: Floats, count: int, queries: Floats, slack: Floats) -> Indices:
    distances = cdist(queries, rows, "cityblock")
    last = distances.min(axis=1) if count == 1 else np.partition(distances, count - 1)[:, count - 1]
    pairs = _pairs(distances <= (last * (1 + TIE) + slack)[:, None])
    return _in_order(*pairs, distances[pairs], slack, count)


def _pairs(mask: NDArray[np.bool_]) -> tuple[Indices, Indices]:
    return np.divmod(np.flatnonzero(mask), mask.shape[1])  # several times as fast as np.nonzero


def _measure(queries: Floats, rows: Floats, askers: Indices, asked: Indices) -> Floats:
    """The distance from each of the `askers` among the queries to the row that it has `asked` for."""
    parts = row_blocks(len(asked), 4 * rows.shape[1])
    squared = [squared_norms(rows.take(asked[part], 0) - queries.take(askers[part], 0)) for part in parts]
    return np.sqrt(np.concatenate(squared))


def _in_order(askers: Indices, asked: Indices, distances: Floats, slack: Floats, count: int) -> Indices:
    """Each query's `count` nearest among its pairs, which come sorted by query."""
    counts, past = np.bincount(askers), asked.max() + 1
    filled = np.arange(counts.max()) < counts[:, None]
    rows, table = np.full(filled.shape, past), np.full(filled.shape, np.inf)
    rows[filled], table[filled] = asked, distances
    rows = np.take_along_axis(rows, table.argsort(axis=1), axis=1)
    table.sort(axis=1)
    farther = table[:, 1:] > table[:, :-1] * (1 + TIE) + slack[:, None]
    rows[:, 1:] += (past + 1) * farther.cumsum(axis=1)  # so that a sort reorders only the ties
    return np.sort(rows, axis=1)[:, :count] % (past + 1)
