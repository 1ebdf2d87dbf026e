import numpy as np
import pytest
from scipy.linalg import sqrtm
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from bakeoff_plugins.classifiers.rbf import RBF

X, y = (part[:600] for part in load_digits(return_X_y=True))


def test_with_every_sample_a_centre_it_is_kernel_ridge():
    peer = KernelRidge(alpha=0.2, kernel="rbf", gamma=np.log(2) / 30**2).fit(X[:400], np.eye(10)[y[:400]])
    ours = RBF(spread=30, ridge=0.2).fit(X[:400], y[:400])
    np.testing.assert_allclose(ours.decision_function(X[400:]), peer.predict(X[400:]), atol=1e-7)


def test_with_fewer_centres_it_solves_the_penalised_least_squares_problem():
    X, y = make_blobs(3000, 5, centers=3, cluster_std=4, random_state=0)
    model = RBF(spread=6, ridge=0.3, centers=30).fit(X, y)
    H, K = (rbf_kernel(rows, model.centers_, gamma=np.log(2) / 36) for rows in (X, model.centers_))
    targets = np.vstack([np.eye(3)[y], np.zeros((30, 3))])
    weights = np.linalg.lstsq(np.vstack([H, sqrtm(0.3 * K)]), targets)[0]
    np.testing.assert_allclose(model.decision_function(X), H @ weights, atol=1e-5)


def test_a_rare_class_gets_centres_and_the_seed_fixes_them():
    X, y = make_blobs([2000, 3], centers=[[0, 0], [9, 9]], random_state=0)
    first, again, other = (RBF(centers=10, random_state=seed).fit(X, y) for seed in (1, 1, 2))
    assert first.score(X, y) == 1
    assert np.array_equal(first.centers_, again.centers_)
    assert not np.array_equal(first.centers_, other.centers_)


@pytest.mark.parametrize(("centers", "error"), [(None, 1e-6), (250, 0.2)])  # a draw may miss a sample
def test_duplicates_need_no_ridge(centers, error):
    model = RBF(ridge=0, centers=centers).fit(np.tile(X[:100], (3, 1)), np.tile(y[:100], 3))
    np.testing.assert_allclose(model.decision_function(X[:100]), np.eye(10)[y[:100]], atol=error)


def test_where_every_unit_is_silent_the_nearest_decides():
    model = RBF(spread=0.01).fit([[0], [1], [2]], list("abc"))
    assert model.predict([[-5], [1.2], [1.4], [90]]).tolist() == list("abbc")


def test_a_stand_in_for_missing_values_spoils_nothing():
    X, y = load_iris(return_X_y=True)
    X[::11, 1] = -9_999_999_999
    assert RBF().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9


@pytest.mark.parametrize("bad", [{"spread": 0}, {"spread": "wide"}, {"ridge": -1}, {"centers": 0}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        RBF(**bad).fit(X, y)
