"""Which trials the store already holds, and why others must be computed again."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from bakeoff.errors import counted
from bakeoff.registry.fingerprint import OBJECT, Fingerprints, digest, library_versions
from bakeoff.runner.encoding import decode_outcome, encode_outcome
from bakeoff.runner.store import Store
from bakeoff.runner.work import Job, Outcome, Trial, Work

_BATCH = 400
_CHANGES = {
    "data": "the data changed",
    "seed": "the seed changed",
    "split": "the split changed",
    "libraries": "bakeoff, Python or a library changed",
}
_OWN_TIMES = "own times"


class Tally:
    """What a run reused and computed, for the user."""

    def __init__(self) -> None:
        self.reused = 0
        self.computed = 0
        self.redone: Counter[str] = Counter()

    def __str__(self) -> str:
        reasons = "".join(
            f" Redid {count:,} because {reason}." for reason, count in self.redone.most_common()
        )
        return f"Reused {counted(self.reused, 'trial')}, computed {self.computed:,}.{reasons}"


class Ledger:
    def __init__(self, store: Store, work: Work, code: Fingerprints, tally: Tally) -> None:
        self.store = store
        self.work = work
        self.code = code
        self.tally = tally
        self.libraries = digest(library_versions(), code.package("bakeoff"))
        self._setting = cache(work.task.setting)
        self._probe = cache(work.task.probe_name)
        self._chain = cache(self._describe_chain)
        self._holds = cache(self._wanted)

    def _describe_chain(self, chain: int) -> tuple[str, dict[str, str]]:
        stages = self.work.chains[chain]
        # An object's key holds its address, which means nothing to a later run.
        spec = "+".join(stage.key if stage.method.origin else stage.text for stage in stages)
        return spec, {f"code of {stage.method.name}": self.code.of(stage.method) for stage in stages}

    def _wanted(self, case: int) -> frozenset[str]:
        return self.work.task.wants(case) | (set() if self.work.share else {_OWN_TIMES})

    def _identify(self, trial: Trial) -> tuple[str, str, dict[str, object]]:
        """The trial's key, its slot and its ingredients."""
        setting = self._setting(trial.case)
        spec, code = self._chain(trial.chain)
        probe = self._probe(trial.probe)
        ingredients = {
            "data": setting.data,
            "seed": self.work.task.seed,
            "split": setting.split,
            "libraries": self.libraries,
            **code,
        }
        return digest((spec, probe, *ingredients.values())), digest((setting.place, spec, probe)), ingredients

    def sort(self, trials: Job, reuse: Callable[[Trial, Outcome], None]) -> list[Trial]:
        """Hand the stored trials to `reuse`, and return the rest."""
        missing = []
        for trial, ingredients, stored, earlier in self._looked_up(trials):
            wants = self._holds(trial.case)
            for _, holds, status, text, arrays in stored:
                if status in ("ok", "skipped") and wants.issubset(holds.split("\n")):
                    reuse(trial, decode_outcome(text, arrays))
                    self.tally.reused += 1
                    break
            else:
                missing.append(trial)
                if reason := _reason(stored, earlier, ingredients):
                    self.tally.redone[reason] += 1
        return missing

    def _looked_up(self, trials: Job) -> Iterator[tuple[Trial, dict[str, object], list, str | None]]:
        for start in range(0, len(trials), _BATCH):
            batch = {trial: self._identify(trial) for trial in trials[start : start + _BATCH]}
            marks = ",".join("?" * len(batch))
            keys, slots, _ = zip(*batch.values(), strict=True)
            stored: dict[str, list] = {key: [] for key in keys}
            query = f"SELECT key, holds, status, outcome, arrays FROM trials WHERE key IN ({marks})"
            for found in self.store.read(query, *keys):
                stored[found[0]].append(found)
            query = f"SELECT slot, ingredients FROM trials WHERE slot IN ({marks}) ORDER BY rowid"
            latest = {} if all(stored.values()) else dict(self.store.read(query, *slots))
            for trial, (key, slot, ingredients) in batch.items():
                yield trial, ingredients, stored[key], latest.get(slot)

    def record(self, trial: Trial, outcome: Outcome) -> None:
        key, slot, ingredients = self._identify(trial)
        self.store.write(
            """INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET status = excluded.status, outcome = excluded.outcome, arrays = excluded.arrays
            WHERE status != 'ok'""",
            key,
            "\n".join(sorted(self._holds(trial.case))),
            slot,
            json.dumps(ingredients),
            outcome.status,
            *encode_outcome(outcome),
        )


def _reason(stored: Sequence[tuple], earlier: str | None, ingredients: dict[str, object]) -> str | None:
    if any(status == "ok" for _, _, status, _, _ in stored):
        return "the stored ones lack what a metric or --no-share needs"
    if stored:
        return "they had failed"
    if earlier is None:
        return None
    before = json.loads(earlier)
    for name, value in ingredients.items():
        if before.get(name) != value:
            if str(value).startswith(OBJECT):
                return "an estimator object is never reused"
            return _CHANGES.get(name, f"the {name} changed")
    return None
