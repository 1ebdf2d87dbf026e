"""A first search for the nearest rows in float32, at twice the speed, with a bound on its own error."""

import numpy as np
from numpy.typing import NDArray

from bakeoff_plugins.numerics.distances import Indices
from bakeoff_plugins.numerics.validation import Floats

STRIP = 512  # columns summed at once: the error bound grows with a sum's length

Singles = NDArray[np.float32]


class Screen:
    """Scores each row a against a query q by |a|^2 / 2 - q.a, which ranks as the distance does."""

    def __init__(self, rows: Floats, origin: Floats | None) -> None:
        self.origin, self.unit = origin, 1.0
        width = rows.shape[1]
        self.columns = [slice(start, start + STRIP) for start in range(0, width, STRIP)]
        # Of a score, at most, relative to |q|^2 / 2 + |a|^2.
        self.error = (min(width, STRIP) + width // STRIP + 8) * 2.0**-23
        self._take(rows)
        if not 1e-15 < self.norms.max() < 1e25:  # outside the range that float32 can square
            self.unit = float(abs(rows if origin is None else rows - origin).max()) or 1.0
            self._take(rows)
        # With a -1 after each query, the product is minus the score, less the row's share of the error.
        self.strips[-1][:, -1] = self.norms * (0.5 - self.error)

    def _take(self, rows: Floats) -> None:
        self.norms = np.zeros(len(rows))
        # One allocation, since a large one comes in large pages, which are much quicker to get.
        memory = np.empty(rows.size + len(rows), np.float32)
        self.strips = [self._strip(rows, c, self.norms, memory[c.start * len(rows) :]) for c in self.columns]

    @np.errstate(over="ignore", invalid="ignore")
    def _strip(self, X: Floats, columns: slice, norms: Floats, memory: Singles) -> Singles:
        """These columns in float32; after the last of all, a -1. Their squares are added to `norms`."""
        part = X[:, columns] if self.origin is None else X[:, columns] - self.origin[columns]
        width = part.shape[1]
        length = width + (columns is self.columns[-1])
        single = memory[: len(X) * length].reshape(len(X), length)
        single[:, :width], single[:, width:] = part if self.unit == 1 else part / self.unit, -1
        norms += np.vecdot(single[:, :width], single[:, :width])
        return single

    def _nearness(self, queries: Floats) -> tuple[Singles, Floats]:
        """Minus the scores, (queries, rows), and the queries' squared norms."""
        norms, memory = (
            np.zeros(len(queries)),
            np.empty(len(queries) * (self.strips[0].shape[1] + 1), np.float32),
        )
        nearness = self._strip(queries, self.columns[0], norms, memory) @ self.strips[0].T
        for columns, strip in zip(self.columns[1:], self.strips[1:], strict=True):
            nearness += self._strip(queries, columns, norms, memory) @ strip.T
        return nearness, norms

    @np.errstate(over="ignore", invalid="ignore")  # a query beyond float32 ends up in doubt
    def shortlist(
        self, queries: Floats, slack: Floats, count: int
    ) -> tuple[Indices, Indices, NDArray[np.bool_]]:
        """The nearest rows, the queries for which they are in doubt, and a mask of the rows that each of those needs.

        Rows whose distances differ by less than `slack` always put their query in doubt.
        """
        nearness, norms = self._nearness(queries)
        # Ranking takes a pass over the scores for each rank. Measuring takes one over a row.
        if count > 8 + queries.shape[1] / 100 and len(self.norms) > 4 * count:
            return self._leave_to_measure(nearness, norms, slack, count)

        each = np.arange(len(queries))
        found = np.empty((count + 1, len(queries)), np.intp)
        scores = np.empty(found.shape)
        for rank in range(count + 1):
            found[rank] = nearness.argmax(axis=1)
            scores[rank] = -nearness[each, found[rank]]
            nearness[each, found[rank]] = -np.inf
        limits = self._limits(scores[:-1], norms, self.norms[found[:-1]], slack)
        unsure = np.flatnonzero(~(scores[1:] > limits).all(axis=0))
        needed = _within(nearness[unsure], limits[:, unsure].max(axis=0))
        needed[np.arange(len(unsure)), found[:, unsure]] = True
        return found[:-1].T, unsure, needed

    def _leave_to_measure(
        self, nearness: Singles, norms: Floats, slack: Floats, count: int
    ) -> tuple[Indices, Indices, NDArray[np.bool_]]:
        """Every query stays in doubt, with few more rows than `count`."""
        queries, rows = nearness.shape
        groups = min(max(8 * count, 256), rows)
        bests = nearness[:, : rows - rows % groups].reshape(queries, -1, groups).max(axis=1)
        scores = -np.partition(bests, -count, axis=1)[:, -count].astype(float)  # `count` rows do as well
        # Which rows is not known, but none is longer than the query and the distance together.
        longest = 2.1 * (norms + abs(2 * scores + norms))
        needed = _within(nearness, self._limits(scores, norms, longest, slack))
        return np.empty((queries, count), np.intp), np.arange(queries), needed

    def _limits(self, scores: Floats, query_norms: Floats, row_norms: Floats, slack: Floats) -> Floats:
        """A row that scores above this limit is surely farther than the one that has the score."""
        doubt = self.error * (query_norms + 2 * row_norms) + 1e-30
        reach = slack / self.unit
        limits = scores + doubt + reach * (reach + np.sqrt(abs(2 * scores + query_norms) + 2 * doubt))
        limits[~np.isfinite(limits)] = np.inf
        return limits


def _within(nearness: Singles, limits: Floats) -> NDArray[np.bool_]:
    least = np.nextafter(-limits.astype(np.float32), np.float32(-np.inf))
    beyond = nearness < least[:, None]  # written so that NaN counts as within
    return np.logical_not(beyond, out=beyond)
