import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from bakeoff import InputError
from bakeoff.data import ReadOptions, preparation, read_dataset

DEFAULT = ReadOptions()


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "colour": [*rng.choice(["red", "red", "green", None], 38), "blue", "blue"],
            "size": np.where(rng.random(40) < 0.2, np.nan, rng.normal(5, 3, 40)),
            "constant": 0.1,
            "class": ["a", "b"] * 20,
        }
    )
    return frame.fillna(np.nan)


def test_it_equals_scikit_learn_fitted_on_the_training_rows(frame):
    dataset = read_dataset(frame, DEFAULT)
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    oracle = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["size", "constant"]),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), ["colour"]),
    )
    before = dataset.samples.copy()
    fitted = clone(preparation(dataset, DEFAULT)).fit(dataset.samples[:30])
    assert np.allclose(fitted.transform(dataset.samples), oracle.fit(frame[:30]).transform(frame))
    assert np.array_equal(dataset.samples, before, equal_nan=True)


def test_a_saved_step_takes_raw_rows(frame):
    dataset = read_dataset(frame, DEFAULT)
    fitted = pickle.loads(pickle.dumps(preparation(dataset, DEFAULT).fit(dataset.samples)))
    expected = fitted.transform(dataset.samples)
    assert np.array_equal(fitted.transform(frame.assign(extra=1).iloc[:, ::-1]), expected)
    assert np.array_equal(fitted.transform(frame.to_numpy()[:, :3]), expected)
    assert fitted.transform(frame[:2].assign(colour=[" RED", "pink"]))[:, 2:].tolist() == [
        [0, 0, 1],
        [0, 0, 0],
    ]
    with pytest.raises(InputError, match="lacks 1 column of the training data: size"):
        fitted.transform(frame.drop(columns="size"))


def test_what_is_scaled(frame):
    x, y = np.array([[1.0], [5.0]]), [0, 1]
    arrays, standard = read_dataset((x, y), DEFAULT), ReadOptions(scale="standard")
    assert preparation(arrays, DEFAULT) is None
    assert preparation(read_dataset((x[:, None], y), standard), standard) is None
    assert preparation(arrays, standard).fit_transform(x).tolist() == [[-1], [1]]
    table = read_dataset((pd.DataFrame({"a": [1, None, 5]}), [0, 1, 1]), DEFAULT)
    assert preparation(table, ReadOptions(scale="none")).fit_transform(table.samples).tolist() == [
        [1],
        [3],
        [5],
    ]


def test_columns_with_nothing_in_the_training_rows_stay_finite(frame):
    dataset = read_dataset(frame, DEFAULT)
    fitted = preparation(dataset, DEFAULT).fit(np.full((3, 3), np.nan))
    assert np.isfinite(fitted.transform(dataset.samples)).all()


@pytest.mark.parametrize(("name", "least"), [("crx.data", 0.83), ("breast-cancer-wisconsin.data", 0.94)])
def test_real_tables_score_well(data, name, least):
    dataset = read_dataset(data / "tables" / name, DEFAULT)
    model = make_pipeline(preparation(dataset, DEFAULT), SVC(C=10))
    halves = StratifiedShuffleSplit(10, test_size=0.5, random_state=0)
    assert cross_val_score(model, dataset.samples, dataset.labels, cv=halves).mean() >= least
