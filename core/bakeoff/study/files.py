"""Study files: one or several comparisons in TOML."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import tomli_w

from bakeoff.errors import InputError, nearest
from bakeoff.study.model import COMPARISONS, Compared, Execution
from bakeoff.study.option import options_of
from bakeoff.study.request import Request, keys_of, request

_TELLTALES = {"separate": {"separator", "mixtures", "prefilter"}, "compress": {"ratio", "unit"}}
_WHOLE_STUDY = ("out", "jobs", "scheduler", "debug", "format")


def read_study(file: Path, overrides: Mapping[str, Any]) -> list[Request[Compared]]:
    """Keys at the top apply to every `[[comparison]]`; `overrides` win over the file."""
    try:
        common = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is not a TOML file in UTF-8: {error}.") from None
    try:
        return _requests(common, file.parent, {k: v for k, v in overrides.items() if v is not None})
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _requests(common: dict[str, Any], folder: Path, overrides: dict[str, Any]) -> list[Request[Compared]]:
    tables = common.pop("comparison", [{}])
    if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
        raise InputError("each comparison starts with a line [[comparison]], in double brackets.")
    kinds = [_kind(common | table) for table in tables]
    usable = {"task", "name", "comparison"}.union(*map(keys_of, kinds))
    for key in common:
        if key not in usable:
            raise InputError(f"there is no key {key!r}. {nearest(key, usable)}")

    other_data = overrides.pop("data", None)
    written = [_listed((common | table).get("data", [])) for table in tables]
    requests: list[Request[Compared]] = []
    for number, (kind, table) in enumerate(zip(kinds, tables, strict=True), 1):
        if misplaced := [key for key in _WHOLE_STUDY if key in table]:
            raise InputError(
                f"{misplaced[0]} applies to the whole study: move it above the first [[comparison]]."
            )
        given = {key: value for key, value in common.items() if key in keys_of(kind)} | table
        given.pop("task", None)
        name = str(given.pop("name", f"comparison {number}" if len(tables) > 1 else common.get("name", "")))
        if name in (earlier.name for earlier in requests):
            raise InputError(f"two comparisons are named {name!r}.")
        for key, option in (options_of(kind) | options_of(Execution)).items():
            if option.is_path and key in given:
                located = [_locate(item, folder, key in ("data", "test")) for item in _listed(given[key])]
                given[key] = located if option.many or len(located) != 1 else located[0]
        if other_data is not None:
            given["data"] = _replace_data(written[number - 1], other_data, written)
        requests.append(request(kind, given | overrides, name))
    return requests


def _kind(keys: Mapping[str, Any]) -> type[Compared]:
    implied = next((task for task, telltales in _TELLTALES.items() if telltales & set(keys)), "classify")
    if (task := str(keys.get("task", implied))) not in COMPARISONS:
        raise InputError(f"there is no task {task!r}. {nearest(task, COMPARISONS)}")
    return COMPARISONS[task]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_built_in(name: Any) -> bool:
    from bakeoff.data import BUILT_IN

    return isinstance(name, str) and name in BUILT_IN


def _locate(item: Any, folder: Path, may_be_built_in: bool) -> Any:
    if not isinstance(item, str):
        raise InputError(f"{item!r} is not a path.")
    path = folder / Path(item).expanduser()
    return item if may_be_built_in and _is_built_in(item) and not path.exists() else path


def _replace_data(own: list[Any], other: Any, everyones: list[list[Any]]) -> Any:
    """`--data` stands in for the study's files: as the folder that holds them, or as the data itself."""
    paths = [str(item) for items in everyones for item in items if not _is_built_in(item)]
    if paths and own and all(map(_is_built_in, own)):
        return own
    only = other[0] if isinstance(other, list) and len(other) == 1 else other
    if isinstance(only, str | os.PathLike) and paths:
        inside = [Path(only, path) for path in paths if not os.path.isabs(path) and ".." not in path]
        if any(path.exists() and path != Path(only) for path in inside):
            return [_locate(item, Path(only), True) for item in own]
    return other


def write_study(requests: Sequence[Request[Compared]], folder: Path) -> str:
    """The study file, to be kept in `folder`, that repeats these comparisons."""
    lines, tables = [], []
    for asked in requests:
        table: dict[str, Any] = {"name": asked.name} if asked.name else {}
        table["task"] = asked.study.task
        for settings in (asked.study, asked.execution, asked.display):
            options = options_of(type(settings))
            for field in fields(settings):
                value = getattr(settings, field.name)
                if field.name in _WHOLE_STUDY or (field.name != "seed" and _is_default(value, field.default)):
                    continue
                option = options[field.name]
                items = [
                    _written(item, folder, option.is_path) for item in (value if option.many else [value])
                ]
                if None in items:
                    cause = "some was a Python object, or a name that is not UTF-8"
                    lines.append(f"# Not all of `{field.name}` can be written here: {cause}.\n")
                if kept := [item for item in items if item is not None]:
                    table[field.name] = kept if option.many else kept[0]
        tables.append(table)
    if len(tables) == 1:
        return "".join(lines) + _compact(tables[0])
    return "".join(lines) + "\n".join("[[comparison]]\n" + _compact(table) for table in tables)


def _compact(table: Mapping[str, Any]) -> str:
    """tomli-w gives each item of a list a line; a study reads better with a line for each key."""
    return re.sub(r",\n\]", "]", tomli_w.dumps(table, indent=0)).replace("[\n", "[").replace(",\n", ", ")


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(default, tuple):
        return len(value) == len(default) and all(a is b for a, b in zip(value, default, strict=True))
    return value is default or (isinstance(value, str | int) and value == default)


def _written(item: Any, folder: Path, is_path: bool) -> Any:
    """A value as TOML holds it, or None for one that it cannot hold."""
    if is_path:
        if not isinstance(item, str | os.PathLike):
            return None
        if _is_built_in(item) and not os.path.exists(item):
            return item
        file, home = Path(item).expanduser().resolve(), folder.resolve()
        item = Path(os.path.relpath(file, home) if file.anchor == home.anchor else file).as_posix()
    if isinstance(item, str) and re.search(r"[\ud800-\udfff]", item):
        return None
    if isinstance(item, tuple):
        return "x".join(map(str, item))
    return "none" if item is None else item if isinstance(item, str | int | float) else None
