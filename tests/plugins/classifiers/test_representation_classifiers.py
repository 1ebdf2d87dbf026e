"""What src, crc, subspace and som all promise, and their scores on real data."""

import pickle
import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from bakeoff_plugins.classifiers.crc import CRC
from bakeoff_plugins.classifiers.som import SOMClassifier
from bakeoff_plugins.classifiers.src import SRC
from bakeoff_plugins.classifiers.subspace import NearestSubspace
from benchmarks import inputs

pytestmark = pytest.mark.filterwarnings("error", "ignore::sklearn.exceptions.SkipTestWarning")
DEFAULTS = [SRC(), CRC(), NearestSubspace(), SOMClassifier()]
VARIANTS = [
    SRC(robust=True, rule="scaled"),
    CRC(alpha=0, rule="coefficient", normalize=False),
    NearestSubspace(center=False),
    SOMClassifier(rule="online", epochs=3),
]
each = pytest.mark.parametrize("model", DEFAULTS + VARIANTS, ids=repr)


def with_many_ties(width, classes=3):
    random = np.random.default_rng(width)
    return (
        random.integers(-1, 2, (150, width)),
        random.integers(classes, size=150),
        random.integers(-2, 3, (99, width)),
    )


@pytest.mark.parametrize(
    "model", [*DEFAULTS, SRC(robust=True), SOMClassifier(rule="online", epochs=4)], ids=repr
)
def test_passes_check_estimator(model):
    check_estimator(model)


@each
@pytest.mark.parametrize("width", [1, 2, 4])
def test_labels_survive_scaling_and_rounding(model, width):
    X, y, new = with_many_ties(width)
    expected = clone(model).fit(X, y).predict(new)
    for factor in 1024, 1e-40, 1e40:
        noise = partial(np.random.default_rng(0).normal, factor, factor * 1e-13)
        assert (clone(model).fit(X * noise(X.shape), y).predict(new * noise(new.shape)) == expected).all()


@each
@pytest.mark.parametrize("classes", [2, 3])
def test_the_top_score_is_the_label_whatever_the_batch(model, classes):
    X, y, new = with_many_ties(5, classes)
    X, new = X.astype(float), new.astype(float)
    X.flags.writeable = new.flags.writeable = False
    model = pickle.loads(pickle.dumps(clone(model).fit(X, np.array(["z", "y", "x"])[y])))
    scores = model.decision_function(new)
    top = scores.argmax(axis=1) if classes > 2 else (scores > 0).astype(int)
    assert (model.classes_[top] == model.predict(new)).all()
    np.testing.assert_allclose(
        [model.decision_function(row[None])[0] for row in new[:20]], scores[:20], atol=1e-8
    )


@each
@given(st.integers(0, 999), st.integers(1, 7), st.sampled_from([1, 2, 3, 20]), st.sampled_from([0, 0.1, 1e6]))
def test_degenerate_input_gives_finite_scores(model, seed, count, width, offset):
    random = np.random.default_rng(seed)
    X, y = offset + random.integers(seed % 2 + 1, size=(count, width)), random.integers(3, size=count)
    model, new = clone(model).fit(X, y), np.vstack([X, 0 * X, X + 1e9])
    assert np.isfinite(model.decision_function(new)).all()
    assert set(model.predict(new)) <= set(y)


@pytest.mark.parametrize("model", [SRC(), SRC(robust=True), CRC()], ids=repr)
@pytest.mark.parametrize("centers", [[[-5], [5]], [[-5, -5], [5, 5], [5, -5]]])
def test_classes_on_opposite_sides_of_a_line_or_a_plane_are_told_apart(model, centers):
    X, y = make_blobs(120, centers=centers, random_state=0)
    assert clone(model).fit(X[:60], y[:60]).score(X[60:], y[60:]) == 1


@each
def test_learns_from_one_image_of_bytes_a_class(model):
    X = np.random.default_rng(0).integers(256, size=(8, 300), dtype=np.uint8)
    assert clone(model).fit(X, np.arange(8)).score(X, np.arange(8)) == 1


@pytest.mark.parametrize("model", DEFAULTS, ids=repr)
def test_memory_does_not_grow_with_samples_squared(model):
    X, y = make_blobs(20_000, 8, centers=3, random_state=0)
    model = clone(model)
    model.fit(X[:9], y[:9]).predict(X[:9])  # compiles
    tracemalloc.start()
    accuracy = model.fit(X, y).score(X[:1000], y[:1000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy > 0.95
    assert peak < 50e6


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        (SRC, "alpha", 0),
        (SRC, "rule", "vote"),
        (SRC, "robust", "yes"),
        (SRC, "tol", -1),
        (CRC, "alpha", -1),
        (CRC, "rule", None),
        (CRC, "normalize", "no"),
        (NearestSubspace, "n_components", 0.5),
        (NearestSubspace, "center", "no"),
        (SOMClassifier, "rows", 0),
        (SOMClassifier, "columns", 2.5),
        (SOMClassifier, "sigma", 0),
        (SOMClassifier, "learning_rate", 1.5),
        (SOMClassifier, "epochs", 0),
        (SOMClassifier, "rule", "fast"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(method, name, value):
    with pytest.raises(ValueError, match=f"^{name} is"):
        method(**{name: value}).fit(np.eye(3), [0, 1, 2])


@pytest.mark.parametrize(
    ("method", "least"), [(SRC, 0.975), (NearestSubspace, 0.975), (SOMClassifier, 0.95), (CRC, 0.95)]
)
def test_accuracy_on_digits(method, least):
    train, test, y, truth = inputs.halves(*inputs.digits())
    assert make_pipeline(PCA(50), method()).fit(train, y).score(test, truth) >= least


def orl_errors(models, train, k=None):
    X, y = inputs.orl()
    if k:
        X = PCA(k, svd_solver="full").fit(X[train]).transform(X)
    return [(model.fit(X[train], y[train]).predict(X[~train]) != y[~train]).sum() for model in models]


@pytest.mark.usefixtures("data")
class TestOnORL:
    alternate, first_seven = np.arange(400) % 2 == 0, np.arange(400) % 10 < 7

    def test_src_makes_the_reference_errors(self):
        assert [orl_errors([SRC()], self.alternate, k)[0] for k in (10, 20, 50, 150)] == [23, 10, 7, 5]
        assert orl_errors([SRC()], self.first_seven, 50) == [4]

    def test_som_makes_at_most_twenty_errors(self):
        assert max(orl_errors([SOMClassifier(random_state=s) for s in range(10)], self.alternate, 50)) <= 20

    def test_least_squares_makes_the_published_errors(self):
        plain = CRC(alpha=0, rule="coefficient", normalize=False)
        assert orl_errors([plain], self.first_seven) + orl_errors([plain], self.first_seven, 50) == [12, 9]

    def test_all_work_on_pixels(self):
        assert max(orl_errors([SRC(), CRC(), NearestSubspace()], self.alternate)) <= 10
        assert orl_errors([SOMClassifier()], self.alternate)[0] <= 20
