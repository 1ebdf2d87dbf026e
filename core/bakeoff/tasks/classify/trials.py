"""What a worker does for `classify`: hand out a split's rows, and ask the classifier for its answers."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.registry.fingerprint import digest
from bakeoff.registry.method import Method
from bakeoff.runner.guard import timed
from bakeoff.runner.work import BadOutput, Flow, Outcome, Rows, Setting, Supply, Trial, derive_seed
from bakeoff.tasks.classify.damage import Damage
from bakeoff.tasks.classify.samples import Index, Samples
from bakeoff.tasks.classify.splits import Split

_MOST_KEPT_BYTES = 2**29


@dataclass(frozen=True, eq=False)
class Case:
    samples: Samples
    split: Split
    place: str
    folds: int = 1  # in its repeat, which are scored together
    train_damage: Damage = field(default_factory=Damage)
    inner: tuple[int, Index, Index] | None = None  # a tuning fold: its number, training rows and test rows

    @property
    def train(self) -> Index:
        return self.inner[1] if self.inner else self.split.train(len(self.samples))

    @property
    def test(self) -> Index:
        return self.inner[2] if self.inner else self.split.test

    @property
    def numbers(self) -> tuple[int, ...]:
        """What seeds derive from."""
        return (self.split.repeat, self.split.fold, *((self.inner[0],) if self.inner else ()))


@dataclass(eq=False)
class ClassifyTask:
    cases: Sequence[Case]
    damages: Sequence[Damage]  # of the test samples: the probes
    seed: int
    extras: frozenset[str]  # any of "scores", "train" and "train scores"
    nests: bool = True
    plugins: Sequence[Method] = ()
    _damaged: dict[tuple, NDArray[np.float64]] = field(default_factory=dict)

    def setting(self, case: int) -> Setting:
        at = self.cases[case]
        indices = (at.split.test, at.split.given_train, *(at.inner or ()))
        return Setting(at.place, at.samples.hash, digest(at.numbers, at.folds > 1, at.train_damage, *indices))

    def probe_name(self, probe: int) -> str:
        return repr(self.damages[probe])

    def wants(self, case: int) -> frozenset[str]:
        return self.extras

    def open(self, case: int, probes: Sequence[int]) -> Flow:
        at = self.cases[case]
        dataset, rows = at.samples.dataset, at.train
        train = self._supply(at, rows, at.train_damage, "train")
        # A tuning fold's test rows are training rows of the split.
        part = "train" if at.inner else "test"
        tests = {probe: self._supply(at, at.test, self.damages[probe], part) for probe in probes}
        width, fit_s = dataset.samples.shape[1], 0.0
        if at.samples.preparation is not None:
            preparation = copy(at.samples.preparation)
            prepared, fit_s = timed(preparation.fit_transform, train())
            train, width = prepared.copy, prepared.shape[1]
            tests = {probe: preparation.transform(supply()).copy for probe, supply in tests.items()}
        seed = derive_seed(self.seed, *at.numbers)
        labels, illustrated = dataset.labels[rows], at.numbers == (0, 0)
        return Flow(
            train, tests, width, seed, labels, dataset.image_shape, fit_s=fit_s, illustrated=illustrated
        )

    def _supply(self, at: Case, rows: Index, damage: Damage, part: str) -> Supply:
        if not damage.harms:
            return Rows(at.samples.dataset.samples, rows, at.samples)
        return partial(self._damaged_rows, at, rows, damage, part)

    def _damaged_rows(self, at: Case, rows: Index, damage: Damage, part: str) -> NDArray[np.float64]:
        """Damage is drawn for all that is scored together, so that its level is exact even for one sample."""
        samples, split = at.samples, at.split
        if at.folds > 1:
            part, pool = "all", np.arange(len(samples))
        else:
            pool = np.sort(split.test if part == "test" else split.train(len(samples)))
        draw = (samples, split.repeat if at.folds > 1 else split)
        key = (draw, part, damage)
        if key not in self._damaged:
            self._damaged = {other: kept for other, kept in self._damaged.items() if other[0] == draw}
            if sum(kept.nbytes for kept in self._damaged.values()) > _MOST_KEPT_BYTES:
                self._damaged.popitem()
            seed = derive_seed(self.seed, split.repeat, part)
            self._damaged[key] = samples.damager(samples.dataset.samples[pool], damage, seed)
        return self._damaged[key][np.searchsorted(pool, rows)]

    def conclude(self, flow: Flow, trial: Trial) -> Outcome:
        classifier, classes = flow.fitted[-1], self.cases[trial.case].samples.classes
        arrays, predict_s = {}, 0.0
        for prefix, supply in (("", flow.probes[trial.probe]), ("train ", flow.train)):
            if prefix and "train" not in self.extras:
                continue
            samples = supply()
            predicted, seconds = timed(classifier.predict, samples)
            predict_s = predict_s or seconds
            arrays[f"{prefix}labels"] = _as_codes(predicted, classes, len(samples))
            if f"{prefix}scores" in self.extras:
                scores = _class_scores(classifier, supply(), classes, flow.labels)
                arrays |= {} if scores is None else {f"{prefix}scores": scores}
        return Outcome(apply_s=predict_s, facts={"components": flow.width}, arrays=arrays)


def _as_codes(predicted: Any, classes: NDArray[Any], count: int) -> NDArray[Any]:
    labels = np.asarray(predicted)
    if labels.shape != (count,):
        raise BadOutput(f"returned the wrong shape: {labels.shape}, not ({count},)")
    if labels.dtype == object:
        labels = np.array(labels.tolist())
    if labels.dtype.kind == "f" and np.isnan(labels).any():
        raise BadOutput("returned NaN")
    comparable = labels.dtype.kind in ("U" if classes.dtype.kind == "U" else "iufb")
    codes = (
        np.searchsorted(classes, labels).clip(max=len(classes) - 1) if comparable else np.zeros(count, int)
    )
    if not comparable or (classes[codes] != labels).any():
        stray = labels[np.argmax(classes[codes] != labels) if comparable else 0]
        raise BadOutput(f"returned {np.asarray(stray).item()!r}, which is not one of the labels")
    return codes.astype(np.min_scalar_type(len(classes)))


def _class_scores(
    classifier: Any, samples: NDArray[np.float64], classes: NDArray[Any], taught: Any
) -> NDArray[np.float64] | None:
    """A column for each of the data's classes, or None if the classifier has no score for each."""
    way = next((name for name in ("predict_proba", "decision_function") if hasattr(classifier, name)), None)
    if way is None:
        return None
    known = np.asarray(getattr(classifier, "classes_", np.unique(taught)))
    given = np.asarray(getattr(classifier, way)(samples), dtype=np.float64)
    if given.shape == (len(samples),) and len(known) == 2:
        given = np.column_stack([-given, given])
    if given.shape != (len(samples), len(known)):
        raise BadOutput(
            f"returned the wrong shape from {way}: {given.shape}, not {(len(samples), len(known))}"
        )
    if np.isnan(given).any():
        raise BadOutput(f"returned NaN from {way}")
    scores = np.full((len(samples), len(classes)), 0.0 if way == "predict_proba" else -np.inf)
    scores[:, _as_codes(known, classes, len(known))] = given
    return scores
