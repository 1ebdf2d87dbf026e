"""What the readers return."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Column:
    """A table's feature column. A category is held as its index in `categories`."""

    name: str
    categories: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled samples, one a row."""

    name: str
    kind: Literal["images", "table", "array"]
    samples: NDArray[np.float64]  # C order; NaN only in a table, where it marks a missing cell
    labels: NDArray[Any]  # text or integers, never objects; empty where the samples are unlabelled
    sample_names: tuple[str, ...] = ()  # file names, where samples are files
    image_shape: tuple[int, ...] | None = None  # (height, width) or (height, width, 3); rows are C order
    full_scale: float | None = None  # the value of white, where samples are images
    columns: tuple[Column, ...] = ()  # tables only
    groups: NDArray[Any] | None = None
    notes: tuple[str, ...] = ()  # each decision that the reader made, as a short sentence
    header: tuple[str, ...] = ()  # every column of the table as it was read, features or not
    label_column: str | None = None  # the one of them that held the labels


@dataclass(frozen=True, eq=False)
class Recording:
    """Signals of one size, one a channel."""

    name: str
    kind: Literal["sound", "images", "table"]
    signals: NDArray[np.float64]  # (channels, time), or (channels, height, width) for images
    channel_names: tuple[str, ...]  # the file, or the file and its channel or column
    peak: float | None = None  # the format's full scale, where it has one
    rate: float | None = None  # samples a second
    time: NDArray[np.float64] | None = None  # a table's time column
    notes: tuple[str, ...] = ()
