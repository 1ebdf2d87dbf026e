"""Small problems that any honest method can solve. No value is negative, for the sake of methods such as NMF."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct

Floats = NDArray[np.float64]

CLASSES = 5
WAVE_FORMS = ("flat", "peaked", "swelling")  # an honest separator may be able to part only one
IMAGE_SHAPE = (24, 20)  # not square, so that swapped sides show
# Unsorted and of unequal lengths, so that a wrong order or a cut-off string shows.
NAMES = np.array(["pear", "fig", "water melon", "apple", "quince"])
NUMBERS = np.array([30, -2, 7, 11, 5])


@dataclass(frozen=True, eq=False)
class Problem:
    train: Floats
    labels: NDArray[Any] | None
    test: Floats
    truth: NDArray[Any]  # the test samples' labels, or their sources
    image_shape: tuple[int, int] | None = None

    @property
    def probes(self) -> Floats:
        """Test samples, and blends of them, on which even a small change in a classifier changes labels."""
        rng = np.random.default_rng(0)
        blends = self.test[rng.integers(len(self.test), size=(4, 120))].mean(axis=0)
        return np.vstack([self.test[:30], blends])

    def named(self, names: NDArray[Any]) -> "Problem":
        return replace(self, labels=names[self.labels], truth=names[self.truth])

    def two_classes(self) -> "Problem":
        assert self.labels is not None
        train, test = self.labels < 2, self.truth < 2
        return Problem(
            self.train[train], self.labels[train], self.test[test], self.truth[test], self.image_shape
        )


def _labelled(patterns: Floats, count: int, seed: int, image_shape: tuple[int, int] | None = None) -> Problem:
    rng = np.random.default_rng(seed)
    labels = np.arange(2 * count) % CLASSES
    samples = np.maximum(patterns[labels] + rng.normal(0, 0.5, (len(labels), patterns.shape[1])), 0)
    return Problem(samples[:count], labels[:count], samples[count:], labels[count:], image_shape)


def clusters(least_width: int, seed: int) -> Problem:
    """Each class is high in columns of its own."""
    width = max(15, least_width)
    own = np.arange(width) % CLASSES == np.arange(CLASSES)[:, None]
    heights = np.random.default_rng(seed).uniform(2, 4, width)
    return _labelled(own * heights, CLASSES * 2 * width, seed)


def stripes(seed: int) -> Problem:
    """Each class is an image of stripes at its own angle."""
    rows, columns = np.indices(IMAGE_SHAPE).reshape(2, -1)
    angles = np.pi * (np.arange(CLASSES)[:, None] + seed / 3) / CLASSES
    patterns = 5 + 3 * np.sin(rows * np.cos(angles) + columns * np.sin(angles))
    return _labelled(patterns, 100, seed, IMAGE_SHAPE)


def mixtures(count: int, seed: int, form: str = "flat") -> Problem:
    """Waves that differ in spectrum and in kurtosis, mixed so that whitening alone parts none."""
    time = np.arange(4000)[:, None]
    saws = 2 * (time / (np.geomspace(13.37, 97.1, count) + seed) % 1) - 1
    powers = np.geomspace(3, 15, count) if form == "peaked" else np.linspace(0, 1.6, count)
    sources = np.sign(saws) * np.abs(saws) ** powers
    if form == "swelling":
        sources *= np.exp(np.cos(np.pi * np.arange(1, count + 1) * time / len(time)))
    sources = (sources - sources.mean(axis=0)) / sources.std(axis=0)
    rotation = dct(np.eye(count), norm="ortho")
    # Principal axes leave the sources turned by `rotation`, and symmetric whitening by its transpose.
    mixed = sources @ (rotation * np.linspace(2, 1, count)) @ rotation.T @ rotation.T
    mixed -= mixed.min(axis=0)
    return Problem(mixed, None, mixed, sources)
