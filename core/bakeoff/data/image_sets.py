"""Folders and zips of images, labelled by folder or by file name."""

import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from bakeoff.data.files import File, choose, files_in
from bakeoff.data.images import is_image, read_pixels
from bakeoff.data.labels import merge_spellings, respell
from bakeoff.data.model import Dataset
from bakeoff.data.options import ReadOptions
from bakeoff.data.sources import ARRAY_SUFFIXES, IMAGE_SUFFIXES, TABLE_SUFFIXES, form_of, short_name
from bakeoff.data.wording import listed, quoted
from bakeoff.errors import InputError, counted

_PARTS = frozenset(("train", "training", "test", "testing", "val", "valid", "validation"))
_FIRST_WORD = re.compile(r"[^._\-\s(]+")
_WORDS_THEN_NUMBER = re.compile(r"(\D*[^\W\d_])[\W_]*\d+\)?")


def read_image_set(
    path: Path,
    options: ReadOptions,
    *,
    labelled: bool = True,
    one_class: bool = False,
    classes: Sequence[str] = (),
) -> Dataset:
    """`one_class` names a flat folder's images after the folder. `classes` are a training set's labels."""
    if form_of(path) == "image":
        named_after = Path(os.path.abspath(path)).parent.name if classes else path.stem
        file = File((short_name(path),), File.at(path).open)
        return _dataset(path, [file], [], named_after, options, labelled, one_class, classes)
    with files_in(path) as everything:
        files, notes = choose(everything, is_image, options.exclude, "images")
        if not files:
            raise InputError(_no_images(path, everything, notes))
        if labelled and not options.label_pattern:
            files = _without_strays(files, notes)
        wrapping = _shared_folders(files)
        files = [File(file.parts[len(wrapping) :], file.open) for file in files]
        folder = wrapping[-1] if wrapping else short_name(path)
        return _dataset(path, files, notes, folder, options, labelled, one_class, classes)


def _dataset(
    path: Path,
    files: list[File],
    notes: list[str],
    folder: str,
    options: ReadOptions,
    labelled: bool,
    one_class: bool,
    classes: Sequence[str],
) -> Dataset:
    if not labelled:
        labels = []
    elif options.label_pattern:
        labels = _by_pattern(files, options.label_pattern)
    elif len(files[0].parts) > 1:
        labels = _by_folder(files, path)
    elif one_class or respell([folder], classes)[0] in classes:
        labels = [folder] * len(files)
    else:
        labels = _by_name(files, path, classes)
        notes.append(
            f"Labels come from the file names ({files[0].name} is {quoted(labels[0])}); "
            "--label-pattern changes that."
        )
    words, codes = np.unique(np.array(labels, dtype=str), return_inverse=True)
    spellings, merged = merge_spellings(words.tolist(), np.bincount(codes), "the labels")
    pixels, remarks = read_pixels(files, color=options.color, resize=options.resize)
    return Dataset(
        name=short_name(path),
        kind="images",
        samples=pixels.reshape(len(files), -1),
        labels=np.array(spellings, dtype=str)[codes],
        sample_names=tuple(file.name for file in files),
        image_shape=pixels.shape[1:],
        full_scale=max(1.0, float(pixels.max())),  # floating-point files have no white of their own
        notes=(*notes, *merged, *remarks),
    )


def _shared_folders(files: Sequence[File]) -> list[str]:
    levels = zip(*(file.parts[:-1] for file in files), strict=False)
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]


def _no_images(path: Path, files: Sequence[File], notes: list[str]) -> str:
    others = [file.name for file in files if file.suffix in TABLE_SUFFIXES | ARRAY_SUFFIXES]
    if others:
        unpack = "" if path.is_dir() else "unpack it and "
        return (
            f"{path} holds no images. To read a table or an array, {unpack}name the file: {listed(others)}."
        )
    return " ".join([f"{path} holds no images (PGM, BMP, PNG, JPEG, GIF, TIFF or WebP).", *notes])


def _without_strays(files: list[File], notes: list[str]) -> list[File]:
    """Drop the few images that lie beside the class folders, such as a montage or a logo."""
    depth = len(_shared_folders(files)) + 1
    loose = [file for file in files if len(file.parts) == depth]
    nested = [file for file in files if len(file.parts) > depth]
    if not loose or not nested:
        return files
    if len(loose) >= len(nested):
        raise InputError(
            f"Some images lie in folders ({nested[0].name}) and {counted(len(loose), 'other')} beside them "
            f"({loose[0].name}). Give every class a folder, or leave some out with --exclude GLOB."
        )
    names = listed((file.name for file in loose), 2)
    notes.append(f"Passed over {counted(len(loose), 'image')} outside the class folders: {names}.")
    return _without_strays(nested, notes)


def _by_folder(files: Sequence[File], path: Path) -> list[str]:
    labels = [file.parts[0] for file in files]
    folders = sorted(set(labels))
    if {folder.lower() for folder in folders} <= _PARTS:
        raise InputError(
            f"The folders of {path} ({listed(folders)}) are parts of a split, not classes. "
            "Name the training folder as the data and the other with --test."
        )
    return labels


def _by_pattern(files: Sequence[File], pattern: str) -> list[str]:
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise InputError(f"--label-pattern {pattern} is not a regular expression: {error}.") from None
    labels = []
    for file in files:
        match = expression.search(file.name if "/" in pattern else file.parts[-1])
        if not match or not (label := match[min(1, expression.groups)]):
            raise InputError(
                f"--label-pattern {pattern} finds no label in {file.name}. "
                "Change the pattern, or leave the file out with --exclude GLOB."
            )
        labels.append(label)
    return labels


def _by_name(files: Sequence[File], path: Path, classes: Sequence[str]) -> list[str]:
    """The first word (s3_07, subject01.happy), or all the words before a number (cat12, great_dane_3)."""
    stems = [Path(file.name).stem if file.suffix in IMAGE_SUFFIXES else file.name for file in files]
    readings = [[match[0] if (match := _FIRST_WORD.search(stem)) else stem for stem in stems]]
    phrases = [match[1] for stem in stems if (match := _WORDS_THEN_NUMBER.fullmatch(stem))]
    if len(phrases) == len(stems):
        # Phrases of one length are fields, as in ann_left_1; those of several lengths are names.
        are_names = len({len(_FIRST_WORD.findall(phrase)) for phrase in phrases}) > 1
        readings.insert(0 if are_names else 1, phrases)
    if classes:
        return max(readings, key=lambda labels: np.isin(labels, classes).sum())
    for labels in readings:
        if len(set(labels)) > 1 and labels != stems:
            return labels
    names = listed((file.name for file in files), 2)
    raise InputError(
        f"{path} has no class folders, and its file names ({names}) do not start with labels. Put each class "
        "in a folder and name the folder above them, or give --label-pattern a regular expression whose "
        "first group is the label."
    )
