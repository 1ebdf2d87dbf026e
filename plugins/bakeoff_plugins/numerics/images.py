"""What the image features share: rows as pictures, grids of cells, and a transformer that learns nothing."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import product
from math import prod
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bakeoff_plugins.numerics.distances import row_blocks
from bakeoff_plugins.numerics.projection import Reducer
from bakeoff_plugins.numerics.validation import Floats, check_count, new_samples, training_samples

Shape = tuple[int, ...]
Grid = int | tuple[int, int] | None
Extractor = Callable[[Floats], Floats]  # a stack of images -> one array of features for each
LUMA = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601


def resolve_shape(image_shape: Any, features: int) -> Shape:
    """(height, width) or (height, width, 3), to fit the row length. One side may be -1, as in numpy."""
    sides = tuple(image_shape) if isinstance(image_shape, tuple | list | np.ndarray) else ()
    whole = all(isinstance(side, Integral) and (int(side) > 0 or side == -1) for side in sides)
    if not whole or len(sides) < 2 or sides[2:] not in ((), (3,)) or sides.count(-1) > 1:
        raise ValueError(f"image_shape is (height, width) or (height, width, 3), not {image_shape!r}")
    shape = tuple(features // -int(prod(sides)) if side == -1 else int(side) for side in sides)
    if prod(shape) != features:
        raise ValueError(f"image_shape {image_shape!r} does not fit samples of {features} values")
    return shape


def resolve_grid(name: str, grid: Grid, shape: Shape, default: tuple[int, int]) -> tuple[int, int]:
    """Cells down and across, from one count or two, with at least a pixel in each cell."""
    counts = default if grid is None else grid if isinstance(grid, tuple | list) else (grid, grid)
    if len(counts) != 2:
        raise ValueError(f"{name} is one whole number, or two such as 8x6, not {grid!r}")
    for count in counts:
        check_count(name, count)
    return min(counts[0], shape[0]), min(counts[1], shape[1])


def default_grid(shape: Shape, most: int, least_pixels: int) -> tuple[int, int]:
    """`most` cells along each side, or fewer where they would be under `least_pixels` long."""
    down, across = (max(1, min(most, side // least_pixels)) for side in shape[:2])
    return down, across


def typical_side(shape: Shape) -> float:
    return float(np.sqrt(shape[0] * shape[1]))


def grey(images: Floats) -> Floats:
    """Each image's brightness over its own peak, so that nothing after depends on the unit."""
    brightness = images @ LUMA if images.ndim == 4 else images
    peaks = np.abs(brightness).max(axis=(1, 2), keepdims=True)
    return brightness / np.where(peaks > 0, peaks, 1)


def stretched(images: Floats) -> Floats:
    """Each image's brightness on 0..1, darkest to lightest. An even image is all 0."""
    brightness = grey(images)
    brightness -= brightness.min(axis=(1, 2), keepdims=True)
    ranges = brightness.max(axis=(1, 2), keepdims=True)
    return brightness / np.where(ranges > 1e-12, ranges, np.inf)


def area_weights(length: int, cells: int) -> Floats:
    """The (cells, length) matrix that averages a line over equal cells, parts of pixels included."""
    edges = np.linspace(0, length, cells + 1)[:, None]
    return np.diff(np.clip(edges - np.arange(length), 0, 1), axis=0) * (cells / length)


def _nearest_cells(length: int, cells: int) -> list[tuple[NDArray[np.intp], Floats]]:
    """For each pixel of a line, the cell on either side of it and that cell's share of it."""
    position = np.clip((np.arange(length) + 0.5) * cells / length - 0.5, 0, cells - 1)
    before = position.astype(np.intp)
    return [(before, 1 + before - position), (np.minimum(before + 1, cells - 1), position - before)]


def cell_histograms(
    bins: NDArray[np.integer], bin_count: int, grid: tuple[int, int], votes: Floats | None = None
) -> Floats:
    """(images, down, across, bin_count): each bin's mean vote in each cell, from a bin for every pixel.

    A pixel is shared between the four nearest cells, so that a small shift makes a small change.
    """
    (count, height, width), cell_count = bins.shape, prod(grid)
    totals, areas = np.zeros(count * cell_count * bin_count), np.zeros(cell_count)
    first_slots = bins + np.arange(count)[:, None, None] * cell_count * bin_count
    for (row, down), (column, across) in product(
        _nearest_cells(height, grid[0]), _nearest_cells(width, grid[1])
    ):
        cells, shares = row[:, None] * grid[1] + column, np.outer(down, across)
        weights = np.broadcast_to(shares, bins.shape) if votes is None else shares * votes
        totals += np.bincount((first_slots + cells * bin_count).ravel(), weights.ravel(), len(totals))
        areas += np.bincount(cells.ravel(), shares.ravel(), cell_count)
    return totals.reshape(count, *grid, bin_count) / areas.reshape(*grid, 1)


class ImageFeature(Reducer, ABC):
    """A reducer whose output for an image depends on that image and the parameters alone."""

    stateless = True
    gives_images = False
    image_shape: Shape | None

    @abstractmethod
    def _extractor(self, shape: Shape) -> Extractor:
        """Checks the parameters and prepares whatever depends only on them and on the image size."""

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        width = training_samples(self, X).shape[1]
        if self.image_shape is None:
            raise ValueError(
                f"{type(self).__name__.lower()} works on images, and the size of these is not known: "
                "give --image-size WxH, or in Python image_shape=(height, width)"
            )
        self.image_shape_ = resolve_shape(self.image_shape, width)
        self.extractor_ = self._extractor(self.image_shape_)
        blank = self.extractor_(np.zeros((1, *self.image_shape_)))[0]
        self._n_features_out = blank.size
        if self.gives_images:
            self.output_image_shape_ = blank.shape
        return self

    def transform(self, X: ArrayLike) -> Floats:
        X = new_samples(self, X)
        features = np.empty((len(X), self._n_features_out))
        for rows in row_blocks(len(X), 4 * X.shape[1]):  # extractors hold several copies
            images = X[rows].reshape(-1, *self.image_shape_)
            features[rows] = self.extractor_(images).reshape(len(images), -1)
        return features
