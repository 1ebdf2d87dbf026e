"""From predictions to scores. This happens outside the workers, so a new metric refits nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bakeoff.report.outline import Measurement, Row
from bakeoff.report.summary import merge_facts
from bakeoff.runner.work import Outcome
from bakeoff.tasks.classify.trials import Case
from bakeoff.tasks.metrics import Scorer, score_each
from bakeoff.tasks.plan import Record


class Answer(NamedTuple):
    case: Case
    outcome: Outcome


def extras_for(scorers: Iterable[Scorer]) -> frozenset[str]:
    """What a trial must keep, besides its predictions, for these metrics."""
    extras = set()
    for scorer in scorers:
        extras |= {"train"} if scorer.on_train else set()
        extras |= {"train " * scorer.on_train + "scores"} if "scores" in scorer.metric.needs else set()
    return frozenset(extras)


def pooled(answers: Sequence[Answer], name: str) -> NDArray[Any]:
    return np.concatenate([answer.outcome.arrays[name] for answer in answers])


def score(scorer: Scorer, answers: Sequence[Answer]) -> float | None:
    """None if the metric is undefined, or needs class scores that the classifier lacks."""
    samples = answers[0].case.samples
    prefix = "train " * scorer.on_train
    offered = {"classes": samples.classes}
    if "scores" in scorer.metric.needs:
        if any(f"{prefix}scores" not in answer.outcome.arrays for answer in answers):
            return None
        offered["scores"] = pooled(answers, f"{prefix}scores")
    rows = np.concatenate([case.train if scorer.on_train else case.test for case, _ in answers])
    return scorer(
        samples.dataset.labels[rows], samples.classes[pooled(answers, f"{prefix}labels")], **offered
    )


class Scoreboard:
    """Gathers a repeat's trials, and records its measurement as they end."""

    def __init__(
        self, rows: Sequence[Row], scorers: Sequence[Scorer], record: Record, *, debug: bool
    ) -> None:
        self.rows = rows
        self.scorers = scorers
        self.record = record
        self.debug = debug
        self._gathered: dict[tuple[int, int], list[Answer]] = {}
        self._so_far: dict[tuple[int, int], Measurement] = {}
        # Each row's first repeat, for the winner's pictures.
        self.first_answers: dict[int, list[Answer]] = {}

    def add(self, row: int, answer: Answer) -> None:
        key = row, answer.case.split.repeat
        answers = self._gathered.setdefault(key, [])
        answers.append(answer)
        measurement = _with(self._so_far.pop(key, Measurement(*key, "running", 0)), answer.outcome)
        if len(answers) < answer.case.folds:
            self._so_far[key] = measurement
        else:
            del self._gathered[key]
            answers.sort(key=lambda answer: answer.case.split.fold)
            if measurement.status == "running":
                measurement = self._scored(measurement, answers)
        self.record(measurement)

    def _scored(self, measurement: Measurement, answers: list[Answer]) -> Measurement:
        test = self.rows[measurement.row].test
        messages = list(dict.fromkeys(message for _, outcome in answers for message in outcome.messages))
        scores, faults = score_each(self.scorers, lambda scorer: score(scorer, answers))
        if faults and self.debug:
            raise next(iter(faults.values()))
        messages[:0] = map(str, faults.values())
        folds = answers if test == "t" and len(answers) > 1 else []
        by_fold = [score_each(self.scorers[:1], partial(score, answers=[fold]))[0] for fold in folds]

        first = answers[0].outcome
        for scorer in self.scorers:
            if scores.get(scorer.name, 0) is None:
                lacks = "scores" in scorer.metric.needs and not any("scores" in name for name in first.arrays)
                messages.append(
                    f"{scorer.name} {'needs predict_proba or decision_function' if lacks else 'is undefined'}"
                )
        predicted = pooled(answers, "labels")
        truth = answers[0].case.samples.codes[np.concatenate([case.test for case, _ in answers])]
        if predicted.min() == predicted.max() and truth.min() < truth.max():
            messages.append("predicts one class throughout")
        if measurement.repeat == 0:
            self.first_answers[measurement.row] = [
                Answer(case, replace(outcome, arrays={"labels": outcome.arrays["labels"]}))
                for case, outcome in answers
            ]
        return replace(
            measurement,
            status="failed" if faults else "ok",
            messages=tuple(messages),
            scores=scores,
            fold_scores=tuple(found.get(self.scorers[0].name) for found in by_fold),
            facts={
                name: merge_facts([outcome.facts[name] for _, outcome in answers]) for name in first.facts
            },
            hits=predicted == truth if test == "mcnemar" else None,
        )


def _with(so_far: Measurement, outcome: Outcome) -> Measurement:
    if outcome.status != "ok":
        return replace(
            so_far, status=outcome.status, messages=tuple(dict.fromkeys(so_far.messages + outcome.messages))
        )
    fit_s, predict_s = so_far.fit_s + outcome.fit_s, so_far.predict_s + outcome.apply_s
    return replace(so_far, splits=so_far.splits + 1, fit_s=fit_s, predict_s=predict_s)
