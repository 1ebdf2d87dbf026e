"""Structural similarity (Wang, Bovik, Sheikh and Simoncelli 2004)."""

import numpy as np

import bakeoff
from bakeoff_plugins.metrics._signals import Floats

WINDOW = 7
LUMINANCE_FLOOR, CONTRAST_FLOOR = 0.01, 0.03  # the paper's K1 and K2, as shares of full scale
BLOCK_VALUES = 1 << 14  # a long recording is scored in pieces that stay in the cache


def _window_means(values: Floats, window: tuple[int, ...]) -> Floats:
    """The mean of every window that fits wholly inside."""
    for axis, width in enumerate(window):
        along = values.swapaxes(0, axis)
        places = len(along) - width + 1
        total = along[:places].copy(order="K")
        for shift in range(1, width):
            total += along[shift : shift + places]
        values = total.swapaxes(0, axis)
    return values / np.prod(window)


def _similarities(x: Floats, y: Floats, window: tuple[int, ...], peak: float) -> Floats:
    offset = x.mean()  # variances from raw moments would drown in a large offset
    x, y = x - offset, y - offset
    mean_x, mean_y, squares, products = (_window_means(v, window) for v in (x, y, x * x + y * y, x * y))
    size = int(np.prod(window))
    unbiased = size / max(size - 1, 1)
    variances = unbiased * (squares - mean_x**2 - mean_y**2)
    covariance = unbiased * (products - mean_x * mean_y)
    mean_x, mean_y = mean_x + offset, mean_y + offset
    c1, c2 = (LUMINANCE_FLOOR * peak) ** 2, (CONTRAST_FLOOR * peak) ** 2
    luminance = (2 * mean_x * mean_y + c1) / (mean_x**2 + mean_y**2 + c1)
    return luminance * (2 * covariance + c2) / (variances + c2)


def ssim(truth: Floats, estimate: Floats, *, peak: float) -> float:
    """Structural similarity: local brightness, contrast and pattern; 1 is best.

    The mean over windows of 7 samples or 7x7 pixels (less where the signal is smaller) and over colours.
    """
    truth, estimate = np.asarray(truth, dtype=np.float64), np.asarray(estimate, dtype=np.float64)
    if not truth.size or not peak > 0:
        return np.nan
    window = tuple(min(WINDOW, extent) for extent in truth.shape[1:3])
    step = max(BLOCK_VALUES // truth[0, 0].size, 8 * WINDOW)
    total, count = 0.0, 0
    for x, y in zip(truth, estimate, strict=True):
        for start in range(0, len(x) - window[0] + 1, step):
            piece = slice(start, start + step + window[0] - 1)
            similarities = _similarities(x[piece], y[piece], window, peak)
            total, count = total + similarities.sum(), count + similarities.size
    return float(total / count)


@bakeoff.hookimpl
def metric() -> dict[str, bakeoff.Metric]:
    return {"ssim": bakeoff.Metric(ssim, on="signals", needs=("peak",))}
