"""Importing scikit-learn in half the time, in the processes that are bakeoff's own."""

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


def import_scikit_learn() -> None:
    """Its base classes import pandas and scipy.stats, and use neither. Both can still be imported afterwards."""
    stand_ins: dict[str, Any] = {"pandas": None, "scipy.stats": _Deferred("scipy.stats")}
    for name, stand_in in stand_ins.items():
        sys.modules.setdefault(name, stand_in)
    try:
        import_module("sklearn.base")
    finally:
        for name, stand_in in stand_ins.items():
            if name in sys.modules and sys.modules[name] is stand_in:
                del sys.modules[name]
