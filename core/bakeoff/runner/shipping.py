"""Work as bytes, for workers that were not forked. A method that cannot travel fails only its own rows."""

import importlib
import io
import pickle
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from bakeoff.errors import describe
from bakeoff.registry.fingerprint import Fingerprints, package_hash, packages_of
from bakeoff.registry.loading import BrokenPlugin, contained, modules_beside
from bakeoff.registry.method import Method
from bakeoff.runner.bulk import Bulk
from bakeoff.runner.work import BadOutput, Work

_hash_when_first_used = cache(package_hash)
_plugin_folders: set[Path] = set()  # that this worker has met


def methods_of(work: Work) -> set[Method]:
    return {stage.method for chain in work.chains for stage in chain} | set(work.task.plugins)


class _Parcel:
    """Stands in for a Method in a worker, and is opened on first use."""

    def __init__(self, names: Mapping[str, str], content: bytes | str, sources: Mapping[str, str]) -> None:
        vars(self).update(names)
        self._content = content
        self._sources = sources

    @cached_property
    def _method(self) -> Method:
        if isinstance(self._content, str):
            raise BadOutput(f"cannot be sent to a worker: {self._content}")
        for source, expected in self._sources.items():
            if Path(source).is_absolute():
                _enter_folder(Path(source))
            elif _hash_when_first_used(source) != expected:
                raise BadOutput(
                    f"needs the same {source} on the worker as here: install it, then restart the worker"
                )
        try:
            with contained("loading it", self.name):
                return pickle.loads(self._content)
        except BrokenPlugin as error:
            raise BadOutput(f"cannot be loaded in a worker: {error}") from error

    def __getattr__(self, name: str) -> Any:
        return getattr(self._method, name)


def _enter_folder(folder: Path) -> None:
    """Make imports inside a plugin file's methods find its own neighbours, as they are now."""
    sys.dont_write_bytecode = True
    _plugin_folders.add(folder)
    for known in _plugin_folders:
        for module in modules_beside(known):
            if module.__name__.partition(".")[0] not in ("bakeoff", "__main__"):
                sys.modules.pop(module.__name__, None)
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    importlib.invalidate_caches()


def _unimportable(method: Method) -> list[ModuleType]:
    """Modules that a worker cannot be trusted to import, so their code travels with the method."""
    if method.origin and method.origin.file:
        return [m for m in modules_beside(method.origin.file.parent) if m.__name__ != "__main__"]
    missing = {top for top in packages_of(method) if not any(f.find_spec(top, None) for f in sys.meta_path)}
    return [module for name, module in list(sys.modules.items()) if name.partition(".")[0] in missing]


@contextmanager
def _by_value(modules: list[ModuleType]) -> Iterator[None]:
    added = [m for m in modules if m.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def pack(work: Work, fingerprints: Fingerprints, bulk: Bulk | None = None) -> bytes:
    class Packer(pickle.Pickler):
        def reducer_override(self, method: Any) -> Any:
            if not isinstance(method, Method):
                return NotImplemented
            travelling = _unimportable(method)
            content: bytes | str
            try:
                with _by_value(travelling):
                    content = cloudpickle.dumps(method)
            except Exception as error:
                content = describe(error)
            carried = {module.__name__.partition(".")[0] for module in travelling}
            sources = {
                name: state for name, state in fingerprints.sources(method).items() if name not in carried
            }
            return _Parcel, (
                {"kind": method.kind, "name": method.name, "identity": method.identity},
                content,
                sources,
            )

    buffer = io.BytesIO()
    Packer(buffer, protocol=5, buffer_callback=bulk).dump(work)
    return buffer.getvalue()
