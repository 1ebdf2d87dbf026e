"""From a user's options, wherever they were written, to a checked study."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from bakeoff.errors import InputError, nearest
from bakeoff.registry.discovery import Registry
from bakeoff.registry.loading import refuse_during_import
from bakeoff.study.model import Compared, Display, Execution, Study
from bakeoff.study.option import options_of, parse_options

S = TypeVar("S", bound=Study, covariant=True)
T = TypeVar("T", bound=Study)

_METHOD_KEYS = ("reducer", "separator", "classifier")


@dataclass(frozen=True)
class Request(Generic[S]):
    study: S
    execution: Execution
    display: Display
    registry: Registry
    name: str = ""  # of one comparison among several
    hints: tuple[str, ...] = ()  # the default preset's advice for images


def keys_of(kind: type[Study]) -> set[str]:
    return {*options_of(kind), *options_of(Execution), *options_of(Display)}


def request(kind: type[S], given: Mapping[str, Any], name: str = "") -> Request[S]:
    refuse_during_import()
    for key in given:
        if key not in keys_of(kind):
            raise InputError(f"{kind.task} has no option {key!r}. {nearest(key, keys_of(kind))}")

    def parsed(settings: Any) -> Any:
        return parse_options(settings, {key: given[key] for key in options_of(settings) if key in given})

    study: S = parsed(kind)
    if not study.data:
        raise InputError(f"{kind.task} needs data.")
    execution: Execution = parsed(Execution)
    if execution.scheduler and (execution.timeout or execution.debug):
        reason = (
            "--timeout: Dask cannot kill a fit" if execution.timeout else "--debug, which runs in one process"
        )
        raise InputError(f"--scheduler cannot go with {reason}.")
    if execution.debug and execution.timeout:
        raise InputError("--timeout cannot go with --debug, which has no worker to stop.")
    registry = Registry(study.plugin)
    explicit = {key for key, value in given.items() if value is not None}
    study, hints = _with_presets(study, explicit, registry)
    return Request(study, execution, parsed(Display), registry, name, hints)


def _with_presets(study: T, explicit: set[str], registry: Registry) -> tuple[T, tuple[str, ...]]:
    """Methods that the user names replace the default field's, and join a named preset's.

    The methods of `--plugin` files join whichever list the user leaves to the preset.
    """
    named = getattr(study, "preset", None)
    preset = registry.preset(named or study.task)
    if (task := preset.pop("task", study.task)) != study.task:
        raise InputError(f"The preset {named} is for `bakeoff {task}`, not `bakeoff {study.task}`.")
    hint = preset.pop("hint_for_images", None)
    known = options_of(type(study))
    if unknown := set(preset) - set(known):
        raise InputError(f"The preset {named} is broken: {study.task} has no option {min(unknown)!r}.")
    if not named and "reducer" in explicit:
        preset.pop("k", None)  # the default k belongs to the default reducers
    if "k" in explicit:
        preset.pop("ratio", None)

    changes: dict[str, Any] = {"preset": None} if named else {}
    for key, value in preset.items():
        offered = known[key].parse(key, value)
        if key not in explicit:
            joins = key in _METHOD_KEYS and isinstance(study, Compared)
            changes[key] = (*offered, *registry.names_in_files(key)) if joins else offered
        elif named and key in _METHOD_KEYS:
            changes[key] = (*offered, *getattr(study, key))
    return replace(study, **changes), (hint,) if hint and explicit.isdisjoint(_METHOD_KEYS) else ()
