"""Method specs: `name[:param=value[,value...]]...`, with `+` joining stages."""

import inspect
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from bakeoff.errors import InputError, nearest
from bakeoff.registry.discovery import Registry
from bakeoff.registry.method import Method, flaw
from bakeoff.registry.stage import Chain, Stage

_WORDS = {"true": True, "false": False, "none": None}
_FLOAT = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf)", re.IGNORECASE)
_JOIN = re.compile(r"\s*\+\s*(?=[^\W\d])")  # before a letter, so that 1e+3 stays a number


def read_value(text: str) -> Any:
    if re.fullmatch(r"[+-]?\d+", text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    if re.fullmatch(r"\d+(x\d+)+", text):
        return tuple(map(int, text.split("x")))
    return _WORDS.get(text.lower(), text)


@dataclass(frozen=True)
class StageGrid:
    method: Method
    name: str  # as typed
    choices: Mapping[str, tuple[str, ...]]  # each parameter's values, as typed

    def stages(self) -> Iterator[Stage]:
        for texts in product(*self.choices.values()):
            typed = dict(zip(self.choices, texts, strict=True))
            text = ":".join([self.name, *(f"{name}={value}" for name, value in typed.items())])
            yield Stage(self.method, {name: read_value(value) for name, value in typed.items()}, text)


@dataclass(frozen=True)
class Spec:
    """A chain of methods, with lists of values that multiply out to a grid."""

    text: str
    grids: tuple[StageGrid, ...]

    @property
    def size(self) -> int:
        return math.prod(len(values) for grid in self.grids for values in grid.choices.values())

    def chains(self) -> Iterator[Chain]:
        return product(*(grid.stages() for grid in self.grids))

    @property
    def takes_k(self) -> bool:
        return any(
            "n_components" not in g.choices and g.method.leaves_open("n_components") for g in self.grids
        )


def parse_specs(given: Iterable[Any], kinds: Sequence[str], registry: Registry) -> list[Spec]:
    """Specs from text, estimators, classes and `{label: estimator}`. Text that repeats counts once."""
    specs: dict[str, Spec] = {}
    for item in given:
        if isinstance(item, str):
            spec = parse_spec(item, kinds, registry)
        else:
            spec = _from_object(item, kinds)
            text, copy = spec.text, 1
            while text in specs:
                text = f"{spec.text} #{(copy := copy + 1)}"
            if text != spec.text:
                spec = Spec(text, (replace(spec.grids[0], name=text), *spec.grids[1:]))
        specs.setdefault(spec.text, spec)
    return list(specs.values())


def split_chain(text: str) -> list[str]:
    return _JOIN.split(text.strip())


def parse_spec(text: str, kinds: Sequence[str], registry: Registry) -> Spec:
    parts = split_chain(text)
    if len(parts) > 1 and "reducer" not in kinds:
        raise InputError(f"{text}: only reducers and separators chain with +. Give the reducers to -r.")
    return Spec(text.strip(), tuple(_parse_stage(part, kinds, registry) for part in parts))


def _parse_stage(text: str, kinds: Sequence[str], registry: Registry) -> StageGrid:
    name, *settings = (part.strip() for part in text.split(":"))
    if "," in name:
        raise InputError(
            f"{text}: give each method its own option, as in -{kinds[0][0]} one -{kinds[0][0]} other."
        )
    method = registry.find(kinds, name)
    choices: dict[str, tuple[str, ...]] = {}
    for setting in settings:
        parameter, _, listed = (part.strip() for part in setting.partition("="))
        values = tuple(dict.fromkeys(value.strip() for value in listed.split(",")))
        if not parameter or not all(values) or "=" in listed:
            raise InputError(f"Cannot read {setting!r} in {text}. Write {name}:one=1,2:other=3.")
        if parameter not in method.parameters and not method.takes_any_parameter:
            raise InputError(
                f"{name} has no parameter {parameter!r}. {nearest(parameter, method.parameters)}"
            )
        if parameter in choices:
            raise InputError(f"{text} sets {parameter} twice. List its values with commas.")
        choices[parameter] = values
    if missing := _lacking(method, choices):
        raise InputError(f"{name} needs a value for {missing}: write {name}:{missing}=VALUE.")
    return StageGrid(method, name, choices)


def _lacking(method: Method, given: Iterable[str] = ()) -> str | None:
    """A parameter that has no default, and that neither the user nor bakeoff gives."""
    filled = (*given, "n_components", "image_shape", "random_state")
    required = (name for name, default in method.parameters.items() if default is inspect.Parameter.empty)
    return next((name for name in required if name not in filled), None)


def _from_object(item: Any, kinds: Sequence[str]) -> Spec:
    from sklearn import config_context

    if isinstance(item, Mapping):
        ((text, item),) = item.items()
    else:
        with config_context(print_changed_only=True):
            described = hasattr(item, "get_params") and not isinstance(item, type)
            text = (
                " ".join(repr(item).split()) if described else getattr(item, "__name__", type(item).__name__)
            )
    if isinstance(item, str):
        raise InputError(f"{text!r} labels the spec {item!r}; only an estimator can be given a label.")
    if cause := flaw(kinds[0], item, may_be_object=True):
        raise InputError(f"{text} {cause}.")
    name = (item if isinstance(item, type) else type(item)).__name__
    method = Method(kinds[0], name, item)
    if method.is_class and (missing := _lacking(method)):
        raise InputError(f"{name} needs a value for {missing}: pass {name}({missing}=...), not the class.")
    return Spec(str(text), (StageGrid(method, str(text), {}),))


def only_chain(specs: Sequence[Spec], what: str) -> Chain:
    """For commands that use a method rather than compare several."""
    if sum(spec.size for spec in specs) != 1:
        named = ", ".join(spec.text for spec in specs)
        raise InputError(f"Give one {what}, with one value for each parameter, not {named}.")
    return next(specs[0].chains())
