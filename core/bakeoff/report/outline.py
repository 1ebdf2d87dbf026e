"""What a task promises to measure, and the measurements. Both are stored, and a report needs nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class MetricInfo:
    name: str
    best: str  # "high" or "low"
    unit: str
    in_grid: bool = True  # whether a pivoted table shows it, which takes a grid of its own


@dataclass(frozen=True, slots=True)
class Row:
    """One combination of methods under one condition."""

    axes: Mapping[str, Any]
    repeats: int
    splits: int
    test: str = ""  # "t" (corrected for overlap), "mcnemar", or none
    tested: float = 0.0  # test samples in a split
    trained: float = 0.0


@dataclass(frozen=True)
class Outline:
    task: str
    name: str
    method_axes: tuple[str, ...]  # rows that differ only in these compete with each other
    condition_axes: tuple[str, ...]
    columns: tuple[str, ...]  # of the flat rows, between `data` and the metrics
    metrics: tuple[MetricInfo, ...]
    rows: tuple[Row, ...]
    summary: tuple[str, ...]  # what was loaded and how it was split
    protocol: str  # completes "over ...", such as "10 random splits"
    counts: str = "split"  # what `Row.splits` counts
    picked_on_test: bool = False  # whether the rows hold several settings of one method
    shared_times: bool = False
    pivot: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # the study's --rows and --columns


@dataclass(frozen=True, slots=True)
class Measurement:
    """One row's scores in one repeat. Until all its splits have ended, its status is `running`."""

    row: int
    repeat: int
    status: str
    splits: int  # that ended well
    messages: tuple[str, ...] = ()
    scores: Mapping[str, float | None] = field(default_factory=dict)
    fold_scores: tuple[float | None, ...] = ()  # the first metric on each fold, where a repeat has several
    fit_s: float = 0.0  # summed over the splits
    predict_s: float = 0.0
    facts: Mapping[str, Any] = field(default_factory=dict)
    hits: NDArray[np.bool_] | None = None  # which samples were right, for McNemar's test
