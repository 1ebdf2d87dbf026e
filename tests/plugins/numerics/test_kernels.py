import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels

from bakeoff_plugins.numerics.kernels import KERNELS, Kernel


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("width", [3, 150])
def test_every_form_equals_scikit_learn(name, width):
    random = np.random.default_rng(0)
    A, B, weights = (
        random.normal(size=(700, width)),
        random.normal(size=(600, width)),
        random.random((600, 2)),
    )
    kernel = Kernel(name, 1 / width, 4, 0.5)

    def expected(rows):
        return pairwise_kernels(rows, B, name, filter_params=True, gamma=1 / width, degree=4, coef0=0.5)

    np.testing.assert_allclose(kernel.matrix(A, B), expected(A), atol=1e-10)
    np.testing.assert_allclose(kernel.expand(A, B, weights), expected(A) @ weights, atol=1e-9)
    np.testing.assert_allclose(np.triu(kernel.upper_triangle(B)), np.triu(expected(B)), atol=1e-10)


def test_the_gaussian_ignores_a_large_offset():
    X = np.random.default_rng(0).integers(0, 4, (40, 3)).astype(float)
    np.testing.assert_allclose(Kernel().matrix(X + 1e12, X + 1e12), Kernel().matrix(X, X), atol=1e-14)
