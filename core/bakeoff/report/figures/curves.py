"""A curve with a spread band for everything that was swept."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from statistics import fmean
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bakeoff.report import wording
from bakeoff.report.comparison import Comparison
from bakeoff.report.figures import scales
from bakeoff.report.figures.drawing import Plot
from bakeoff.report.figures.measures import NAMING_AXES, Measure, ranked
from bakeoff.report.figures.style import COLOURS, MARKERS, key, legend, short
from bakeoff.report.figures.sweeps import DAMAGE, Place, Sweep
from bakeoff.report.summary import Summary

_MOST_PANELS = 6
_MOST_METRICS = 3
_MOST_MARKED_POINTS = 25
_AXIS_TITLES = {
    "k": "components (k)",
    "noise": "signal-to-noise ratio (dB)",
    "corrupt": "share of pixels corrupted",
    "occlude": "share occluded",
    "train": "training size",
    "ratio": "ratio kept",
}


@dataclass(frozen=True)
class _Line:
    series: Place
    rows: dict[Any, Summary]  # by swept value
    is_level: bool


def curve_plots(comparison: Comparison, swept: Sequence[Sweep]) -> Iterator[Plot]:
    """Every sweep's first figure comes before any sweep's second, in case there are too many."""
    later = []
    for sweep in swept:
        plots = list(_plots(comparison, sweep))
        yield from plots[:1]
        later += plots[1:]
    yield from later


def _plots(comparison: Comparison, sweep: Sweep) -> Iterator[Plot]:
    outline = comparison.outline
    panels, series, left_out = _arrange(comparison, sweep)
    rows = [row for lines in panels.values() for line in lines for row in line.rows.values()]
    measures = [Measure(metric) for metric in outline.metrics if metric.in_grid][:_MOST_METRICS]
    # Damage says nothing about speed, and a fit that serves every k takes the same time for each.
    if sweep.axis not in (*DAMAGE, "mixtures") and not (sweep.axis == "k" and outline.shared_times):
        measures.append(Measure(None))
    measures = [measure for measure in measures if any(not math.isnan(measure.mean(row)) for row in rows)]
    for shown in [measures] if len(panels) == 1 and measures else [[measure] for measure in measures]:
        names = [measure.name for measure in shown]
        listed = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
        banded = any(not math.isnan(shown[0].spread(row)) for row in rows)
        note = f"{'Mean ± sd over' if banded else 'Over'} {outline.protocol}."
        note += f" Dashed lines have no {sweep.name}." * any(
            line.is_level for line in chain(*panels.values())
        )
        note += left_out + shown[0].omissions(rows)
        yield Plot(f"{listed} against {sweep.name}", note, partial(_draw, sweep, panels, series, shown))


def _arrange(comparison: Comparison, sweep: Sweep) -> tuple[dict[Place, list[_Line]], list[Place], str]:
    """Methods become series while the colours last, and all else becomes panels."""
    curves = [(place, rows, False) for place, rows in sweep.curves.items()]
    curves += [(place, {None: row}, True) for place, row in sweep.levels.items()]
    curves = [curve for curve in curves if ranked(comparison, curve[1].values())]
    places = [dict(place) for place, _, _ in curves]

    def count(axes: Sequence[str]) -> int:
        return len({tuple(place[axis] for axis in axes) for place in places})

    differing = [axis for axis in reversed(comparison.varying) if count([axis]) > 1]
    methods = [axis for axis in differing if axis in comparison.outline.method_axes]
    candidates = sorted(methods, key=lambda axis: axis not in NAMING_AXES) or differing
    coloured = candidates[:1]
    for axis in candidates[1:]:
        coloured += [axis] * (count([*coloured, axis]) <= len(COLOURS))
    if sweep.axis not in differing and sweep.name != sweep.axis:
        coloured.append(sweep.axis)  # the method whose parameter is swept still needs naming

    panels: dict[Place, list[_Line]] = defaultdict(list)
    merits: dict[Place, list[float]] = defaultdict(list)
    for place, rows, is_level in curves:
        series = tuple(item for item in place if item[0] in coloured)
        panel = tuple(item for item in place if item[0] in differing and item[0] not in coloured)
        panels[panel].append(_Line(series, rows, is_level))
        scored = [merit for row in rows.values() if (merit := comparison.merit(row)) is not None]
        for part in (series, _methods_in(comparison, panel)):
            merits[part] += np.clip(scored, -1e150, 1e150).tolist()

    def worst_last(part: Place) -> float:
        return -fmean(merits[part])

    best = sorted(panels, key=lambda panel: worst_last(_methods_in(comparison, panel)))[:_MOST_PANELS]
    kept = {panel: lines for panel, lines in panels.items() if panel in best}
    every = list(dict.fromkeys(line.series for line in chain(*kept.values())))
    leading = sorted(every, key=worst_last)[: len(COLOURS)]
    kept = {panel: [line for line in lines if line.series in leading] for panel, lines in kept.items()}
    drawn = sum(map(len, kept.values()))
    left_out = f" Only {drawn} of {len(curves):,} curves are drawn, the best methods first." * (
        drawn < len(curves)
    )
    return (
        {panel: lines for panel, lines in kept.items() if lines},
        [s for s in every if s in leading],
        left_out,
    )


def _methods_in(comparison: Comparison, place: Place) -> Place:
    return tuple(item for item in place if item[0] in comparison.outline.method_axes)


def _name(place: Place) -> str:
    parts = []
    for axis, value in place:
        if isinstance(value, str) and axis in ("data", *NAMING_AXES):
            parts.append(
                f" + {value}" if axis == "classifier" and dict(place).get("reducer") else f", {value}"
            )
        elif value is not None or axis in DAMAGE:
            parts.append(f", {axis} {wording.axis_text(axis, value)}")
    return "".join(parts).removeprefix(", ")


def _draw(
    sweep: Sweep,
    panels: dict[Place, list[_Line]],
    series: list[Place],
    measures: list[Measure],
    figure: Figure,
) -> None:
    places, is_log = scales.positions(chain.from_iterable(sweep.curves.values()))
    cells = list(product(panels, measures))
    across = 2 if len(cells) == 4 else min(len(cells), 3)
    width, height = {1: (4.2, 2.7), 2: (2.8, 2.0), 3: (2.1, 1.8)}[across]
    step_x, step_y = (
        width + (0.75 if len(measures) > 1 else 0.5),
        height + (0.6 if len(measures) > 1 else 0.7),
    )
    ticks = scales.ticks(places, width / 1.08, "clean" if sweep.axis == "noise" else "none")
    title = _AXIS_TITLES.get(sweep.name, sweep.name) if sweep.name == sweep.axis else short(sweep.name)
    previous: Axes | None = None
    for number, (panel, measure) in enumerate(cells):
        down, right = divmod(number, across)
        # One data set's scores say nothing about another's range.
        shared = previous if len(measures) == 1 and "data" not in dict(panel) else None
        previous = axes = figure.add_axes((right * step_x, -down * step_y, width, height), sharey=shared)
        for line in panels[panel]:
            _draw_line(axes, line, series.index(line.series), measure, places)
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set(xlim=(-0.04, 1.04), title=fill(short(_name(panel), 64), 32))
        axes.grid(axis="y")
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        if number + across >= len(cells):
            axes.set_xlabel(title + ", log scale" * is_log)
        if not right or len(measures) > 1:
            axes.set_ylabel(short(measure.title))
    for axes, (_, measure) in zip(figure.axes, cells, strict=True):
        values = np.concatenate(
            [line.get_ydata() for a in axes.get_shared_y_axes().get_siblings(axes) for line in a.lines]
        )
        if measure.metric is None:
            _scale_times(axes, np.nanmin(values), np.nanmax(values))
        elif not np.nan_to_num(values).any():
            axes.set_ylim(-0.05, 1)
    if any(map(_name, series)):
        keys = [key(COLOURS[i], MARKERS[i]) for i in range(len(series))]
        legend(figure, keys, list(map(_name, series)), (across - 1) * step_x + width, height)


def _scale_times(axes: Axes, low: float, high: float) -> None:
    """From zero, so that jitter does not look like a trend; or by decades, if the methods are far apart."""
    if high > 30 * low > 0:
        axes.set(yscale="log", ylim=(low / 1.4, high * 1.4))
        scales.label_decades(axes.yaxis)
    else:
        axes.set_ylim(0, high * 1.06 or 1)


def _draw_line(axes: Axes, line: _Line, number: int, measure: Measure, places: dict[Any, float]) -> None:
    if line.is_level:
        x, rows = [0.0, 1.0], [*line.rows.values()] * 2
    else:
        values = sorted(line.rows, key=places.__getitem__)
        x, rows = [places[value] for value in values], [line.rows[value] for value in values]
    means, spreads = np.array([(measure.mean(row), measure.spread(row)) for row in rows]).T
    marker = "" if line.is_level or len(rows) > _MOST_MARKED_POINTS else MARKERS[number]
    axes.plot(x, means, "--" if line.is_level else "-", color=COLOURS[number], marker=marker)
    if np.isfinite(spreads).any():
        # A band should not reach scores that cannot be.
        is_share = measure.metric and measure.metric.unit == "%" and np.nanmax(means) <= 100
        low = np.maximum(means - spreads, 0 if np.nanmin(means) >= 0 else -np.inf)
        high = np.minimum(means + spreads, 100 if is_share else np.inf)
        axes.fill_between(x, low, high, color=COLOURS[number], alpha=0.13, linewidth=0)
