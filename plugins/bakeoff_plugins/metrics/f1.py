"""Macro-averaged F1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import bakeoff
from bakeoff_plugins.metrics._tallies import class_tallies


def f1(truth: NDArray[Any], estimate: NDArray[Any]) -> float:
    """Harmonic mean of precision and recall, averaged over the classes.

    Every label that is true or predicted at least once counts equally.
    """
    hits, present, claimed = class_tallies(truth, estimate)
    return float(np.mean(2 * hits / (present + claimed))) if len(truth) else np.nan


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {"f1": bakeoff.Metric(f1, unit="%")}
