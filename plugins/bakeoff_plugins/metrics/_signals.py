"""What the signal metrics share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def decibels(power: float | Floats, reference: float | Floats) -> Floats:
    """Infinite over a reference of zero, and NaN where both are zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return 10 * np.log10(np.divide(power, reference))


def unit_rows(signals: Floats) -> Floats:
    """Each signal flattened, centred and scaled to length 1. A constant one becomes zeros."""
    rows = np.reshape(signals, (len(signals), -1))
    # Taking off the first value leaves a constant exactly zero, which taking off its rounded mean may not.
    rows = np.subtract(rows, rows[:, :1], dtype=np.float64)
    rows -= rows.mean(axis=1, keepdims=True)
    lengths = np.sqrt(np.vecdot(rows, rows))
    rows *= 1 / np.where(lengths > 0, lengths, 1)[:, None]
    return rows


def source_gains(truth: Floats, estimate: Floats) -> tuple[Floats, Floats]:
    """The least-squares map from unit-variance sources to unit-variance estimates, a row an estimate,
    and the sources' correlation matrix.
    """
    sources, estimates = unit_rows(truth), unit_rows(estimate)
    correlations = sources @ sources.T
    # Regressing the error rather than the estimate gives a perfect estimate exactly no cross-talk.
    silent = ~estimates.any(axis=1)
    estimates -= sources
    gains = np.eye(len(sources)) + estimates @ sources.T @ np.linalg.pinv(correlations, hermitian=True)
    gains[silent] = 0
    return gains, correlations
