"""What a worker does for `separate`: mix the sources, and score what comes back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bakeoff.data import Recording
from bakeoff.registry.fingerprint import digest
from bakeoff.registry.method import Method
from bakeoff.runner.work import Flow, Outcome, Setting, Trial, derive_seed
from bakeoff.tasks.metrics import Scorer
from bakeoff.tasks.noise import Floats, mean_power, white_noise
from bakeoff.tasks.separate.mixing import as_samples, matched, mixing_matrix
from bakeoff.tasks.signal_scores import scored


class Case(NamedTuple):
    mixtures: int
    noise: float | None
    prefilter: str
    repeat: int


def convergence(flow: Flow) -> dict[str, bool]:
    """Empty where no stage says."""
    said = [bool(stage.converged_) for stage in flow.fitted if hasattr(stage, "converged_")]
    return {"converged": all(said)} if said else {}


@dataclass(eq=False)
class SeparateTask:
    sources: Recording
    cases: Sequence[Case]
    scorers: Sequence[Scorer]
    seed: int
    marks: frozenset[str] = frozenset()
    nests: bool = False

    @property
    def plugins(self) -> Sequence[Method]:
        return [scorer.method for scorer in self.scorers]

    @cached_property
    def hash(self) -> str:
        return digest(self.sources.signals, self.sources.kind, self.sources.peak)

    def setting(self, case: int) -> Setting:
        return Setting(
            f"separate {self.sources.name} {self.cases[case]}", self.hash, digest(self.cases[case])
        )

    def probe_name(self, probe: int) -> str:
        return "separate"

    def wants(self, case: int) -> frozenset[str]:
        return self.marks

    def mixed(self, case: Case) -> Floats:
        """Shaped like the sources. A repeat has the same matrix at every noise level, and for every prefilter."""
        signals = self.sources.signals
        rng = np.random.default_rng(derive_seed(self.seed, "mixing", case.mixtures, case.repeat))
        mixed = mixing_matrix(case.mixtures, len(signals), rng) @ signals.reshape(len(signals), -1)
        if case.noise is not None:
            power = mixed.var(axis=1) if self.sources.kind == "table" else mean_power(mixed)
            mixed += white_noise(mixed.T.shape, power, case.noise, rng).T
        return mixed.reshape(-1, *signals.shape[1:])

    def open(self, case: int, probes: Sequence[int]) -> Flow:
        at = self.cases[case]
        mixed = self.mixed(at)
        samples = as_samples(mixed)
        train = samples if at.prefilter == "none" else as_samples(mixed, at.prefilter)
        return Flow(
            train.copy, {0: samples.copy}, at.mixtures, derive_seed(self.seed, at.mixtures, at.repeat)
        )

    def conclude(self, flow: Flow, trial: Trial) -> Outcome:
        sources = self.sources.signals
        flat, table = matched(sources.reshape(len(sources), -1), flow.probes[0]().T)
        estimates = flat.reshape(sources.shape)
        messages = (
            (f"gave {flow.width} outputs for {len(sources)} sources",) if flow.width < len(sources) else ()
        )
        arrays: dict[str, Any] = {}
        if self.cases[trial.case].repeat == 0:
            arrays = {"estimates": estimates.astype(np.float32), "correlations": table}
        outcome = Outcome(messages=messages, facts=convergence(flow), arrays=arrays)
        return scored(outcome, self.scorers, lambda scorer: self._score(scorer, estimates))

    def _score(self, scorer: Scorer, estimates: Floats) -> float | None:
        sources = self.sources.signals
        parts = [slice(None)] if scorer.metric.joint else [slice(i, i + 1) for i in range(len(sources))]
        scores = [
            # A table has no full scale, so each source's own largest value stands in.
            scorer(
                sources[part], estimates[part], peak=self.sources.peak or float(np.abs(sources[part]).max())
            )
            for part in parts
        ]
        mean = sum(math.nan if score is None else score for score in scores) / len(scores)
        return None if math.isnan(mean) else mean
