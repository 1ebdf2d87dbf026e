"""The commands that describe methods."""

import inspect
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from bakeoff.cli.options import complete_methods, given, options
from bakeoff.cli.output import stdout_to_stderr
from bakeoff.errors import InputError, nearest
from bakeoff.registry.hooks import KINDS
from bakeoff.study.model import Study
from bakeoff.study.option import parse_options

if TYPE_CHECKING:
    from bakeoff.registry.discovery import Registry
    from bakeoff.registry.method import Method

LISTED = (*KINDS, "preset")


def registry_with(values: dict[str, Any]) -> "Registry":
    from bakeoff.registry.discovery import Registry

    return Registry(parse_options(Study, given(values)).plugin)


@click.command(
    "list",
    params=[
        click.Argument(
            ["kind"], required=False, shell_complete=lambda c, p, t: [k for k in LISTED if k.startswith(t)]
        ),
        *options(Study, only=["plugin"]),
    ],
)
def list_methods(kind: str | None, **values: Any) -> None:
    """List the methods and presets, or those of one KIND."""
    from bakeoff.registry.loading import BrokenPlugin
    from bakeoff.report.formats import paragraph

    if kind and (kind := kind.removesuffix("s")) not in LISTED:
        raise InputError(f"There is no kind of method called {kind!r}. {nearest(kind, LISTED)}")
    sections: dict[str, list[tuple[str, str]]] = {name: [] for name in (*LISTED, "")}
    with stdout_to_stderr():
        registry = registry_with(values)
        for entry in registry.entries:
            if kind and entry.kind not in (kind, ""):
                continue
            origin = entry.origin
            source = "" if origin.built_in else f"[{origin.file.name if origin.file else origin.package}] "
            try:
                about = (
                    registry.preset_summary(entry) if entry.kind == "preset" else registry.load(entry).summary
                )
            except BrokenPlugin as cause:
                about = f"BROKEN: {cause}"
            if about or entry.kind != "preset":
                sections[entry.kind].append((registry.name_of(entry), source + about))
    blocks = []
    for name, lines in sections.items():
        width = max((len(method) for method, _ in lines), default=0)
        listed = [paragraph(f"  {method:{width}}  {about}", " " * (width + 4)) for method, about in lines]
        blocks += ["\n".join([f"{name.capitalize()}s" if name else "Broken plugins", *listed])] * bool(lines)
    click.echo("\n\n".join(blocks))


@click.command(
    params=[
        click.Argument(["name"], shell_complete=partial(complete_methods, LISTED)),
        *options(Study, only=["plugin"]),
    ]
)
def show(name: str, **values: Any) -> None:
    """Describe a method, with its parameters, or print a preset."""
    with stdout_to_stderr():
        registry = registry_with(values)
        entries = registry.matches(LISTED, name)
        texts = [
            registry.preset_text(entry)
            if entry.kind == "preset"
            else _described(registry.find([entry.kind], name))
            for entry in entries
        ] or [_described(registry.find(("classifier", "reducer", "separator", "metric"), name))]
    click.echo("\n\n".join(text.strip() for text in texts))


def _described(method: "Method") -> str:
    origin = method.origin
    source = (
        f", from {origin.file.name if origin.file else f'{origin.package} {origin.version}'}"
        if origin
        else ""
    )
    lines = [f"{method.name}: a {method.kind}{source}".rstrip(), "", method.documentation, ""]
    if method.kind == "metric":
        metric = method.target
        facts = [f"Scores {metric.on}; {metric.best} is best."]
        facts += [f"Unit: {metric.unit}."] * bool(metric.unit) + [f"Needs {', '.join(metric.needs)}."] * bool(
            metric.needs
        )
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
