"""click options made from the declarations in `study.model`."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import click

from bakeoff.study.option import Option, options_of, spelled

# What a user looks for first comes first in the help.
_LEADING = ("fit", "reducer", "classifier", "separator", "k", "ratio", "unit", "mixtures", "metric", "preset")


def complete_methods(
    kinds: Iterable[str], ctx: click.Context, param: click.Parameter, typed: str
) -> list[str]:
    from bakeoff.registry.discovery import Registry

    chain, plus, begun = typed.rpartition("+")
    registry = Registry()
    names = dict.fromkeys(registry.name_of(entry) for entry in registry.entries if entry.kind in kinds)
    return [f"{chain}{plus}{name}" for name in names if name.startswith(begun)]


def _click_option(name: str, option: Option) -> click.Option:
    flags = [*filter(None, [option.short if name != "k" else ""]), spelled(name), name]
    if not option.metavar:
        return click.Option(flags, is_flag=True, default=None, help=option.help)
    complete: Callable[..., list[str]] | None = None
    if option.offers or name == "preset":
        complete = partial(complete_methods, option.offers or ("preset",))
    elif option.choices:
        complete = lambda ctx, param, typed: [c for c in option.choices if c.startswith(typed)]  # noqa: E731
    return click.Option(
        flags,
        type=click.Path() if option.is_path else str,
        metavar=option.metavar,
        multiple=bool(option.many),
        help=option.help,
        shell_complete=complete,
    )


def options(*settings: type, only: Iterable[str] = (), without: Iterable[str] = ()) -> list[click.Parameter]:
    """The most particular class's own options first, then those that it inherits."""
    found: dict[str, Option] = {}
    for holder in settings:
        known = options_of(holder)
        found |= {
            name: known[name]
            for base in holder.__mro__
            for name in vars(base).get("__annotations__", ())
            if name in known
        }
    names = [name for name in dict.fromkeys((*_LEADING, *found)) if name in found and name not in without]
    return [_click_option(name, found[name]) for name in names if not only or name in only]


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """click's values, less the options that were not typed."""
    return {
        name: list(v) if isinstance(v, tuple) else v
        for name, v in values.items()
        if v is not None and v != ()
    }
