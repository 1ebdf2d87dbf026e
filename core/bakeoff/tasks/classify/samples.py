"""A data set as the splits see it: its classes, and the samples that must stay together."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data import Dataset
from bakeoff.registry.fingerprint import digest
from bakeoff.tasks.classify.damage import Damager

Index = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Samples:
    dataset: Dataset
    preparation: Any  # an unfitted transformer, or None
    given_train: int | None = None  # with a separate test set, the rows before it

    def __len__(self) -> int:
        return len(self.dataset.samples)

    @cached_property
    def classes(self) -> NDArray[Any]:
        return np.unique(self.dataset.labels)

    @cached_property
    def codes(self) -> Index:
        return np.searchsorted(self.classes, self.dataset.labels)

    @cached_property
    def twins(self) -> Index:
        """For each sample, the first that is identical to it."""
        samples = self.dataset.samples
        # Checksums find the few candidates. Sorting whole rows would be slow, and would copy them all.
        sums = np.fromiter(map(zlib.crc32, samples), np.uint32, len(samples))
        _, kinds, counts = np.unique(sums, return_inverse=True, return_counts=True)
        twins, firsts = np.arange(len(samples)), dict[bytes, int]()
        for row in np.flatnonzero(counts[kinds] > 1).tolist():
            twins[row] = firsts.setdefault(samples[row].tobytes(), row)
        return twins

    @cached_property
    def units(self) -> Index:
        """A number from 0 for each sample, shared by a group's members and by identical images."""
        bonds = [self.twins] if self.dataset.image_shape else []
        if self.dataset.groups is not None:
            bonds.append(self.dataset.groups)
        numbered = [np.unique(bond, return_inverse=True)[1] for bond in bonds] or [np.arange(len(self))]
        if len(numbered) == 1:
            return numbered[0]
        from scipy.sparse import coo_array, csgraph

        twin, group = numbered[0], numbered[1] + len(self)
        links = coo_array((np.ones(len(self)), (twin, group)), shape=(2 * len(self),) * 2)
        return np.unique(csgraph.connected_components(links, directed=False)[1][twin], return_inverse=True)[1]

    @cached_property
    def has_bonds(self) -> bool:
        return bool(self.units.max() + 1 < len(self))

    @cached_property
    def damager(self) -> Damager:
        return Damager(self.dataset)

    @cached_property
    def hash(self) -> str:
        dataset = self.dataset
        settings = self.preparation.get_params() if self.preparation else None
        return digest(
            dataset.samples, dataset.labels, dataset.kind, dataset.image_shape, dataset.full_scale, settings
        )
