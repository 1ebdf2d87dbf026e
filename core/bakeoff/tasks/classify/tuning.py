"""Choosing each row's settings by cross-validation inside each training part."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bakeoff.runner.runner import Runner
from bakeoff.runner.work import Outcome, Trial
from bakeoff.tasks.classify.field import Entrant, Field
from bakeoff.tasks.classify.scoring import Answer, extras_for, score
from bakeoff.tasks.classify.splits import inner_folds
from bakeoff.tasks.classify.trials import Case, ClassifyTask
from bakeoff.tasks.metrics import MetricFault, Scorer


class Tuning:
    def __init__(self, field: Field, cases: Sequence[Case], folds: int, scorer: Scorer, seed: int) -> None:
        self.field = field
        self.scorer = replace(scorer, on_train=False)
        self.tried = [
            chain for entrant in field.entrants if len(entrant.candidates) > 1 for chain in entrant.candidates
        ]
        self.outer: list[int] = []  # of each inner case
        inner: list[Case] = []
        for number, case in enumerate(cases if self.tried else ()):
            for fold, (train, test) in enumerate(inner_folds(case.samples, case.train, folds)):
                inner.append(replace(case, place=f"{case.place} inner {fold}", inner=(fold, train, test)))
                self.outer.append(number)
        # The inner test rows are training samples, and are damaged as those are.
        damages = list(dict.fromkeys(case.train_damage for case in inner))
        self.task = ClassifyTask(inner, damages, seed, extras_for([self.scorer]))
        self._scores: dict[tuple[int, int], list[float]] = defaultdict(list)
        self._failures: dict[tuple[int, int], Outcome] = {}

    def run(self, runner: Runner) -> None:
        probes = [self.task.damages.index(case.train_damage) for case in self.task.cases]
        trials = [Trial(case, chain, probe) for case, probe in enumerate(probes) for chain in self.tried]
        runner.run(self.task, self.field.chains, trials, self._note)

    def _note(self, trial: Trial, outcome: Outcome) -> None:
        key = self.outer[trial.case], trial.chain
        if outcome.status == "ok":
            try:
                value = score(self.scorer, [Answer(self.task.cases[trial.case], outcome)])
                if value is not None:
                    self._scores[key].append(value)
            except MetricFault as fault:
                self._failures[key] = Outcome("failed", (str(fault),))
        else:
            self._failures[key] = outcome

    def choose(self, case: int, entrant: Entrant) -> tuple[int | None, Outcome]:
        """The chain with the best mean over the folds (the first listed, of equals), and what to say of it."""
        if len(entrant.candidates) == 1:
            return entrant.candidates[0], Outcome()
        failures = [
            self._failures[case, chain] for chain in entrant.candidates if (case, chain) in self._failures
        ]
        sign = 1 if self.scorer.metric.best == "high" else -1
        merits = {
            chain: float(f"{sign * math.fsum(scores) / len(scores):.13g}")
            for chain in entrant.candidates
            if (scores := self._scores.get((case, chain))) and (case, chain) not in self._failures
        }
        if not merits:
            undefined = Outcome("failed", (f"{self.scorer.name} has no value on the tuning folds",))
            return None, failures[0] if failures else undefined
        best = max(merits, key=merits.__getitem__)
        skipped = f"tuning passed over {len(failures)} of {len(entrant.candidates)} settings"
        messages = (f"{skipped}: {failures[0].messages[0]}",) if failures else ()
        return best, Outcome(messages=messages, facts={"chosen": [self.field.names[best]]})
