"""The commands that describe methods."""

import inspect
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bakeoff.cli.options import complete_methods, given, options
from bakeoff.errors import InputError
from bakeoff.registry.hooks import KINDS, check_kind
from bakeoff.study.model import Study
from bakeoff.study.option import parse_options

if TYPE_CHECKING:
    from bakeoff.registry.discovery import Entry, Registry
    from bakeoff.registry.method import Method

LISTED = (*KINDS, "preset")
PATIENCE_S = 60  # with a plugin that may never return


def plugin_files(values: dict[str, Any]) -> tuple[Path, ...]:
    return parse_options(Study, given(values)).plugin


def complete_kinds(kinds: Sequence[str], ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    return [kind for kind in kinds if kind.startswith(typed)]


@click.command("list", params=options(Study, only=["plugin"]))
@click.argument("kind", required=False, shell_complete=partial(complete_kinds, LISTED))
def list_methods(kind: str | None, **values: Any) -> None:
    """List the methods and presets, or those of one KIND."""
    from bakeoff.registry.isolation import Isolated, Lost
    from bakeoff.report.formats import paragraph

    kinds = (check_kind(kind, LISTED),) if kind else LISTED
    sections: dict[str, list[tuple[str, str]]] = {name: [] for name in (*kinds, "")}
    with Isolated(plugin_files(values), PATIENCE_S) as isolated:
        for entry, name in isolated.entries():
            if entry.kind not in sections:
                continue
            try:
                about = isolated.call(_summary, entry)
            except Lost as cause:
                about = f"BROKEN: importing {entry.origin.module} {cause}"
            origin = entry.origin
            source = "" if origin.built_in else f"[{origin.file.name if origin.file else origin.package}] "
            if about or source or entry.kind != "preset":
                sections[entry.kind].append((name, source + about))
    blocks = []
    for heading, lines in sections.items():
        width = max((len(method) for method, _ in lines), default=0)
        listed = [paragraph(f"  {method:{width}}  {about}", " " * (width + 4)) for method, about in lines]
        if listed:
            blocks.append("\n".join([f"{heading.capitalize()}s" if heading else "Broken plugins", *listed]))
    click.echo("\n\n".join(blocks))


def _summary(registry: "Registry", entry: "Entry") -> str:
    from bakeoff.registry.loading import BrokenPlugin

    try:
        return registry.preset_summary(entry) if entry.kind == "preset" else registry.load(entry).summary
    except BrokenPlugin as cause:
        return f"BROKEN: {cause}"


@click.command(params=options(Study, only=["plugin"]))
@click.argument("name", shell_complete=partial(complete_methods, LISTED))
def show(name: str, **values: Any) -> None:
    """Describe a method, with its parameters, or print a preset."""
    from bakeoff.registry.isolation import Isolated, Lost

    with Isolated(plugin_files(values), PATIENCE_S) as isolated:
        try:
            texts = isolated.call(_descriptions, name.partition(":")[0])
        except Lost as cause:
            raise InputError(f"Cannot show {name}: importing it {cause}.") from cause
    click.echo("\n\n".join(text.strip() for text in texts))


def _descriptions(registry: "Registry", name: str) -> list[str]:
    kinds = [kind for kind in LISTED if registry.matches([kind], name)]
    return [
        registry.preset_text(name) if kind == "preset" else _described(registry.find([kind], name))
        for kind in kinds
    ] or [_described(registry.find(KINDS, name))]


def _described(method: "Method") -> str:
    origin = method.origin
    assert origin is not None
    source = origin.file.name if origin.file else f"{origin.package} {origin.version}"
    lines = [f"{method.name}: a {method.kind}, from {source}".rstrip(), ""]
    lines += [method.documentation, ""] * bool(method.documentation)
    if method.kind == "metric":
        metric = method.target
        facts = [f"Scores {metric.on}; {metric.best} is best."]
        facts += [f"Unit: {metric.unit}."] * bool(metric.unit)
        facts += [f"Needs {', '.join(metric.needs)}."] * bool(metric.needs)
        return "\n".join([*lines, " ".join(facts)])
    if method.parameters:
        lines += [
            "Parameters and defaults:",
            *(f"  {name}={_as_typed(v)}" for name, v in method.parameters.items()),
        ]
    return "\n".join(lines)


def _as_typed(value: Any) -> str:
    if value is inspect.Parameter.empty:
        return "(required)"
    if isinstance(value, tuple) and value and all(isinstance(item, int) for item in value):
        return "x".join(map(str, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


COMMANDS = (list_methods, show)
