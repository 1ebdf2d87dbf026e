"""Correlation of each signal with its estimate."""

import numpy as np

import bakeoff
from bakeoff_plugins.metrics._signals import Floats, unit_rows


def _correlations(truth: Floats, estimate: Floats) -> Floats:
    """One for each signal that varies. A constant estimate has recovered nothing, and scores 0."""
    signals = unit_rows(truth)
    return np.minimum(np.abs(np.vecdot(signals, unit_rows(estimate))), 1)[signals.any(axis=1)]


def correlation(truth: Floats, estimate: Floats) -> float:
    """Mean absolute correlation of each signal with its estimate."""
    each = _correlations(truth, estimate)
    return float(each.mean()) if each.size else np.nan


def worst_correlation(truth: Floats, estimate: Floats) -> float:
    """Absolute correlation of the signal that is recovered worst."""
    each = _correlations(truth, estimate)
    return float(each.min()) if each.size else np.nan


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {
        "correlation": bakeoff.Metric(correlation, on="signals"),
        "worst_correlation": bakeoff.Metric(worst_correlation, on="signals", joint=True),
    }
