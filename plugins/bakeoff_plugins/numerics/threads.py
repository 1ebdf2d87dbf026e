"""How the methods use cores. They take as many as BLAS may, which the runner or threadpoolctl sets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import copy_context
from functools import cache, reduce
from operator import iadd
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from bakeoff_plugins.numerics.validation import Floats

P = TypeVar("P")
T = TypeVar("T")

RUNS = 16
LEAST_BLOCKS = 32  # on fewer, starting threads and passing the interpreter between them costs what they save


@cache  # finding them takes longer than a small fit
def _pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _Hold:
    """BLAS's limit belongs to the process: the first caller lowers it, and the last restores it."""

    lock = Lock()
    limit = ExitStack()
    callers = 0
    cores = 1


def cores() -> int:
    if _Hold.callers:
        return _Hold.cores
    return min((pool.num_threads for pool in _pools().lib_controllers), default=1)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For searches that amplify rounding: BLAS rounds differently on each number of threads."""
    with _Hold.lock:
        if not _Hold.callers:
            _Hold.cores = cores()
            _Hold.limit.enter_context(_pools().limit(limits=1))
        _Hold.callers += 1
    try:
        yield
    finally:
        with _Hold.lock:
            _Hold.callers -= 1
            if not _Hold.callers:
                _Hold.limit.close()


def one_thread_if_small(rows: int) -> AbstractContextManager[object]:
    """For scipy's LAPACK on a square matrix.

    numpy and scipy each have a pool of threads, which spin after a call and keep the other pool's waiting.
    On a small matrix the wait is ten times the work.
    """
    return one_blas_thread() if rows < 600 else nullcontext()


def in_parallel(work: Callable[[list[slice]], T], blocks: Iterable[slice]) -> list[T]:
    """`work` on runs of consecutive blocks, side by side. The runs are the same on any number of cores.

    For loops whose products are too small for BLAS to divide, or only a part of the work.
    """
    listed = list(blocks)
    count = RUNS if len(listed) >= LEAST_BLOCKS else 1
    return side_by_side(
        work, [listed[len(listed) * i // count : len(listed) * (i + 1) // count] for i in range(count)]
    )


def side_by_side(work: Callable[[P], T], parts: Sequence[P]) -> list[T]:
    """`work` on each part, with a thread for each core. It must spend its time outside the interpreter."""
    if len(parts) == 1 or cores() == 1:
        return [work(part) for part in parts]
    with one_blas_thread(), ThreadPoolExecutor(min(len(parts), cores())) as pool:
        # numpy keeps its error state in the context.
        return [future.result() for future in [pool.submit(copy_context().run, work, part) for part in parts]]


def summed(parts: Iterable[tuple[Floats, ...]]) -> list[Floats]:
    """Adds up the runs' arrays, each with its like, into those of the first run."""
    return [reduce(iadd, alike) for alike in zip(*parts, strict=True)]
