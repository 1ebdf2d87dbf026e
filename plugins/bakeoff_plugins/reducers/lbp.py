"""Histograms of uniform local binary patterns on a grid of cells (Ahonen, Hadid and Pietikäinen 2006)."""

from functools import partial
from math import ceil, floor

import numpy as np
from numpy.typing import NDArray

import bakeoff
from bakeoff_plugins.numerics.images import (
    Extractor,
    Grid,
    ImageFeature,
    Shape,
    cell_histograms,
    default_grid,
    resolve_grid,
    stretched,
    typical_side,
)
from bakeoff_plugins.numerics.validation import Floats, check_positive

# A pattern is uniform if its circle of 8 bits changes at most twice. Only those 58 get a bin each.
UNIFORM = np.array([(code ^ (code >> 1 | code << 7 & 255)).bit_count() <= 2 for code in range(256)])
BIN_COUNT = 59
BINS = np.where(UNIFORM, np.cumsum(UNIFORM) - 1, BIN_COUNT - 1)


def patterns(images: Floats, radius: float) -> NDArray[np.uint8]:
    """A bit for each of 8 points on a circle round each pixel: is it at least as bright as the centre?"""
    _, height, width = images.shape
    margin = ceil(radius)
    padded = np.pad(images, ((0, 0), (margin, margin), (margin, margin)), mode="edge")
    threshold = images - 1e-9  # equal pixels stay equal after interpolation
    codes = np.zeros(images.shape, np.uint8)
    for bit, angle in enumerate(np.arange(8) * np.pi / 4):
        points = padded
        for axis, length, offset in (
            (1, height, -radius * np.sin(angle)),
            (2, width, radius * np.cos(angle)),
        ):
            points = window(points, axis, round(margin + offset, 12), length)
        codes |= (points >= threshold).view(np.uint8) << bit
    return codes


def window(images: Floats, axis: int, start: float, length: int) -> Floats:
    """`length` pixels along an axis, interpolated if `start` falls between two."""
    lines, first = images.swapaxes(0, axis), floor(start)
    taken = lines[first : first + length]
    if start > first:
        taken = taken + (start - first) * (lines[first + 1 : first + 1 + length] - taken)
    return taken.swapaxes(0, axis)


def histograms(images: Floats, radius: float, grid: tuple[int, int]) -> Floats:
    # Between square roots, Euclidean distance is Hellinger's, which suits histograms as chi-square does.
    return np.sqrt(cell_histograms(BINS[patterns(stretched(images), radius)], BIN_COUNT, grid))


class LBP(ImageFeature):
    """Local binary patterns: a histogram of small textures in each cell.

    Looks only at which of two nearby pixels is brighter, so exposure and small shifts matter little, but
    pixel noise does. Strong on faces and textures, best before `lda`. Gives 59 values a cell.

    radius: of the circle of 8 neighbours, in pixels. None is a 64th of the image's side, rounded, at least 1.
    grid: cells along each side, or down x across. None is 7, or fewer to keep cells 4 pixels long.
        Use 1 for textures, where position means nothing.
    """

    def __init__(self, radius: float | None = None, grid: Grid = None, image_shape: Shape | None = None):
        self.radius = radius
        self.grid = grid
        self.image_shape = image_shape

    def _extractor(self, shape: Shape) -> Extractor:
        radius = max(1, round(typical_side(shape) / 64)) if self.radius is None else self.radius
        check_positive("radius", radius)
        if radius > max(shape[:2]):
            raise ValueError(f"radius is at most the image's longer side, {max(shape[:2])}, not {radius!r}")
        grid = resolve_grid("grid", self.grid, shape, default_grid(shape, most=7, least_pixels=4))
        return partial(histograms, radius=radius, grid=grid)


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"lbp": LBP}
