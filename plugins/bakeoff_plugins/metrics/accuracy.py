"""How many labels are right."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import bakeoff


def errors(truth: NDArray[Any], estimate: NDArray[Any]) -> float:
    """Number of samples given the wrong label."""
    return float(np.count_nonzero(np.not_equal(truth, estimate)))


def error_rate(truth: NDArray[Any], estimate: NDArray[Any]) -> float:
    """Share of samples given the wrong label."""
    return errors(truth, estimate) / len(truth) if len(truth) else np.nan


def accuracy(truth: NDArray[Any], estimate: NDArray[Any]) -> float:
    """Share of samples given the right label."""
    return (len(truth) - errors(truth, estimate)) / len(truth) if len(truth) else np.nan


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {
        "accuracy": bakeoff.Metric(accuracy, unit="%"),
        "errors": bakeoff.Metric(errors, best="low"),
        "error_rate": bakeoff.Metric(error_rate, best="low", unit="%"),
    }
