"""Histograms of oriented gradients (Dalal and Triggs 2005)."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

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
)
from bakeoff_plugins.numerics.validation import Floats, check_choice, check_count

CLIP = 0.2  # no one edge may hold more of a block's length


def unit_blocks(blocks: Floats) -> Floats:
    return blocks / np.sqrt(np.vecdot(blocks, blocks) + 1e-10)[..., None]


def histograms(images: Floats, orientations: int, signed: bool, grid: tuple[int, int]) -> Floats:
    padded = np.pad(stretched(images), ((0, 0), (1, 1), (1, 1)), mode="edge")
    down = padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
    across = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]
    strength = np.sqrt(down**2 + across**2)

    # A gradient's vote is shared between the two nearest orientations, so no angle lies on a bin's edge.
    position = np.arctan2(down, across) * (orientations / (2 * np.pi if signed else np.pi)) - 0.5
    below = np.floor(position)
    bins, upper_votes = below.astype(np.intp) % orientations, strength * (position - below)
    cells = cell_histograms(bins, orientations, grid, strength - upper_votes)
    cells += np.roll(cell_histograms(bins, orientations, grid, upper_votes), 1, axis=3)

    # Overlapping blocks of 2x2 cells are each normalised, clipped and normalised again.
    blocks = np.moveaxis(sliding_window_view(cells, (min(2, grid[0]), min(2, grid[1])), axis=(1, 2)), 3, 5)
    return unit_blocks(np.minimum(unit_blocks(blocks.reshape(*blocks.shape[:3], -1)), CLIP))


class HOG(ImageFeature):
    """Histograms of oriented gradients: the directions of edges in each cell.

    Describes outline and shape, whatever the local contrast. Strong on objects, digits and letters.

    orientations: bins in each histogram.
    signed: tell dark-to-light edges from light-to-dark ones.
    grid: cells along each side, or down x across. None is 8, or fewer to keep cells 2 pixels long.
    """

    def __init__(
        self, orientations: int = 9, signed: bool = False, grid: Grid = None, image_shape: Shape | None = None
    ):
        self.orientations = orientations
        self.signed = signed
        self.grid = grid
        self.image_shape = image_shape

    def _extractor(self, shape: Shape) -> Extractor:
        check_count("orientations", self.orientations)
        check_choice("signed", self.signed, (True, False))
        grid = resolve_grid("grid", self.grid, shape, default_grid(shape, most=8, least_pixels=2))
        return partial(histograms, orientations=self.orientations, signed=self.signed, grid=grid)


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"hog": HOG}
