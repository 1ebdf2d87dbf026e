"""Scoring signals. That happens in the workers, since the signals are too large to keep."""

from collections.abc import Sequence

from bakeoff.registry.fingerprint import Fingerprints
from bakeoff.report.outline import Measurement
from bakeoff.runner.work import Outcome
from bakeoff.tasks.metrics import Scorer


def score_marks(scorers: Sequence[Scorer], code: Fingerprints) -> frozenset[str]:
    """What a stored trial must hold to be reused: each metric, from the code that it has now."""
    return frozenset(f"{scorer.name} {code.of(scorer.method)}" for scorer in scorers)


def measurement(row: int, repeat: int, outcome: Outcome, scorers: Sequence[Scorer]) -> Measurement:
    """From an outcome whose facts hold the `scores`."""
    if outcome.status != "ok":
        return Measurement(row, repeat, outcome.status, 0, outcome.messages)
    facts = dict(outcome.facts)
    scores = facts.pop("scores")
    undefined = tuple(f"{scorer.name} is undefined" for scorer in scorers if scores[scorer.name] is None)
    kept = {scorer.name: scores[scorer.name] for scorer in scorers}
    return Measurement(
        row, repeat, "ok", 1, outcome.messages + undefined, kept, (), outcome.fit_s, outcome.apply_s, facts
    )
