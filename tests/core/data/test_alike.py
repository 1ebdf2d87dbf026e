import numpy as np
import pandas as pd
import pytest
from PIL import Image

from bakeoff import InputError
from bakeoff.data import ReadOptions, read_alike, read_dataset

DEFAULT = ReadOptions()
TRAINING = "id,size,colour,kind\n" + "".join(
    f"{n},{n / 2},{['red', 'green'][n % 2]},{['cat', 'dog', 'dog'][n % 3]}\n" for n in range(12)
)


@pytest.fixture
def alike(tmp_path):
    def alike(source, labelled=False, training=TRAINING):
        (tmp_path / "train.csv").write_text(training)
        if isinstance(source, str):
            (tmp_path / "new.csv").write_text(source)
            source = tmp_path / "new.csv"
        return read_alike([source], read_dataset(tmp_path / "train.csv", DEFAULT), DEFAULT, labelled=labelled)

    return alike


@pytest.mark.parametrize(
    "source",
    [
        "id,size,colour,kind\n7,2.5,red,cat\n",
        "Colour;extra;SIZE\nRED;x;2,5\n",
        "7,2.5,red,?\n",
        "7,2.5,red\n",
        "2.5,red\n",
        pd.DataFrame({"colour": ["red"], "size": [2.5]}),
        [[2.5, "red"]],
        np.array([2.5, "red"], dtype=object),
    ],
)
def test_a_single_new_row_in_any_form(alike, source):
    new = alike(source)
    assert (new.samples.tolist(), new.sample_names, len(new.labels)) == ([[2.5, 1]], ("1",), 0)


def test_a_test_table_takes_the_training_spellings(alike):
    test = alike("size,colour,kind\n1,blue,CAT.\n2,red,\n?,green,owl\n", labelled=True)
    assert np.array_equal(test.samples, [[1, -1], [np.nan, 0]], equal_nan=True)
    assert (test.labels.tolist(), test.sample_names) == (["cat", "owl"], ("1", "3"))
    assert all(any(word in note for note in test.notes) for word in ("'blue' in colour", "owl", "'CAT.'"))


def test_categories_that_look_like_numbers_stay_categories(alike):
    training = "doors,class\n" + "2,1\n4,2\nmore,1\n" * 4
    test = alike("doors,class\n4,2.0\n2,1\n", labelled=True, training=training)
    assert (test.samples.tolist(), test.labels.tolist()) == ([[1], [0]], [2, 1])


@pytest.mark.parametrize(
    ("source", "labelled", "message"),
    [
        ("size,kind\n1,cat\n", False, "lacks 1 column of the training data: colour"),
        ("1,2,3,4,5\n", False, "has 5 columns"),
        ("size,colour\n1,red\n2,red\nbig,red\n3,red\n", False, "line 4, column size: 'big'"),
        ("size,colour\n1,red\n", True, "lacks the label column kind"),
        ("size,colour,kind\n1,red,0\n2,red,1\n", True, "are not those of train.csv"),
        ([[2.5, "red"]], True, "needs labels"),
    ],
)
def test_tables_that_do_not_match_are_refused(alike, source, labelled, message):
    with pytest.raises(InputError, match=message):
        alike(source, labelled)


def test_arrays_and_their_files(tmp_path):
    x, y = np.arange(12.0).reshape(4, 3), [0, 0, 1, 1]
    np.savez(tmp_path / "a.npz", x_train=x, y_train=y, x_test=-x[:2], y_test=[1, 0])
    (tmp_path / "a.csv").write_text("0,-1,-2,1\n-3,-4,-5,0\n")
    reference = read_dataset(tmp_path / "a.npz", DEFAULT)
    for source in (tmp_path / "a.npz", tmp_path / "a.csv", (-x[:2], [1.0, 0.0])):
        test = read_alike([source], reference, DEFAULT, labelled=True)
        assert (test.samples.tolist(), test.labels.tolist()) == ((-x[:2]).tolist(), [1, 0])
    assert read_alike([x[1]], reference, DEFAULT, labelled=False).samples.tolist() == [[3, 4, 5]]
    with pytest.raises(InputError, match=r"has 2 features, but a\.npz has 3"):
        read_alike([x[:, :2]], reference, DEFAULT, labelled=False)


@pytest.fixture
def pictures(tmp_path):
    for name in ("train/a/1.png", "train/b/1.png", "test/B/2.png", "new/x.png", "new/y.png", "big.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (6, 4) if name == "big.png" else (3, 2), 51).save(tmp_path / name)
    return tmp_path


def test_new_images_are_named_by_their_paths(pictures):
    reference = read_dataset(pictures / "train", DEFAULT)
    new = read_alike([pictures / "new", pictures / "train/a/1.png"], reference, DEFAULT, labelled=False)
    assert new.sample_names == tuple(
        str(pictures / name) for name in ("new/x.png", "new/y.png", "train/a/1.png")
    )
    assert np.array_equal(new.samples, np.full((3, 6), 0.2))
    assert read_alike([pictures / "test"], reference, DEFAULT, labelled=True).labels.tolist() == ["b"]


def test_new_images_must_have_the_size_and_scale(pictures):
    reference, resize = read_dataset(pictures / "train", DEFAULT), ReadOptions(resize=(3, 2))
    with pytest.raises(InputError, match=r"big\.png is 6x4.*--resize 3x2"):
        read_alike([pictures / "big.png"], reference, DEFAULT, labelled=False)
    assert np.allclose(read_alike([pictures / "big.png"], reference, resize, labelled=False).samples, 0.2)
    with pytest.raises(InputError, match="scale of 0 to 1"):
        read_alike([np.full((2, 3), 51)], reference, DEFAULT, labelled=False)
    with pytest.raises(InputError, match="does not hold images"):
        read_alike([pictures / "new"], read_dataset("iris", DEFAULT), DEFAULT, labelled=False)


def test_image_files_take_the_scale_of_an_array(pictures):
    reference = read_dataset((np.full((2, 2, 3), 200, np.uint8), [0, 1]), DEFAULT)
    assert np.allclose(read_alike([pictures / "new"], reference, DEFAULT, labelled=False).samples, 51)


def test_a_real_test_set(data):
    reference = read_dataset(data / "tables/segment-challenge.arff", DEFAULT)
    test = read_alike([data / "tables/segment-test.arff"], reference, DEFAULT, labelled=True)
    alone = read_dataset(data / "tables/segment-test.arff", DEFAULT)
    assert np.array_equal(test.samples, alone.samples)
    assert np.array_equal(test.labels, alone.labels)
