"""Importing the numerical libraries, in the processes that are bakeoff's own."""

import os
import sys
from importlib import import_module
from types import ModuleType
from typing import Any


class _Deferred(ModuleType):
    """Stands in for a module until something in it is asked for."""

    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


def shorten_blas_spin() -> None:
    """numpy and scipy each load an OpenBLAS, whose idle threads spin for 0.1 s and hold up the other's.

    This makes it 2^20 cycles. It counts only before they are loaded.
    """
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")


def import_libraries() -> None:
    shorten_blas_spin()
    # scikit-learn's base classes import these two and use neither, which is half of the time that they take.
    stand_ins: dict[str, Any] = {"pandas": None, "scipy.stats": _Deferred("scipy.stats")}
    for name, stand_in in stand_ins.items():
        sys.modules.setdefault(name, stand_in)
    try:
        import_module("sklearn.base")
    finally:
        for name, stand_in in stand_ins.items():
            if name in sys.modules and sys.modules[name] is stand_in:
                del sys.modules[name]
