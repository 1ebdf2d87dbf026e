"""Which figures a comparison gets: that depends on what varied in it."""

from collections.abc import Callable, Sequence
from itertools import islice

from bakeoff.picture import Picture
from bakeoff.report.comparison import Comparison
from bakeoff.report.figures.curves import curve_plots
from bakeoff.report.figures.drawing import Drawing, Plot
from bakeoff.report.figures.matrices import heatmap_plot, labels_plot
from bakeoff.report.figures.ranks import rank_plots
from bakeoff.report.figures.scores import score_plots
from bakeoff.report.figures.sheets import sheet_plot
from bakeoff.report.figures.signals import signals_plot
from bakeoff.report.figures.sweeps import sweeps
from bakeoff.report.figures.times import time_plots
from bakeoff.report.ranking import Ranking

_MOST_OF_A_KIND = 6
_MOST_CURVES = 12
_MOST_PICTURES = 36
_PAINTERS: dict[str, Callable[[Picture], Plot]] = {
    "heatmap": heatmap_plot,
    "labels": labels_plot,
    "images": sheet_plot,
    "signals": signals_plot,
}


def choose_plots(
    comparison: Comparison, rankings: Sequence[Ranking], pictures: Sequence[Picture]
) -> tuple[list[Plot], bool]:
    """The plots, scores first, and whether there would have been more but for the caps."""
    swept = list(sweeps(comparison))
    axes = {sweep.axis for sweep in swept}
    sources = [
        (rank_plots(comparison, rankings), _MOST_OF_A_KIND),
        (curve_plots(comparison, swept), _MOST_CURVES),
    ]
    # Where the methods' size is the condition, no one size is worth figures of its own.
    if axes.isdisjoint({"k", "ratio"}.intersection(comparison.outline.condition_axes)):
        bars = axes.isdisjoint(comparison.outline.method_axes)  # else a curve shows the same
        sources += [
            (score_plots(comparison, bars=bars), _MOST_OF_A_KIND),
            (time_plots(comparison), _MOST_OF_A_KIND),
        ]
    sources.append(((_PAINTERS[p.kind](p) for p in pictures if p.kind in _PAINTERS), _MOST_PICTURES))
    plots = [plot for source, most in sources for plot in islice(source, most)]
    return plots, any(next(source, None) for source, _ in sources)


def picture_files(picture: Picture, stem: str) -> dict[str, bytes]:
    """`STEM.png` and `STEM.pdf`."""
    return Drawing(_PAINTERS[picture.kind](picture)).files(stem)
