"""A worker's walk down the tree of stages: each distinct prefix is fitted once."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bakeoff.registry.method import Method
from bakeoff.registry.stage import Stage
from bakeoff.runner.guard import Guard, timed
from bakeoff.runner.illustration import method_pictures
from bakeoff.runner.work import BadOutput, Drew, Ended, Flow, Job, Rows, Supply, Trial, Work, derive_seed

K = TypeVar("K")
Matrix = NDArray[Any]

_MOST_KEPT_BYTES = 2**30


def grouped(trials: Iterable[Trial], key: Callable[[Trial], K]) -> dict[K, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return groups


def nesting_width(stage: Stage) -> int:
    """The stage's count of components, or 0 if it has none or a share of variance."""
    count = stage.parameters.get("n_components")
    return count if type(count) is int and count > 0 else 0


def family(work: Work, stage: Stage) -> str:
    """Equal for the stages that one fit can serve."""
    if work.task.nests and nesting_width(stage) and stage.claims("nested"):
        return stage.key_without_width
    return stage.key


def checked(output: Any, rows: int, width: int | None = None) -> Matrix:
    """A transformer's output as a dense float matrix."""
    if output is None:
        raise BadOutput("returned None, not a matrix")
    matrix = np.asarray(output.toarray() if sparse.issparse(output) else output)
    if matrix.dtype.kind not in "fiub":
        raise BadOutput(f"returned {matrix.dtype} values, not real numbers")
    if (
        matrix.ndim != 2
        or len(matrix) != rows
        or not matrix.size
        or matrix.shape[1] != (width or matrix.shape[1])
    ):
        raise BadOutput(f"returned the wrong shape: {matrix.shape}, not ({rows}, {width or 'components'})")
    if not (np.isfinite(matrix.sum()) or np.isfinite(matrix).all()):
        raise BadOutput("returned NaN or infinite values")
    # Copied, since a method may hand back one buffer again and again.
    return np.array(matrix, dtype=np.float64, order="C")


