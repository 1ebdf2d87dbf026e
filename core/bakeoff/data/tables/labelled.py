"""A table as labelled samples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.arrays import array_dataset, check_lengths, check_room, label_vector
from bakeoff.data.labels import check_not_continuous, class_labels, merge_spellings, spelling_key
from bakeoff.data.model import Column, Dataset
from bakeoff.data.options import ReadOptions
from bakeoff.data.tables.formats import read_table
from bakeoff.data.tables.layout import Expected
from bakeoff.data.tables.numerals import is_missing
from bakeoff.data.tables.roles import default_label, left_out_notes, looks_like_id, why_not_a_feature
from bakeoff.data.tables.table import Cells, Table
from bakeoff.errors import InputError, counted

_NO_LABEL = ("", "?")  # NA is a label: North America, or sodium


def read_labelled_table(source: Any, y: Any, options: ReadOptions) -> Dataset:
    """`source` is a Path or a DataFrame. `y` holds the labels, or is None if a column does."""
    words = [str(word) for word in (options.label, options.groups, *options.drop) if word]
    table = read_table(source, Expected(names={spelling_key(word) for word in words}))
    notes = list(table.notes)
    dropped = table.find_all(options.drop, "--drop")
    group = table.find(options.groups, "--groups") if options.groups else None
    free = [cells for cells in table.columns if cells not in dropped and cells is not group]
    label = None if y is not None else _label_column(table, free, options, notes)
    candidates = [cells for cells in free if cells is not label]
    reasons = {cells.name: why for cells in candidates if (why := why_not_a_feature(table, cells))}
    notes += left_out_notes({cells.name: "--drop" for cells in dropped} | reasons)
    features = {cells.name for cells in candidates} - set(reasons)
    if table.names[0] in features and looks_like_id(table.columns[0]):
        notes.append("Column 1 looks like an id but is kept; --drop 1 leaves it out.")

    table, labels = labelled_rows(table, label, y, notes)
    what = f"The label of {table.name}" + (f", {label.name}," if label else "")
    check_not_continuous(
        labels, what, "Name the column of classes with --label." if label else "Group it into classes."
    )
    if not features:
        raise InputError(" ".join([f"{table.name} has no feature columns beside its label.", *notes]))
    columns, samples = _features(table, [cells for cells in table.columns if cells.name in features], notes)
    are_pixels = _holds_pixels(columns, options.image_size, notes)
    dataset = Dataset(
        name=table.name,
        kind="table",
        samples=samples,
        labels=labels,
        columns=columns,
        groups=_groups(table, table.find(group.name, "--groups")) if group else None,
        notes=tuple(notes),
        header=table.names,
        label_column=label.name if label else None,
    )
    return _as_pixels(dataset, options) if are_pixels else dataset


def labelled_rows(table: Table, label: Cells | None, y: Any, notes: list[str]) -> tuple[Table, NDArray[Any]]:
    """The rows that have a label, in the column or in `y`, and their labels."""
    if label is None:
        labels, remarks = label_vector(y, "y")
        check_lengths(table.name, len(table.lines), len(labels))
    else:
        unlabelled = np.isin(label.words, _NO_LABEL)[label.codes]
        if unlabelled.all():
            raise InputError(
                f"The label of {table.name}, {label.name}, is empty. Name another column with --label."
            )
        if unlabelled.any():
            notes.append(
                f"Left out {counted(unlabelled.sum(), 'row')} with no label: {table.lines_of(unlabelled)}."
            )
            table = table.rows(~unlabelled)
        labels, remarks = class_labels(label.words, label.codes[~unlabelled])
    notes += remarks
    return table, labels


def _label_column(table: Table, free: Sequence[Cells], options: ReadOptions, notes: list[str]) -> Cells:
    if not options.label:
        label, reason = default_label(table, free)
        notes.append(f"The label is {label.name} ({reason}); --label chooses another.")
        return label
    label = table.find(options.label, "--label")
    if label not in free:
        raise InputError(f"{label.name} cannot be the label and also be named by --drop or --groups.")
    notes.append(f"The label is {label.name}.")
    return label


def _features(
    table: Table, features: Sequence[Cells], notes: list[str]
) -> tuple[tuple[Column, ...], NDArray[np.float64]]:
    check_room((len(table.lines), 2 * len(features)), table.name)
    columns, values = [], []
    for cells in features:
        if not cells.are_text:
            columns.append(Column(cells.name))
            values.append(table.numbers(cells, ", or leave the column out with --drop"))
            continue
        words = ["" if is_missing(word) else word for word in cells.words]
        words, merged = merge_spellings(words, cells.counts, cells.name)
        indices = {word: index for index, word in enumerate(sorted(set(words) - {""}, key=_alphabetical))}
        columns.append(Column(cells.name, tuple(indices) or None))
        values.append(np.array([indices.get(word, np.nan) for word in words])[cells.codes])
        notes += merged
    return tuple(columns), np.ascontiguousarray(np.array(values, dtype=np.float64).T)


def _alphabetical(word: str) -> tuple[str, str]:
    return spelling_key(word), word


def _groups(table: Table, cells: Cells) -> NDArray[Any]:
    if (missing := np.isin(cells.words, _NO_LABEL)[cells.codes]).any():
        raise InputError(f"{table.place(cells, missing)}: the row has no group. Give every row one.")
    return class_labels(cells.words, cells.codes)[0]


def _holds_pixels(columns: Sequence[Column], size: tuple[int, int] | None, notes: list[str]) -> bool:
    """Whether --image-size fits. If not, it may be meant for another data set of the run."""
    if size is None:
        return False
    pixels, text = size[0] * size[1], [column.name for column in columns if column.categories]
    if not text and len(columns) in (pixels, 3 * pixels):
        return True
    why = f"{text[0]} is text" if text else f"a row has {counted(len(columns), 'feature')}, not {pixels:,}"
    notes.append(f"--image-size {size[0]}x{size[1]} is ignored: {why}.")
    return False


def _as_pixels(dataset: Dataset, options: ReadOptions) -> Dataset:
    pixels = array_dataset(dataset.name, dataset.samples, None, options)
    return replace(
        dataset,
        kind="images",
        samples=pixels.samples,
        image_shape=pixels.image_shape,
        full_scale=pixels.full_scale,
        notes=(*dataset.notes, *pixels.notes),
    )
