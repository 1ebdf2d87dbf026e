"""Rank-5 accuracy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import bakeoff

PLACES = 5


def top5(
    truth: NDArray[Any], estimate: NDArray[Any], *, scores: NDArray[np.float64], classes: NDArray[Any]
) -> float:
    """Share of samples whose true class is among the five likeliest.

    Classes with equal scores share the places that are left, so the order of the labels plays no part.
    """
    scores = np.asarray(scores)
    if not len(truth) or np.isnan(scores).any():
        return np.nan
    samples, columns = np.nonzero(np.equal.outer(truth, classes))
    scores, own = scores[samples], scores[samples, columns][:, None]
    ahead, level = (scores > own).sum(axis=1), (scores == own).sum(axis=1)
    return float(np.clip((PLACES - ahead) / level, 0, 1).sum() / len(truth))


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {"top5": bakeoff.Metric(top5, unit="%", needs=("scores", "classes"))}
