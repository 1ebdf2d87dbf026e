"""One field at a glance: a heat map if two kinds of method varied, or else a ranking with error bars."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from bakeoff.report import wording
from bakeoff.report.comparison import Comparison, Field
from bakeoff.report.figures.drawing import Plot
from bakeoff.report.figures.matrices import Grid, draw_grid
from bakeoff.report.figures.measures import Measure, first_measure, leading_fields, place_of, ranked
from bakeoff.report.figures.style import COLOURS, FAINT, short
from bakeoff.report.summary import Summary

_MOST_DOWN, _MOST_ACROSS = 20, 12


def score_plots(comparison: Comparison, *, bars: bool) -> Iterator[Plot]:
    down, across = comparison.outline.method_axes[0], comparison.outline.method_axes[-1]
    measure = first_measure(comparison)
    for field in leading_fields(comparison):
        rows = ranked(comparison, field.rows)
        finite = [row for row in rows if not math.isnan(measure.mean(row))]
        if len(finite) < 2:
            continue
        if down != across and all(len({row.axes[axis] for row in rows}) > 1 for axis in (down, across)):
            yield _heat_map(comparison, field, rows, down, across)
        elif bars:
            shown = finite[:_MOST_DOWN]
            note = f"Over {comparison.outline.protocol}."
            note += " Bars are ± sd." * (not math.isnan(measure.spread(shown[0])))
            note += f" Blue: the best{', and any not distinguishable from it' * bool(field.test)}."
            note += f" The best {len(shown)} of {len(finite):,}." * (len(shown) < len(finite))
            names = [wording.method_text(comparison, row) for row in shown]
            title = f"{measure.name} by method{place_of(comparison, field)}"
            yield Plot(
                title, note + measure.omissions(field.rows), partial(_draw_bars, shown, names, measure)
            )


def _heat_map(comparison: Comparison, field: Field, rows: list[Summary], down: str, across: str) -> Plot:
    metric, measure = comparison.outline.metrics[0], first_measure(comparison)
    best_in = {(row.axes[down], row.axes[across]): row for row in reversed(rows)}

    def leading(axis: str, most: int) -> list[str]:
        kept = list(dict.fromkeys(row.axes[axis] for row in rows))[:most]
        return [value for value in comparison.values(axis) if value in kept]

    sides, tops = leading(down, _MOST_DOWN), leading(across, _MOST_ACROSS)
    decimals = (
        1
        if metric.unit in ("%", "dB")
        else wording.decimals_for(metric, (r.means[metric.name] for r in rows))
    )
    values, texts, bold = np.full((len(sides), len(tops)), np.nan), {}, set()
    for place in np.ndindex(values.shape):
        if row := best_in.get((sides[place[0]], tops[place[1]])):
            values[place] = measure.mean(row)
            texts[place] = wording.score_text(metric, row.means[metric.name] or 0, decimals) + "†" * (
                row.mark == "tied"
            )
            bold |= {place} if row.mark == "best" else set()
    note = f"Over {comparison.outline.protocol}. Darker is better. Bold: best"
    note += "; †: not distinguishable from it." if field.test else "."
    note += " Each cell is at its best k, as picked on the test data." * (len(best_in) < len(rows))
    note += f" The best {len(texts)} of {len(best_in):,} pairs." * (len(texts) < len(best_in))
    colours = "Blues" if metric.best == "high" else "Blues_r"
    grid = Grid(values, sides, tops, (down, across), colours, texts, frozenset(bold), measure.title)
    title = f"{measure.name} by {down} and {across}{place_of(comparison, field)}"
    return Plot(title, note, partial(draw_grid, grid, 0.6, 0.42))


def _draw_bars(rows: Sequence[Summary], names: Sequence[str], measure: Measure, figure: Figure) -> None:
    axes = figure.add_axes((0, 0, 3.4, 0.24 * len(rows) + 0.2))
    colours = [COLOURS[0] if row.mark else FAINT for row in rows]
    means, spreads = np.array([(measure.mean(row), measure.spread(row)) for row in rows]).T
    places = np.arange(len(rows))
    axes.hlines(places, means - np.nan_to_num(spreads), means + np.nan_to_num(spreads), colours, linewidth=1)
    axes.scatter(means, places, 22, colours, zorder=3)
    axes.set_yticks(places, map(short, names))
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=short(measure.title))
    axes.locator_params("x", nbins=5)
    axes.grid(axis="x")
