"""The critical-difference diagram of Demšar (2006), with bars from the pairwise tests."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from bakeoff.report import wording
from bakeoff.report.comparison import Comparison
from bakeoff.report.figures.drawing import Plot
from bakeoff.report.figures.style import COLOURS, FAINT, INK, bare_axes, short
from bakeoff.report.ranking import Ranking
from bakeoff.report.significance import LEVEL

_MOST_METHODS = 30
_WIDTH, _LINE = 3.8, 0.19


def rank_plots(comparison: Comparison, rankings: Sequence[Ranking]) -> Iterator[Plot]:
    for ranking in rankings:
        count, shown = len(ranking.methods), slice(_MOST_METHODS)
        note = f"Mean rank over {ranking.data_sets} data sets; 1 is best. "
        if ranking.pairs is None:
            bars, note = [], note + "There are too many methods to test every pair."
        else:
            bars = cliques(ranking.pairs[shown, shown] >= LEVEL)
            note += f"A bar joins methods that Wilcoxon's test cannot tell apart (Holm over all pairs, p ≥ {LEVEL})."
        note += f" The best {_MOST_METHODS} of {count:,}." * (count > _MOST_METHODS)
        names = [wording.method_text(comparison, row) for row in ranking.methods[shown]]
        where = wording.condition_text(ranking.condition, comparison.varying)
        title = f"Critical differences{f' ({where})' if where else ''}"
        yield Plot(title, note, partial(_draw, names, ranking.mean_ranks[shown], bars))


def cliques(alike: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The first and last of each longest run of neighbours in which every pair is alike."""
    runs: list[tuple[int, int]] = []
    for first in range(len(alike)):
        last = first
        while last + 1 < len(alike) and alike[last + 1, first : last + 1].all():
            last += 1
        if last > first and (not runs or last > runs[-1][1]):
            runs.append((first, last))
    return runs


def _draw(
    names: Sequence[str], ranks: NDArray[np.float64], bars: list[tuple[int, int]], figure: Figure
) -> None:
    worst, half = max(len(names), math.ceil(ranks[-1])), math.ceil(len(names) / 2)
    top = 0.16 + 0.09 * len(bars)
    height = top + _LINE * half
    axes = bare_axes(figure, _WIDTH, height)
    axes.set(xlim=(0, _WIDTH), ylim=(height, 0))

    def at(rank: float) -> float:
        return (rank - 1) / (worst - 1) * _WIDTH

    def line(x: list[float], y: list[float], colour: str, width: float) -> None:
        axes.plot(x, y, color=colour, linewidth=width, clip_on=False, solid_capstyle="round")

    line([0, _WIDTH], [0, 0], INK, 0.9)
    for rank in range(1, worst + 1, math.ceil(worst / 12)):
        line([at(rank)] * 2, [0, -0.05], INK, 0.9)
        axes.text(at(rank), -0.08, str(rank), ha="center", va="bottom", size=8)
    axes.text(_WIDTH / 2, -0.27, "mean rank", ha="center", va="bottom")
    for place, (name, mean) in enumerate(zip(names, ranks, strict=True)):
        left = place < half
        y, edge = top + _LINE * (place if left else len(names) - 1 - place), -0.1 if left else _WIDTH + 0.1
        line([at(mean), at(mean), edge], [0, y, y], FAINT, 0.6)
        text = f"{short(name)} ({mean:.2f})"
        axes.text(edge + (-0.05 if left else 0.05), y, text, ha="right" if left else "left", va="center")
    for number, (first, last) in enumerate(bars):
        line([at(ranks[first]) - 0.02, at(ranks[last]) + 0.02], [0.1 + 0.09 * number] * 2, COLOURS[0], 2.8)
