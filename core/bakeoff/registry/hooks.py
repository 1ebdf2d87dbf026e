"""The four hooks. Each takes no arguments and returns a mapping from name to method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pluggy

from bakeoff.errors import InputError, nearest

KINDS = ("reducer", "separator", "classifier", "metric")

hookspec = pluggy.HookspecMarker("bakeoff")
hookimpl = pluggy.HookimplMarker("bakeoff")


def check_kind(word: str, kinds: Sequence[str] = KINDS) -> str:
    """The kind that a user's word means."""
    if (kind := word.lower().removesuffix("s")) not in kinds:
        raise InputError(f"There is no kind of method called {word!r}. {nearest(word, kinds)}")
    return kind


@dataclass(frozen=True)
class Metric:
    """A score: `function(truth, estimate) -> float`, and how to read it.

    `needs` names extra keyword arguments. On labels: `scores` (samples, classes), higher for the likelier
    class, and `classes`, the label of each of its columns. On signals: `peak`, the format's full scale.
    A function returns NaN where the score is undefined, and the cell is left empty.
    """

    function: Callable[..., float]
    on: Literal["labels", "signals"] = "labels"
    best: Literal["high", "low"] = "high"
    unit: str = ""  # "%" marks a share from 0 to 1, which tables for people show as a percentage
    needs: Sequence[str] = ()
    joint: bool = False  # `separate` scores each source and averages; True hands over all sources at once

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError("a Metric's first argument is a function(truth, estimate)")
        if self.on not in ("labels", "signals"):
            raise ValueError(f'a Metric is on="labels" or on="signals", not {self.on!r}')
        if self.best not in ("high", "low"):
            raise ValueError(f'a Metric has best="high" or best="low", not {self.best!r}')
        needs = (self.needs,) if isinstance(self.needs, str) else tuple(self.needs)
        offered = ("scores", "classes") if self.on == "labels" else ("peak",)
        if not set(needs) <= set(offered):
            raise ValueError(f"a Metric on {self.on} may need {' and '.join(offered)}, not {needs}")
        object.__setattr__(self, "needs", needs)


class Hooks:
    @hookspec
    def reducer(self) -> Mapping[str, type]:
        """Transformer classes: `fit` and `transform`."""
        raise NotImplementedError

    @hookspec
    def separator(self) -> Mapping[str, type]:
        """Transformer classes on (samples, channels), with `n_components`."""
        raise NotImplementedError

    @hookspec
    def classifier(self) -> Mapping[str, type]:
        """Classifier classes: `fit` and `predict`."""
        raise NotImplementedError

    @hookspec
    def metric(self) -> Mapping[str, Metric]:
        """Scores of labels or of signals."""
        raise NotImplementedError
