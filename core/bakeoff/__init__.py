"""Which classical pattern-recognition method works best on your data, and is the difference real?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bakeoff.errors import InputError

if TYPE_CHECKING:
    from bakeoff.picture import Picture
    from bakeoff.registry.hooks import Metric, hookimpl

# Each name is imported on first use, so that `bakeoff --help` loads no numerical library.
_HOMES = {
    "Metric": "registry.hooks",
    "Picture": "picture",
    "hookimpl": "registry.hooks",
}

__all__ = ["InputError", "Metric", "Picture", "hookimpl"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bakeoff' has no attribute {name!r}")
    return getattr(import_module(f"bakeoff.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
