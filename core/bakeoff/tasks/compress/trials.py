"""What a worker does for `compress`: cut a class's images into vectors, and rebuild them from their codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bakeoff.data import Dataset
from bakeoff.registry.fingerprint import digest
from bakeoff.registry.method import Method
from bakeoff.runner.stages import checked
from bakeoff.runner.work import Flow, Outcome, Setting, Trial, derive_seed
from bakeoff.tasks.metrics import Scorer
from bakeoff.tasks.signal_scores import scored

Floats = NDArray[np.float64]

SHOWN = 5  # images of the first class whose reconstructions are kept
CANNOT_REBUILD = "cannot reconstruct: it has no inverse_transform"

# For (image, y, x, colour): the order of the axes, and how many of the leading ones count the vectors.
_CUTS = {
    "image": ((0, 1, 2, 3), 1),
    "row": ((0, 1, 2, 3), 2),
    "column": ((0, 2, 1, 3), 2),
    "pixel": ((1, 2, 3, 0), 3),
}


@dataclass(frozen=True, eq=False)
class Case:
    """One class, cut one way."""

    dataset: Dataset
    label: str
    rows: NDArray[np.intp]
    unit: str
    is_first: bool

    def images(self) -> Floats:
        assert self.dataset.image_shape is not None
        return self.dataset.samples[self.rows].reshape(-1, *self.dataset.image_shape)

    @cached_property
    def _cut_shape(self) -> list[int]:
        sizes = (len(self.rows), *(self.dataset.image_shape or ()), 1)
        return [sizes[axis] for axis in _CUTS[self.unit][0]]

    @property
    def shape(self) -> tuple[int, int]:
        """The count of vectors, and their length."""
        leading = _CUTS[self.unit][1]
        return int(np.prod(self._cut_shape[:leading])), int(np.prod(self._cut_shape[leading:]))

    def vectors(self) -> Floats:
        images = self.images()
        return np.ascontiguousarray(
            images.reshape(*images.shape[:3], -1).transpose(_CUTS[self.unit][0])
        ).reshape(self.shape)

    def rebuilt(self, vectors: Floats) -> Floats:
        images = vectors.reshape(self._cut_shape).transpose(np.argsort(_CUTS[self.unit][0]))
        return images.reshape(-1, *self.dataset.image_shape or ())

    def components(self, ratio: float | None, k: float | None) -> float:
        count, length = self.shape
        wanted = max(1, round(ratio * count * length / (count + length))) if ratio else k or 1
        return wanted if wanted < 1 else max(1, min(wanted, count - 1, length))  # the rank, once centred


@dataclass(eq=False)
class CompressTask:
    cases: Sequence[Case]
    scorers: Sequence[Scorer]
    seed: int
    marks: frozenset[str] = frozenset()
    nests: bool = False  # rebuilding needs the reducer at just that width

    @property
    def plugins(self) -> Sequence[Method]:
        return [scorer.method for scorer in self.scorers]

    def setting(self, case: int) -> Setting:
        at = self.cases[case]
        return Setting(
            f"compress {at.dataset.name} {at.label} {at.unit}",
            digest(at.images(), at.dataset.full_scale),
            digest(at.unit, at.label),
        )

    def probe_name(self, probe: int) -> str:
        return "compress"

    def wants(self, case: int) -> frozenset[str]:
        return self.marks | ({"images"} if self.cases[case].is_first else set())

    def open(self, case: int, probes: Sequence[int]) -> Flow:
        at = self.cases[case]
        vectors = at.vectors()
        shape = at.dataset.image_shape if at.unit == "image" else None
        return Flow(
            vectors.copy, {0: vectors.copy}, at.shape[1], derive_seed(self.seed, at.label), image_shape=shape
        )

    def conclude(self, flow: Flow, trial: Trial) -> Outcome:
        at = self.cases[trial.case]
        count, length = at.shape
        vectors = flow.probes[0]()
        kept = vectors.size
        for position, reducer in reversed(list(enumerate(flow.fitted))):
            if not hasattr(reducer, "inverse_transform"):
                return Outcome("skipped", (CANNOT_REBUILD,))
            width = vectors.shape[1]
            vectors = checked(reducer.inverse_transform(vectors), count, None if position else length)
            kept += _model_size(reducer, width, vectors.shape[1])
        images, rebuilt = at.images(), at.rebuilt(vectors)
        if np.abs(rebuilt - images).max() <= 1e-11 * np.abs(images).max():
            rebuilt = images  # lossless, and rounding error must not rank the reducers
        outcome = Outcome(
            facts={"components": flow.width, "stored": kept / (count * length)},
            arrays={"images": rebuilt[:SHOWN].astype(np.float32)} if at.is_first else {},
        )
        peak = at.dataset.full_scale
        return scored(outcome, self.scorers, lambda scorer: scorer(images, rebuilt, peak=peak))


def _model_size(reducer: object, width: int, length: int) -> int:
    """The numbers that rebuilding needs besides the codes. A reducer that does not show them counts as PCA."""
    if not hasattr(reducer, "components_"):
        return (width + 1) * length
    return sum(
        np.size(part)
        for name in ("components_", "mean_")
        if (part := getattr(reducer, name, None)) is not None
    )
