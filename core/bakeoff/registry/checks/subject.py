"""The estimator under test, used as the runner would use it."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.registry.checks import problems
from bakeoff.registry.checks.problems import Floats, Problem
from bakeoff.registry.checks.verdicts import DoesNotApply, Fault
from bakeoff.registry.stage import Stage
from bakeoff.runner.stages import checked
from bakeoff.runner.work import BadOutput

Answers = dict[str, NDArray[Any]]  # by the name of the function that gave them

SEED = 1
ROUNDING = 1e-4  # of the output's spread, which leaves room for float32
SCORES = ("predict_proba", "decision_function")


class Subject:
    def __init__(self, stage: Stage) -> None:
        self.kind = stage.method.kind
        self.is_classifier = self.kind == "classifier"
        if not self.is_classifier and stage.leaves_open("n_components"):
            stage = stage.with_components(3 if self.kind == "separator" else problems.CLASSES - 1)
        self.stage = stage

    @cached_property
    def width(self) -> int:
        """The count of components asked for, or 0."""
        count = self.stage.parameters.get(
            "n_components", getattr(self.stage.method.target, "n_components", 0)
        )
        return count if type(count) is int else 0

    @cached_property
    def problem(self) -> Problem:
        return self._problem(0)

    @cached_property
    def other_problem(self) -> Problem:
        other = self._problem(1)
        return replace(other, train=3 * other.train[20:] + 1, labels=_without_first(other.labels, 20))

    def _problem(self, seed: int) -> Problem:
        if self.kind == "separator":
            return problems.mixtures(max(3, self.width), seed)
        if "image_shape" in self.stage.method.parameters:
            return problems.stripes(seed)
        return problems.clusters(self.width + 1, seed)

    def new(self, stage: Stage | None = None, seed: int = SEED) -> Any:
        return (stage or self.stage).create(random_state=seed, image_shape=self.problem.image_shape)

    def fit(self, estimator: Any = None, problem: Problem | None = None) -> Any:
        estimator = self.new() if estimator is None else estimator
        estimator.fit(*self.arguments(problem))
        return estimator

    def arguments(self, problem: Problem | None = None) -> tuple[Floats, NDArray[Any] | None]:
        """Copies, so that a method that writes into them fails one check and not all."""
        problem = problem or self.problem
        return problem.train.copy(), None if problem.labels is None else problem.labels.copy()

    def outputs(self, estimator: Any) -> list[str]:
        if not self.is_classifier:
            return ["transform"]
        return ["predict", *(name for name in SCORES if hasattr(estimator, name))]

    def answers(self, estimator: Any, samples: Floats | None = None) -> Answers:
        samples = self.problem.probes if samples is None else samples
        if not self.is_classifier:
            return {"transform": transformed(estimator, samples)}
        return {name: np.array(getattr(estimator, name)(samples.copy())) for name in self.outputs(estimator)}

    @cached_property
    def is_repeatable(self) -> bool:
        first = self.answers(self.fit())
        return not any(differing(first, self.answers(self.fit())) for _ in range(2))

    def reference(self) -> Answers:
        """What any fit must answer. Two fits can be compared only if they repeat."""
        if not self.is_repeatable:
            raise DoesNotApply
        return self.answers(self.fit())


def _without_first(labels: NDArray[Any] | None, count: int) -> NDArray[Any] | None:
    return None if labels is None else np.roll(labels, 1)[count:]  # rolled, so that classes change places


def matrix(name: str, output: Any, rows: int, width: int | None = None) -> Floats:
    try:
        return checked(output, rows, width)
    except BadOutput as error:
        raise Fault(
            f"{name} {error}. Return a 2-D array of finite numbers, with a row for each row that came in."
        ) from error


def transformed(estimator: Any, samples: Floats) -> Floats:
    return matrix("transform", estimator.transform(samples.copy()), len(samples))


def gap(expected: NDArray[Any], found: NDArray[Any]) -> float:
    """The largest difference between two answers, as a share of the first one's spread."""
    if expected.shape != found.shape:
        return np.inf
    if expected.dtype.kind != "f":
        return 0.0 if np.array_equal(expected, found) else np.inf
    unequal = expected != found  # equal infinities have no difference to take
    finite = expected[np.isfinite(expected)]
    spread = (np.ptp(finite) if finite.size else 0) or 1.0
    return float(
        np.nan_to_num(np.abs(expected[unequal] - found[unequal]), nan=np.inf).max(initial=0) / spread
    )


def differing(expected: Answers, found: Answers, tolerance: float = ROUNDING) -> str | None:
    """The first function whose answers differ."""
    return next((name for name in expected if gap(expected[name], found[name]) > tolerance), None)
