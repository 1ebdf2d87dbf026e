"""The look that all figures share. Lengths are in inches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from wcwidth import wcswidth

from bakeoff.report.formats import printable

FONT = "DejaVu Sans"
INK, FAINT, RULE = "#1f2328", "#6a737d", "#e4e7eb"
# Okabe and Ito's colours, which stay distinct with every common kind of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
MARKERS = "os^DvPX*"
CHARACTER = 0.072  # about the width of one, at the usual size

STYLE = {
    "font.size": 8.5,
    "font.sans-serif": [FONT, "Helvetica", "Arial"],
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # so that every format has the widths that were measured
    "text.color": INK,
    "axes.titlesize": 8.5,
    "axes.titley": 1.0,
    "axes.labelcolor": INK,
    "axes.edgecolor": FAINT,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    **{f"{axis}tick.color": FAINT for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.labelsize": 8 for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "lines.markerfacecolor": "none",  # curves that coincide still show each other's markers
    "lines.markeredgewidth": 0.9,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "image.interpolation": "none",
    "image.composite_image": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "bakeoff",
}


def short(text: object, most: int = 44) -> str:
    """Users' text on one line. The middle goes, since settings and file names differ at their ends."""
    line = printable(str(text))
    return line if len(line) <= most else f"{line[: most // 2 - 1]}…{line[-(most // 2) :]}"


def width_of(texts: Sequence[str]) -> float:
    """Of the widest, roughly."""
    return CHARACTER * max(map(wcswidth, texts), default=0)


def bare_axes(figure: Figure, width: float, height: float) -> Axes:
    """Without ticks, which cost more to draw than all else in most figures."""
    axes = figure.add_axes((0, 0, width, height))
    axes.set_axis_off()
    return axes


def key(colour: str, marker: str, **style: Any) -> Line2D:
    return Line2D([], [], color=colour, marker=marker, **style)


def legend(figure: Figure, keys: Sequence[Any], names: Sequence[str], left: float, top: float) -> None:
    """Beside the axes, where it can hide nothing."""
    figure.legend(keys, map(short, names), loc="upper left", bbox_to_anchor=(left + 0.18, top))


def colour_bar(figure: Figure, colours: ScalarMappable, left: float, height: float, title: str = "") -> None:
    axes = figure.add_axes((left + 0.14, 0, 0.1, height))
    low, high = colours.get_clim()
    ramp = colours.to_rgba(np.linspace(low, high, 128)[:, None])
    axes.imshow(ramp, extent=(0, 1, low, high), origin="lower", aspect="auto")
    axes.set(xticks=[], ylabel=title)
    axes.yaxis.set(
        ticks_position="right", label_position="right", major_locator=MaxNLocator(4, steps=[1, 2, 5])
    )
    axes.spines[:].set_visible(False)
