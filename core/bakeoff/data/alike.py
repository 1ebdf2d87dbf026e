"""More samples for a data set that has been read: a test set, or new samples to label."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.arrays import array_dataset, as_images, dense
from bakeoff.data.built_in import DATASETS, built_in_dataset
from bakeoff.data.labels import class_labels, respell
from bakeoff.data.model import Dataset
from bakeoff.data.options import ReadOptions
from bakeoff.data.sources import existing, form_of, is_built_in, is_frame, is_path, printable
from bakeoff.data.wording import listed, quoted, width_by_height
from bakeoff.errors import InputError, counted


def read_alike(
    sources: Sequence[Any], reference: Dataset, options: ReadOptions, *, labelled: bool
) -> Dataset:
    """Samples with the reference's columns, categories, label spellings and image size."""
    if not len(sources):
        raise InputError("Name at least one file or folder of samples.")
    parts = [_read(source, reference, options, labelled) for source in sources]
    names = []
    for part in parts:
        _check_shape(part, reference)
        rows = part.sample_names or [str(number) for number in range(1, len(part.samples) + 1)]
        prefix = f"{part.name}:" if len(parts) > 1 and not _are_files(part) else ""
        names += [prefix + row for row in rows]
    notes = list(dict.fromkeys(note for part in parts for note in part.notes if note not in reference.notes))
    labels = np.array([], dtype=reference.labels.dtype)
    if labelled:
        labels = _respelt(np.concatenate([part.labels.astype(str) for part in parts]), reference, notes)
    return replace(
        reference,
        name=listed((part.name for part in parts), 3),
        samples=np.concatenate([part.samples for part in parts]),
        labels=labels,
        sample_names=tuple(names),
        groups=None,
        notes=tuple(notes),
    )


def _are_files(dataset: Dataset) -> bool:
    return dataset.kind == "images" and bool(dataset.sample_names) and not dataset.header


def _read(source: Any, reference: Dataset, options: ReadOptions, labelled: bool) -> Dataset:
    y = None
    if is_built_in(source, DATASETS):
        return built_in_dataset(source, options)
    if isinstance(source, tuple) and len(source) == 2 and (labelled or np.ndim(source[0]) > 1):
        source, y = source[0], source[1] if labelled else None
    if is_path(source):
        source = existing(source)
        form = form_of(source)
        if form in ("folder", "image"):
            return _image_files(source, reference, options, labelled)
        if form == "arrays":
            from bakeoff.data.array_files import read_array_file

            variable = None if reference.header else options.label
            return read_array_file(
                source, replace(options, groups=None, label=variable), labelled=labelled, part="test"
            )
        if form != "table":
            raise InputError(f"{source} is a recording, which cannot be compared with {reference.name}.")
    elif not is_frame(source):
        if labelled and y is None:
            raise InputError("A test set needs labels: pass the pair (X, y), a DataFrame or a path.")
        source = dense(source, "X")
        if source.ndim == 1 or source.shape == reference.image_shape:  # a single sample
            source = source[None]
        if reference.kind != "table":
            return array_dataset("data", source, y, options)
    from bakeoff.data.tables.matching import read_matching_table

    part = read_matching_table(source, y, reference, labelled=labelled)
    if options.image_size and reference.kind == "images":
        pixels = array_dataset(part.name, part.samples, None, options)
        return replace(part, samples=pixels.samples, image_shape=pixels.image_shape)
    return part


def _image_files(path: Path, reference: Dataset, options: ReadOptions, labelled: bool) -> Dataset:
    from bakeoff.data.image_sets import read_image_set

    if reference.image_shape is None:
        remedy = (
            "Mark its rows as images with --image-size WxH." if reference.kind == "array" else "Give a table."
        )
        what = "a folder" if path.is_dir() else "an image file"
        raise InputError(f"{path} is {what}, but {reference.name} does not hold images. {remedy}")
    options = replace(options, color=len(reference.image_shape) == 3)
    classes = np.unique(reference.labels).astype(str).tolist()
    part = read_image_set(path, options, labelled=labelled, classes=classes)
    if not _are_files(reference) and reference.full_scale and part.image_shape:
        images = part.samples.reshape(-1, *part.image_shape) * reference.full_scale
        part = as_images(part, images, reference.full_scale, None)
    paths = [path / name for name in part.sample_names] if form_of(path) == "folder" else [path]
    return replace(part, sample_names=tuple(printable(str(path)) for path in paths))


def _check_shape(part: Dataset, reference: Dataset) -> None:
    if part.image_shape and reference.image_shape and part.image_shape[:2] != reference.image_shape[:2]:
        size = width_by_height(reference.image_shape)
        name = part.sample_names[0] if _are_files(part) else part.name
        raise InputError(
            f"{name} is {width_by_height(part.image_shape)}, but the images of {reference.name} are {size}. "
            f"Bring them to one size with --resize {size}."
        )
    width, expected = part.samples.shape[1], reference.samples.shape[1]
    if width != expected:
        raise InputError(
            f"{part.name} has {counted(width, 'feature')}, but {reference.name} has {expected:,}."
        )
    if not part.columns and any(column.categories for column in reference.columns):
        raise InputError(f"{reference.name} has text columns, so {part.name} must be a table too.")
    # Files are read on 0..1 and arrays keep their values, so bytes would be 255 times too bright.
    if _are_files(reference) and reference.full_scale == 1 and part.samples.max() > 2:
        raise InputError(
            f"{part.name} has values up to {part.samples.max():g}, but the images of {reference.name} are "
            "read on a scale of 0 to 1. Divide by the value of white, or give image files."
        )


def _respelt(labels: NDArray[Any], reference: Dataset, notes: list[str]) -> NDArray[Any]:
    classes = np.unique(reference.labels).astype(str).tolist()
    found, codes = np.unique(labels, return_inverse=True)
    words = respell(found.tolist(), classes)
    unknown = sorted(set(words) - set(classes))
    numbered = reference.labels.dtype.kind == "i"
    respelt = class_labels(words, codes)[0] if numbered else np.array(words, dtype=str)[codes]
    if len(unknown) == len(set(words)) or respelt.dtype.kind != reference.labels.dtype.kind:
        raise InputError(
            f"The test labels ({listed(map(quoted, unknown))}) are not those of {reference.name} "
            f"({listed(map(quoted, classes))}). Name the classes alike in both."
        )
    changed = [f"{quoted(old)} as {quoted(new)}" for old, new in zip(found, words, strict=True) if old != new]
    if changed:
        notes.append(f"In the test labels, read {listed(changed, 3)}.")
    if unknown:
        notes.append(f"Test classes that {reference.name} lacks count as errors: {listed(unknown)}.")
    return respelt
