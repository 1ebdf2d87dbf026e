"""A second table, brought into the columns and categories of the first."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.labels import respell, spelling_key
from bakeoff.data.model import Column, Dataset
from bakeoff.data.tables.formats import read_table
from bakeoff.data.tables.labelled import labelled_rows
from bakeoff.data.tables.layout import Expected
from bakeoff.data.tables.naming import has_names
from bakeoff.data.tables.numerals import is_missing
from bakeoff.data.tables.roles import default_label
from bakeoff.data.tables.table import Cells, Table
from bakeoff.data.wording import listed, quoted
from bakeoff.errors import InputError, counted

UNSEEN = -1.0  # the index of a category that the first table lacks


def read_matching_table(source: Any, y: Any, reference: Dataset, *, labelled: bool) -> Dataset:
    """The samples are named by their row, counted from 1 among the rows of data."""
    values = [word for column in reference.columns for word in column.categories or ()]
    values += np.unique(reference.labels).astype(str).tolist()
    table = read_table(
        source, Expected(set(map(spelling_key, reference.header)), set(map(spelling_key, values)))
    )
    notes, lines = list(table.notes), table.lines
    columns, header, label_column = _description(table, reference)
    labels = np.array([], dtype=str)
    if labelled:
        label = _by_name(table, columns, header, label_column)[0].get(label_column or "")
        if y is None and label is None:
            which = f" {label_column}" if label_column else ""
            raise InputError(f"{table.name} lacks the label column{which}, which a test set needs.")
        table, labels = labelled_rows(table, label if y is None else None, y, notes)
    samples, remarks = matched_samples(table, columns, header, label_column)
    if missing := int(np.isnan(samples).sum()):
        if reference.kind != "table":
            raise InputError(f"{table.name} has {counted(missing, 'missing cell')}. Fill them in.")
        notes.append(f"{table.name} has {counted(missing, 'missing cell')}, imputed from the training data.")
    rows = np.searchsorted(lines, table.lines) + 1
    names = tuple(map(str, rows.tolist()))
    return Dataset(table.name, "table", samples, labels, names, columns=columns, notes=(*notes, *remarks))


def matched_samples(
    table: Table, columns: Sequence[Column], header: Sequence[str], label_column: str | None
) -> tuple[NDArray[np.float64], list[str]]:
    """The table's rows as the first table's samples, and notes."""
    found, notes = _by_name(table, columns, header, label_column)
    if lacking := [column.name for column in columns if column.name not in found]:
        raise InputError(
            f"{table.name} lacks {counted(len(lacking), 'column')} of the training data: {listed(lacking)}. "
            f"It has {listed(table.names, 8)}."
        )
    samples, unseen = np.empty((len(table.lines), len(columns))), []
    for index, column in enumerate(columns):
        cells = found[column.name]
        if not column.categories:
            samples[:, index] = table.numbers(cells)
            continue
        indices = {word: float(position) for position, word in enumerate(column.categories)}
        words = respell(cells.words, column.categories)
        codes = [np.nan if is_missing(word) else indices.get(word, UNSEEN) for word in words]
        samples[:, index] = np.array(codes)[cells.codes]
        unseen += [
            f"{quoted(word)} in {column.name}"
            for word, code in zip(words, codes, strict=True)
            if code == UNSEEN
        ]
    if unseen:
        notes.append(f"Categories that the training data lacks are encoded as all zeros: {listed(unseen)}.")
    return samples, notes


def _description(table: Table, reference: Dataset) -> tuple[tuple[Column, ...], tuple[str, ...], str | None]:
    """The reference's features, header and label column. An array has none, so this table's stand in."""
    if reference.columns:
        return reference.columns, reference.header, reference.label_column
    width = reference.samples.shape[1]
    if len(table.columns) not in (width, width + 1):
        raise InputError(
            f"{table.name} has {counted(len(table.columns), 'column')}, "
            f"but {reference.name} has {counted(width, 'feature')}."
        )
    label = default_label(table, table.columns)[0].name if len(table.columns) > width else None
    return tuple(Column(name) for name in table.names if name != label), table.names, label


def _by_name(
    table: Table, columns: Sequence[Column], header: Sequence[str], label_column: str | None
) -> tuple[dict[str, Cells], list[str]]:
    """The table's columns under the first table's names, by position unless both have a header, and notes."""
    if has_names(table.names) and has_names(header):
        by_key = {spelling_key(cells.name): cells for cells in table.columns}
        found = {name: by_key[spelling_key(name)] for name in header if spelling_key(name) in by_key}
        return found | {cells.name: cells for cells in table.columns}, []
    features = [column.name for column in columns]
    for names in (header, features, [name for name in header if name != label_column]):
        if len(names) == len(table.columns):
            note = f"The columns of {table.name} are taken by position, as {listed(names)}."
            return dict(zip(names, table.columns, strict=True)), [] if names is header else [note]
    raise InputError(
        f"{table.name} has {counted(len(table.columns), 'column')}, but the training data has "
        f"{len(header):,}, with {counted(len(features), 'feature')}. Unless both have a header, columns are "
        "matched by position."
    )
