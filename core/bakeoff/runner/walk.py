"""A worker's walk down the tree of stages: each distinct prefix is fitted once."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import cloudpickle

from bakeoff.registry.method import Method
from bakeoff.registry.stage import Stage
from bakeoff.runner.guard import Guard
from bakeoff.runner.illustration import method_pictures
from bakeoff.runner.stages import Fitter, narrowed
from bakeoff.runner.work import Branched, Drew, Ended, Flow, Job, Node, Rows, Trial, Work

K = TypeVar("K")

_MOST_BYTES_HANDED_ON = 2**28


def grouped(trials: Iterable[Trial], key: Callable[[Trial], K]) -> dict[K, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return groups


def nesting_width(stage: Stage) -> int:
    """The stage's count of components, or 0 if it has none or a share of variance."""
    count = stage.parameters.get("n_components")
    return count if type(count) is int and count > 0 else 0


class Walker:
    """Lives as long as its work does."""

    def __init__(self, work: Work, guard: Guard) -> None:
        self.work = work
        self.guard = guard
        self._fitter = Fitter(work.share)
        self._imported: set[Method] = set()
        self._ways = 1

    def walk(self, job: Job, start: Node | None = None, ways: int = 1) -> None:
        """From the root, or from a node that another worker reached.

        With `ways` above 1, cores are idle: where the tree first branches, it is handed back in that many parts.
        """
        self._ways = ways
        job = self._loaded(job)
        if start and job and (flow := _unpacked(start.flow)):
            self._fan_out(flow, job, start.depth, start.width)
            return
        for case, trials in grouped(job, lambda trial: trial.case).items():
            root = partial(self.work.task.open, case, sorted({trial.probe for trial in trials}))
            if opened := self.guard.call("bakeoff", "while preparing the data", trials, root, limited=False):
                for branch in grouped(
                    trials, lambda trial: None if self.work.share else trial.chain
                ).values():
                    self._descend(opened.value, branch, 0)

    def _loaded(self, job: Job) -> Job:
        """The trials whose methods import. Importing comes first, so that no fit is timed or limited by it."""
        chains = self.work.chains
        for method in {stage.method for chain in {trial.chain for trial in job} for stage in chains[chain]}:
            if method not in self._imported:
                users = [
                    trial for trial in job if any(stage.method is method for stage in chains[trial.chain])
                ]
                load = partial(getattr, method, "target")
                if self.guard.call(method.name, "while being imported", users, load, limited=False):
                    self._imported.add(method)
                else:
                    job = list(set(job).difference(users))
        return sorted(job)

    def _family(self, depth: int, trial: Trial) -> str | None:
        """Equal for the trials that one fit at this depth can serve; None for those whose chain has ended."""
        chain = self.work.chains[trial.chain]
        if len(chain) == depth:
            return None
        stage = chain[depth]
        nests = self.work.task.nests and nesting_width(stage) and stage.claims("nested")
        return stage.key_without_width if nests else stage.key

    def _width(self, depth: int, trial: Trial) -> int:
        return nesting_width(self.work.chains[trial.chain][depth])

    def _descend(self, flow: Flow, trials: Job, depth: int) -> None:
        families = grouped(trials, partial(self._family, depth))
        for trial in families.pop(None, ()):
            self._conclude(flow, trial)
        for pending in families.values():
            while pending:
                pending = self._serve(flow, pending, depth)

    def _serve(self, flow: Flow, trials: list[Trial], depth: int) -> list[Trial]:
        """Fit the family's widest stage and pass on its output. Returns the narrower trials that it failed."""

        def widest(among: list[Trial]) -> tuple[list[Trial], list[Trial]]:
            by_width = grouped(among, partial(self._width, depth))
            return by_width.pop(max(by_width)), [trial for rest in by_width.values() for trial in rest]

        at_stake, narrower = widest(trials)
        stage = self.work.chains[at_stake[0].chain][depth]
        is_last = all(len(self.work.chains[trial.chain]) == depth + 1 for trial in trials)
        fitted = self.guard.call(stage.text, "in fit", at_stake, partial(self._fit, flow, stage, is_last))
        if fitted is None:
            return narrower
        below = replace(fitted.value, warnings=flow.warnings + fitted.warnings)
        if stage.method.kind == "classifier":
            self._descend(below, trials, depth + 1)
            return []

        served, unserved = [], []
        probes, apply_s, width, warnings = {}, {}, below.width, below.warnings
        for probe, waiting in grouped(trials, lambda trial: trial.probe).items():
            at_stake, narrower = widest(waiting)
            transform = partial(self._fitter.apply, below, flow.probes[probe])
            if (applied := self.guard.call(stage.text, "in transform", at_stake, transform)) is None:
                unserved += narrower
                continue
            served += waiting
            probes[probe], width, seconds = applied.value
            apply_s[probe] = flow.apply_s.get(probe, 0.0) + seconds
            warnings += applied.warnings
        below = replace(below, probes=probes, width=width, apply_s=apply_s, warnings=warnings)
        if not (self._ways > 1 and self._hand_back(below, served, depth, nesting_width(stage))):
            self._fan_out(below, served, depth, nesting_width(stage))
        return unserved

    def _fan_out(self, flow: Flow, trials: Job, depth: int, fitted_width: int) -> None:
        for width, branch in grouped(trials, partial(self._width, depth)).items():
            self._descend(flow if width == fitted_width else narrowed(flow, width), branch, depth + 1)

    def _hand_back(self, flow: Flow, trials: Job, depth: int, width: int) -> bool:
        """Offer the branches below a shared stage to all workers, so that it need not be fitted again."""
        branches = [*grouped(trials, lambda t: (self._width(depth, t), self._family(depth + 1, t))).values()]
        if len(branches) < 2 or isinstance(flow.train, Rows):
            return False
        ways, self._ways = min(self._ways, len(branches)), 1
        try:
            packed = cloudpickle.dumps(flow)
        except Exception:  # a fitted method that cannot travel; its branches run here
            return False
        if len(packed) > _MOST_BYTES_HANDED_ON:
            return False
        parts = [[trial for branch in branches[way::ways] for trial in branch] for way in range(ways)]
        self.guard.emit(Branched(parts, Node(packed, depth, width)))
        return True

    def _fit(self, flow: Flow, stage: Stage, is_last: bool) -> Flow:
        below = self._fitter.fit(flow, stage, is_last=is_last)
        if not (self.work.illustrate and flow.illustrated):
            return below
        drawn = method_pictures(below, stage)
        for id, picture in drawn.items():
            self.guard.emit(Drew(id, picture))
        return replace(below, pictures=(*flow.pictures, *drawn))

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


def _unpacked(packed: bytes) -> Flow | None:
    try:
        return pickle.loads(packed)
    except Exception:  # a fitted method that did not survive the journey is fitted again
        return None
