"""The Amari index."""

import numpy as np

import bakeoff
from bakeoff_plugins.metrics._signals import Floats, source_gains


def amari_index(gains: Floats) -> float:
    """How far a square matrix is from a scaled permutation, from 0 to 1."""
    size, count = np.abs(gains), len(gains)
    if count < 2:
        return np.nan
    with np.errstate(invalid="ignore"):
        excess = sum((size.sum(axis) / size.max(axis) - 1).sum() for axis in (0, 1))
    return float(excess / (2 * count * (count - 1)))


def amari(truth: Floats, estimate: Floats) -> float:
    """Amari index: 0 when each estimate holds one source, 1 when fully mixed.

    Taken on the least-squares map from unit-variance sources to unit-variance estimates.
    Undefined for a single source or a constant estimate.
    """
    return amari_index(source_gains(truth, estimate)[0])


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {"amari": bakeoff.Metric(amari, on="signals", best="low", joint=True)}
