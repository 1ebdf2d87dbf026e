"""Matrices and label vectors, from Python or from a file, as a Dataset."""

import math
import sys
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.labels import class_labels, tidy
from bakeoff.data.memory import check_memory
from bakeoff.data.model import Dataset
from bakeoff.data.options import ReadOptions
from bakeoff.data.wording import reading, width_by_height
from bakeoff.errors import InputError

SMALLER = "Use fewer samples or features."


def dense(array: Any, what: str) -> NDArray[Any]:
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(array):
        check_room(array.shape, what)
        return array.toarray()
    with reading(what, "an array"):
        return np.asarray(array)


def check_room(shape: tuple[int, ...], what: str) -> None:
    check_memory(8 * math.prod(shape), f"{what} ({' x '.join(f'{size:,}' for size in shape)})", SMALLER)


def real_numbers(array: Any, what: str) -> NDArray[np.float64]:
    """Finite float64 in C order, in memory of its own."""
    array = dense(array, what)
    if array.dtype.kind == "c":
        raise InputError(f"{what} holds complex numbers. Pass their real and imaginary parts, or their size.")
    if array.size == 0:
        raise InputError(f"{what} is empty: its shape is {array.shape}.")
    check_room(array.shape, what)
    with reading(what, "numbers", "Data with text columns must be a table: a DataFrame or a CSV file."):
        numbers = np.array(array, dtype=np.float64, order="C")
    if not np.isfinite([numbers.min(), numbers.max()]).all():
        row = np.argwhere(~np.isfinite(np.atleast_1d(numbers)))[0, 0] + 1
        raise InputError(
            f"{what} has NaN or infinity, first in row {row:,}. Replace them; missing values are "
            "imputed only in a labelled table (a DataFrame or a CSV file)."
        )
    return numbers


def label_vector(y: Any, what: str) -> tuple[NDArray[Any], list[str]]:
    """Labels from any sequence, a row or a column, or a matrix with a single 1 in each row."""
    if hasattr(y, "isna") and np.asarray(y.isna()).any():  # pandas has several kinds of missing value
        y = y.to_numpy(object, na_value=None)
    vector = dense(y, what)
    if isinstance(y, list | tuple) and vector.dtype.kind == "U":  # numpy would spell NaN as a word
        vector = np.array(y, dtype=object)
    notes = []
    if vector.ndim == 2 and min(vector.shape) > 1:
        for matrix in (vector, vector.T):
            if ((matrix == 1).sum(axis=1) == 1).all() and np.isin(matrix, (-1, 0, 1)).all():
                vector = (matrix == 1).argmax(axis=1)
                notes.append("The labels are one-hot, so the classes are numbered from 0.")
                break
    if vector.size == 0 or vector.ndim == 0 or vector.size != max(vector.shape):
        raise InputError(f"{what} must hold one label a sample, but its shape is {vector.shape}.")
    vector = vector.ravel()
    if vector.dtype == object:
        vector = np.array([cell if isinstance(cell, str) else _word(cell) for cell in vector])
    values, codes = np.unique(vector, return_inverse=True)
    words = [tidy(value) for value in values]
    if "" in words:
        row = np.flatnonzero(codes == words.index(""))[0] + 1
        raise InputError(f"{what} has no label for sample {row:,}. Remove the samples that have none.")
    labels, merged = class_labels(words, codes)
    return labels, notes + merged


def _word(cell: Any) -> str:
    """MATLAB's cells are arrays of one value."""
    return tidy(cell.item() if isinstance(cell, np.ndarray) and cell.size == 1 else cell)


def check_lengths(name: str, samples: int, labels: int) -> None:
    if samples != labels:
        raise InputError(f"{name} has {samples:,} samples but {labels:,} labels. Give one label a sample.")


def array_dataset(name: str, x: Any, y: Any, options: ReadOptions, *, by_column: bool = False) -> Dataset:
    """`y` is None for unlabelled samples. `by_column` says that a row holds its image as MATLAB does."""
    samples = real_numbers(x, f"X in {name}")
    if samples.ndim == 4 and samples.shape[3] == 1:
        samples = samples[..., 0]
    if samples.ndim not in (2, 3) and samples.shape[3:] != (3,):
        raise InputError(
            f"X in {name} has the shape {samples.shape}. It must be (samples, features), "
            "(samples, height, width) or (samples, height, width, 3)."
        )
    labels, notes = np.array([], dtype=str), list[str]()
    if y is not None:
        labels, notes = label_vector(y, f"y in {name}")
        check_lengths(name, len(samples), len(labels))
    dataset = Dataset(name, "array", samples.reshape(len(samples), -1), labels, notes=tuple(notes))
    if samples.ndim == 2 and not options.image_size:
        return dataset
    images = _upright(samples, options.image_size, by_column, name) if options.image_size else samples
    white = _white(images, getattr(x, "dtype", None) == np.uint8)
    note = f"The samples are {width_by_height(images.shape[1:])} images, with {white:g} taken as white."
    return as_images(replace(dataset, notes=(*notes, note)), images, white, options.resize)


def as_images(
    dataset: Dataset, images: NDArray[np.float64], white: float, resize: tuple[int, int] | None
) -> Dataset:
    if resize and images.shape[2:0:-1] != tuple(resize):
        from bakeoff.data import images as pictures

        pictures.check_room(len(images), (resize[1], resize[0], *images.shape[3:]))
        images = np.array([pictures.resized(image, resize) for image in images], dtype=np.float64)
    samples = np.ascontiguousarray(images).reshape(len(images), -1)
    return replace(dataset, kind="images", samples=samples, image_shape=images.shape[1:], full_scale=white)


def _upright(
    samples: NDArray[np.float64], size: tuple[int, int], by_column: bool, name: str
) -> NDArray[np.float64]:
    width, height = size
    for shape in ((height, width), (height, width, 3)):
        if samples.shape[1:] == shape:
            return samples
        if samples.shape[1:] == (math.prod(shape),):
            return samples.reshape(len(samples), *shape, order="F" if by_column else "C")
    side = math.isqrt(samples.shape[1])
    if samples.ndim > 2:
        actual = f"are {width_by_height(samples.shape[1:])} images"
    else:
        actual = f"have {samples.shape[1]:,} values" + (
            f" ({side}x{side}?)" if side**2 == samples.shape[1] else ""
        )
    raise InputError(
        f"--image-size {width}x{height} is {width * height:,} pixels, but the samples of {name} {actual}."
    )


def _white(images: NDArray[np.float64], are_bytes: bool) -> float:
    """The usual full scale that the values come near, or else the largest of them."""
    largest = float(max(images.max(), -images.min()))
    if largest <= 1:
        return 1.0
    for white in (255.0, 65535.0):
        if are_bytes or white / 4 < largest <= white:
            return white
    return largest
