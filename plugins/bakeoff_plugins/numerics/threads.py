"""Where BLAS is held to one thread."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

_pools = cache(ThreadpoolController)  # finding them takes longer than a small fit


def one_blas_thread() -> AbstractContextManager[object]:
    """For searches that amplify rounding: BLAS rounds differently on each number of threads."""
    return _pools().limit(limits=1, user_api="blas")


def one_thread_if_small(rows: int) -> AbstractContextManager[object]:
    """For scipy's LAPACK on a square matrix.

    numpy and scipy each have a pool of threads, which spin after a call and keep the other pool's waiting.
    On a small matrix the wait is ten times the work.
    """
    return one_blas_thread() if rows < 600 else nullcontext()
