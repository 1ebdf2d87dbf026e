"""Local worker processes. Each has an executor of its own, so that killing one disturbs no other."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.util import Finalize
from typing import Any

from bakeoff.errors import InputError
from bakeoff.runner import worker


class Worker:
    def __init__(self, fork: bool) -> None:
        if multiprocessing.current_process().daemon:
            raise InputError(
                "A daemonic process, such as one of multiprocessing.Pool, may not start workers. "
                "Use concurrent.futures or joblib, or pass debug=True to run without any."
            )
        context: Any
        if fork:
            context = multiprocessing.get_context("fork")
        else:
            # loky starts a fresh interpreter without running the caller's script again. Its executor is not
            # used: that replaces a worker whose memory grows, and ours hold the data.
            from loky.backend import get_context

            context = get_context("loky")
        self.events, theirs = context.Pipe(duplex=not fork)  # a spawned worker gets its data by the same pipe
        lifeline, self._lifeline = context.Pipe(duplex=False)
        ours = (self.events, self._lifeline) if fork else ()
        self.executor = ProcessPoolExecutor(1, context, worker.start, (theirs, lifeline, ours))
        before = set(multiprocessing.active_children())
        self.executor.submit(os.getpid)  # starts the process
        self.process = next(iter(set(multiprocessing.active_children()) - before), None)
        theirs.close()
        lifeline.close()
        self.sources: dict[str, str] = {}  # the code that it may have imported

    def is_usable(self, sources: Mapping[str, str]) -> bool:
        current = all(self.sources.get(name, state) == state for name, state in sources.items())
        return current and self.process is not None and self.process.is_alive()

    def kill(self) -> str:
        """End the process and all that it started. Returns how it ended, if it had already."""
        if self.process is not None:
            if sys.platform != "win32" and self.process.pid:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.process.pid, signal.SIGKILL)
            if self.process.is_alive() and self.process.pid:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self.process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        self.executor.shutdown(cancel_futures=True)
        self.events.close()
        self._lifeline.close()
        return _cause(self.process.exitcode if self.process else None)


def _cause(exit_code: int | None) -> str:
    if exit_code is None:
        return "crashed"
    if exit_code >= 0:
        return f"ended its process with status {exit_code}"
    if exit_code == -9:
        return "was killed (SIGKILL), perhaps for lack of memory"
    return f"crashed: {signal.strsignal(-exit_code)} ({signal.Signals(-exit_code).name})"


# Spawned workers wait here between calls of the Python API. A worker is taken out while it is in use.
_idle: dict[int, list[Worker]] = {}
_idle_lock = threading.Lock()


def _own_idle() -> list[Worker]:
    if os.getpid() not in _idle:  # a forked caller must not use its parent's
        _idle[os.getpid()] = []
        # Both threading and multiprocessing wait for workers at exit, before `atexit` has its turn. That is for
        # ever in a child process, or if a method left a pool or a thread of its own.
        threading._register_atexit(_kill_idle)  # type: ignore[attr-defined]
        Finalize(None, _kill_idle, exitpriority=100)
    return _idle[os.getpid()]


def _kill_idle() -> None:
    idle = _idle.get(os.getpid())
    while idle:
        idle.pop().kill()


def warm_up(count: int) -> None:
    """Start workers now, so that they import while the caller does."""
    with _idle_lock:
        while len(_own_idle()) < count:
            _own_idle().append(Worker(fork=False))


def take(sources: Mapping[str, str]) -> Worker:
    """A spawned worker that has imported no other version of this code."""
    with _idle_lock:
        while _own_idle() and not _own_idle()[-1].is_usable(sources):
            _own_idle().pop().kill()
        taken = _own_idle().pop() if _own_idle() else Worker(fork=False)
    taken.sources.update(sources)
    return taken


def keep(finished: Worker) -> None:
    finished.executor.submit(worker.release)
    with _idle_lock:
        _own_idle().append(finished)
