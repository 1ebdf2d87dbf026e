"""Any labelled source as a Dataset. Readers are imported on demand: their libraries are slow to load."""

from dataclasses import replace
from typing import Any

import numpy as np

from bakeoff.data.arrays import array_dataset
from bakeoff.data.built_in import DATASETS, built_in_dataset
from bakeoff.data.labels import check_not_continuous
from bakeoff.data.model import Dataset
from bakeoff.data.options import ReadOptions
from bakeoff.data.preparing import preparation_notes
from bakeoff.data.sources import (
    IMAGE_OPTIONS,
    TABLE_OPTIONS,
    existing,
    form_of,
    ignored_options,
    is_built_in,
    is_frame,
    is_path,
)
from bakeoff.errors import InputError

_PLURALS = {"images": "images", "table": "tables", "array": "arrays"}


def read_dataset(source: Any, options: ReadOptions) -> Dataset:
    """Labelled samples from a path, a built-in name, `(X, y)` or a DataFrame."""
    return _read(source, options, to_classify=True)


def read_images(source: Any, options: ReadOptions) -> Dataset:
    """As `read_dataset`, but one folder of images, or one image, is a single class named after it."""
    dataset = _read(source, options, to_classify=False)
    if dataset.image_shape is None:
        raise InputError(f"{dataset.name} holds no images. Mark its rows as images with --image-size WxH.")
    return dataset


def _is_pair(source: Any) -> bool:
    return isinstance(source, tuple | list) and len(source) == 2 and not is_path(source[0])


def _read(source: Any, options: ReadOptions, *, to_classify: bool) -> Dataset:
    dataset, used = _dispatch(source, options, to_classify)
    if dataset.kind == "images":
        used = used - {"scale"} | {"resize"}
    notes = (*preparation_notes(dataset, options), *ignored_options(options, used, _PLURALS[dataset.kind]))
    return replace(dataset, notes=(*dataset.notes, *notes))


def _dispatch(source: Any, options: ReadOptions, to_classify: bool) -> tuple[Dataset, frozenset[str]]:
    """The data set, and the options that its reader knows."""
    if is_built_in(source, DATASETS):
        dataset = built_in_dataset(source, options)
        if dataset.kind == "table" and (options.label or options.groups or options.drop):
            from bakeoff.data.tables.frames import frame_of

            return replace(_table(frame_of(dataset), None, options), name=source), TABLE_OPTIONS
        return dataset, frozenset({"scale"})
    if is_frame(source) or (_is_pair(source) and is_frame(source[0])):
        frame, y = (source, None) if is_frame(source) else source
        return _table(frame, y, options), TABLE_OPTIONS
    if not is_path(source):
        if to_classify and (not _is_pair(source) or source[1] is None):
            raise InputError(
                f"The data must be a path, a built-in name ({', '.join(DATASETS)}), a DataFrame "
                f"or the pair (X, y), not {type(source).__name__}."
            )
        x, y = source if _is_pair(source) else (source, None)
        return _checked(array_dataset("data", x, y, options)), frozenset({"scale", "image_size"})
    path = existing(source, DATASETS)
    form = form_of(path)
    if form == "table":
        return _table(path, None, options), TABLE_OPTIONS
    if form == "arrays":
        from bakeoff.data.array_files import read_array_file

        return _checked(read_array_file(path, options)), frozenset({"scale", "image_size", "label", "groups"})
    if form in ("sound", "edf"):
        raise InputError(f"{path} is a recording, which has no labelled samples. Try bakeoff unmix.")
    if form == "image" and to_classify:
        raise InputError(
            f"{path} is a single image. Name a folder that holds a folder of images for each class."
        )
    from bakeoff.data.image_sets import read_image_set

    return read_image_set(path, options, one_class=not to_classify), IMAGE_OPTIONS


def _table(source: Any, y: Any, options: ReadOptions) -> Dataset:
    from bakeoff.data.tables.labelled import read_labelled_table

    return read_labelled_table(source, y, options)


def _checked(dataset: Dataset) -> Dataset:
    if not len(dataset.labels):
        return replace(dataset, labels=np.full(len(dataset.samples), dataset.name))
    check_not_continuous(
        dataset.labels, f"The label of {dataset.name}", "Group its values into classes first."
    )
    return dataset
