import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator

import bakeoff
from bakeoff.data import Column, Dataset
from bakeoff.tasks.classify.damage import Damage, Damager

LABELS = np.tile([0, 1], 10)


def damaged(dataset, **levels):
    return Damager(dataset)(dataset.samples.copy(), Damage(**levels), 7)


def images(shape):
    values = np.random.default_rng(0).uniform(100, 110, (20, np.prod(shape)))
    return Dataset("made", "images", values, LABELS, image_shape=shape, full_scale=255)


def decibels(power, noise, axis=None):
    return 10 * np.log10(power / np.mean(noise**2, axis=axis))


@given(st.floats(-10, 80))
def test_noise_measures_what_was_asked(level):
    dataset = images((3, 2))
    noise = damaged(dataset, noise=level) - dataset.samples
    assert decibels(np.mean(dataset.samples**2), noise) == pytest.approx(level, abs=1e-6)


def test_a_tables_noise_follows_each_numeric_column_and_spares_categories():
    values = np.random.default_rng(0).normal([1000, 0, 0], [1, 50, 1], (20, 3))
    values[:, 2] = values[:, 2] > 0
    columns = (Column("a"), Column("b"), Column("c", ("no", "yes")))
    dataset = Dataset("made", "table", values, LABELS, columns=columns)
    noise = damaged(dataset, noise=6) - values
    assert decibels(values.var(axis=0)[:2], noise[:, :2], axis=0) == pytest.approx([6, 6])
    assert not noise[:, 2].any()
    corrupted = damaged(dataset, corrupt=1)
    assert set(corrupted[:, 2]) == {0, 1}
    assert (values.min(axis=0) <= corrupted).all() and (corrupted <= values.max(axis=0)).all()


@pytest.mark.parametrize("shape", [(20, 30), (20, 30, 3)])
def test_corruption_replaces_that_share_of_pixels_over_the_full_scale(shape):
    dataset = images(shape)
    light, heavy = (damaged(dataset, corrupt=share) for share in (0.1, 0.4))
    hit = (heavy != dataset.samples).reshape(20, 600, -1)
    assert (hit.all(axis=2) == hit.any(axis=2)).all()
    assert (hit[..., 0].sum(axis=1) == 240).all()
    assert np.quantile(heavy[heavy != dataset.samples], [0, 0.25, 1]) == pytest.approx([0, 64, 255], abs=5)
    assert (heavy == light)[light != dataset.samples].all()


@pytest.mark.parametrize(
    ("shape", "share", "block"),
    [((40, 40), 0.25, (20, 20)), ((30, 40, 3), 0.12, (12, 12)), ((40, 10), 0.5, (20, 10))],
)
def test_occlusion_is_one_block_of_that_area_in_changing_places(shape, share, block):
    dataset = images(shape)
    corners = set()
    for hit in (damaged(dataset, occlude=share) != dataset.samples).reshape(20, *shape[:2], -1).any(axis=3):
        ys, xs = np.nonzero(hit)
        assert (np.ptp(ys) + 1, np.ptp(xs) + 1, len(ys)) == (*block, block[0] * block[1])
        corners.add((ys.min(), xs.min()))
    assert len(corners) > 8


def spied(data, **options):
    seen = {"fit": [], "predict": []}

    class Spy(BaseEstimator):
        def __init__(self, tag):
            self.tag = tag

        def fit(self, X, y):
            seen["fit"].append(X)
            return self

        def predict(self, X):
            seen["predict"].append(X)
            return np.zeros(len(X), int)

    bakeoff.classify(data, reducer="none", classifier=[Spy(1), Spy(2)], debug=True, **options)
    return seen["fit"], seen["predict"]


@pytest.mark.parametrize("where", ["test", "all"])
def test_every_method_gets_the_same_damage_where_it_was_asked(where):
    X = images((4, 4)).samples
    fit, predict = spied((X, LABELS), split="first", train=4, noise=10, damage=where)
    assert np.array_equal(*fit) and np.array_equal(*predict)
    assert decibels(np.mean(X**2), predict[0] - X[8:]) == pytest.approx(10)
    if where == "all":
        assert decibels(np.mean(X**2), fit[0] - X[:8]) == pytest.approx(10)
    else:
        assert np.array_equal(fit[0], X[:8])


def test_leave_one_out_noise_is_exact_over_the_pooled_samples():
    frame = pd.DataFrame({"x": np.arange(20.0) ** 2, "label": LABELS})
    _, predict = spied(frame, split="loo", noise=3, scale="none")
    noise = np.ravel(predict[::2]) - frame.x
    assert decibels(frame.x.var(ddof=0), noise) == pytest.approx(3)
    assert np.abs(noise).std() > 10


def test_occlusion_needs_images():
    with pytest.raises(bakeoff.InputError, match="--image-size"):
        bakeoff.classify("wine", classifier="knn", occlude=0.2, debug=True)
