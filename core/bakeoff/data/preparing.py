"""Which data sets are imputed, encoded or standardised before the first stage, and saying so."""

from typing import TYPE_CHECKING

import numpy as np

from bakeoff.data.memory import check_memory
from bakeoff.data.model import Dataset
from bakeoff.data.options import ReadOptions
from bakeoff.data.wording import listed
from bakeoff.errors import InputError, counted, nearest

if TYPE_CHECKING:
    from bakeoff.data.transformer import Preparation

_SCALES = ("standard", "none")


def preparation(dataset: Dataset, options: ReadOptions) -> "Preparation | None":
    """The unfitted first step of every pipeline on this data, or None if its samples are used as they are."""
    standardise = _standardises(dataset, options)
    if dataset.kind != "table" and not standardise:
        return None
    from bakeoff.data.transformer import Preparation

    return Preparation(dataset.columns, standardise, dataset.header, dataset.label_column)


def preparation_notes(dataset: Dataset, options: ReadOptions) -> list[str]:
    """What `preparation` will do. Refuses categories too many to encode."""
    steps = []
    if dataset.kind == "table" and (missing := int(np.isnan(dataset.samples).sum())):
        steps.append(f"{counted(missing, 'missing cell')} imputed")
    sizes = {column.name: len(column.categories) for column in dataset.columns if column.categories}
    numeric = dataset.samples.shape[1] - len(sizes)
    if sizes:
        steps.append(f"{counted(len(sizes), 'text column')} one-hot encoded ({listed(sizes, 8)})")
        widest = max(sizes, key=sizes.__getitem__)
        check_memory(
            8 * len(dataset.samples) * (numeric + sum(sizes.values())),
            f"One-hot encoding {dataset.name}, whose column {widest} has {sizes[widest]:,} categories,",
            "Leave that column out with --drop.",
        )
    if _standardises(dataset, options) and numeric:
        undo = "" if options.scale else " (--scale none stops that)"
        steps.append(f"{counted(numeric, 'numeric column')} standardised{undo}")
    return [f"Fitted on training rows only: {'; '.join(steps)}."] if steps else []


def _standardises(dataset: Dataset, options: ReadOptions) -> bool:
    if options.scale not in (None, *_SCALES):
        raise InputError(f"There is no --scale {options.scale}. {nearest(str(options.scale), _SCALES)}")
    if dataset.kind == "table":
        return options.scale != "none"
    return dataset.kind == "array" and options.scale == "standard"
