"""Where swept values go along an axis, and which of them get a tick."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from bakeoff.report import wording
from bakeoff.report.figures.style import short, width_of
from bakeoff.report.figures.sweeps import is_number


def positions(values: Iterable[Any]) -> tuple[dict[Any, float], bool]:
    """From 0 to 1, and whether the scale is logarithmic. What is not a number follows the numbers."""
    distinct = list(dict.fromkeys(values))
    numbers = sorted(filter(is_number, distinct))
    shapes = sorted(
        (v for v in distinct if isinstance(v, tuple)), key=lambda v: [n if is_number(n) else 0 for n in v]
    )
    others = [*shapes, *(v for v in distinct if not is_number(v) and not isinstance(v, tuple))]
    places = np.array(numbers, float)
    is_log = len(places) > 2 and places[0] > 0 and places[-1] >= 10 * places[0]
    if is_log := bool(is_log and _widest_gap(np.log(places)) < _widest_gap(places)):
        places = np.log(places)
    step = np.ptp(places) / min(len(places) - 1, 5) if len(places) > 1 else 1
    places = np.append(places, (places[-1] if numbers else 0) + step * np.arange(1, len(others) + 1))
    shares = (places - places[0]) / (np.ptp(places) or 1)
    return dict(zip([*numbers, *others], shares.tolist(), strict=True)), is_log


def _widest_gap(places: np.ndarray) -> float:
    return float(np.diff(places).max() / (np.ptp(places) or 1))


def value_text(value: Any) -> str:
    if isinstance(value, tuple):
        return "×".join(map(value_text, value))
    return "none" if value is None else short(wording.axis_text("", value), 12)


def ticks(places: Mapping[Any, float], width: float, none: str = "none") -> dict[float, str]:
    """The two ends, then every value whose label has room."""
    *inner, last = places
    kept: dict[float, str] = {}
    for value in (last, *inner):
        text, at = none if value is None else value_text(value), places[value]
        room = (
            abs(at - other) * width - (width_of([text]) + width_of([label])) / 2
            for other, label in kept.items()
        )
        if min(room, default=1) > 0.07 and len(kept) < 12:
            kept[at] = text
    return dict(sorted(kept.items()))


def label_decades(axis: Axis) -> None:
    """Plain numbers on a logarithmic axis, whose own labels are mathtext."""
    low, high = axis.get_view_interval()
    steps = (1,) if high > 100 * low else (1, 2, 5) if high > 5 * low else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps, numticks=8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())
