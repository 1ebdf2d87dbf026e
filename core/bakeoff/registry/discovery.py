"""Which methods exist. Entry points carry the names, so only the plugins in use are imported."""

import re
import sys
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from importlib import metadata, resources
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from bakeoff.errors import InputError, describe, nearest
from bakeoff.registry.hooks import KINDS
from bakeoff.registry.loading import BrokenPlugin, contained, forget_files, import_file, import_module, offers
from bakeoff.registry.method import NONE, Method, Origin, flaw, likeliest_kind

_GROUP = re.compile(r"bakeoff(\.|$)")


@dataclass(frozen=True)
class Entry:
    """A name that a package or a file promises."""

    kind: str  # empty for a file that broke before it said
    name: str
    origin: Origin
    problem: str = ""

    @property
    def full_name(self) -> str:
        return f"{self.origin.package}/{self.name}"


def canonical(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def rival_kinds(kind: str) -> tuple[str, ...]:
    """The kinds that share a namespace with this one."""
    transformers = ("reducer", "separator")
    return transformers if kind in transformers else (kind,)


def _installed() -> Iterator[Entry]:
    seen = set()
    for distribution in metadata.distributions():
        try:
            points = [point for point in distribution.entry_points if _GROUP.match(point.group)]
        except (TypeError, ValueError):  # another package's damaged metadata is not our failure
            continue
        if not points:
            continue
        about: Any = distribution.metadata  # its protocol gained `get` only in Python 3.12
        if (package := canonical(about.get("Name") or "unnamed")) in seen:
            continue
        seen.add(package)
        for point in points:
            kind = point.group.removeprefix("bakeoff.")
            origin = Origin(package, point.value.partition(":")[0].strip(), about.get("Version") or "")
            if kind in (*KINDS, "preset"):
                yield Entry(kind, point.name, origin)
            else:
                groups = nearest(point.group, [f"bakeoff.{kind}" for kind in KINDS])
                yield Entry("", point.name, origin, f"{point.group} is no entry-point group. {groups}")


class Registry:
    """The installed methods, and those of some plugin files."""

    def __init__(self, files: str | PathLike[str] | Sequence[str | PathLike[str]] = ()) -> None:
        paths = map(Path, [files] if isinstance(files, str | PathLike) else files)
        self.files = tuple({file.resolve(): file for file in paths}.values())
        self._offers: dict[tuple[Origin, str], dict[str, Any] | None] = {}
        self._methods: dict[Entry, Method] = {}

    @cached_property
    def entries(self) -> list[Entry]:
        """Built-ins first. Nothing installed is imported."""
        installed = sorted(_installed(), key=lambda entry: (not entry.origin.built_in, entry.origin.package))
        entries = [Entry("reducer", "none", Origin("bakeoff", "")), *installed]
        if self.files:
            forget_files(self.files)
        for file in self.files:
            entries += self._in_file(file, taken={canonical(entry.origin.package) for entry in entries})
        return entries

    def _in_file(self, file: Path, taken: set[str]) -> list[Entry]:
        if not file.is_file():
            raise InputError(f"There is no plugin file {file}.")
        stem = re.sub(r"[^\w.-]", "_", file.stem)  # it must fit in a spec
        names = (f"{stem}-{copy}" if copy > 1 else stem for copy in count(1))
        package = next(name for name in names if canonical(name) not in taken)
        try:
            module = import_file(file)
            origin = Origin(package, module.__name__, file=file.resolve())
            self._offers |= {(origin, kind): offers(module, kind) for kind in KINDS}
            entries = [
                Entry(kind, name, origin) for kind in KINDS for name in self._offers[origin, kind] or ()
            ]
            if not entries:
                raise BrokenPlugin(
                    f"it offers nothing: put @bakeoff.hookimpl on one of {'(), '.join(KINDS)}()"
                )
        except BrokenPlugin as cause:
            return [Entry("", file.name, Origin(package, "", file=file.resolve()), str(cause))]
        return entries

    def load(self, entry: Entry) -> Method:
        """Import the entry's method. Raises BrokenPlugin."""
        if entry.problem:
            raise BrokenPlugin(entry.problem)
        if entry.origin.built_in and entry.name == "none":
            return NONE
        if entry not in self._methods:
            kind, origin = entry.kind, entry.origin
            if (origin, kind) not in self._offers:
                self._offers[origin, kind] = offers(import_module(origin.module), kind)
            offered = self._offers[origin, kind]
            if offered is None:
                raise BrokenPlugin(f"{origin.module} has no {kind}() hook marked @bakeoff.hookimpl")
            if entry.name not in offered:
                names = ", ".join(offered) or "nothing"
                raise BrokenPlugin(f"its entry point promises {entry.name!r}, but {kind}() offers {names}")
            if cause := flaw(kind, offered[entry.name]):
                raise BrokenPlugin(f"{entry.name} {cause}")
            self._methods[entry] = Method(kind, entry.name, offered[entry.name], origin)
        return self._methods[entry]

    def offering(self, name: str) -> list[Entry]:
        """Every entry called `NAME` or `PACKAGE/NAME`."""
        package, _, bare = name.rpartition("/")
        return [
            entry
            for entry in self.entries
            if entry.name == bare and (not package or canonical(package) == canonical(entry.origin.package))
        ]

    def matches(self, kinds: Sequence[str], name: str) -> list[Entry]:
        """The entries that a user's name can mean. A built-in hides the others."""
        found = [entry for entry in self.offering(name) if entry.kind in kinds]
        return [entry for entry in found if entry.origin.built_in] or found

    def name_of(self, entry: Entry) -> str:
        """The shortest name that picks this entry."""
        rivals = {other.origin.package for other in self.matches(rival_kinds(entry.kind), entry.name)}
        return entry.name if rivals <= {entry.origin.package} else entry.full_name

    def names_in_files(self, kind: str) -> list[str]:
        return [self.name_of(entry) for entry in self.entries if entry.kind == kind and entry.origin.file]

    def entry(self, kinds: Sequence[str], name: str) -> Entry:
        found = self.matches(kinds, name)
        if len({entry.origin.package for entry in found}) > 1:
            choices = " or ".join(entry.full_name for entry in found)
            raise InputError(f"More than one package offers {name!r}. Write {choices}.")
        if found:
            return min(found, key=lambda entry: kinds.index(entry.kind))
        what = kinds[0] if len(kinds) < len(KINDS) else "method"
        if elsewhere := self.matches(KINDS, name):
            raise InputError(f"{name} is a {elsewhere[0].kind}, not a {what}.")
        valid = [self.name_of(entry) for entry in self.entries if entry.kind in kinds]
        broken = [e for e in self.entries if e.problem and (e.origin.file or e.name == name)]
        causes = "".join(f" {entry.name} is broken: {entry.problem}" for entry in broken)
        own = (
            ""
            if self.files or what == "preset"
            else " Your own needs --plugin FILE.py, or its package installed."
        )
        advice = f" {nearest(name, valid)}{'' if get_close_matches(name.lower(), valid) else own}"
        raise InputError(f"There is no {what} {name!r}.{causes or advice}")

    def find(self, kinds: Sequence[str], name: str) -> Method:
        """The method of one of these kinds that a user's name means."""
        if name.endswith(".py"):
            raise InputError(f"{name} is a file, not a method's name. Write --plugin {name}.")
        if "." in name and "/" not in name:
            return self._dotted(kinds, name)
        entry = self.entry(kinds, name)
        try:
            return self.load(entry)
        except BrokenPlugin as cause:
            raise InputError(
                f"The {entry.kind} {name}, from {entry.origin.package}, is broken: {cause}"
            ) from cause

    def _dotted(self, kinds: Sequence[str], name: str) -> Method:
        module_name, _, attribute = name.rpartition(".")
        in_files = {entry.origin.file.stem: entry.origin.file for entry in self.entries if entry.origin.file}
        try:
            module = import_module(module_name)
            with contained(f"importing {name}", module_name):  # a lazy module may import only now
                target = getattr(module, attribute, None)
        except BrokenPlugin as cause:
            missing = isinstance(cause.__cause__, ModuleNotFoundError)
            advice = " Install it, or pass its file to --plugin." * missing
            raise InputError(f"Cannot use {name}: {str(cause).rstrip('.')}.{advice}") from cause
        if target is None:
            classes = [key for key in dir(module) if key[0].isupper()]
            raise InputError(f"{module_name} has no {attribute}. {nearest(attribute, classes)}")
        kind = likeliest_kind(target, kinds)
        if fault := flaw(kind, target):
            raise InputError(f"{name} {fault}.")
        top = module_name.partition(".")[0]
        if top == "__main__":
            return Method(kind, name, target)
        version = str(getattr(sys.modules[top], "__version__", ""))
        return Method(kind, name, target, Origin(top, module_name, version, in_files.get(top)))

    def preset_summary(self, entry: Entry) -> str:
        """The comment on its first line. Raises BrokenPlugin."""
        first = _read_preset(entry).partition("\n")[0]
        return first.removeprefix("#").strip() if first.startswith("#") else ""

    def preset_text(self, name: str) -> str:
        entry = self.entry(("preset",), name)
        try:
            return _read_preset(entry)
        except BrokenPlugin as cause:
            raise InputError(f"The preset {name}, from {entry.origin.package}, is broken: {cause}") from cause

    def preset(self, name: str) -> dict[str, Any]:
        return tomllib.loads(self.preset_text(name))


def _read_preset(entry: Entry) -> str:
    """A preset's entry point names the package that holds NAME.toml."""
    try:
        text = (resources.files(import_module(entry.origin.module)) / f"{entry.name}.toml").read_text("utf-8")
        tomllib.loads(text)
    except (OSError, TypeError, ValueError) as error:
        raise BrokenPlugin(describe(error)) from error
    return text
