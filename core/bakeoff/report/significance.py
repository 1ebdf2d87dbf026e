"""Whether rows differ from the best by more than chance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
PairTest = Callable[[NDArray, NDArray], Floats]  # one row's results against each of several others'

LEVEL = 0.05
MOST_ROWS_FOR_HOLM = 2000  # beyond it, Bonferroni's bound over the same pairs: no smaller, and linear in time


@dataclass(frozen=True)
class CorrectedT:
    """Nadeau and Bengio's resampled t-test. Splits overlap, so the variance does not shrink as 1/n."""

    overlap: float  # test samples for each training sample
    step: float  # what one more right answer does to a score

    def __call__(self, one: NDArray, others: NDArray) -> Floats:
        differences = others - one
        splits = differences.shape[1]
        variance = differences.var(axis=1, ddof=1)
        # Scores move in steps, so equal differences are luck, not certainty: count one split as a step off.
        variance[variance < (1e-6 * self.step) ** 2] = self.step**2 / splits
        t = np.abs(differences.mean(axis=1)) / np.sqrt((1 / splits + self.overlap) * variance)
        return 2 * special.stdtr(splits - 1, -t)


def mcnemar(one: NDArray, others: NDArray) -> Floats:
    """The exact test on the samples that just one of two rows got right."""
    lost = np.count_nonzero(one & ~others, axis=1)
    won = np.count_nonzero(~one & others, axis=1)
    return np.minimum(1, 2 * special.bdtr(np.minimum(lost, won), np.maximum(lost + won, 1), 0.5))


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def against_best(results: NDArray, best: int, test: PairTest) -> Floats:
    """Each row's p-value against the best, corrected over all pairs of distinct rows.

    All pairs, because the best was picked from this same table. Rows with equal results count once.
    """
    distinct, position = np.unique(results, axis=0, return_inverse=True)
    count, top = len(distinct), position[best]
    if count > MOST_ROWS_FOR_HOLM:
        return np.minimum(1, test(distinct[top], distinct) * count * (count - 1) / 2)[position]
    pairs = np.ones((count, count))
    upper = np.triu_indices(count, 1)
    if count > 1:
        pairs[upper] = holm(np.concatenate([test(distinct[i], distinct[i + 1 :]) for i in range(count - 1)]))
    return np.minimum(pairs[top], pairs[:, top])[position]
