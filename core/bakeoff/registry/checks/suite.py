"""Which checks each kind of method gets, and their outcome."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bakeoff.registry.checks import answers, claims, conduct
from bakeoff.registry.checks.metrics import METRIC_CHECKS, MetricSubject
from bakeoff.registry.checks.subject import Subject
from bakeoff.registry.checks.verdicts import Check, Verdict
from bakeoff.registry.stage import Stage

_TRANSFORMER = (conduct.FIT, answers.TRANSFORMER_SHAPES, *conduct.CONDUCT, *answers.TRANSFORMING)

CHECKS: dict[str, tuple[Check, ...]] = {
    "reducer": (*_TRANSFORMER, *answers.LEARNING, *claims.TRANSFORMER_CLAIMS, claims.PICTURES),
    "separator": (*_TRANSFORMER, answers.SEPARATES, *claims.TRANSFORMER_CLAIMS, claims.PICTURES),
    "classifier": (
        conduct.FIT,
        answers.CLASSIFIER_SHAPES,
        *conduct.CONDUCT,
        *answers.LEARNING,
        answers.CLASS_SCORES,
        claims.PICTURES,
    ),
    "metric": METRIC_CHECKS,
}


@dataclass(frozen=True)
class Report:
    """One method's verdicts."""

    kind: str
    name: str
    verdicts: tuple[Verdict, ...]

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}".strip()

    @property
    def passed(self) -> list[str]:
        return [verdict.check for verdict in self.verdicts if verdict.status == "passed"]

    @property
    def failures(self) -> dict[str, str]:
        """What to change, by the name of the check."""
        return {verdict.check: verdict.message for verdict in self.verdicts if verdict.status == "failed"}


def examiner(stage: Stage) -> Callable[[Check], Verdict]:
    """Runs checks on one method. They share their problems and what they have found."""
    method = stage.method
    subject = MetricSubject(method.target) if method.kind == "metric" else Subject(stage)
    return lambda check: check(subject, method)


def examine(kind: str, name: str, run: Callable[[Check], Verdict]) -> Report:
    def verdicts() -> Iterable[Verdict]:
        for check in CHECKS[kind]:
            yield (verdict := run(check))
            if verdict.final:
                return

    return Report(kind, name, tuple(verdicts()))


def unloadable(kind: str, name: str, cause: str) -> Report:
    return Report(kind, name, (Verdict("load", "failed", cause, final=True),))
