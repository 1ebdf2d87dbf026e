"""The metrics that a study names, and calling one safely."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.errors import InputError, describe
from bakeoff.registry.discovery import Registry
from bakeoff.registry.hooks import Metric
from bakeoff.registry.method import Method
from bakeoff.report.outline import MetricInfo

_TRAIN = "train_"
_TAKEN = frozenset(
    (
        "data",
        "status",
        "message",
        "fit_s",
        "predict_s",
        "p_value",
        "splits",
        "components",
        "stored",
        "k",
        "train",
    )
)


class MetricFault(Exception):
    """Its text names the metric and what it did."""


@dataclass(frozen=True)
class Scorer:
    name: str
    method: Method
    on_train: bool = False

    @property
    def metric(self) -> Metric:
        return self.method.target

    def info(self, in_grid: bool = True) -> MetricInfo:
        return MetricInfo(self.name, self.metric.best, self.metric.unit, in_grid)

    def __call__(self, truth: NDArray[Any], estimate: NDArray[Any], **offered: Any) -> float | None:
        """The score, or None where it is undefined. The metric gets copies, which it may spoil."""
        metric = self.metric
        try:
            needed = {name: np.copy(v) if np.ndim(v := offered[name]) else v for name in metric.needs}
            score = metric.function(truth.copy(), estimate.copy(), **needed)
            if np.ndim(score):
                raise TypeError(f"it returned the shape {np.shape(score)}, not one number")
            return None if math.isnan(score) else float(score)
        except (Exception, SystemExit) as error:
            raise MetricFault(f"the metric {self.name} failed: {describe(error)}") from error


def score_each(
    scorers: Iterable[Scorer], score: Callable[[Scorer], float | None]
) -> tuple[dict[str, float | None], dict[str, MetricFault]]:
    """The scores and the faults, by name. A faulty metric costs only its own column."""
    scores, faults = {}, {}
    for scorer in scorers:
        try:
            scores[scorer.name] = score(scorer)
        except MetricFault as fault:
            faults[scorer.name] = fault
    return scores, faults


def scorers(given: Iterable[Any], on: str, registry: Registry) -> list[Scorer]:
    """From names, `Metric` objects and `{name: Metric}`."""
    found: dict[str, Scorer] = {}
    for item in given:
        scorer = _named(item, on, registry) if isinstance(item, str) else _from_object(item)
        if scorer.metric.on != on:
            raise InputError(f"{scorer.name} scores {scorer.metric.on}, and this comparison is of {on}.")
        if scorer.name in _TAKEN or found.setdefault(scorer.name, scorer).metric is not scorer.metric:
            raise InputError(
                f"Another column is called {scorer.name}. Name the metric: metric={{'name': ...}}."
            )
    return list(found.values())


def _named(name: str, on: str, registry: Registry) -> Scorer:
    on_train = on == "labels" and name.startswith(_TRAIN) and not registry.matches(("metric",), name)
    entry = registry.entry(("metric",), name.removeprefix(_TRAIN) if on_train else name)
    return Scorer(name, registry.find(("metric",), entry.full_name), on_train)


def _from_object(item: Any) -> Scorer:
    name, metric = next(iter(item.items())) if isinstance(item, Mapping) else (None, item)
    if not isinstance(metric, Metric):
        raise InputError(f"{metric!r} is not a metric. Give a name, or bakeoff.Metric(function).")
    name = str(name or getattr(metric.function, "__name__", "score"))
    return Scorer(name, Method("metric", name, metric))


def with_those_in_files(defaults: Iterable[str], on: str, registry: Registry) -> list[str]:
    """The default metrics, and those of `--plugin` files that suit the task."""
    offered = registry.names_in_files("metric")
    return [*defaults, *(name for name in offered if registry.find(("metric",), name).target.on == on)]
