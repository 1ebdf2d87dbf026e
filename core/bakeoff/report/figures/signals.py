"""Signals, one under another, each filling its own strip."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from bakeoff.picture import Picture
from bakeoff.report.figures.drawing import Plot
from bakeoff.report.figures.style import COLOURS, short

_MOST_SIGNALS = 64
_MOST_POINTS = 4000  # a longer signal is drawn as the band between its extremes
_BINS = 700
_CLOSE_UP = 600  # samples


def signals_plot(picture: Picture) -> Plot:
    count = len(picture.values)
    note = f"The first {_MOST_SIGNALS} of {count:,}." * (count > _MOST_SIGNALS)
    return Plot(picture.title, note, partial(_draw, picture), picture if picture.audible else None)


def _draw(picture: Picture, figure: Figure) -> None:
    signals = np.nan_to_num(picture.values[:_MOST_SIGNALS].astype(float), posinf=0, neginf=0)
    count, length = signals.shape
    signals -= signals.min(axis=1, keepdims=True)
    spans = signals.max(axis=1, keepdims=True)
    strips = 0.88 * (signals - spans / 2) / np.where(spans, spans, 1) - np.arange(count)[:, None]
    times = np.arange(length) / (picture.rate or 1)

    width, strip_height = (
        (2.7, 0.42)
        if picture.audible
        else (6.4 if length <= _MOST_POINTS else 4.6, 0.62 if count <= 12 else 0.36)
    )
    for number, name in enumerate(picture.rows[:count]):
        figure.text(-0.08, (count - number - 0.5) * strip_height, short(name, 28), ha="right", va="center")
    unit = "time (s)" if picture.rate else "sample"
    _draw_strips(figure.add_axes((0, 0, width, strip_height * count)), times, strips, unit)
    if picture.audible or length > _MOST_POINTS:  # too dense to show the shape of a wave
        span = max(2, min(_CLOSE_UP, length // 16))
        close = slice(length // 2, length // 2 + span)
        axes = figure.add_axes((width + 0.25, 0, width / 2, strip_height * count))
        _draw_strips(axes, times[close], strips[:, close], "close-up")
        axes.locator_params("x", nbins=2)


def _draw_strips(axes: Axes, times: NDArray[np.floating], strips: NDArray[np.floating], title: str) -> None:
    if len(times) <= _MOST_POINTS:
        axes.plot(times, strips.T, color=COLOURS[0], linewidth=0.55)
    else:
        starts = np.arange(0, len(times), math.ceil(len(times) / _BINS))
        lows, highs = np.minimum.reduceat(strips, starts, 1), np.maximum.reduceat(strips, starts, 1)
        for low, high in zip(lows, highs, strict=True):
            axes.fill_between(times[starts], low, high, color=COLOURS[0], linewidth=0.35)
    axes.set(xmargin=0, ylim=(0.45 - len(strips), 0.5), yticks=[], xlabel=title)
    axes.spines["left"].set_visible(False)
