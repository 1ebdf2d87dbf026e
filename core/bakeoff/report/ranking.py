"""Methods compared over several data sets, after Demšar (2006)."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.report.comparison import Comparison
from bakeoff.report.significance import holm
from bakeoff.report.summary import Summary

MOST_METHODS = 100  # for the pairwise tests, which take a millisecond each
_MOST_ENUMERATED = 13  # data sets


@dataclass(frozen=True)
class Ranking:
    condition: dict[str, Any]
    data_sets: int
    methods: list[Summary]  # a row of each, best mean rank first
    mean_ranks: NDArray[np.float64]
    friedman: float | None  # its p-value; None for two methods
    pairs: NDArray[np.float64] | None  # Wilcoxon's p-value for each pair, Holm-corrected


@lru_cache(maxsize=1)  # the table and the figure both ask
def rankings(comparison: Comparison) -> list[Ranking]:
    """One for each condition, of the methods that have a score on every data set."""
    outline = comparison.outline
    data_sets = len(comparison.values("data"))
    if data_sets < 2:
        return []
    scored: dict[tuple, dict[tuple, list[Summary]]] = defaultdict(lambda: defaultdict(list))
    for row in comparison.rows:
        if comparison.merit(row) is not None:
            condition = tuple(row.axes[axis] for axis in outline.condition_axes)
            scored[condition][tuple(row.axes[axis] for axis in outline.method_axes)].append(row)
    found = []
    for condition, methods in scored.items():
        complete = [rows for rows in methods.values() if len(rows) == data_sets]
        if len(complete) > 1:
            merits = np.array([[comparison.merit(row) for row in rows] for rows in complete])
            named = dict(zip(outline.condition_axes, condition, strict=True))
            found.append(_rank(named, [rows[0] for rows in complete], merits))
    return found


def _rank(condition: dict[str, Any], methods: list[Summary], merits: NDArray[np.float64]) -> Ranking:
    from scipy import stats

    mean_ranks = stats.rankdata(-merits, axis=0).mean(axis=1)
    order = np.argsort(mean_ranks, kind="stable")
    merits = np.nan_to_num(merits[order], posinf=1e300, neginf=-1e300)
    friedman = None
    if len(methods) > 2:
        friedman = 1.0 if (merits == merits[0]).all() else float(stats.friedmanchisquare(*merits).pvalue)
    pairs = None
    if len(methods) <= MOST_METHODS:
        raw = [_wilcoxon(one - other) for one, other in combinations(merits, 2)]
        pairs = np.ones((len(methods), len(methods)))
        pairs[np.triu_indices(len(methods), 1)] = holm(np.array(raw))
        pairs = np.minimum(pairs, pairs.T)
    return Ranking(
        condition, merits.shape[1], [methods[i] for i in order], mean_ranks[order], friedman, pairs
    )


def _wilcoxon(differences: NDArray[np.float64]) -> float:
    from scipy import stats

    differences = differences[differences != 0]  # as scipy does, but this keeps it on its exact, quick path
    if len(differences) > _MOST_ENUMERATED:
        return float(stats.wilcoxon(differences).pvalue)
    # Given ties, scipy also tries every pattern of signs, but takes a third of a second over it.
    ranks, sums = stats.rankdata(np.abs(differences)), np.zeros(1)
    for rank in ranks:
        sums = np.concatenate([sums, sums + rank])
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return min(1.0, 2 * float(np.mean(sums <= smaller)))
