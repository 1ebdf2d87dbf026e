import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from bakeoff_plugins.numerics.distances import median_distance, row_blocks, squared_distances


@given(st.integers(0, 5000), st.integers(0, 10**8), st.integers(0, 10**4))
def test_blocks_cover_each_row_once_in_bounded_memory(rows, length, columns):
    blocks = [range(rows)[block] for block in row_blocks(rows, length, columns)]
    assert [row for block in blocks for row in block] == list(range(rows))
    assert all(len(block) == 1 or len(block) * length <= 2**22 for block in blocks)


@pytest.mark.parametrize("width", [1, 5, 200])
@pytest.mark.parametrize("offset", [0, 3, 1e9])
def test_distances_keep_their_digits_far_from_the_origin(width, offset):
    A, B = np.random.default_rng(0).normal(offset, size=(2, 60, width))
    np.testing.assert_allclose(squared_distances(A, B), cdist(A, B, "sqeuclidean"), rtol=1e-11, atol=1e-12)
    assert squared_distances(A, A).min() >= 0


@pytest.mark.filterwarnings("ignore:overflow")
def test_distances_that_would_overflow_are_refused():
    with pytest.raises(ValueError, match="too large"):
        squared_distances(1e200 * np.eye(3), np.eye(3))


def test_outliers_spoil_neither_the_other_distances_nor_their_own():
    X = np.random.default_rng(0).normal(size=(50, 4))
    X[::7, 0] = 1e10
    np.testing.assert_allclose(squared_distances(X, X), cdist(X, X, "sqeuclidean"), rtol=1e-9, atol=1e-12)
    assert median_distance(X) == pytest.approx(np.median(pdist(X)), rel=0.01)


def test_median_distance_passes_over_duplicates():
    X = np.random.default_rng(0).normal(7, size=(30, 5))
    assert median_distance(X) == pytest.approx(np.median(pdist(X)))
    assert median_distance(np.array([[0.1, 0.3]] * 20 + [[3.1, 4.3]])) == pytest.approx(5)
    assert median_distance(np.array([[0.1, 0.3]] * 9000 + [[3.1, 4.3]])) == pytest.approx(5)
    assert median_distance(np.full((9, 2), 0.1)) == 1
