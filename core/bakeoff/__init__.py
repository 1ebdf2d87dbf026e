"""Which classical pattern-recognition method works best on your data, and is the difference real?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bakeoff.errors import InputError, MethodFailed

if TYPE_CHECKING:
    from bakeoff.api import classify, compress, create, load, predict, run, separate, unmix
    from bakeoff.picture import Picture
    from bakeoff.registry.hooks import Metric, hookimpl
    from bakeoff.report.results import Results

__all__ = [
    "InputError",
    "MethodFailed",
    "Metric",
    "Picture",
    "Results",
    "classify",
    "compress",
    "create",
    "hookimpl",
    "load",
    "predict",
    "run",
    "separate",
    "unmix",
]

# Each name is imported on first use, so that `bakeoff --help` loads no numerical library.
_HOMES = {
    "Metric": "registry.hooks",
    "hookimpl": "registry.hooks",
    "Picture": "picture",
    "Results": "report.results",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'bakeoff' has no attribute {name!r}")
    return getattr(import_module(f"bakeoff.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
