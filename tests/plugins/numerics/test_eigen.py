import numpy as np
import pytest

from bakeoff_plugins.numerics.eigen import component_count, descending_eigh, numerical_rank, signs
from bakeoff_plugins.numerics.principal import principal_axes


def test_the_largest_entry_decides_the_sign_and_the_first_of_a_tie():
    rows = np.array([[1, -2], [-1, 2], [-1, 1 + 1e-12], [1, -1 - 1e-12], [0, 0], [-1, -2]])
    assert signs(rows).tolist() == [-1, 1, -1, 1, 1, -1]


def test_rank_leaves_out_rounding_error_and_what_is_under_the_floor():
    spectrum = np.array([1, 1e-6, 1e-13, 1e-16, -1e-16])
    assert [numerical_rank(spectrum), numerical_rank(spectrum, 1e-9), numerical_rank(np.zeros(3))] == [
        3,
        2,
        0,
    ]


@pytest.mark.parametrize(
    ("asked", "count"), [(None, 3), (2, 2), (9, 3), (0.1, 1), (0.7, 1), (0.9, 2), (0.91, 3)]
)
def test_a_share_that_is_met_exactly_is_enough(asked, count):
    assert component_count(asked, np.array([0.7, 0.2, 0.1])) == count


@pytest.mark.parametrize("shape", [(20, 9000), (9000, 20)])
def test_axes_are_the_singular_vectors(shape):
    X = np.random.default_rng(0).normal(size=shape)
    left, singular, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    axes = principal_axes(X, 5)
    np.testing.assert_allclose(np.abs(axes.scores_of(X)), np.abs(left * singular)[:, :5], atol=1e-9)
    np.testing.assert_allclose(axes.scores_of(X), (X - X.mean(axis=0)) @ axes.components.T, atol=1e-9)
    assert axes.total_variance == pytest.approx(X.var(axis=0, ddof=1).sum())


@pytest.mark.parametrize("scale", [0, 1e-200, -1, 1e200])
@pytest.mark.parametrize("size", [255, 256])
def test_every_eigenvalue_comes_in_order_with_its_vector(size, scale):
    X = np.random.default_rng(0).normal(size=(size - 9, size))
    values, vectors = descending_eigh(scale * (X.T @ X))
    close = {"rtol": 0, "atol": 1e-10 * abs(scale)}
    np.testing.assert_allclose(values, np.linalg.eigvalsh(scale * (X.T @ X))[::-1], **close)
    np.testing.assert_allclose(vectors * values @ vectors.T, scale * (X.T @ X), **close)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(size), atol=1e-12)
