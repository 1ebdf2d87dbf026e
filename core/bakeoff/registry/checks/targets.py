"""From what a user asks to check to single methods, each with one value for each parameter."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from bakeoff.errors import InputError
from bakeoff.registry.checks.suite import Report, examine, examiner, unloadable
from bakeoff.registry.checks.verdicts import Check, Verdict
from bakeoff.registry.discovery import Entry, Registry, rival_kinds
from bakeoff.registry.hooks import KINDS
from bakeoff.registry.isolation import Isolated, Lost
from bakeoff.registry.loading import BrokenPlugin
from bakeoff.registry.specs import parse_spec, split_chain
from bakeoff.registry.stage import Stage


@dataclass(frozen=True)
class Target:
    kind: str
    spec: str
    problem: str = ""  # why it cannot be loaded

    def stage(self, registry: Registry) -> Stage:
        return next(parse_spec(self.spec, [self.kind], registry).chains())[0]


def named(registry: Registry, kinds: Sequence[str], text: str) -> list[Target]:
    """Each stage of a chain, point of a grid and kind of a name, and the methods that a built-in's name hides."""
    return [target for part in split_chain(text) for target in _in_stage(registry, kinds, part)]


def _in_stage(registry: Registry, kinds: Sequence[str], text: str) -> Iterator[Target]:
    name, colon, settings = text.partition(":")
    if not registry.matches(kinds, name):
        broken = [e for e in registry.entries if e.problem and (e.origin.file or e.name == name)]
        if broken and "." not in name:
            yield from (Target("", entry.name, entry.problem) for entry in broken)
        else:
            yield from _grid(registry, registry.find(kinds, name).kind, text)
        return
    offers = [entry for entry in registry.offering(name) if entry.kind in kinds]
    for entry in offers:
        registry.entry(rival_kinds(entry.kind), name)  # refuses a name that two strangers offer
    for entry in registry.matches(kinds, name) if settings else offers:
        if problem := _problem(registry, entry):
            yield Target(entry.kind, registry.name_of(entry), problem)
        else:
            yield from _grid(registry, entry.kind, registry.name_of(entry) + colon + settings)


def _problem(registry: Registry, entry: Entry) -> str:
    try:
        registry.load(entry)
    except BrokenPlugin as cause:
        return f"{entry.origin.package} is broken: {cause}"
    return ""


def _grid(registry: Registry, kind: str, text: str) -> list[Target]:
    return [Target(kind, stage.text) for (stage,) in parse_spec(text, [kind], registry).chains()]


def isolated_reports(isolated: Isolated, names: Sequence[str], kind: str | None) -> Iterator[Report]:
    """With no names, of all in the plugin files, or else of all installed. Errors of usage come first."""
    kinds = [kind] if kind else KINDS
    has_files = bool(isolated.files)
    targets = [
        Target(entry.kind, name, entry.problem)
        for entry, name in ([] if names else isolated.entries())
        if entry.kind in (*kinds, "") and bool(entry.origin.file) == has_files
    ]
    for name in names:
        try:
            targets += isolated.call(named, kinds, name)
        except Lost as cause:
            targets.append(Target("", name, f"importing it {cause}"))
    if not targets:
        raise InputError(f"There is no {kind or 'method'} to check.")
    for target in dict.fromkeys(targets):
        yield _isolated_report(isolated, target)


def _isolated_report(isolated: Isolated, target: Target) -> Report:
    def run(check: Check) -> Verdict:
        try:
            return isolated.call(_run, target, check)
        except Lost as cause:
            return Verdict(check.name, "failed", f"It {cause}. {_FIND_THE_LINE}", final=True)

    try:
        problem = target.problem or isolated.call(_cannot_load, target)
    except Lost as cause:
        problem = f"importing it {cause}"
    if problem:
        return unloadable(target.kind, target.spec, problem)
    return examine(target.kind, target.spec, run)


_FIND_THE_LINE = (
    "bakeoff.testing.assert_conforms runs the checks under pytest, which shows where. "
    "If it is only slow, raise --timeout."
)


@lru_cache(maxsize=1)
def _examiner(registry: Registry, target: Target) -> Callable[[Check], Verdict]:
    return examiner(target.stage(registry))


def _cannot_load(registry: Registry, target: Target) -> str:
    try:
        _examiner(registry, target)
    except InputError as error:
        return str(error)
    return ""


def _run(registry: Registry, target: Target, check: Check) -> Verdict:
    return _examiner(registry, target)(check)
