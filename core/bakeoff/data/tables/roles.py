"""Which column is the label, and which columns are no features at all."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bakeoff.data.labels import spelling_key
from bakeoff.data.tables.naming import LABEL_NAMES, has_names, is_counter_name, is_id_name, unnamed
from bakeoff.data.tables.table import Cells, Table
from bakeoff.data.wording import listed
from bakeoff.errors import InputError

_FEW = 8  # rows; in fewer, a pattern may well be chance


def default_label(table: Table, free: Sequence[Cells]) -> tuple[Cells, str]:
    """The label among the columns that no option has claimed, and the reason."""
    named = {spelling_key(cells.name): cells for cells in reversed(free)}
    for name in LABEL_NAMES:
        if name in named and not (name == "y" and "x" in named and not _could_be_classes(named[name])):
            return named[name], "by its name"
    usable = [cells for cells in free if not _is_unique_key(table, cells) and not _are_remarks(cells)]
    texts = [cells for cells in usable if cells.are_text and not is_id_name(cells.name)]
    texts = [cells for cells in texts if len(cells.distinct) > 1] or texts
    if len(texts) == 1:
        return texts[0], "the only text column"
    if not usable:
        raise InputError(f"{table.name} has no column that could be the label. Name one with --label.")
    return usable[-1], "the last column" if usable[-1] is table.columns[-1] else "the last usable column"


def why_not_a_feature(table: Table, cells: Cells) -> str | None:
    if cells.are_empty:
        return "empty"
    if is_row_number(table, cells):
        return "row numbers"
    if is_id_name(cells.name) and (not cells.are_parsed or _are_whole(cells)):
        return "an id"
    if (
        cells.are_text
        and len(cells.values) >= _FEW
        and cells.distinct_share > (0.5 if len(cells.distinct) > 50 else 0.95)
    ):
        return "text that seldom repeats"
    return None


def left_out_notes(reasons: dict[str, str]) -> list[str]:
    """One note that names each column that is left out, with its reason."""
    columns = [f"{name} ({reason})" for name, reason in reasons.items()]
    return [f"Left out: {listed(columns, 12)}."] if columns else []


def is_row_number(table: Table, cells: Cells) -> bool:
    values = cells.values
    if not cells.are_parsed:
        return False
    is_first = cells is table.columns[0]
    if len(values) >= _FEW and (is_first or values[-1] - float(values[0]) >= len(values) - 1):
        steps = np.diff(np.sort(values) if is_first else values)
        if steps.min() > 0 and np.mean(steps == 1) > 0.8:  # some rows may have been deleted
            return _are_whole(cells)
    # pandas and R write no name above the index, which may be that of a small sample.
    is_index = is_first and cells.name == unnamed(0) and has_names(table.names)
    return (is_index or is_counter_name(cells.name)) and _are_whole(cells) and cells.distinct_share > 0.95


def looks_like_id(cells: Cells) -> bool:
    """A nameless first column of long whole numbers that seldom repeat. It could also be a measurement."""
    if cells.name != unnamed(0) or not cells.are_parsed:
        return False
    return _are_whole(cells) and cells.values.min() >= 1000 and cells.distinct_share > 0.9


def _is_unique_key(table: Table, cells: Cells) -> bool:
    return not cells.are_empty and why_not_a_feature(table, cells) is not None and cells.distinct_share > 0.5


def _are_remarks(cells: Cells) -> bool:
    return cells.are_text and bool(pd.isna(cells.values).mean() > 0.5)


def _could_be_classes(cells: Cells) -> bool:
    return cells.are_text or len(cells.distinct) <= 2


def _are_whole(cells: Cells) -> bool:
    return (
        cells.values.dtype.kind != "f" or not (np.modf(cells.values)[0] != 0)[~np.isnan(cells.values)].any()
    )
