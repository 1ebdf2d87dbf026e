"""Squared error, pooled over all the signals, and its two ratios."""

import numpy as np

import bakeoff
from bakeoff_plugins.metrics._signals import Floats, decibels


def _power(values: Floats) -> float:
    return float(np.vdot(values, values) / values.size) if values.size else np.nan


def mse(truth: Floats, estimate: Floats) -> float:
    """Mean squared error."""
    return _power(np.subtract(truth, estimate, dtype=np.float64))


def psnr(truth: Floats, estimate: Floats, *, peak: float) -> float:
    """Peak signal-to-noise ratio: the format's full scale against the error."""
    return float(decibels(float(peak) ** 2, mse(truth, estimate)))


def snr(truth: Floats, estimate: Floats) -> float:
    """Signal-to-noise ratio: the signal's energy against the error's."""
    error = mse(truth, estimate)
    return np.inf if error == 0 else float(decibels(_power(np.asarray(truth, dtype=np.float64)), error))


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {
        "mse": bakeoff.Metric(mse, on="signals", best="low"),
        "psnr": bakeoff.Metric(psnr, on="signals", unit="dB", needs=("peak",)),
        "snr": bakeoff.Metric(snr, on="signals", unit="dB"),
    }
