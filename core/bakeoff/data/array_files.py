"""The variables of .mat, .npz and .npy files. Nothing is ever unpickled."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from bakeoff.data.arrays import array_dataset, check_lengths, check_room, dense, label_vector
from bakeoff.data.memory import check_expansion
from bakeoff.data.model import Dataset
from bakeoff.data.options import ReadOptions
from bakeoff.data.sources import short_name
from bakeoff.data.wording import listed, missing_extra, reading
from bakeoff.errors import InputError, nearest

_SAMPLES = ("fea", "x", "data", "features", "images")
_LABELS = ("gnd", "y", "labels", "label", "target", "targets", "class")


def read_variables(path: Path) -> dict[str, Any]:
    """Arrays and sparse matrices by name. The fields of a struct are named STRUCT.FIELD."""
    if path.suffix.lower() != ".mat":
        with reading(
            path, "a numpy file", "It must hold plain numbers or text: objects are never unpickled."
        ):
            return _numpy_variables(path)
    from scipy.io import loadmat, matlab, whosmat

    with reading(path, "a MATLAB file"), path.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if matlab.matfile_version(stream)[0] == 2:
            return dict(_hdf5_variables(path))
        for name, shape, _ in whosmat(stream):
            check_room(shape, f"{name} in {path}")
        return dict(_fields({name: value for name, value in loadmat(stream).items() if name[:2] != "__"}))


def _numpy_variables(path: Path) -> dict[str, Any]:
    if path.suffix.lower() == ".npy":
        return {path.stem: np.load(path, mmap_mode="r", allow_pickle=False)}
    with ZipFile(path) as archive:
        check_expansion(archive, str(path))
        check_room((sum(member.file_size for member in archive.infolist()) // 8,), f"The numbers in {path}")
    with np.load(path, allow_pickle=False) as arrays:
        return {name: array for name, array in arrays.items() if isinstance(array, np.ndarray)}


def _fields(variables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if value.dtype.names and value.size == 1:
            yield from _fields(
                {f"{name}.{field}": np.asarray(value[field].item()) for field in value.dtype.names}
            )
        else:
            yield name, value


def _hdf5_variables(path: Path) -> Iterator[tuple[str, Any]]:
    try:
        import h5py
    except ImportError:
        raise missing_extra(f"{path}, a MATLAB v7.3 file,", "h5py", "mat73") from None
    from scipy.sparse import csc_array

    def variables(group: Any) -> Iterator[tuple[str, Any]]:
        for key, node in group.items():
            if key.startswith("#"):  # the contents of cells
                continue
            if isinstance(node, h5py.Group) and "MATLAB_sparse" not in node.attrs:
                yield from variables(node)
            else:
                yield node.name[1:].replace("/", "."), value(node)

    def value(node: Any) -> Any:
        if "MATLAB_sparse" in node.attrs:
            shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
            return csc_array((node["data"][()], node["ir"][()], node["jc"][()]), shape=shape)
        check_room(node.shape[::-1], f"{node.name[1:]} in {path}")
        array = np.asarray(node[()]).T  # HDF5 lists MATLAB's dimensions backwards
        if node.attrs.get("MATLAB_class") == b"char":
            return np.array(["".join(map(chr, row)) for row in array])
        if node.attrs.get("MATLAB_class") == b"cell":
            cells = np.empty(array.size, dtype=object)
            for index, reference in enumerate(array.flat):
                cells[index] = value(node.file[reference])
            return cells.reshape(array.shape)
        return array

    with h5py.File(path) as file:
        yield from variables(file)


def contents(variables: dict[str, Any]) -> str:
    """For a message: "fea (400x1024), names (cell or struct)"."""
    kinds = {"O": "cells", "V": "struct", "U": "text", "S": "text"}
    shapes = (
        f"{name} ({' '.join(filter(None, ('x'.join(map(str, value.shape)), kinds.get(value.dtype.kind))))})"
        for name, value in variables.items()
    )
    return listed(shapes, 6) or "nothing"


def long_axes(value: Any) -> int:
    """0 for a scalar, 1 for a row or a column, 2 for a matrix."""
    return sum(size > 1 for size in value.shape)


def read_array_file(
    path: Path, options: ReadOptions, *, labelled: bool = True, part: str = "train"
) -> Dataset:
    """`part` chooses between x_train and x_test in a file that has both."""
    variables = read_variables(path)
    name, from_matlab = short_name(path), path.suffix.lower() == ".mat"
    for option, chosen in (("--label", options.label), ("--groups", options.groups)):
        if chosen and labelled and chosen not in variables:
            raise InputError(f"{option}: {path} has no variable {chosen}. {nearest(chosen, variables)}")
    free = {key: value for key, value in variables.items() if key not in (options.groups, options.label)}
    numeric = {key: value for key, value in free.items() if value.dtype.kind in "biufc"}
    x_name = _find(numeric, _SAMPLES, part, axes=(2, 3, 4) if labelled else (1, 2, 3, 4))
    y_name = options.label or _find(
        {key: free[key] for key in free if key != x_name}, _LABELS, part, axes=(1,)
    )
    if x_name is None or (labelled and y_name is None):
        lacks = "matrix of samples" if x_name is None else "vector of labels"
        raise InputError(
            f"{path} has no single {lacks}: it holds {contents(variables)}. "
            "Save the samples and their labels as X and y, or as fea and gnd."
        )
    x, y = dense(variables[x_name], f"{x_name} in {name}"), variables[y_name] if labelled and y_name else None
    count = None if y is None else len(label_vector(y, f"{y_name} in {name}")[0])
    notes = [f"Samples are {x_name}" + (f" and labels are {y_name}." if labelled else ".")]
    if from_matlab and x.ndim > 2 and count in (None, x.shape[-1]):
        x = np.moveaxis(x, -1, 0)
    elif x.ndim > 1 and count != len(x) and count == x.shape[-1]:
        x = np.moveaxis(x, -1, 0)
        notes.append(f"{x_name} has one sample a column.")
    elif x.ndim == 2 and count == len(x) == x.shape[1]:
        notes.append(f"{x_name} is square; its rows are taken as the samples.")
    dataset = array_dataset(name, x, y, options, by_column=from_matlab)
    groups = None
    if options.groups and labelled:
        groups = label_vector(variables[options.groups], f"{options.groups} in {name}")[0]
        check_lengths(f"{options.groups} in {name}", len(x), len(groups))
    return replace(dataset, groups=groups, notes=(*notes, *dataset.notes))


def _find(variables: dict[str, Any], usual: tuple[str, ...], part: str, axes: tuple[int, ...]) -> str | None:
    """The variable with a usual name, or else the only one of the right shape."""
    plain = {name.rpartition(".")[2].lower().replace("_", ""): name for name in variables}
    for word in usual:
        for spelling in (word, word + part, part + word):
            if spelling in plain:
                return plain[spelling]
    fitting = [name for name, value in variables.items() if long_axes(value) in axes]
    return fitting[0] if len(fitting) == 1 else None
