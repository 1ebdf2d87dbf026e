import numpy as np
import pytest

from bakeoff_plugins.reducers.covpca import CovPCA
from bakeoff_plugins.reducers.svdpca import SvdPCA


@pytest.mark.parametrize(("count", "width"), [(40, 300), (30_000, 9)])
def test_stays_accurate_where_the_covariance_cannot(count, width):
    rng, singular = np.random.default_rng(0), np.logspace(0, -8, 9)
    left = np.linalg.qr(np.c_[np.ones(count), rng.normal(size=(count, 9))])[0][:, 1:]
    axes = np.linalg.qr(rng.normal(size=(width, 9)))[0].T
    X = left * singular @ axes

    fitted = SvdPCA().fit(X)
    np.testing.assert_allclose(np.sqrt(fitted.explained_variance_ * (count - 1)), singular, rtol=1e-6)
    np.testing.assert_allclose(np.abs(fitted.components_ @ axes.T), np.eye(9), atol=1e-6)
    np.testing.assert_allclose(fitted.components_ @ fitted.components_.T, np.eye(9), atol=1e-13)
    np.testing.assert_allclose(SvdPCA(2).fit(X).components_, fitted.components_[:2], atol=1e-12)
    assert CovPCA().fit(X).n_components_ < 9
