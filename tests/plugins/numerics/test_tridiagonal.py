import numpy as np
import pytest
from scipy import sparse

from bakeoff_plugins.numerics.tridiagonal import factored_eigh
from bakeoff_plugins.reducers import lda


def test_the_factors_multiply_as_the_eigenvectors_would():
    X = np.random.default_rng(0).normal(size=(90, 70))
    values, factored = factored_eigh(X.T @ X)
    vectors = factored @ np.eye(70)
    np.testing.assert_allclose(values, np.linalg.svd(X, compute_uv=False) ** 2)
    np.testing.assert_allclose(vectors * values @ vectors.T, X.T @ X, atol=1e-10)
    np.testing.assert_allclose(X @ factored[:, :9], X @ vectors[:, :9], atol=1e-12)
    np.testing.assert_allclose(sparse.csr_array(X) @ factored, X @ vectors, atol=1e-12)


@pytest.mark.parametrize("shrinkage", ["auto", 0])
@pytest.mark.parametrize("width", [820, 1000])
def test_lda_on_large_data_is_the_same_as_with_whole_eigenvectors(width, shrinkage, monkeypatch):
    random, labels = np.random.default_rng(0), np.arange(900) % 4
    X = random.normal(size=(900, width)) + 0.2 * random.normal(size=(4, width))[labels]
    assert not isinstance(lda.whole_basis(X, 4).vectors, np.ndarray)
    factored = lda.LDA(shrinkage=shrinkage).fit(X, labels)
    monkeypatch.setattr(lda, "factored_eigh", lda.descending_eigh)
    whole = lda.LDA(shrinkage=shrinkage).fit(X, labels)
    assert factored.shrinkage_ == pytest.approx(whole.shrinkage_)
    np.testing.assert_allclose(factored.components_, whole.components_, atol=1e-7)
