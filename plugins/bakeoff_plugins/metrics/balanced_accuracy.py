"""Accuracy with every class weighted equally."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import bakeoff
from bakeoff_plugins.metrics._tallies import class_tallies


def balanced_accuracy(truth: NDArray[Any], estimate: NDArray[Any]) -> float:
    """Mean recall of the classes, so that rare ones count as much as common."""
    hits, present, _ = class_tallies(truth, estimate)
    tested = present > 0
    return float(np.mean(hits[tested] / present[tested])) if len(truth) else np.nan


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {"balanced_accuracy": bakeoff.Metric(balanced_accuracy, unit="%")}
