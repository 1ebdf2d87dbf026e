"""Importing a plugin's module and asking it what it offers, without letting it take the program down."""

import importlib
import importlib.util
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from bakeoff.errors import describe, nearest
from bakeoff.registry.hooks import KINDS, Hooks

_NAME = re.compile(r"[A-Za-z_][\w-]*")
_BESIDE_PLUGIN = "__bakeoff_plugin_folder__"


class BrokenPlugin(Exception):
    """Its text is the cause, worded for the plugin's author."""


@contextmanager
def _contained(what: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (KeyboardInterrupt, BrokenPlugin):
        raise
    except SystemExit as error:
        raise BrokenPlugin(f"{what} called sys.exit({error.code!r})") from error
    except BaseException as error:
        raise BrokenPlugin(f"{what} raised {describe(error)}") from error


def import_module(name: str) -> ModuleType:
    with _contained(f"importing {name}"):
        return importlib.import_module(name)


def import_file(file: Path) -> ModuleType:
    """Run a plugin file afresh, with the modules beside it, so that an edit always takes effect."""
    folder = file.resolve().parent
    name = file.stem
    with _first_on_path(folder), _contained(f"importing {file.name}"):
        taken = importlib.util.find_spec(name) if name.isidentifier() and name not in sys.modules else None
        if (
            not name.isidentifier()
            or name in sys.modules
            or (taken and taken.origin != str(folder / file.name))
        ):
            name = "bakeoff_file_" + re.sub(r"\W", "_", name)
        spec = importlib.util.spec_from_file_location(name, folder / file.name)
        if spec is None or spec.loader is None:
            raise BrokenPlugin("a plugin file's name ends in .py")
        before = set(sys.modules)
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            # From source: cached bytecode misses an edit of the same length within the same second.
            exec(compile(file.read_bytes(), str(spec.origin), "exec"), vars(module))
        finally:
            for new in modules_beside(folder):
                if new.__name__ not in before or new is module:
                    setattr(new, _BESIDE_PLUGIN, True)
    return module


@contextmanager
def _first_on_path(folder: Path) -> Iterator[None]:
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # for imports inside fit()


def modules_beside(folder: Path) -> list[ModuleType]:
    """Loaded modules that `folder`, as an entry of the import path, provides."""
    found = []
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.startswith(str(folder)) and Path(file).is_relative_to(folder):
            top = Path(file).relative_to(folder).parts[0].removesuffix(".py")
            if top == name.partition(".")[0] or name.startswith("bakeoff_file_"):
                found.append(module)
    return found


def forget_files() -> None:
    """Drop every module that came in through a plugin file."""
    for name, module in list(sys.modules.items()):
        if getattr(module, "__dict__", {}).get(_BESIDE_PLUGIN):
            del sys.modules[name]


def offers(module: ModuleType, kind: str) -> dict[str, Any] | None:
    """What the module's hook of this kind returns, or None if it has no such hook."""
    # A manager for each module: one plugin's fault or name cannot reach another's.
    manager = pluggy.PluginManager("bakeoff")
    manager.add_hookspecs(Hooks)
    with _contained(f"registering {module.__name__}"):
        try:
            manager.register(module)
        except pluggy.PluginValidationError as error:
            raise BrokenPlugin("a hook takes no arguments") from error
    for hook in manager.get_hookcallers(module) or ():
        if hook.name not in KINDS:
            raise BrokenPlugin(f"there is no hook called {hook.name}(). {nearest(hook.name, KINDS)}")
    hook = getattr(manager.hook, kind)
    if not hook.get_hookimpls():
        if getattr(getattr(module, kind, None), "__module__", None) == module.__name__:
            raise BrokenPlugin(f"{kind}() needs the decorator @bakeoff.hookimpl")
        return None
    with _contained(f"{kind}()"):
        returned = next(iter(hook()), None)
    if not isinstance(returned, Mapping):
        raise BrokenPlugin(
            f'{kind}() returned {type(returned).__name__}, not a mapping like {{"name": Method}}'
        )
    for name in returned:
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            raise BrokenPlugin(f"{kind}() offers {name!r}; a name is letters, digits, _ and -, from a letter")
    return dict(returned)
