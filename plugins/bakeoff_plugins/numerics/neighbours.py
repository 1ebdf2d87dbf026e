"""The exact nearest rows to each query."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from bakeoff_plugins.numerics.distances import TIE, Indices, nearby_origin, row_blocks, squared_norms
from bakeoff_plugins.numerics.screening import Screen
from bakeoff_plugins.numerics.validation import Floats


def nearest_rows(queries: Floats, rows: Floats, count: int = 1, metric: str = "euclidean") -> Indices:
    """(len(queries), count) indices of the nearest rows, nearest first, in bounded memory.

    `metric` is euclidean or cityblock. Rows that are equally near but for rounding come in index order.
    """
    # Rounding grows with the values themselves, but a large offset must not make ties of real differences.
    extent = np.ptp(rows[:: len(rows) // 9 + 1], axis=0).max() or np.inf
    slack = np.minimum(TIE / 10 * np.sqrt(squared_norms(queries)), 1e-7 * extent)
    if count >= len(rows) or min(len(rows), len(queries)) <= 16 * 3 ** min(rows.shape[1], 20):
        return _scan(queries, rows, slack, count, metric)
    # In very few dimensions a tree beats any scan. It settles all but the ties.
    distances, found = KDTree(rows).query(queries, count + 1, p=2 if metric == "euclidean" else 1)
    tied = (distances[:, 1:] <= distances[:, :-1] * (1 + TIE) + slack[:, None]).any(axis=1)
    if tied.any():
        found[tied, :count] = _scan(queries[tied], rows, slack[tied], count, metric)
    return found[:, :count]


def _scan(queries: Floats, rows: Floats, slack: Floats, count: int, metric: str) -> Indices:
    blocks = row_blocks(len(queries), len(rows) // 2, rows.shape[1])
    if metric != "euclidean":
        return np.vstack([_in_order(cdist(queries[b], rows, metric), slack[b], count) for b in blocks])
    screen = Screen(rows, nearby_origin(rows))
    nearest = np.empty((len(queries), count), np.intp)
    for block in blocks:
        nearest[block], unsure, needed = screen.shortlist(queries[block], slack[block], count)
        if unsure.size:
            unsure += block.start
            candidates, distances = _measure(queries[unsure], rows, needed)
            nearest[unsure] = np.take_along_axis(
                candidates, _in_order(distances, slack[unsure], count), axis=1
            )
    return nearest


def _measure(queries: Floats, rows: Floats, needed: NDArray[np.bool_]) -> tuple[Indices, Floats]:
    """For each query, rising indices that include the rows it needs, and their exact distances."""
    askers, asked = np.divmod(np.flatnonzero(needed), len(rows))
    counts, everyones = np.bincount(askers), np.flatnonzero(np.bincount(asked))
    if len(everyones) <= 4 * counts.max():
        return np.tile(everyones, (len(queries), 1)), cdist(queries, rows[everyones])
    filled = np.arange(counts.max()) < counts[:, None]
    candidates, distances = np.zeros(filled.shape, np.intp), np.full(filled.shape, np.inf)
    candidates[filled] = asked
    pairs = row_blocks(len(asked), 4 * rows.shape[1])
    squared = [squared_norms(rows.take(asked[some], 0) - queries.take(askers[some], 0)) for some in pairs]
    distances[filled] = np.sqrt(np.concatenate(squared))
    return candidates, distances


def _in_order(distances: Floats, slack: Floats, count: int) -> Indices:
    nearest = np.empty((len(distances), count), np.intp)
    for rank in range(count):
        limit = distances.min(axis=1) * (1 + TIE) + slack
        nearest[:, rank] = (distances <= limit[:, None]).argmax(axis=1)
        distances[np.arange(len(distances)), nearest[:, rank]] = np.inf
    return nearest
