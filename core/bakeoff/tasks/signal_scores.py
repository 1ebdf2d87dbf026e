"""Scoring signals. That happens in the workers, since the signals are too large to keep."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bakeoff.registry.fingerprint import Fingerprints
from bakeoff.report.outline import Measurement
from bakeoff.runner.work import Outcome
from bakeoff.tasks.metrics import Scorer, score_each


def score_marks(scorers: Sequence[Scorer], code: Fingerprints) -> frozenset[str]:
    """What a stored trial must hold to be reused: each metric, from the code that it has now."""
    return frozenset(f"{scorer.name} {code.of(scorer.method)}" for scorer in scorers)


def scored(outcome: Outcome, scorers: Sequence[Scorer], score: Callable[[Scorer], float | None]) -> Outcome:
    """The outcome with `scores` among its facts. If a metric is faulty it fails, and keeps the others' scores."""
    scores, faults = score_each(scorers, score)
    return replace(
        outcome,
        status="failed" if faults else "ok",
        messages=(*map(str, faults.values()), *outcome.messages),
        facts={**outcome.facts, "scores": scores},
    )


def measurement(row: int, repeat: int, outcome: Outcome, scorers: Sequence[Scorer]) -> Measurement:
    facts = dict(outcome.facts)
    if (held := facts.pop("scores", None)) is None:
        return Measurement(row, repeat, outcome.status, 0, outcome.messages)
    scores = {scorer.name: held[scorer.name] for scorer in scorers if scorer.name in held}
    messages = (
        *outcome.messages,
        *(f"{name} is undefined" for name, score in scores.items() if score is None),
    )
    return Measurement(
        row, repeat, outcome.status, 1, messages, scores, (), outcome.fit_s, outcome.apply_s, facts
    )
