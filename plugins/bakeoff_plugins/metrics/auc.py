"""Area under the ROC curve."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import bakeoff


def _evidence(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scores that can be compared from one sample to the next.

    Probabilities can. A raw score means something only beside the rest of its row (a sample far from
    everything has a low score for every class), so it becomes its lead over the best other class.
    """
    if scores.shape[1] < 2 or (scores.min() >= 0 and np.abs(scores.sum(axis=1) - 1).max() < 1e-5):
        return scores
    second, best = np.sort(scores, axis=1)[:, -2:].T[:, :, None]
    rival = np.where(scores == best, second, best)
    return np.subtract(scores, rival, out=np.zeros_like(scores), where=scores != rival)


def _area(evidence: NDArray[np.float64], member: NDArray[np.bool_]) -> float:
    """The chance that a member outscores another sample, a tie counting half."""
    members, others = evidence[member], np.sort(evidence[~member])
    twice_beaten = others.searchsorted(members, "left").sum() + others.searchsorted(members, "right").sum()
    return twice_beaten / (2 * len(members) * len(others))


def auc(
    truth: NDArray[Any], estimate: NDArray[Any], *, scores: NDArray[np.float64], classes: NDArray[Any]
) -> float:
    """Area under the ROC curve, each class against the rest, averaged.

    Probabilities are ranked as they are, other scores by their lead over the best other class.
    A class that the classifier never saw scores 0.5. Undefined when only one class is tested.
    """
    tested, codes = np.unique(truth, return_inverse=True)
    scores = np.asarray(scores, dtype=np.float64)
    if len(tested) < 2 or np.isnan(scores).any():
        return np.nan
    columns = dict(zip(np.asarray(classes).tolist(), _evidence(scores).T, strict=True))
    areas = [
        _area(columns[label], codes == code) if label in columns else 0.5
        for code, label in enumerate(tested.tolist())
    ]
    return float(np.mean(areas))


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {"auc": bakeoff.Metric(auc, needs=("scores", "classes"))}
