"""Signal-to-interference ratio."""

import numpy as np

import bakeoff
from bakeoff_plugins.metrics._signals import Floats, decibels, source_gains


def sir(truth: Floats, estimate: Floats) -> float:
    """Signal-to-interference ratio: each source against the others' leakage.

    Each estimate is regressed on all the sources, so noise does not count as interference.
    The ratios are averaged in dB. Undefined for a single source or a constant estimate.
    """
    if len(truth) < 2:
        return np.nan
    gains, correlations = source_gains(truth, estimate)
    own = np.diag(gains)
    leaks = gains - np.diag(own)
    interference = np.maximum(np.vecdot(leaks @ correlations, leaks), 0)
    with np.errstate(invalid="ignore"):
        return float(decibels(own**2, interference).mean())


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {"sir": bakeoff.Metric(sir, on="signals", unit="dB", joint=True)}