class Walker:
    """Lives as long as its work does, so that stateless stages are computed once for all cases."""

    def __init__(self, work: Work, guard: Guard) -> None:
        self.work = work
        self.guard = guard
        self._imported: set[Method] = set()
        self._stateless: dict[Hashable, tuple[Any, Matrix, float]] = {}

    def walk(self, job: Job) -> None:
        for case, trials in grouped(self._loaded(job), lambda trial: trial.case).items():
            probes = sorted({trial.probe for trial in trials})
            root = partial(self.work.task.open, case, probes)
            opened = self.guard.call("bakeoff", "while preparing the data", trials, root, limited=False)
            if opened is None:
                continue
            for branch in (
                [trials] if self.work.share else grouped(trials, lambda trial: trial.chain).values()
            ):
                self._descend(opened.value, branch, 0)

    def _loaded(self, job: Job) -> Job:
        """The trials whose methods import. Importing comes first, so that no fit is timed or limited by it."""
        for method in {stage.method for chain in {t.chain for t in job} for stage in self.work.chains[chain]}:
            if method not in self._imported:
                users = [t for t in job if any(stage.method is method for stage in self.work.chains[t.chain])]
                load = partial(getattr, method, "target")
                if self.guard.call(method.name, "while being imported", users, load, limited=False):
                    self._imported.add(method)
                else:
                    job = list(set(job).difference(users))
        return sorted(job)

    def _descend(self, flow: Flow, trials: Sequence[Trial], depth: int) -> None:
        chains = self.work.chains
        for trial in trials:
            if len(chains[trial.chain]) == depth:
                self._conclude(flow, trial)
        deeper = (trial for trial in trials if len(chains[trial.chain]) > depth)
        for pending in grouped(deeper, lambda trial: family(self.work, chains[trial.chain][depth])).values():
            while pending:
                pending = self._serve(flow, pending, depth)

    def _serve(self, flow: Flow, trials: list[Trial], depth: int) -> list[Trial]:
        """Fit the family's widest stage and pass on its output. Returns the narrower trials that it failed."""

        def stage_of(trial: Trial) -> Stage:
            return self.work.chains[trial.chain][depth]

        def widest(among: list[Trial]) -> tuple[list[Trial], list[Trial]]:
            by_width = grouped(among, lambda trial: nesting_width(stage_of(trial)))
            return by_width.pop(max(by_width)), [trial for rest in by_width.values() for trial in rest]

        at_stake, narrower = widest(trials)
        stage = stage_of(at_stake[0])
        fitted = self.guard.call(stage.text, "in fit", at_stake, partial(self._fit, flow, stage))
        if fitted is None:
            return narrower
        below = replace(fitted.value, warnings=flow.warnings + fitted.warnings)
        if stage.method.kind == "classifier":
            self._descend(below, trials, depth + 1)
            return []

        served, unserved = [], []
        probes, apply_s, warnings = {}, {}, below.warnings
        for probe, waiting in grouped(trials, lambda trial: trial.probe).items():
            at_stake, narrower = widest(waiting)
            transform = partial(self._apply, below, flow.probes[probe])
            if (applied := self.guard.call(stage.text, "in transform", at_stake, transform)) is None:
                unserved += narrower
                continue
            served += waiting
            probes[probe], seconds = applied.value
            apply_s[probe] = flow.apply_s.get(probe, 0.0) + seconds
            warnings += applied.warnings
        below = replace(below, probes=probes, apply_s=apply_s, warnings=warnings)
        for width, branch in grouped(served, lambda trial: nesting_width(stage_of(trial))).items():
            self._descend(
                below if width == nesting_width(stage) else _narrowed(below, width), branch, depth + 1
            )
        return unserved

    def _fit(self, flow: Flow, stage: Stage) -> Flow:
        seed = derive_seed(flow.seed, stage.method.name)
        estimator = stage.create(random_state=seed, image_shape=flow.image_shape)
        # For methods that draw from the global generators.
        random.seed(seed)
        np.random.seed(seed)
        labels = None if flow.labels is None else flow.labels.copy()
        train: Supply = flow.train
        width = flow.width
        if stage.method.kind == "classifier":
            _, seconds = timed(estimator.fit, flow.train(), labels)
        elif self.work.share and isinstance(flow.train, Rows) and stage.claims("stateless"):
            estimator, train, seconds = self._once(estimator, stage, flow.train)
            width = train.matrix.shape[1]
        else:
            samples = flow.train()
            output, seconds = timed(_fit_transform, estimator, samples, flow.train, labels)
            matrix = checked(output, len(samples))
            train, width = matrix.copy, matrix.shape[1]

        below = replace(
            flow,
            train=train,
            width=width,
            image_shape=getattr(estimator, "output_image_shape_", None),
            fitted=(*flow.fitted, estimator),
            shapes=(*flow.shapes, flow.image_shape),
            fit_s=flow.fit_s + seconds,
        )
        if self.work.illustrate and flow.illustrated:
            drawn = method_pictures(below, stage)
            for id, picture in drawn.items():
                self.guard.emit(Drew(id, picture))
            below = replace(below, pictures=(*flow.pictures, *drawn))
        return below

    def _once(self, estimator: Any, stage: Stage, train: Rows) -> tuple[Any, Rows, float]:
        origin = (train.origin, stage.key)
        if origin not in self._stateless:
            if sum(kept[1].nbytes for kept in self._stateless.values()) > _MOST_KEPT_BYTES:
                self._stateless.clear()
            output, seconds = timed(_fit_transform, estimator, train.matrix.copy(), train.matrix.copy, None)
            self._stateless[origin] = (
                estimator,
                checked(output, len(train.matrix)),
                seconds / len(train.matrix),
            )
        estimator, matrix, seconds_a_row = self._stateless[origin]
        return estimator, Rows(matrix, train.index, origin), seconds_a_row * len(train.index)

    def _apply(self, below: Flow, probe: Supply) -> tuple[Supply, float]:
        train = below.train
        if isinstance(train, Rows) and isinstance(probe, Rows):  # a stateless stage, and undamaged samples
            return replace(train, index=probe.index), self._stateless[train.origin][2] * len(probe.index)
        samples = probe()
        output, seconds = timed(below.fitted[-1].transform, samples)
        return checked(output, len(samples), below.width).copy, seconds

    def _conclude(self, flow: Flow, trial: Trial) -> None:
        chain = self.work.chains[trial.chain]
        who = chain[-1].text if chain else "none"
        doing = "in predict" if chain and chain[-1].method.kind == "classifier" else "while being scored"
        if done := self.guard.call(who, doing, [trial], partial(self.work.task.conclude, flow, trial)):
            outcome = done.value
            whole = replace(
                outcome,
                messages=tuple(dict.fromkeys((*outcome.messages, *flow.warnings, *done.warnings))),
                fit_s=flow.fit_s,
                apply_s=outcome.apply_s + flow.apply_s.get(trial.probe, 0.0),
                pictures=flow.pictures,
            )
            self.guard.emit(Ended([trial], whole))


def _fit_transform(estimator: Any, samples: Matrix, again: Supply, labels: Matrix | None) -> Any:
    if hasattr(estimator, "fit_transform"):
        return estimator.fit_transform(samples, labels)
    estimator.fit(samples, labels)
    return estimator.transform(again())  # fit may have written into `samples`


def _narrowed(flow: Flow, width: int) -> Flow:
    def narrow(supply: Supply) -> Supply:
        return supply()[:, :width].copy

    probes = {probe: narrow(supply) for probe, supply in flow.probes.items()}
    return replace(flow, train=narrow(flow.train), probes=probes, width=min(width, flow.width))
