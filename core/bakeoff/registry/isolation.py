"""Calling a stranger's code in another process, where a hang or a crash is only a finding."""

import sys
from collections.abc import Callable
from concurrent.futures import wait
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

from bakeoff.registry.discovery import Entry, Registry
from bakeoff.registry.method import Origin
from bakeoff.runner.processes import Worker

T = TypeVar("T")


class Lost(Exception):
    """The call never returned. The text completes a sentence that starts with who was called."""


class Isolated:
    """A registry that lives in a worker. For commands only, since it forks."""

    def __init__(self, files: tuple[Path, ...], timeout: float) -> None:
        self.files = files
        self.timeout = timeout
        self._worker: Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stop()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(registry, *arguments)`. Raises Lost, and the next call gets a new worker."""
        self._worker = self._worker or Worker(fork=sys.platform == "linux")
        try:
            future = self._worker.executor.submit(_with_registry, self.files, function, *arguments)
            if wait([future], self.timeout).done:
                return future.result()
        except BrokenProcessPool:
            raise Lost(self._stop()) from None
        self._stop()
        raise Lost(f"took over {self.timeout:g} s")

    def entries(self) -> list[tuple[Entry, str]]:
        """Each entry, with its shortest name. A file that takes the worker down is broken, and is left out after."""
        lost, files = [], self.files
        self.files = ()
        for file in files:
            sound, self.files = self.files, (*self.files, file)
            try:
                self.call(_named_entries)
            except Lost as cause:
                self.files = sound
                lost.append(Entry("", file.name, Origin(file.stem, "", file=file), f"importing it {cause}"))
        return [*self.call(_named_entries), *((entry, entry.name) for entry in lost)]

    def _stop(self) -> str:
        worker, self._worker = self._worker, None
        return worker.kill() if worker else ""


@cache
def _registry(files: tuple[Path, ...]) -> Registry:
    registry = Registry(files)
    _ = registry.entries  # runs the files, which a worker that replaces another has yet to do
    return registry


def _named_entries(registry: Registry) -> list[tuple[Entry, str]]:
    return [(entry, registry.name_of(entry)) for entry in registry.entries]


def _with_registry(files: tuple[Path, ...], function: Callable[..., T], *arguments: Any) -> T:
    return function(_registry(files), *arguments)
