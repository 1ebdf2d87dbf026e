"""Importing a plugin's module and asking it what it offers, without letting it take the program down."""

import importlib
import importlib.util
import inspect
import re
import sys
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stdout
from contextvars import ContextVar
from itertools import chain, count
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import pluggy

from bakeoff.errors import describe, nearest
from bakeoff.registry.hooks import KINDS, Hooks

_NAME = re.compile(r"[A-Za-z_][\w-]*")
_LOADED = "__bakeoff_loaded__"
_ALIAS = "bakeoff_file_"

_importing = ContextVar("importing", default="")
# The folders that plugin files have added to the import path, each with the modules that were loaded before.
_appended: dict[str, set[str]] = {}


class _Loaded(NamedTuple):
    """Marks a module that came in through a plugin file."""

    folder: Path
    source: bytes | None


class BrokenPlugin(Exception):
    """Its text is the cause, worded for the plugin's author."""


def line_at_fault(error: BaseException, packages: Collection[str]) -> str:
    """The last line of these top-level packages that ran before the error, in brackets, if there is one."""
    places = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] in packages
    ]
    return places[-1] if places else ""


@contextmanager
def contained(what: str, module: str) -> Iterator[None]:
    """Whatever goes wrong in the module's code becomes a BrokenPlugin."""
    token = _importing.set(module)
    try:
        with redirect_stdout(sys.stderr), chdir("."):  # the user's paths are relative to this folder
            yield
    except (KeyboardInterrupt, BrokenPlugin):
        raise
    except SystemExit as error:
        raise BrokenPlugin(f"{what} called sys.exit({error.code!r})") from error
    except BaseException as error:
        line = line_at_fault(error, [module.partition(".")[0]])
        raise BrokenPlugin(f"{what} raised {describe(error)}{line}") from error
    finally:
        _importing.reset(token)


def refuse_during_import() -> None:
    """A comparison that a plugin starts as it is imported would have its workers import it again, without end."""
    if module := _importing.get():
        raise BrokenPlugin(
            f'{module} runs a comparison when it is imported: put that under `if __name__ == "__main__":`'
        )


def import_module(name: str) -> ModuleType:
    with contained(f"importing {name}", name):
        return importlib.import_module(name)


def import_file(file: Path) -> ModuleType:
    """Run a plugin file, with the modules beside it. Call `forget_files` first, so that edits take effect."""
    file = file.resolve()
    if file.suffix != ".py":
        raise BrokenPlugin("a plugin file's name ends in .py")
    name = _module_name(file)
    if name in sys.modules:  # a neighbour has imported it, or it is as it was last time
        return sys.modules[name]
    # A file called picard.py must still be able to import the real one.
    with _on_path(file.parent, first=name == file.stem), contained(f"importing {file.name}", name):
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec is not None
        before = set(sys.modules)
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            # From source: cached bytecode misses an edit of the same length within the same second.
            exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        finally:
            for new in modules_beside(file.parent):
                if new.__name__ not in before:
                    setattr(new, _LOADED, _Loaded(file.parent, _source(new)))
    return module


def _module_name(file: Path) -> str:
    """The file's stem, under which a saved model will look for it, unless that is another module's name."""
    stem = re.sub(r"\W", "_", file.stem)
    for name in chain([file.stem], (f"{_ALIAS}{stem}{'_' * copy}" for copy in count())):
        if name in sys.modules:
            if hasattr(sys.modules[name], _LOADED) and sys.modules[name].__file__ == str(file):
                break
        elif name.isidentifier():
            found = importlib.util.find_spec(name)
            if not (found and found.origin) or Path(found.origin).resolve() == file:
                break
    return name


@contextmanager
def _on_path(folder: Path, *, first: bool) -> Iterator[None]:
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # stays, for imports inside fit()
        _appended[str(folder)] = set(sys.modules)
    if first:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        if first:
            sys.path.remove(str(folder))


def modules_beside(folder: Path) -> list[ModuleType]:
    """Loaded modules that `folder`, as an entry of the import path, provides."""
    found = []
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.startswith(str(folder)) and Path(file).is_relative_to(folder):
            top = Path(file).relative_to(folder).parts[0].removesuffix(".py")
            if top == name.partition(".")[0] or name.startswith(_ALIAS):
                found.append(module)
    return found


def _source(module: ModuleType) -> bytes | None:
    file = Path(str(module.__file__))
    return file.read_bytes() if file.is_file() else None


def forget_files(wanted: Collection[Path]) -> None:
    """Drop the modules that came in through plugin files, unless they are unedited and in use again.

    Those stay, because an estimator can be pickled only while its class is the one that its module holds.
    """
    loaded = {
        name: (module, vars(module)[_LOADED])
        for name, module in list(sys.modules.items())
        if _LOADED in getattr(module, "__dict__", {})
    }
    folders = {file.resolve().parent for file in wanted}
    if any(
        state.folder not in folders or state.source != _source(module) for module, state in loaded.values()
    ):
        for name in loaded:
            del sys.modules[name]
    for folder, earlier in _appended.items():  # what a method imported only when it was fitted
        for module in modules_beside(Path(folder)):
            if not hasattr(module, _LOADED) and module.__name__ not in earlier:
                sys.modules.pop(module.__name__, None)
    # Left on the path, a folder would lend its modules to the plugins of another.
    for unwanted in set(_appended) - set(map(str, folders)):
        sys.path[:] = [entry for entry in sys.path if entry != unwanted]
        del _appended[unwanted]


def offers(module: ModuleType, kind: str) -> dict[str, Any] | None:
    """What the module's hook of this kind returns, or None if it has no such hook."""
    # A manager for each module: one plugin's fault or name cannot reach another's.
    manager = pluggy.PluginManager("bakeoff")
    manager.add_hookspecs(Hooks)
    with contained(f"registering {module.__name__}", module.__name__):
        try:
            manager.register(module)
        except pluggy.PluginValidationError as error:
            raise BrokenPlugin("a hook takes no arguments") from error
    for hook in manager.get_hookcallers(module) or ():
        if hook.name not in KINDS:
            raise BrokenPlugin(f"there is no hook called {hook.name}(). {nearest(hook.name, KINDS)}")
    hook = getattr(manager.hook, kind)
    if not hook.get_hookimpls():
        function = vars(module).get(kind)
        if inspect.isfunction(function) and not inspect.signature(function).parameters:
            raise BrokenPlugin(f"{kind}() needs the decorator @bakeoff.hookimpl")
        return None
    with contained(f"{kind}()", module.__name__):
        returned = next(iter(hook()), None)
    if not isinstance(returned, Mapping):
        raise BrokenPlugin(
            f'{kind}() returned {type(returned).__name__}, not a mapping like {{"name": Method}}'
        )
    for name in returned:
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            raise BrokenPlugin(f"{kind}() offers {name!r}; a name is letters, digits, _ and -, from a letter")
    return dict(returned)
