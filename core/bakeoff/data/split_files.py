"""Fixed splits, as files that list the training and test samples."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.arrays import real_numbers
from bakeoff.data.sources import existing
from bakeoff.errors import InputError

Indices = NDArray[np.intp]


def read_split_files(folder: Any, n_samples: int) -> list[tuple[Indices, Indices]]:
    """(train, test) indices counted from 0, from files that count `trainIdx` and `testIdx` from 1."""
    from natsort import natsorted

    folder = existing(folder)
    paths = [
        path
        for path in (natsorted(folder.iterdir(), key=str) if folder.is_dir() else [folder])
        if path.suffix.lower() in (".mat", ".npz") and not path.name.startswith(".")
    ]
    if not paths:
        raise InputError(f"--split-files: {folder} holds no .mat or .npz files with trainIdx and testIdx.")
    return [_split(path, n_samples) for path in paths]


def _split(path: Path, n_samples: int) -> tuple[Indices, Indices]:
    from bakeoff.data.array_files import contents, long_axes, read_variables

    variables = read_variables(path)
    by_name = {name.lower().replace("_", ""): value for name, value in variables.items()}
    parts = []
    for name in ("trainIdx", "testIdx"):
        if name.lower() not in by_name or long_axes(by_name[name.lower()]) > 1:
            raise InputError(f"{path} has no vector {name}: it holds {contents(variables)}.")
        parts.append(_indices(by_name[name.lower()], f"{name} in {path}", n_samples))
    train, test = parts
    if len(both := np.intersect1d(train, test)):
        raise InputError(
            f"{path} lists sample {both[0] + 1:,} in both trainIdx and testIdx. They must not overlap."
        )
    return train, test


def _indices(vector: Any, what: str, n_samples: int) -> Indices:
    numbers = real_numbers(vector, what).ravel()
    wrong = numbers[(numbers < 1) | (numbers > n_samples) | (numbers % 1 != 0)]
    if len(wrong):
        raise InputError(
            f"{what} holds {wrong[0]:.15g}, but the samples are counted from 1 to {n_samples:,}. "
            "Check that these splits belong to this data."
        )
    values, counts = np.unique(numbers, return_counts=True)
    if counts.max() > 1:
        raise InputError(f"{what} lists sample {values[counts.argmax()]:,.0f} more than once.")
    return numbers.astype(np.intp) - 1
