"""What knn, rbf, svm and bp all promise, and their scores on real data."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group
from sklearn.datasets import load_digits, make_blobs
from sklearn.decomposition import PCA
from sklearn.metrics import top_k_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from bakeoff_plugins.classifiers.bp import BP
from bakeoff_plugins.classifiers.knn import KNN
from bakeoff_plugins.classifiers.rbf import RBF
from bakeoff_plugins.classifiers.svm import SVM
from benchmarks import inputs

pytestmark = pytest.mark.filterwarnings("error", "ignore::sklearn.exceptions.SkipTestWarning")
each = pytest.mark.parametrize("method", [KNN, RBF, SVM, BP])


def scores(model, X):
    return model.predict_proba(X) if isinstance(model, BP) else model.decision_function(X)


def full_of_ties(classes=4):
    random = np.random.default_rng(0)
    X = random.integers(0, 4, (600, 5)).astype(float)
    y = (X[:, :2].sum(axis=1) + random.integers(0, 2, 600)).astype(int) % classes
    return X[:200], y[:200], X[200:]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [KNN(), KNN(3, "cosine"), RBF(), RBF(centers=15), SVM(), BP()], ids=repr)
def test_scikit_learn_s_checks(model):
    check_estimator(model)


@each
def test_scale_offset_and_rounding_change_no_label(method):
    X, y, new = full_of_ties()
    expected = method().fit(X, y).predict(new)
    random = np.random.default_rng(1)
    changes = [lambda A: A * 1024, lambda A: A * 1e-30, lambda A: A * 1e30, lambda A: A + 1e9]
    changes += [lambda A: A * random.normal(1, 1e-13, A.shape)] * 5
    for change in changes:
        assert (method().fit(change(X), y).predict(change(new)) == expected).all()


@pytest.mark.parametrize("model", [KNN(), KNN(4), RBF(spread=2), SVM(gamma=0.1)], ids=repr)
def test_equidistant_samples_get_the_same_label_after_a_rotation(model):
    _, _, new = full_of_ties()
    X, y = 3.0 * np.eye(5), np.arange(5)
    turn = ortho_group.rvs(5, random_state=0)
    assert (model.fit(X, y).predict(new) == model.fit(X @ turn, y).predict(new @ turn)).all()


@each
@pytest.mark.parametrize("classes", [2, 4])
def test_scores_agree_with_labels_alone_and_in_a_batch(method, classes):
    X, y, new = full_of_ties(classes)
    X.flags.writeable = new.flags.writeable = False
    model = pickle.loads(pickle.dumps(method().fit(X, np.array(list("dcba"))[y])))
    labels, values = model.predict(new), scores(model, new)
    assert (model.classes_[values.argmax(axis=1) if values.ndim == 2 else 1 * (values > 0)] == labels).all()
    assert [model.predict(row[None])[0] for row in new[:60]] == labels[:60].tolist()
    np.testing.assert_allclose(scores(model, new[7:8])[0], values[7], atol=1e-8)


@each
@given(
    st.integers(0, 999),
    st.integers(1, 8),
    st.integers(1, 3),
    st.integers(1, 4),
    st.sampled_from([0, 0.1, 100]),
)
def test_tiny_and_degenerate_inputs_give_finite_scores(method, seed, rows, width, classes, step):
    random = np.random.default_rng(seed)
    X, y = 0.1 + step * random.integers(0, 2, (rows, width)), random.integers(0, classes, rows)
    model, new = method().fit(X, y), np.vstack([X, X + 1e6])
    assert np.isfinite(scores(model, new)).all()
    assert set(model.predict(new)) <= set(y)


@each
def test_one_sample_a_class_is_enough_and_bytes_do_not_overflow(method):
    X = np.random.default_rng(0).integers(0, 256, (30, 40), dtype=np.uint8)
    assert method().fit(X.astype(float), np.arange(30)).score(X, np.arange(30)) == 1
    assert method().fit(pd.DataFrame(X[:9]), list("abcdefghi")).score(X[:9], list("abcdefghi")) == 1


@each
def test_large_sets_need_no_samples_squared_memory(method):
    X, y = make_blobs(14_000, 6, centers=2, random_state=0)
    tracemalloc.start()
    accuracy = method().fit(X, y).score(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy > 0.99
    assert peak < 120e6


@pytest.mark.parametrize(("method", "least"), [(KNN, 0.975), (RBF, 0.975), (SVM, 0.975), (BP, 0.95)])
def test_digits(method, least):
    train, test, y, truth = inputs.halves(*load_digits(return_X_y=True))
    model = make_pipeline(PCA(50), method()).fit(train, y)
    assert model.score(test, truth) >= least
    assert top_k_accuracy_score(truth, scores(model[-1], model[0].transform(test)), k=3) > 0.995


@pytest.fixture(scope="module")
def faces(data):
    """ORL's alternate split: the errors of a model on the first k principal components."""
    X, y = inputs.orl()
    pca = PCA(199, svd_solver="full").fit(X[::2])
    train = pca.transform(X[::2])
    noise = np.random.default_rng(0).normal(0, np.sqrt(np.mean(X**2)), X[1::2].shape)
    tests = {False: pca.transform(X[1::2]), True: pca.transform(X[1::2] + noise)}
    return lambda model, k, noisy=False: np.sum(
        model.fit(train[:, :k], y[::2]).predict(tests[noisy][:, :k]) != y[1::2]
    )


def test_orl_reference_errors(faces):
    assert [faces(KNN(), k) for k in (10, 20, 50, 150)] == [16, 14, 10, 13]
    assert [faces(SVM(), k) for k in (10, 20, 50, 150)] == [12, 9, 6, 6]
    assert faces(RBF(), 50) <= 6
    assert faces(RBF(), 50, noisy=True) <= 10
    assert faces(BP(), 50) <= 9


def test_bp_does_not_collapse_as_k_grows(faces):
    assert max(faces(BP(), k) for k in range(30, 200)) <= 12


def test_orl_first_seven(data):
    X, y = inputs.orl()
    first = np.arange(400) % 10 < 7
    pca = PCA(50, svd_solver="full").fit(X[first])
    train, test = pca.transform(X[first]), pca.transform(X[~first])
    assert [np.sum(m.fit(train, y[first]).predict(test) != y[~first]) for m in (KNN(), SVM())] == [5, 4]


@pytest.mark.parametrize(("method", "least"), [(KNN, 0.93), (RBF, 0.945), (SVM, 0.96), (BP, 0.955)])
def test_letter(data, method, least):
    train, test, y, truth = inputs.halves(*inputs.letter())
    assert method().fit(train, y).score(test, truth) >= least
