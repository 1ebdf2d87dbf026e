import subprocess
import sys
from urllib.error import URLError

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import loadmat, savemat
from sklearn.datasets import load_digits, load_iris
from sklearn.utils import Bunch

from bakeoff import InputError
from bakeoff.data import ReadOptions, read_dataset, read_recording, read_split_files

X = np.arange(24.0).reshape(4, 6)
Y = [1, 1, 2, 2]


def read(source, **options):
    return read_dataset(source, ReadOptions(**options))


@pytest.mark.parametrize("x", [X, X.astype(np.uint8), X.tolist(), sparse.csr_matrix(X), np.asfortranarray(X)])
def test_arrays_keep_their_values(x):
    dataset = read((x, Y))
    assert (dataset.kind, dataset.samples.dtype, dataset.samples.flags.c_contiguous) == ("array", float, True)
    assert np.array_equal(dataset.samples, X)
    assert not np.shares_memory(dataset.samples, X)


@pytest.mark.parametrize(
    ("y", "labels"),
    [
        ([1.0, 1, 2, 2.0], [1, 1, 2, 2]),
        (["1", "1.0", "2", "2"], [1, 1, 2, 2]),
        (np.c_[Y], Y),
        (np.eye(2)[[0, 0, 1, 1]], [0, 0, 1, 1]),
        (pd.Series(["a", "NA", "a", "NA"], dtype="category"), ["a", "NA", "a", "NA"]),
        ([b"a", b"a", b"b", b"b"], ["a", "a", "b", "b"]),
        (["Cat", "cat ", "cat", "dog"], ["cat", "cat", "cat", "dog"]),
        ([True, True, False, False], ["True", "True", "False", "False"]),
    ],
)
def test_labels_may_be_any_sequence(y, labels):
    assert read((X, y)).labels.tolist() == labels


def test_letters_keep_their_case_where_it_is_the_point():
    dataset = read((np.eye(6), list("aAbBcC")))
    assert dataset.labels.tolist() == list("aAbBcC")
    assert "kept apart" in dataset.notes[0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ((X, [1, 2]), "4 samples but 2 labels"),
        ((X, ["AA", "Aa", "aa", "Aa"]), "differ only in case"),
        ((X, ["AaBb", "aabb", "aabb", "AaBb"]), "differ only in case"),
        ((X, ["a", np.nan, "b", "b"]), "no label for sample 2"),
        ((X, pd.Series(["a", "a", None, "b"])), "no label for sample 3"),
        ((X, [0.1, 0.2, 0.3, 0.4]), "continuous"),
        ((np.eye(30), np.arange(30) ** 2), "continuous"),
        ((np.where(X == 7, np.nan, X), Y), "row 2"),
        ((X * 1j, Y), "complex"),
        ((X[:, 0], Y), "shape"),
        ((X[:0], []), "empty"),
        (([[1], [1, 2]], [1, 2]), "cannot be read"),
        ((sparse.csr_matrix((10**6, 10**7)), Y), r"80\.0 TB"),
        (X, "the pair"),
        ("digit", "Did you mean digits"),
        ("", "no file or folder"),
    ],
)
def test_faults_are_named(source, message):
    with pytest.raises(InputError, match=message):
        read(source)


def test_rows_become_images():
    dataset = read((X.astype(np.uint8), Y), image_size=(3, 2))
    assert (dataset.kind, dataset.image_shape, dataset.full_scale) == ("images", (2, 3), 255)
    assert np.array_equal(dataset.samples, X)
    assert read((X.reshape(4, 3, 2) / 30, Y)).full_scale == 1
    assert read((X.reshape(4, 3, 2), Y), resize=(4, 5)).samples.shape == (4, 20)
    with pytest.raises(InputError, match="4x4 is 16 pixels"):
        read((X, Y), image_size=(4, 4))


@pytest.mark.parametrize(
    "variables",
    [
        {"fea": X, "gnd": Y},
        {"X": X.T, "Y": np.c_[Y]},
        {"X": sparse.csc_matrix(X), "y": Y, "other": np.eye(3)},
        {"odd": X, "names": Y},
        {"set": {"X": X, "y": Y}},
        {"X": X, "y": np.array(["1", "1", "2", "2"], dtype=object)},
    ],
)
def test_mat_files(tmp_path, variables):
    savemat(tmp_path / "a.mat", variables)
    dataset = read(tmp_path / "a.mat")
    assert np.array_equal(dataset.samples, X)
    assert dataset.labels.tolist() == Y


@pytest.mark.parametrize("shape", [(2, 3), (2, 3, 3)])
def test_matlab_pictures_come_out_upright(tmp_path, shape):
    images = np.random.default_rng(0).random((4, *shape))
    savemat(tmp_path / "rows.mat", {"fea": [image.ravel("F") for image in images], "gnd": Y})
    savemat(tmp_path / "stack.mat", {"X": np.moveaxis(images, 0, -1), "y": Y})
    for dataset in (read(tmp_path / "rows.mat", image_size=(3, 2)), read(tmp_path / "stack.mat")):
        assert np.array_equal(dataset.samples.reshape(4, *dataset.image_shape), images)


