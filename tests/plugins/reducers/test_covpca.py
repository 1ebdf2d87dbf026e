"""Exact PCA. `svdpca` has the same definition, so it takes the same tests."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from bakeoff_plugins.reducers.covpca import CovPCA
from bakeoff_plugins.reducers.svdpca import SvdPCA

pytestmark = pytest.mark.parametrize("pca", [CovPCA, SvdPCA])


@given(st.integers(5, 40), st.integers(4, 40), st.sampled_from([1, 3, 0.5, 0.9]), st.booleans())
def test_equals_scikit_learn(pca, count, width, n_components, whiten):
    X, new = np.split(np.random.default_rng(count).normal(2, size=(count + 5, width)), [count])
    ours, oracle = (
        pca(n_components, whiten).fit(X),
        PCA(n_components, whiten=whiten, svd_solver="full").fit(X),
    )
    for attribute in "components_", "explained_variance_", "explained_variance_ratio_", "mean_":
        np.testing.assert_allclose(getattr(ours, attribute), getattr(oracle, attribute), atol=1e-9)
    scores = oracle.transform(new)
    np.testing.assert_allclose(ours.transform(new), scores, atol=1e-9)
    np.testing.assert_allclose(ours.inverse_transform(scores), oracle.inverse_transform(scores), atol=1e-9)


def test_centres_first(pca):
    components = pca().fit([[10001, 10000], [10000, 10001]]).components_
    np.testing.assert_allclose(components, np.array([[1, -1]]) / np.sqrt(2))


@pytest.mark.parametrize("shape", [(12, 30), (30, 12)])
def test_skip_drops_leading_components_and_a_share_is_of_the_rest(pca, shape):
    X = np.random.default_rng(0).normal(size=shape)
    whole = pca().fit_transform(X)
    np.testing.assert_allclose(pca(4, skip=2).fit_transform(X), whole[:, 2:6], atol=1e-10)
    shares = np.cumsum(whole.var(axis=0)[2:]) / whole.var(axis=0)[2:].sum()
    assert pca(0.7, skip=2).fit(X).n_components_ == np.argmax(shares >= 0.7) + 1


@pytest.mark.parametrize("shape", [(1, 4), (3, 50), (50_000, 3)])
def test_constant_data_gives_one_zero_column(pca, shape):
    scores = pca(whiten=True).fit_transform(np.full(shape, 0.1))
    np.testing.assert_allclose(scores, np.zeros((shape[0], 1)), atol=1e-15)


def errors(classifier, reducer, X, y, train):
    classifier.fit(reducer.fit_transform(X[train]), y[train])
    return np.sum(classifier.predict(reducer.transform(X[~train])) != y[~train])


@pytest.mark.parametrize(("k", "by_knn", "by_svm"), [(10, 16, 12), (20, 14, 9), (50, 10, 6), (150, 13, 6)])
def test_errors_on_alternate_faces(pca, orl, k, by_knn, by_svm):
    X, y, shots = orl
    assert errors(KNeighborsClassifier(1), pca(k), X, y, shots % 2 == 0) == by_knn
    assert errors(SVC(C=10), pca(k), X, y, shots % 2 == 0) == by_svm


def test_errors_on_the_first_faces(pca, orl):
    X, y, shots = orl
    assert errors(KNeighborsClassifier(1), pca(50), X, y, shots < 7) == 5
    assert errors(KNeighborsClassifier(1), by_share := pca(0.9), X, y, shots < 5) == 23
    assert by_share.n_components_ == 71
