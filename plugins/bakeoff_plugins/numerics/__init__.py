"""Numerics that the built-in methods share, for other plugins to use too."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bakeoff_plugins.numerics.distances import median_distance, squared_distances
    from bakeoff_plugins.numerics.eigen import descending_eigh, signs
    from bakeoff_plugins.numerics.joint_diagonal import joint_diagonalise
    from bakeoff_plugins.numerics.kernels import Kernel
    from bakeoff_plugins.numerics.neighbours import nearest_rows
    from bakeoff_plugins.numerics.principal import principal_axes
    from bakeoff_plugins.numerics.validation import labelled_samples, new_samples, training_samples
    from bakeoff_plugins.numerics.whitening import whiten

__all__ = [
    "Kernel",
    "descending_eigh",
    "joint_diagonalise",
    "labelled_samples",
    "median_distance",
    "nearest_rows",
    "new_samples",
    "principal_axes",
    "signs",
    "squared_distances",
    "training_samples",
    "whiten",
]

# Each name is imported on first use, so that a method pays only for what it needs: numba above all.
_HOMES = {
    "distances": ("median_distance", "squared_distances"),
    "eigen": ("descending_eigh", "signs"),
    "joint_diagonal": ("joint_diagonalise",),
    "kernels": ("Kernel",),
    "neighbours": ("nearest_rows",),
    "principal": ("principal_axes",),
    "validation": ("labelled_samples", "new_samples", "training_samples"),
    "whitening": ("whiten",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
