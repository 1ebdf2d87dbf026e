"""DataFrames as Tables."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.data.labels import tidy
from bakeoff.data.model import Dataset
from bakeoff.data.tables.naming import distinct_names
from bakeoff.data.tables.table import Cells, Table
from bakeoff.data.wording import reading
from bakeoff.errors import InputError


def frame_table(source: Any) -> Table:
    """From a DataFrame, or from anything that pandas makes one of."""
    with reading("The data", "a table"):
        frame = source if isinstance(source, pd.DataFrame) else pd.DataFrame(source).infer_objects()
    if frame.empty:
        raise InputError(f"The DataFrame is empty: its shape is {frame.shape}.")
    names = distinct_names([tidy(name) if frame is source else "" for name in frame.columns])
    columns = tuple(
        Cells(name, _values(name, column), nominal=isinstance(column.dtype, pd.CategoricalDtype))
        for name, (_, column) in zip(names, frame.items(), strict=True)
    )
    return Table("data", columns, np.arange(1, len(frame) + 1), line_word="row", decimal=None)


def _values(name: str, column: Any) -> NDArray[Any]:
    kind = column.dtype.kind
    if kind == "c":
        raise InputError(f"The column {name} holds complex numbers. Split it into two columns.")
    if kind in "iu" and not column.hasnans:
        return np.asarray(column.to_numpy(np.int64 if kind == "i" else np.uint64))
    if kind in "iuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    if kind == "m":
        return column.dt.total_seconds().to_numpy()
    values = column.to_numpy(object, copy=True)
    values[column.isna().to_numpy()] = None
    if column.dtype == object and not all(map(pd.api.types.is_scalar, values)):
        raise InputError(
            f"The column {name} holds lists or other objects. Give each number a column of its own."
        )
    return values


def frame_of(dataset: Dataset) -> Any:
    """A built-in table as a DataFrame, so that its columns can be chosen like any other's."""
    frame = pd.DataFrame(dataset.samples, columns=[column.name for column in dataset.columns])
    return frame.assign(**{str(dataset.label_column): dataset.labels})
