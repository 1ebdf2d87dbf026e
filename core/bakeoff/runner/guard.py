"""One call into a plugin: timed, its warnings kept, and its failure made an outcome."""

import sys
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np

from bakeoff.errors import describe
from bakeoff.runner.work import BadOutput, Began, Compiling, Ended, Event, Outcome, Trial

T = TypeVar("T")

_FOR_DEVELOPERS = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


class _Compilations:
    """Time spent in numba's compiler or loading its cache, which is no method's running time."""

    seconds = 0.0
    depth = 0
    since = 0.0
    report: Callable[[Event], None] | None = None


@cache
def _watch_numba() -> None:
    from numba.core import event

    class Watcher(event.Listener):
        def on_start(self, _: Any) -> None:
            _Compilations.depth += 1
            if _Compilations.depth == 1 and _Compilations.report:
                _Compilations.since = time.perf_counter()
                _Compilations.report(Compiling(True))

        def on_end(self, _: Any) -> None:
            _Compilations.depth -= 1
            if _Compilations.depth == 0 and _Compilations.report:
                _Compilations.seconds += time.perf_counter() - _Compilations.since
                _Compilations.report(Compiling(False))

    event.register("numba:compiler_lock", Watcher())


def timed(function: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    if "numba" in sys.modules:
        _watch_numba()
    start = time.perf_counter() - _Compilations.seconds
    return function(*arguments), time.perf_counter() - _Compilations.seconds - start


@dataclass(frozen=True, slots=True)
class Done(Generic[T]):
    value: T
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Guard:
    emit: Callable[[Event], None]
    debug: bool = False

    def call(
        self,
        who: str,
        doing: str,
        at_stake: Sequence[Trial],
        action: Callable[[], T],
        *,
        limited: bool = True,
    ) -> Done[T] | None:
        """Run `action`. If it fails, end the trials at stake and return None."""
        self.emit(Began(f"{who} {doing}", at_stake, limited))
        _Compilations.report = self.emit
        try:
            # What a method does to the warning filters, numpy's errors or the working directory ends with it.
            with warnings.catch_warnings(record=True) as caught, np.errstate(**np.geterr()), chdir("."):
                warnings.simplefilter("default")
                value = action()
        except BaseException as error:
            if self.debug:
                raise
            self.emit(Ended(at_stake, Outcome("failed", (_reason(who, doing, error),))))
            return None
        finally:
            _Compilations.report = None
        texts = (_first_lines(w.message) for w in caught if not issubclass(w.category, _FOR_DEVELOPERS))
        return Done(value, tuple(dict.fromkeys(texts)))


def _reason(who: str, doing: str, error: BaseException) -> str:
    if isinstance(error, BadOutput):
        return f"{who} {error}"
    if isinstance(error, SystemExit):
        return f"{who} called sys.exit({error.code!r}) {doing}"
    return f"{who} {doing}: {describe(error)}"


def _first_lines(message: object) -> str:
    return " ".join(str(message).strip().partition("\n\n")[0].split())[:300]
