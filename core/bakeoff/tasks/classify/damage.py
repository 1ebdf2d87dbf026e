"""Occlusion, corruption and noise."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bakeoff.data import Dataset
from bakeoff.errors import InputError
from bakeoff.runner.work import derive_seed
from bakeoff.tasks.noise import Floats, mean_power, white_noise


class Damage(NamedTuple):
    noise: float | None = None
    corrupt: float | None = None
    occlude: float | None = None

    @property
    def harms(self) -> bool:
        return self.noise is not None or bool(self.corrupt or self.occlude)


def check_damage(dataset: Dataset, damages: list[Damage]) -> None:
    if dataset.image_shape is None and any(damage.occlude for damage in damages):
        raise InputError(
            f"--occlude needs images. If the rows of {dataset.name} are images, give --image-size WxH."
        )


@dataclass(frozen=True, eq=False)
class Damager:
    dataset: Dataset

    def __call__(self, samples: Floats, damage: Damage, seed: int) -> Floats:
        """Damages `samples` in place. The level has no part in the seed, so a sweep deepens the same damage."""

        def generator(kind: str) -> np.random.Generator:
            return np.random.default_rng(derive_seed(seed, kind))

        if damage.occlude:
            self._occlude(samples, damage.occlude, generator("occlude"))
        if damage.corrupt:
            self._corrupt(samples, damage.corrupt, generator("corrupt"))
        if damage.noise is not None:
            samples += white_noise(samples.shape, self._power, damage.noise, generator("noise"))
        return samples

    @cached_property
    def _is_category(self) -> NDArray[np.bool_]:
        columns = self.dataset.columns if self.dataset.kind == "table" else ()
        return np.array([column.categories is not None for column in columns] or False)

    @cached_property
    def _power(self) -> float | Floats:
        if self.dataset.kind != "table":
            return mean_power(self.dataset.samples)
        return np.ma.masked_invalid(self.dataset.samples).var(axis=0).filled(0) * ~self._is_category

    @cached_property
    def _range(self) -> tuple[float | Floats, float | Floats]:
        """The format's full scale, or failing that the data's own."""
        dataset = self.dataset
        if dataset.full_scale:
            return 0.0, dataset.full_scale
        axis = 0 if dataset.kind == "table" else None
        low, high = np.fmin.reduce(dataset.samples, axis), np.fmax.reduce(dataset.samples, axis)
        return low, high + self._is_category

    def _random_values(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        low, high = self._range
        values = low + (high - low) * rng.random(shape)
        return np.floor(values, out=values, where=self._is_category)

    def _corrupt(self, samples: Floats, share: float, rng: np.random.Generator) -> None:
        shape = self.dataset.image_shape
        pixels = samples.reshape(len(samples), math.prod(shape[:2]) if shape else samples.shape[1], -1)
        values = self._random_values(samples.shape, rng).reshape(pixels.shape)
        if count := round(share * pixels.shape[1]):
            lots = rng.random(pixels.shape[:2])
            hit = lots <= np.partition(lots, count - 1, axis=1)[:, count - 1, None]
            pixels[hit] = values[hit]

    def _occlude(self, samples: Floats, share: float, rng: np.random.Generator) -> None:
        shape = self.dataset.image_shape
        assert shape is not None
        height, width = shape[:2]
        area = share * height * width
        # A square, unless it would not fit: then as near a square as keeps the area.
        short = min(max(1, round(math.sqrt(area))), height, width)
        long = (
            short if short < min(height, width) else min(max(short, round(area / short)), max(height, width))
        )
        tall, wide = (long, short) if height > width else (short, long)
        corners = (rng.random((len(samples), 2)) * (height - tall + 1, width - wide + 1)).astype(int)
        for image, (top, left) in zip(samples.reshape(-1, *shape), corners, strict=True):
            square = image[top : top + tall, left : left + wide]
            square[:] = self._random_values(square.shape, rng)
