"""Score against time: what each further point of a score costs."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.figure import Figure

from bakeoff.report.comparison import Comparison
from bakeoff.report.figures.drawing import Plot
from bakeoff.report.figures.measures import NAMING_AXES, first_measure, leading_fields, place_of, ranked
from bakeoff.report.figures.scales import label_decades
from bakeoff.report.figures.style import COLOURS, FAINT, MARKERS, key, legend, short
from bakeoff.report.summary import Summary

_MOST_POINTS = 400
_WIDTH, _HEIGHT = 3.2, 2.3


def _seconds(row: Summary) -> float:
    """Some methods do all their work when they predict."""
    return (row.fit_s or 0) + (row.predict_s or 0)


def time_plots(comparison: Comparison) -> Iterator[Plot]:
    measure, outline = first_measure(comparison), comparison.outline
    for field in leading_fields(comparison):
        rows = [r for r in ranked(comparison, field.rows) if _seconds(r) and not math.isnan(measure.mean(r))]
        if len(rows) > 1:
            note = f"Seconds for one {outline.counts}. The line is the best score within each time."
            note += " Times count shared stages in full." * outline.shared_times
            note += f" The best {_MOST_POINTS} of {len(rows):,} rows." * (len(rows) > _MOST_POINTS)
            title = f"{measure.name} against time{place_of(comparison, field)}"
            yield Plot(title, note, partial(_draw, comparison, rows[:_MOST_POINTS]))


def _groups(rows: Sequence[Summary], axis: str) -> tuple[dict[Summary, int], list[str]]:
    """Each row's number in a legend, and the legend's names. Too many names lose their settings first."""
    names = {row: f"prefilter {row.axes[axis]}" if axis == "prefilter" else row.axes[axis] for row in rows}
    if len(set(names.values())) > len(COLOURS):
        names = {row: re.sub(r":[^+]*", "", name) for row, name in names.items()}
    if len(best_first := list(dict.fromkeys(names.values()))) > len(COLOURS):
        names = {
            row: name if name in best_first[: len(COLOURS) - 1] else "others" for row, name in names.items()
        }
    listed = list(
        dict.fromkeys(names[row] for row in sorted(rows, key=lambda r: (names[r] == "others", r.index)))
    )
    return {row: listed.index(name) for row, name in names.items()}, listed


def _draw(comparison: Comparison, rows: list[Summary], figure: Figure) -> None:
    measure = first_measure(comparison)
    named = [axis for axis in (*NAMING_AXES, "prefilter") if axis in rows[0].axes]
    varied = [axis for axis in named if len({row.axes[axis] for row in rows}) > 1] or named[:1]
    colours, colour_names = _groups(rows, varied[0])
    shapes, shape_names = _groups(rows, varied[-1])

    axes = figure.add_axes((0, 0, _WIDTH, _HEIGHT), xscale="log")
    front = [rows[0]]
    for row in rows:
        if _seconds(row) < _seconds(front[-1]):
            front = [*front[: -1 if measure.mean(row) == measure.mean(front[-1]) else None], row]
    quickest, slowest = min(map(_seconds, rows)) / 1.3, max(map(_seconds, rows)) * 1.3
    x, y = [slowest, *map(_seconds, front)], [*map(measure.mean, [rows[0], *front])]
    axes.step(x, y, where="pre", color=FAINT, linewidth=0.7)
    for colour, shape in sorted({(colours[row], shapes[row]) for row in rows}):
        points = [row for row in rows if (colours[row], shapes[row]) == (colour, shape)]
        x, y = [*map(_seconds, points)], [*map(measure.mean, points)]
        axes.plot(x, y, MARKERS[shape], mfc=COLOURS[colour], markersize=6.5, mec="white", mew=0.5)
    axes.set_xlim(quickest, slowest)
    axes.set(xlabel="time to fit and apply (s), log scale", ylabel=short(measure.title))
    # Differences far smaller than the spread must not fill the figure.
    if (missing := measure.spread(rows[0]) - abs(measure.mean(rows[0]) - measure.mean(rows[-1]))) > 0:
        low, high = axes.get_ylim()
        axes.set_ylim(low - missing / 2, high + missing / 2)
    axes.locator_params("y", nbins=5)
    axes.grid()
    label_decades(axes.xaxis)

    style = {"linestyle": "", "markersize": 5}
    if len(varied) == 1:
        keys, names = (
            [key(COLOURS[i], MARKERS[i], mfc=COLOURS[i], **style) for i in range(len(colour_names))],
            colour_names,
        )
    else:
        keys = [key(colour, "", linewidth=5) for colour in COLOURS[: len(colour_names)]]
        keys += [
            key("none", ""),
            *(key(FAINT, marker, mfc=FAINT, **style) for marker in MARKERS[: len(shape_names)]),
        ]
        names = [*colour_names, " ", *shape_names]
    legend(figure, keys, names, _WIDTH, _HEIGHT)
