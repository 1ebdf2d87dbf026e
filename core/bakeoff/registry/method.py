"""A method, wherever it came from, and what its constructor says about it."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from bakeoff.registry.hooks import Metric

_MUST_HAVE = {
    "reducer": ("fit", "transform"),
    "separator": ("fit", "transform"),
    "classifier": ("fit", "predict"),
}


@dataclass(frozen=True)
class Origin:
    package: str  # a distribution's name, or a plugin file's stem
    module: str
    version: str = ""
    file: Path | None = None  # a --plugin file

    @property
    def built_in(self) -> bool:
        return self.package == "bakeoff" and self.file is None


@dataclass(frozen=True, eq=False)
class Method:
    kind: str
    name: str
    target: Any  # a class, an estimator object or a Metric
    origin: Origin | None = None  # None for what was passed as a Python object

    @cached_property
    def identity(self) -> str:
        """Equal for two mentions of one method. One name may be both a reducer and a classifier."""
        if self.origin is None:
            return f"{self.kind} {self.name}@{id(self.target)}"
        return f"{self.kind} {self.origin.package}/{self.name}"

    @cached_property
    def _signature(self) -> list[inspect.Parameter]:
        if isinstance(self.target, Metric):
            return []
        try:
            return list(
                inspect.signature(self.target if self.is_class else type(self.target)).parameters.values()
            )
        except ValueError:  # compiled classes may have none
            return []

    @property
    def is_class(self) -> bool:
        return isinstance(self.target, type)

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """Name to default, which is `inspect.Parameter.empty` where a value must be given."""
        return {p.name: p.default for p in self._signature if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}

    @property
    def takes_any_parameter(self) -> bool:
        return any(p.kind is p.VAR_KEYWORD for p in self._signature)

    def leaves_open(self, parameter: str) -> bool:
        """Whether bakeoff may fill this in: the constructor has it, and an object's owner did not set it."""
        if parameter not in self.parameters:
            return False
        return self.is_class or repr(getattr(self.target, parameter, ...)) == repr(self.parameters[parameter])

    @property
    def documentation(self) -> str:
        documented = self.target.function if isinstance(self.target, Metric) else self.target
        if isinstance(documented, partial):
            documented = documented.func
        return inspect.cleandoc(documented.__doc__ or "")

    @property
    def summary(self) -> str:
        return self.documentation.partition("\n")[0]


class Unreduced:
    """No reduction: the samples as they are."""

    def fit(self, X: Any, y: Any = None) -> "Unreduced":
        return self

    def transform(self, X: Any) -> Any:
        return X


NONE = Method("reducer", "none", Unreduced, Origin("bakeoff", __name__))


def flaw(kind: str, target: Any, *, may_be_object: bool = False) -> str | None:
    """Why `target` cannot be a method of this kind, if it cannot."""
    if kind == "metric":
        return (
            None if isinstance(target, Metric) else f"is {_described(target)}; wrap it in bakeoff.Metric(...)"
        )
    if not (isinstance(target, type) or may_be_object):
        if hasattr(target, "fit"):
            return f"is {_described(target)}; offer the class itself, with no brackets after it"
        return f"is {_described(target)}, not a class with {' and '.join(_MUST_HAVE[kind])} methods"
    if missing := [name for name in _MUST_HAVE[kind] if not hasattr(target, name)]:
        others = [k for k, needs in _MUST_HAVE.items() if all(hasattr(target, name) for name in needs)]
        guess = f"; it looks like a {others[0]}" if others else ""
        return f"has no {' or '.join(missing)} method, which a {kind} needs{guess}"
    return None


def likeliest_kind(target: Any, kinds: Sequence[str]) -> str:
    """For a class or an object that no hook vouches for. k-means predicts too, but scores no classes."""
    fitting = [kind for kind in kinds if not flaw(kind, target, may_be_object=True)]
    if "classifier" in fitting and any(
        hasattr(target, name) for name in ("predict_proba", "decision_function")
    ):
        return "classifier"
    return next(iter(fitting), "classifier" if "classifier" in kinds else kinds[0])


def _described(target: Any) -> str:
    return (
        f"the class {target.__name__}"
        if isinstance(target, type)
        else f"an object of type {type(target).__name__}"
    )
