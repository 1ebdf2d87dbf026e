"""Magnitudes of Gabor wavelets, pooled on a grid (Lades et al. 1993; Liu and Wechsler 2002)."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

import bakeoff
from bakeoff_plugins.numerics.images import (
    Extractor,
    Grid,
    ImageFeature,
    Shape,
    area_weights,
    default_grid,
    resolve_grid,
    stretched,
    typical_side,
)
from bakeoff_plugins.numerics.validation import Floats, check_count, check_positive

Complex = NDArray[np.complex128]
OCTAVE = 0.56  # the envelope's deviation, in wavelengths, for a bandwidth of one octave


def line_filters(length: int, points: int, sigma: float, frequencies: Floats) -> Complex:
    """(frequencies, points, length): windowed waves centred on evenly spaced points of a mirrored line."""
    reach = ceil(4 * sigma)
    offsets = np.arange(-reach, length + reach) - ((np.arange(points) + 0.5) * length / points - 0.5)[:, None]
    envelope = np.exp(-0.5 * (offsets / sigma) ** 2)
    waves = envelope / envelope.sum(axis=1, keepdims=True) * np.exp(1j * frequencies[:, None, None] * offsets)
    filters = np.zeros((len(frequencies), points, length), complex)
    np.add.at(filters.T, np.pad(np.arange(length), reach, mode="symmetric"), waves.T)
    return filters


@dataclass(frozen=True, eq=False)
class Scale:
    """Every orientation at one wavelength.

    A round envelope makes a wavelet the product of one filter down and one across, so responses are two
    matrix products. Magnitudes vary no faster than the envelope, so they are taken only that often.
    """

    down: Complex  # (1 + orientations, points down, height); the first is the bare envelope
    across: Complex
    grid: tuple[int, int]

    @classmethod
    def of(cls, shape: Shape, wavelength: float, orientations: int, grid: tuple[int, int]) -> "Scale":
        sigma, angles = OCTAVE * wavelength, np.arange(orientations) * np.pi / orientations
        down, across = (
            line_filters(
                side,
                min(side, cells * ceil(side / cells / sigma)),
                sigma,
                np.r_[0, part] * 2 * np.pi / wavelength,
            )
            for side, cells, part in zip(shape, grid, (np.sin(angles), np.cos(angles)), strict=False)
        )
        return cls(down, across, grid)

    def pooled(self, images: Floats) -> Floats:
        """(images, orientations, cells down, cells across)."""
        (count, height, width), (filters, points, _) = images.shape, self.across.shape
        # Viewing complex columns as pairs of real ones makes the first product a real one.
        columns = np.ascontiguousarray(self.across.reshape(-1, width).T).view(np.float64)
        lines = (images.reshape(-1, width) @ columns).view(complex).reshape(count, height, filters, points)
        responses = self.down @ lines.swapaxes(1, 2)
        # Taking away the envelope's share leaves a wavelet that ignores even light.
        gains = self.down.sum(axis=2)[1:, :, None] * self.across.sum(axis=2)[1:, None, :]
        magnitudes = np.abs(responses[:, 1:] - gains * responses[:, :1])
        return (
            area_weights(magnitudes.shape[2], self.grid[0])
            @ magnitudes
            @ area_weights(points, self.grid[1]).T
        )


@dataclass(frozen=True, eq=False)
class Bank:
    scales: tuple[Scale, ...]

    def __call__(self, images: Floats) -> Floats:
        images = stretched(images)
        jets = np.concatenate([scale.pooled(images) for scale in self.scales], axis=1)
        # Each cell is divided by its own contrast, as shadow varies from place to place; a tenth of the
        # image's is added so that empty cells stay quiet.
        contrast = jets.sum(axis=1, keepdims=True)
        return np.sqrt(jets / (contrast + 0.1 * contrast.mean(axis=(2, 3), keepdims=True) + 1e-12))


class Gabor(ImageFeature):
    """Gabor magnitudes: the strength of each stripe pattern in each cell.

    Tolerates small shifts, shadows and noise. Strong on faces and textures, best before `lda`. Gives
    scales x orientations values a cell.

    wavelength: the shortest, in pixels. None is a 32nd of the image's side, at least 2.5.
    scales: how many wavelengths, each half an octave longer than the last.
    orientations: how many directions.
    grid: cells along each side, or down x across. None is 8, or fewer to keep cells 2 pixels long.
    """

    def __init__(
        self,
        wavelength: float | None = None,
        scales: int = 5,
        orientations: int = 8,
        grid: Grid = None,
        image_shape: Shape | None = None,
    ):
        self.wavelength = wavelength
        self.scales = scales
        self.orientations = orientations
        self.grid = grid
        self.image_shape = image_shape

    def _extractor(self, shape: Shape) -> Extractor:
        shortest = max(2.5, typical_side(shape) / 32) if self.wavelength is None else self.wavelength
        check_positive("wavelength", shortest)
        check_count("scales", self.scales)
        check_count("orientations", self.orientations)
        if shortest < 2 or np.log2(shortest) + (self.scales - 1) / 2 > np.log2(16 * max(shape[:2])):
            raise ValueError(
                "wavelength and scales must give waves from 2 pixels to 16 times the image's side"
            )
        grid = resolve_grid("grid", self.grid, shape, default_grid(shape, most=8, least_pixels=2))
        wavelengths = shortest * np.sqrt(2) ** np.arange(self.scales)
        return Bank(tuple(Scale.of(shape, wavelength, self.orientations, grid) for wavelength in wavelengths))


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"gabor": Gabor}
