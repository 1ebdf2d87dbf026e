"""One option, declared once for the command line, TOML files and Python keywords."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar

from bakeoff.errors import InputError, nearest
from bakeoff.study import values

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Option:
    read: values.Reader
    metavar: str
    help: str
    # "list" values are split at commas; "repeat" values (specs, paths) may hold commas of their own.
    many: Literal["list", "repeat", "sources", ""] = ""
    short: str = ""
    choices: tuple[str, ...] = ()
    offers: tuple[str, ...] = ()  # the kinds of method that it names
    is_path: bool = False  # in a study file, relative to that file

    def parse(self, name: str, given: Any) -> Any:
        if not self.many:
            return self._one(name, given)
        parsed = [self._one(name, item) for item in self._items(given)]
        if not parsed:
            raise InputError(f"{spelled(name)} is empty: give it at least one value.")
        return tuple(dict.fromkeys(parsed) if self.many == "list" and not self.offers else parsed)

    def _items(self, given: Any) -> Iterator[Any]:
        if self.many == "sources":
            yield from given if _is_several_sources(given) else [given]
        elif isinstance(given, str):
            yield from (part.strip() for part in given.split(",")) if self.many == "list" else [given]
        elif isinstance(given, Mapping) and self.offers:
            yield from ({label: method} for label, method in given.items())
        # An ensemble is iterable, and is still one method.
        elif isinstance(given, Iterable) and not hasattr(given, "fit") and getattr(given, "ndim", None) != 0:
            for item in given:
                yield from self._items(item)
        else:
            yield given

    def _one(self, name: str, given: Any) -> Any:
        try:
            value = self.read(values.plain(given))
        except ValueError as expected:
            raise InputError(f"{spelled(name)} takes {expected}, not {given!r}.") from None
        if self.choices and value not in self.choices:
            raise InputError(f"{spelled(name)} cannot be {value!r}. {nearest(value, self.choices)}")
        return value


def _is_several_sources(given: Any) -> bool:
    """A list holds several sources, and so does a tuple of paths; `(X, y)` and `[X, y]` are one."""
    if not isinstance(given, list | tuple):
        return False
    is_pair = len(given) == 2 and getattr(given[0], "ndim", 0) >= 2 and getattr(given[1], "ndim", 0) == 1
    if isinstance(given, list):
        return not is_pair
    return all(isinstance(item, str) or hasattr(item, "__fspath__") for item in given)


def spelled(name: str) -> str:
    return "-k" if name == "k" else "--" + name.replace("_", "-")


def options_of(settings: type) -> dict[str, Option]:
    """The options of a dataclass whose fields are `Annotated[type, Option(...)]`."""
    return {field.name: field.type.__metadata__[0] for field in fields(settings)}  # type: ignore[union-attr]


def parse_options(settings: type[Settings], given: Mapping[str, Any]) -> Settings:
    """`given` holds only names that `settings` has. None means not given."""
    known = options_of(settings)
    return settings(
        **{name: known[name].parse(name, value) for name, value in given.items() if value is not None}
    )
