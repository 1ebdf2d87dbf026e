"""Hashes of the code behind a method, so that an edit is never answered with a stale score."""

import hashlib
import platform
import re
import sys
import sysconfig
import uuid
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata, util
from pathlib import Path
from typing import Any

from bakeoff.registry.hooks import Metric
from bakeoff.registry.loading import modules_beside
from bakeoff.registry.method import Method

OBJECT = "object:"  # starts the fingerprint of what has no file to hash
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")


def digest(*parts: Any) -> str:
    """A short hash of text, numbers and arrays."""
    running = hashlib.sha256()
    for part in parts:
        if hasattr(part, "dtype") and part.ndim:
            running.update(f"{part.dtype.str}{part.shape}".encode())
            running.update(part.ravel().view("u1"))
        else:
            running.update(part if isinstance(part, bytes) else ascii(part).encode())
        running.update(b"\0")
    return running.hexdigest()[:32]


def _hash_files(files: Iterable[Path], root: Path) -> str:
    readable = sorted({file for file in files if file.is_file()})
    return digest(*(part for f in readable for part in (f.relative_to(root).as_posix(), f.read_bytes())))


def package_hash(name: str) -> str:
    """Of every .py file in a top-level package. A lone module may import its neighbours, so they count too."""
    try:
        spec = util.find_spec(name)
    except (ImportError, ValueError):
        spec = None
    if spec is None:
        return ""
    if spec.submodule_search_locations:
        # A namespace package lists a folder once for each time that the import path does.
        folders = {Path(location).resolve() for location in spec.submodule_search_locations}
        return digest(*sorted(_hash_files(folder.rglob("*.py"), folder) for folder in folders))
    if not spec.has_location or spec.origin is None:
        return ""
    file = Path(spec.origin)
    if any(file.is_relative_to(sysconfig.get_path(place)) for place in ("stdlib", "purelib", "platlib")):
        return _hash_files([file, *_recorded_with(name, file.parent)], file.parent)
    return folder_hash(file.parent)


def _recorded_with(module: str, site: Path) -> Iterator[Path]:
    """The other .py files that were installed along with a lone module."""
    for package in _distributions().get(module, ()):
        yield from (site / file for file in metadata.files(package) or () if file.suffix == ".py")


_distributions = cache(metadata.packages_distributions)


def folder_hash(folder: Path) -> str:
    """Of the .py files in a folder, in its packages, and in any other subfolder that was imported from."""
    packages = {init.parent for init in folder.glob("*/__init__.py")}
    packages |= {Path(str(module.__file__)).parent for module in modules_beside(folder)} - {folder}
    return _hash_files(
        [*folder.glob("*.py"), *(f for package in packages for f in package.rglob("*.py"))], folder
    )


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def library_versions() -> dict[str, str]:
    return {"Python": platform.python_version()} | {name: _version(name) for name in ("bakeoff", *_LIBRARIES)}


def _requirements(package: str) -> list[tuple[str, str]]:
    try:
        lines = metadata.requires(package) or []
    except metadata.PackageNotFoundError:
        return []
    names = sorted({re.split(r"[^\w.-]", line, maxsplit=1)[0] for line in lines if "extra ==" not in line})
    return [(name, _version(name)) for name in names]


def packages_of(method: Method) -> set[str]:
    """The top-level packages that hold a method's hook, its class and its bases, bar those in `_LIBRARIES`."""
    target = method.target
    if isinstance(target, Metric):
        modules = [getattr(target.function, "__module__", None) or ""]
    else:
        modules = [base.__module__ for base in (target if method.is_class else type(target)).__mro__]
    if method.origin and not method.origin.file:
        modules.append(method.origin.module)
    tops = {module.partition(".")[0] for module in modules}
    return tops - {"", "__main__", "numpy", "scipy", "sklearn", "numba", *sys.stdlib_module_names}


class Fingerprints:
    """The state of the code at one moment."""

    def __init__(self) -> None:
        self.package = cache(package_hash)
        self.folder = cache(folder_hash)
        self.of = cache(self._of)

    def sources(self, method: Method) -> dict[str, str]:
        """Hashes by package, or by folder for a plugin file: what a worker must have loaded as it is now."""
        packages = packages_of(method)
        if not (method.origin and method.origin.file):
            return {name: self.package(name) for name in sorted(packages)}
        folder = method.origin.file.parent
        packages -= {module.__name__.partition(".")[0] for module in modules_beside(folder)}
        return {str(folder): self.folder(folder)} | {name: self.package(name) for name in sorted(packages)}

    def _of(self, method: Method) -> str:
        origin = method.origin
        if origin is None:
            return OBJECT + uuid.uuid4().hex
        needs = [] if origin.file or origin.built_in else _requirements(origin.package)
        return digest(origin.version, needs, *self.sources(method).values())
