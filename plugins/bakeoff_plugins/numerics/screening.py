"""A first search for the nearest rows in float32, at twice the speed, with a bound on its own error."""

import numpy as np
from numpy.typing import NDArray

from bakeoff_plugins.numerics.validation import Floats

STRIP = 512  # columns summed at once: the error bound grows with a sum's length

Singles = NDArray[np.float32]


class Screen:
    """Scores each row a against a query q by |a|^2 / 2 - q.a, which ranks as the distance does."""

    def __init__(self, rows: Floats, origin: Floats | None) -> None:
        self.origin, self.unit = origin, 1.0
        width = rows.shape[1]
        # Of a score, at most, relative to |q|^2 / 2 + |a|^2.
        self.error = (min(width, STRIP) + width // STRIP + 8) * 2.0**-23
        self.rows, self.norms = self._single(rows)
        if not 1e-15 < self.norms.max() < 1e25:  # outside the range that float32 can square
            self.unit = float(abs(rows if origin is None else rows - origin).max()) or 1.0
            self.rows, self.norms = self._single(rows)
        # With a -1 after each query, the product is minus the score, less the row's share of the error.
        self.rows[:, -1] = self.norms * (0.5 - self.error)

    @np.errstate(over="ignore", invalid="ignore")
    def _single(self, X: Floats) -> tuple[Singles, Floats]:
        """The rows with a -1 after each, and their squared norms."""
        X = X if self.origin is None else X - self.origin
        single = np.empty((len(X), X.shape[1] + 1), np.float32)
        single[:, :-1], single[:, -1] = X if self.unit == 1 else X / self.unit, -1
        strips = [single[:, :-1][:, start : start + STRIP] for start in range(0, X.shape[1], STRIP)]
        return single, np.sum([np.vecdot(strip, strip) for strip in strips], axis=0, dtype=float)

    @np.errstate(over="ignore", invalid="ignore")  # a query beyond float32 ends up in doubt
    def shortlist(self, queries: Floats, slack: Floats, count: int) -> tuple[NDArray[np.intp], ...]:
        """The likely nearest rows, the queries for which they are in doubt, and all rows that those need.

        Rows whose distances differ by less than `slack` always put their query in doubt.
        """
        single, norms = self._single(queries)
        nearness = single[:, :STRIP] @ self.rows[:, :STRIP].T
        for start in range(STRIP, single.shape[1], STRIP):
            nearness += single[:, start : start + STRIP] @ self.rows[:, start : start + STRIP].T

        each = np.arange(len(queries))
        found = np.empty((count + 1, len(queries)), np.intp)
        scores = np.empty(found.shape)
        for rank in range(count + 1):
            found[rank] = nearness.argmax(axis=1)
            scores[rank] = -nearness[each, found[rank]]
            nearness[each, found[rank]] = -np.inf

        # A row that scores above this limit is surely farther than the one found.
        doubt = self.error * (norms + 2 * self.norms[found[:-1]]) + 1e-30
        reach = slack / self.unit
        limits = scores[:-1] + doubt + reach * (reach + np.sqrt(abs(2 * scores[:-1] + norms) + 2 * doubt))
        limits[~np.isfinite(limits)] = np.inf
        unsure = np.flatnonzero(~(scores[1:] > limits).all(axis=0))
        if not unsure.size:
            return found[:-1].T, unsure, unsure
        needed = ~(nearness[unsure] < -limits[:, unsure].max(axis=0)[:, None]).all(axis=0)
        needed[found[:, unsure]] = True
        return found[:-1].T, unsure, np.flatnonzero(needed)
