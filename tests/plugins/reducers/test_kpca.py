import numpy as np
import pytest
from sklearn import decomposition
from sklearn.datasets import make_circles
from sklearn.linear_model import RidgeClassifier

from bakeoff_plugins.reducers.kpca import KernelPCA


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_equals_scikit_learn(kernel):
    X, new = np.random.default_rng(0).normal(1, size=(2, 40, 6))
    ours, oracle = (kind(5, kernel=kernel, gamma=0.1).fit(X) for kind in (KernelPCA, decomposition.KernelPCA))
    np.testing.assert_allclose(ours.transform(new), oracle.transform(new), atol=1e-9)
    np.testing.assert_allclose(ours.eigenvalues_, oracle.eigenvalues_)


@pytest.mark.parametrize(("kernel", "rank"), [("linear", 2), ("poly", 9)])
def test_components_stop_at_the_rank_of_the_feature_space(kernel, rank):
    X = np.random.default_rng(0).normal(size=(60, 2))
    assert KernelPCA(None, kernel=kernel).fit(X).n_components_ == rank


@pytest.mark.parametrize("count", [200, 100_000])
def test_defaults_unroll_rings_from_a_bounded_number_of_samples(count):
    X, y = make_circles(count, factor=0.4, noise=0.05, shuffle=False, random_state=0)
    reducer = KernelPCA(landmarks=300, random_state=0)
    scores = reducer.fit_transform(X)
    assert RidgeClassifier().fit(scores, y).score(scores, y) > 0.99
    assert len(reducer.landmarks_) == min(count, 300)
