"""The same answer on any number of cores."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_pools = cache(ThreadpoolController)  # finding them takes longer than a small fit


def one_blas_thread() -> AbstractContextManager[object]:
    """For searches that amplify rounding: BLAS rounds differently on each number of threads."""
    return _pools().limit(limits=1, user_api="blas")
