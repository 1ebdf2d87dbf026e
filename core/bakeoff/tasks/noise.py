"""White Gaussian noise at an exact level."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def mean_power(values: Floats) -> float:
    return float(np.vdot(values, values)) / values.size


def white_noise(
    shape: tuple[int, ...], power: float | Floats, decibels: float, rng: np.random.Generator
) -> Floats:
    """Noise that measures `decibels` below `power`: one figure for all, or one for each column.

    The draw is rescaled to that level, which a small one would miss by chance.
    """
    noise = rng.standard_normal(shape)
    drawn = np.mean(noise**2, axis=0) if np.ndim(power) else mean_power(noise)
    noise *= np.sqrt(power / drawn * 10 ** (-decibels / 10))
    return noise
