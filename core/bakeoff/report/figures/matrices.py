"""Matrices as coloured cells: scores, counts, a method's own numbers, and maps of class labels."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize, PowerNorm, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from natsort import natsorted
from numpy.typing import NDArray

from bakeoff.picture import Picture
from bakeoff.report.figures.drawing import Plot
from bakeoff.report.figures.style import COLOURS, INK, bare_axes, colour_bar, legend, short, width_of

_MOST_NAMES = 50  # along a side
_MOST_TEXTS = 250
_MOST_CELLS = 1000  # along a side
_SIDE = 3.3


@dataclass(frozen=True, eq=False)
class Grid:
    values: NDArray[Any]
    rows: Sequence[str]
    columns: Sequence[str]
    axes: Sequence[str]  # what the rows and the columns are
    colours: str
    texts: Mapping[Any, str]  # by row and column
    bold: frozenset[Any] = frozenset()
    bar: str | None = None  # the colour bar's title, if it has a bar
    counts: bool = False


def heatmap_plot(picture: Picture) -> Plot:
    values, note = _thinned(picture.values)
    height, width = values.shape
    named = bool(picture.rows or picture.columns) and not note
    counts = values.dtype.kind in "iu" and values.min() >= 0
    cell = min(0.6, (4.5 if named else _SIDE) / max(height, width))
    places = np.argwhere(values)
    # A count must fit its cell, in type that is still legible.
    written = counts and len(places) <= _MOST_TEXTS and cell >= 0.05 * max(2, len(str(values.max())))
    texts = {(i, j): str(values[i, j]) for i, j in places.tolist()} if written else {}
    rows, columns = (picture.rows[:height], picture.columns[:width]) if named else ((), ())
    colours = "Blues" if counts else "cividis"
    grid = Grid(values, rows, columns, picture.axes, colours, texts, bar=None if texts else "", counts=counts)
    return Plot(
        picture.title, note, partial(draw_grid, grid, max(cell, 0.5 / width), max(cell, 0.9 / height))
    )


def _thinned(values: NDArray[Any]) -> tuple[NDArray[Any], str]:
    down, across = (math.ceil(side / _MOST_CELLS) for side in values.shape)
    return values[::down, ::across], f"One cell in {down * across:,} is drawn." * (down * across > 1)


def draw_grid(grid: Grid, cell_width: float, cell_height: float, figure: Figure) -> None:
    height, width = grid.values.shape
    values = np.ma.masked_invalid(grid.values.astype(float))
    low, high = (values.min(), values.max()) if values.count() else (0, 1)
    if low == high:
        low, high = low - (abs(low) or 1) / 100, high + (abs(high) or 1) / 100
    # The square root keeps a single mistake visible beside a full diagonal.
    norm = PowerNorm(0.5, 0, high) if grid.counts else Normalize(low, high)
    colours = ScalarMappable(norm, colormaps[grid.colours].with_extremes(bad="#eeeeee"))
    shades = colours.to_rgba(values)
    axes = _cells(figure, shades, width * cell_width, height * cell_height)

    longest = max(map(len, grid.texts.values()), default=1)
    size = min(8.5, 52 * cell_height, 105 * cell_width / longest)
    for (i, j), text in grid.texts.items():
        ink = "white" if shades[i, j, :3] @ (0.3, 0.59, 0.11) < 0.52 else INK
        weight = "bold" if (i, j) in grid.bold else "normal"
        axes.text(
            j,
            i,
            text,
            ha="center",
            va="center_baseline",
            color=ink,
            size=size,
            weight=weight,
            in_layout=False,
        )
    _name_sides(figure, grid, cell_width, cell_height)
    if grid.bar is not None:
        colour_bar(figure, colours, width * cell_width, height * cell_height, short(grid.bar))


def _cells(figure: Figure, shades: NDArray[Any], width: float, height: float) -> Axes:
    axes = bare_axes(figure, width, height)
    axes.imshow(np.rint(255 * shades[..., :3]).astype(np.uint8), aspect="auto")
    return axes


def _name_sides(figure: Figure, grid: Grid, cell_width: float, cell_height: float) -> None:
    height, width = grid.values.shape
    rows, columns = [short(name, 36) for name in grid.rows], [short(name, 36) for name in grid.columns]
    step = math.ceil(max(len(rows), len(columns), 1) / _MOST_NAMES)
    size = min(8.5, 56 * step * min(cell_width, cell_height))
    for i in range(0, len(rows), step):
        figure.text(
            -0.05, (height - i - 0.5) * cell_height, rows[i], ha="right", va="center_baseline", size=size
        )
    left, below = (width_of(names) * size / 8.5 for names in (rows, columns))
    angle = 0 if below < cell_width * step else 35 if cell_width > 0.3 else 90
    turned: dict[str, Any] = {
        "ha": "right",
        "va": "center_baseline",
        "rotation_mode": "anchor",
        "rotation": angle,
    }
    for j in range(0, len(columns), step):
        style = turned if angle else {"ha": "center", "va": "top"}
        figure.text((j + 0.5) * cell_width, -0.06, columns[j], size=size, **style)
    if len(grid.axes) == 2:
        below = below * math.sin(math.radians(angle)) + 0.12 * (bool(columns) and angle < 90)
        figure.text(
            -left - 0.12, height * cell_height / 2, short(grid.axes[0]), rotation=90, ha="right", va="center"
        )
        figure.text(width * cell_width / 2, -below - 0.13, short(grid.axes[1]), ha="center", va="top")


def labels_plot(picture: Picture) -> Plot:
    labels, note = _thinned(picture.values)
    if len(np.unique(labels)) > len(COLOURS):
        note += " Colours repeat: lines part the classes, and the larger regions are named."
    return Plot(picture.title, note.strip(), partial(_draw_labels, labels))


def _draw_labels(labels: NDArray[Any], figure: Figure) -> None:
    classes = natsorted(np.unique(labels).tolist())
    codes = np.vectorize({label: code for code, label in enumerate(classes)}.get)(labels)
    few = len(classes) <= len(COLOURS)
    palette = to_rgba_array(COLOURS) if few else 0.55 + 0.45 * to_rgba_array([*COLOURS[:6], COLOURS[7]])
    cell = _SIDE / max(codes.shape)
    width, height = max(cell * codes.shape[1], 0.3), max(cell * codes.shape[0], 0.3)
    axes = _cells(figure, palette[codes % len(palette)], width, height)
    if max(codes.shape) <= 100:
        borders = [
            [(j - 0.5, i + 0.5), (j + 0.5, i + 0.5), (np.nan, np.nan)]
            for i, j in np.argwhere(np.diff(codes, axis=0))
        ]
        borders += [
            [(j + 0.5, i - 0.5), (j + 0.5, i + 0.5), (np.nan, np.nan)] for i, j in np.argwhere(np.diff(codes))
        ]
        lines = LineCollection(
            [np.reshape(borders, (-1, 2))], colors="white", linewidths=0.9, capstyle="projecting"
        )
        axes.add_collection(lines, autolim=False)
    if few:
        legend(figure, [Patch(color=colour) for colour in COLOURS[: len(classes)]], classes, width, height)
    else:
        for i, j, code in _regions(codes, 0.035 / cell**2):
            axes.text(
                j, i, short(classes[code], 8), ha="center", va="center_baseline", size=6, in_layout=False
            )


def _regions(codes: NDArray[Any], least: float) -> list[tuple[float, float, int]]:
    """A place inside each connected region of at least so many cells, with its class."""
    from scipy import ndimage

    found = []
    for code in np.flatnonzero(np.bincount(codes.ravel()) >= least):
        parts, _ = ndimage.label(codes == code)
        for part in np.flatnonzero(np.bincount(parts.ravel())[1:] >= least) + 1:
            cells = np.argwhere(parts == part)
            centre = cells.mean(axis=0)
            nearest = cells[np.argmin(((cells - centre) ** 2).sum(axis=1))]
            i, j = np.clip(centre, nearest - 0.5, nearest + 0.5)
            found.append((i, j, int(code)))
    return found
