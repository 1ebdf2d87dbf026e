from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from bakeoff import InputError
from bakeoff.study.model import ClassifyStudy, CompressStudy
from bakeoff.study.request import request

X, Y = np.eye(4), np.arange(4)


def study(kind=ClassifyStudy, **options):
    return request(kind, {"data": "iris"} | options).study


@pytest.mark.parametrize("given", ["2, 5,0.9", ["2,5", "0.9", "5"], [2.0, 5, 0.9], np.array([2, 5, 0.9])])
def test_a_list_may_be_typed_or_given(given):
    assert [(k, type(k)) for k in study(k=given).k] == [(2, int), (5, int), (0.9, float)]


def test_damage_lists_accept_none():
    assert study(noise="none,0,-3").noise == study(noise=[None, 0, -3]).noise == (None, 0, -3)


@pytest.mark.parametrize(
    ("data", "count"),
    [
        ((X, Y), 1),
        ([X, Y], 1),
        (pd.DataFrame(X), 1),
        (["a", Path("b")], 2),
        (("a", "b"), 2),
        ([(X, Y), "iris"], 2),
    ],
)
def test_one_data_set_is_told_from_several(data, count):
    assert len(study(data=data).data) == count


def test_an_ensemble_is_one_method():
    forest = RandomForestClassifier(3).fit(X, Y)
    assert study(classifier=forest).classifier == (forest,)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": "0"}, "-k takes a whole number, or a share"),
        ({"k": 2.5}, "-k takes"),
        ({"k": []}, "-k is empty"),
        ({"train": "five"}, "--train takes"),
        ({"repeats": True}, "--repeats takes a whole number"),
        ({"timeout": "nan"}, "--timeout takes"),
        ({"corrupt": 40}, "a share from 0 to 1"),
        ({"split": "kfolds"}, "Did you mean kfold"),
        ({"resize": "32"}, "such as 92x112"),
        ({"tune": "yes"}, "true or false"),
        ({"clasifier": "knn"}, "Did you mean classifier"),
        ({"preset": "face"}, "Did you mean faces"),
        ({"preset": "signals"}, "is for `bakeoff separate`"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, cause):
    with pytest.raises(InputError, match=cause):
        study(**options)


def test_the_default_field_gives_way_and_a_named_preset_is_joined():
    default = study()
    assert (len(default.reducer), len(default.classifier), default.k) == (4, 6, (50,))
    assert (study(classifier="knn").classifier, study(classifier="knn").k) == (("knn",), (50,))
    assert (study(reducer="lda").classifier, study(reducer="lda").k) == (default.classifier, ())
    assert study(preset="faces", classifier="svm").classifier == (*study(preset="faces").classifier, "svm")
    assert (study(CompressStudy).ratio, study(CompressStudy, k=3).ratio) == (
        (0.5, 0.6, 0.7, 0.8, 0.9, 0.95),
        (),
    )


def test_numpy_values_are_read_as_they_print():
    read = study(tune=np.True_, train=np.float32([0.35]), repeats=np.array(2), image_size=np.array([4, 8]))
    assert (read.tune, read.train, read.repeats, read.image_size) == (True, (0.35,), 2, (4, 8))
