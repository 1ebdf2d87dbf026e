"""The checks of a metric."""

import math
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import cloudpickle
import joblib
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from bakeoff.registry.checks.problems import IMAGE_SHAPE
from bakeoff.registry.checks.verdicts import Check, DoesNotApply, Fault
from bakeoff.registry.hooks import Metric


@dataclass(frozen=True, eq=False)
class Estimate:
    """One call's arguments."""

    about: str
    truth: NDArray[Any]
    estimate: NDArray[Any]
    scores: NDArray[np.float64] | None = None
    classes: NDArray[Any] | None = None
    peak: float = 1.0

    def arguments(self, metric: Metric) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in ("truth", "estimate", *metric.needs)}
        return {name: value.copy() if np.ndim(value) else value for name, value in values.items()}


def _labels(count: int) -> Iterator[Estimate]:
    rng = np.random.default_rng(0)
    truth = rng.permutation(np.arange(400) % count)
    noise = rng.normal(size=(len(truth), count))
    for lead in (0.0, 3.0):
        scores = softmax(noise + lead * np.eye(count)[truth], axis=1)
        yield Estimate(f"labels of {count} classes", truth, scores.argmax(axis=1), scores, np.arange(count))


def _signals(count: int, *shape: int) -> Iterator[Estimate]:
    rng = np.random.default_rng(0)
    time = np.arange(math.prod(shape))
    waves = np.sin(time * np.sqrt([[0.02], [0.11], [0.5]]))
    errors = np.roll(waves, 1, axis=0) + rng.normal(0, 0.3, waves.shape)
    for share in (0.45, 0.02):
        pair = (0.5 + 0.4 * signals[:count] for signals in (waves, (1 - share) * waves + share * errors))
        truth, estimate = (signals.reshape(count, *shape) for signals in pair)
        yield Estimate(f"signals shaped {truth.shape}", truth, estimate)


def _called(metric: Metric, arguments: dict[str, Any]) -> Any:
    return metric.function(
        arguments["truth"], arguments["estimate"], **{n: arguments[n] for n in metric.needs}
    )


class MetricSubject:
    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        forms = (
            [_labels(20), _labels(2)]
            if metric.on == "labels"
            else [_signals(3 if metric.joint else 1, 4000), _signals(3, *IMAGE_SHAPE)]
        )
        self.pairs = [tuple(form) for form in forms]  # a poor estimate, then a good one

    def score(self, given: Estimate) -> float:
        score = _called(self.metric, given.arguments(self.metric))
        if np.ndim(score) or not isinstance(np.asarray(score).item(), Real):
            what = f"the shape {np.shape(score)}" if np.ndim(score) else repr(score)
            raise Fault(f"It returned {what} for {given.about}. Return one float, such as the mean.")
        return float(score)

    @cached_property
    def defined(self) -> list[tuple[Estimate, ...]]:
        return [pair for pair in self.pairs if not np.isnan([self.score(given) for given in pair]).any()]

    @cached_property
    def is_repeatable(self) -> bool:
        given = [estimate for pair in self.defined for estimate in pair]
        return np.allclose(
            [self.score(g) for g in given], [self.score(g) for g in given[::-1]][::-1], 1e-9, 0
        )

    def agrees(self, given: Estimate, changed: Estimate) -> bool:
        return math.isclose(self.score(given), self.score(changed), rel_tol=1e-6) or not self.is_repeatable


def gives_number(subject: MetricSubject) -> None:
    if not subject.defined:
        raise Fault(f"It returned NaN for ordinary {subject.metric.on}. Keep NaN for undefined scores.")


def repeats(subject: MetricSubject) -> None:
    if not subject.is_repeatable:
        raise Fault(
            "It gave two scores for the same input. Fix the seed of anything random, and keep no state."
        )


def leaves_input(subject: MetricSubject) -> None:
    given = subject.defined[0][0]
    arguments = given.arguments(subject.metric)
    _called(subject.metric, arguments)
    for name, before in given.arguments(subject.metric).items():
        if joblib.hash(before) != joblib.hash(arguments[name]):
            raise Fault(f"It wrote into {name}. Work on a copy: `error = estimate - truth`, not `-=`.")


def ignores_order(subject: MetricSubject) -> None:
    if subject.metric.on != "labels":
        raise DoesNotApply
    for given, _ in subject.defined:
        assert given.scores is not None
        rows = np.argsort(given.truth != given.estimate)
        moved = replace(
            given, truth=given.truth[rows], estimate=given.estimate[rows], scores=given.scores[rows]
        )
        if not subject.agrees(given, moved):
            raise Fault("The score changed when the samples were reordered. Treat all samples alike.")


def takes_text(subject: MetricSubject) -> None:
    if subject.metric.on != "labels":
        raise DoesNotApply
    for given, _ in subject.defined:
        assert given.classes is not None
        names = np.array([f"class {number:02}" for number in given.classes])
        renamed = replace(given, truth=names[given.truth], estimate=names[given.estimate], classes=names)
        if not subject.agrees(given, renamed):
            raise Fault(f"The score changed when the classes were given names. {_COMPARE}")


def points_right_way(subject: MetricSubject) -> None:
    best = subject.metric.best
    scores = [(subject.score(poor), subject.score(good)) for poor, good in subject.defined]
    for poor, good in scores:
        if (good < poor) if best == "high" else (good > poor):
            raise Fault(
                f'A good estimate scored {good:.3g} and a poor one {poor:.3g}, yet best="{best}". '
                f'Write best="{"low" if best == "high" else "high"}".'
            )
    if all(poor == good for poor, good in scores):
        raise Fault(f"Good and poor estimates both scored {scores[0][0]:.3g}. Compare estimate with truth.")


def fits_unit(subject: MetricSubject) -> None:
    if subject.metric.unit != "%":
        raise DoesNotApply
    # With a good estimate, even a relative error is below 1.
    if (score := max(abs(subject.score(good)) for _, good in subject.defined)) > 1:
        raise Fault(f'It returned {score:.3g}, and unit="%" multiplies by 100. Return a share from 0 to 1.')


def pickles(subject: MetricSubject) -> None:
    pickle.loads(cloudpickle.dumps(subject.metric))


_COMPARE = "Labels may be text: compare them with ==, and do no arithmetic on them."
_CALL = "It is called as function(truth, estimate), with a keyword for each of its `needs`."

METRIC_CHECKS = (
    Check(
        "shapes",
        gives_number,
        f"{_CALL} Labels are of any number of classes, and signals are (count, time) or "
        "(count, height, width). Return NaN where the score is undefined.",
        essential=True,
    ),
    Check("seed", repeats, _CALL),
    Check("input", leaves_input, _CALL),
    Check("batch", ignores_order, _CALL),
    Check("pickle", pickles, "Workers get the function by pickle: let it hold no open file or lock."),
    Check("labels", takes_text, _COMPARE),
    Check("direction", points_right_way, _CALL),
    Check("unit", fits_unit, _CALL),
)
