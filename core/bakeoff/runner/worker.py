"""The inside of a local worker process."""

import contextlib
import os
import pickle
import signal
import sys
import threading
from collections.abc import Sequence
from functools import lru_cache
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from bakeoff.runner import bulk
from bakeoff.runner.importing import import_libraries

if TYPE_CHECKING:
    from bakeoff.runner.walk import Walker
    from bakeoff.runner.work import Job, Node, Work

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")

# A worker's whole state: the executor can call only module-level functions.
_events: Connection
_lifeline: Connection
_walker: "Walker | None" = None
inherited: "Work | None" = None  # set in the parent just before it forks


def start(events: Connection, lifeline: Connection, parents_ends: Sequence[Connection]) -> None:
    global _events, _lifeline
    _events, _lifeline = events, lifeline
    for connection in parents_ends:
        connection.close()
    if sys.platform != "win32":
        os.setsid()  # Ctrl-C goes to the parent alone, and one signal ends whatever a plugin starts
    _die_with_parent(lifeline)
    # What a plugin prints must not land in the results.
    with contextlib.suppress(OSError):
        os.dup2(2, 1)
    sys.stdout = sys.stderr
    os.environ.setdefault("NUMBA_NUM_THREADS", "1")  # numba refuses a change once its threads run
    sys.dont_write_bytecode = True  # nothing is written beside a user's plugin
    _keep_freed_memory()
    import_libraries()  # a spawned worker pays for this while its parent reads the data


def _keep_freed_memory() -> None:
    """glibc hands freed blocks back to the system, and pays a fault for each page when it needs them again.

    That can be a third of a run. Freeing one large block makes it keep those up to that size: see mallopt(3).
    """
    bytes(31 * 2**20)


def _die_with_parent(lifeline: Connection) -> None:
    if sys.platform == "linux":
        import fcntl

        # The kernel kills the group when the pipe closes, even if a plugin never releases the GIL.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        if lifeline.poll():
            os._exit(1)
        return

    def watch() -> None:
        with contextlib.suppress(OSError):
            lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def install(packed: bytes | None, sizes: list[int], folder: str, import_path: list[str]) -> None:
    global _walker
    try:
        buffers = bulk.receive(_events, sizes)
    except MemoryError:
        os._exit(1)  # the parent would wait for ever to send the rest

    from bakeoff.runner.guard import Guard
    from bakeoff.runner.walk import Walker

    os.chdir(folder)
    sys.path[:] = import_path
    work = inherited if packed is None else pickle.loads(packed, buffers=buffers)
    assert work is not None
    _walker = Walker(work, Guard(_events.send))


@lru_cache(maxsize=1)
def _limit_threads(count: int) -> None:
    from threadpoolctl import threadpool_limits

    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(count)))  # for libraries that load later
    threadpool_limits(count)


def run(job: "Job", start: "Node | None", ways: int, threads: int) -> None:
    try:
        if _walker is None:
            raise RuntimeError("the worker did not receive its work")
        _limit_threads(threads)
        _walker.walk(job, start, ways)
    finally:
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.flush()
        _events.send(None)


def release() -> None:
    """Free the data, in a worker that is kept for later calls."""
    global _walker
    _walker = None
