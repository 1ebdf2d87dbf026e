"""Cohen's kappa."""

import numpy as np
from numpy.typing import ArrayLike

import bakeoff


def kappa(truth: ArrayLike, estimate: ArrayLike) -> float:
    """Cohen's kappa: agreement beyond chance, 0 for guessing and 1 for no error.

    Undefined when the truth and the estimate are one and the same class throughout.
    """
    truth, estimate = np.asarray(truth), np.asarray(estimate)
    by_chance = sum(np.mean(truth == label) * np.mean(estimate == label) for label in np.unique(truth))
    return float((np.mean(truth == estimate) - by_chance) / (1 - by_chance)) if by_chance < 1 else np.nan


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {"kappa": bakeoff.Metric(kappa, on="labels", best="high")}