def test_mat_version_7_3(tmp_path, monkeypatch):
    path, compressed = tmp_path / "a.mat", sparse.csc_matrix(X)
    with h5py.File(path, "w", userblock_size=512) as file:
        file["gnd"] = [Y]
        file["fea/data"], file["fea/ir"], file["fea/jc"] = (
            compressed.data,
            compressed.indices,
            compressed.indptr,
        )
        file["fea"].attrs["MATLAB_sparse"] = 4
        cells = [
            file.create_dataset(f"#refs#/{index}", data=[[ord(letter)]])
            for index, letter in enumerate("aabb")
        ]
        file.create_dataset("names", data=[[cell.ref for cell in cells]], dtype=h5py.ref_dtype)
        for node, kind in (*((cell, "char") for cell in cells), (file["names"], "cell")):
            node.attrs["MATLAB_class"] = np.bytes_(kind)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert np.array_equal(read(path).samples, X)
    assert read(path, label="names").labels.tolist() == list("aabb")
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match=r"pip install h5py.*\[mat73\]"):
        read(path)


def test_npz_files_with_groups_and_never_a_pickle(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=Y, who=list("abab"))
    assert read(tmp_path / "a.npz", groups="who").groups.tolist() == list("abab")
    np.savez(tmp_path / "b.npz", X=X, y=np.array(Y, dtype=object))
    with pytest.raises(InputError, match="never unpickled"):
        read(tmp_path / "b.npz")


@pytest.mark.parametrize("name", ["a.mat", "a.npz", "a.npy", "a.zip", "a.xlsx", "a.arff", "a.xls", "a.bin"])
@pytest.mark.parametrize("size", [0, 3000])
def test_a_file_of_noise_is_refused_by_name(tmp_path, name, size):
    (tmp_path / name).write_bytes(np.random.default_rng(0).bytes(size))
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)


def test_built_in_sets(tmp_path, monkeypatch):
    digits, iris = read("digits"), read("iris")
    assert (digits.kind, digits.image_shape, digits.full_scale) == ("images", (8, 8), 16)
    assert np.array_equal(digits.samples, load_digits().data)
    assert (iris.kind, iris.labels[0], len(read("wine").columns)) == ("table", "setosa", 13)
    assert np.array_equal(read("iris", drop=("1",)).samples, load_iris().data[:, 1:])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "iris").write_text("1,a\n2,b\n")
    assert len(read("iris").labels) == 2


def test_olivetti_online_and_offline(monkeypatch):
    def offline(**_):
        raise URLError("no route")

    faces = Bunch(data=X / 30, images=X.reshape(4, 2, 3) / 30, target=np.array(Y))
    monkeypatch.setattr("sklearn.datasets.fetch_olivetti_faces", lambda **_: faces)
    assert read("olivetti").image_shape == (2, 3)
    monkeypatch.setattr("sklearn.datasets.fetch_olivetti_faces", offline)
    with pytest.raises(InputError, match=r"downloaded on first use.*no route.*digits"):
        read("olivetti")


def test_options_that_do_not_apply_are_noted():
    assert read((X, Y), color=True, drop=("1",)).notes == ("Ignored for arrays: --drop, --color.",)


def test_importing_the_readers_loads_no_slow_library():
    slow = {"pandas", "PIL", "scipy", "sklearn", "soundfile"}
    code = f"import sys, bakeoff.data; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_split_files_count_from_one_in_natural_order(tmp_path):
    savemat(tmp_path / "10.mat", {"trainIdx": [1, 2], "testIdx": [3, 4]})
    np.savez(tmp_path / "2.npz", trainIdx=[4, 1], testIdx=[2.0])
    splits = [(train.tolist(), test.tolist()) for train, test in read_split_files(tmp_path, 4)]
    assert splits == [([3, 0], [1]), ([0, 1], [2, 3])]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ([0], "holds 0"),
        ([5], "from 1 to 4"),
        ([2.5], "2.5"),
        ([2, 3], "sample 2 in both"),
        ([3, 3], "more than once"),
        ([], "empty"),
    ],
)
def test_bad_split_files_are_refused(tmp_path, test, message):
    np.savez(tmp_path / "1.npz", trainIdx=[1, 2], testIdx=test)
    with pytest.raises(InputError, match=message):
        read_split_files(tmp_path, 4)


def test_real_mat_files(data):
    path = data / "mat/ORL_32x32.mat"
    faces = loadmat(path)["fea"].reshape(400, 32, 32).transpose(0, 2, 1)
    assert np.array_equal(read(path, image_size=(32, 32)).samples, faces.reshape(400, -1))
    assert len(read_split_files(data / "mat/orl-splits", 400)) == 50
    for path in (data / "formats/mat").iterdir():
        with pytest.raises(InputError, match=path.name):
            read(path)
    for path in (data / "formats/mat").glob("testmatrix*"):
        assert np.array_equal(read_recording([path], ReadOptions()).signals, loadmat(path)["testmatrix"])
