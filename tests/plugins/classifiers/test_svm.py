import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from bakeoff_plugins.classifiers.svm import SVM
from bakeoff_plugins.numerics import margins

X, y = load_digits(return_X_y=True)


def assert_same_as_svc(train, labels, test, **settings):
    ours, peer = SVM(**settings).fit(train, labels), SVC(**{"C": 10, **settings}).fit(train, labels)
    assert (ours.predict(test) == peer.predict(test)).all()
    return ours, peer


@pytest.mark.parametrize(
    "settings",
    [{}, {"C": 0.3}, {"gamma": "auto"}, {"kernel": "linear"}, {"kernel": "poly", "degree": 2, "coef0": 1}],
)
@pytest.mark.parametrize("train", [400, 1500])
def test_the_same_machine_as_svc(settings, train):
    narrow = X[:, 18:22] / 16 if train > 1000 else X / 16  # long and narrow, libsvm computes the kernel
    ours, peer = assert_same_as_svc(narrow[:train], y[:train], narrow[train:], **settings)
    assert ours.converged_
    assert ours.n_iter_ <= 1.2 * peer.n_iter_.max()


@given(st.integers(0, 999), st.integers(2, 9), st.integers(1, 6), st.sampled_from([0.1, 10]))
def test_overlapping_classes_with_tied_votes(seed, classes, width, C):
    X, y = make_blobs(300, width, centers=classes, cluster_std=8, random_state=seed)
    assert_same_as_svc(X[:60], y[:60], X[60:], C=C)


@pytest.mark.parametrize("classes", [2, 10])
def test_scores_equal_svc_s_but_for_the_winner_of_a_tied_vote(classes):
    ours, peer = assert_same_as_svc(X[:500], y[:500] % classes, X[500:])
    expected = peer.decision_function(X[500:])
    clear = expected.argmax(axis=1) == peer.predict(X[500:]) if classes > 2 else slice(None)
    np.testing.assert_allclose(ours.decision_function(X[500:])[clear], expected[clear], atol=1e-6)


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_rounding_does_not_steer_the_solver(kernel):
    train = X[:300] / 7
    shaken = train * np.random.default_rng(0).normal(1, 1e-14, train.shape)
    first, second = (SVM(kernel=kernel).fit(A, y[:300]).decision_function(train) for A in (train, shaken))
    np.testing.assert_allclose(first, second, atol=1e-7)


def test_large_wide_sets_are_solved_in_groups_of_classes(monkeypatch):
    for name, value in {"MOST_ROWS": 300, "GROUP_ROWS": 100, "WIDE": 50}.items():
        monkeypatch.setattr(margins, name, value)
    ours, peer = assert_same_as_svc(X[:700], y[:700], X[700:])
    assert (ours.support_ == peer.support_).all()


def test_a_sample_that_no_kernel_reaches_gets_svc_s_label():
    assert_same_as_svc(np.eye(4), np.arange(4), np.full((1, 4), 1e3))


def test_the_linear_machine_survives_a_large_offset():
    near, far = (SVM(kernel="linear").fit(A[:300], y[:300]).predict(A[300:]) for A in (X, X + 1e8))
    assert np.mean(near == far) > 0.995


def test_the_cap_is_reported_once():
    with pytest.warns(ConvergenceWarning, match="svm reached max_iter") as caught:
        model = SVM(max_iter=5).fit(X[:200], y[:200])
    assert (len(caught), model.converged_, model.n_iter_) == (1, False, 5)


@pytest.mark.parametrize(
    "bad",
    [{"C": 0}, {"kernel": "sigmoid"}, {"gamma": "big"}, {"degree": 0}, {"coef0": "x"}, {"max_iter": -1}],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        SVM(**bad).fit(X, y)
