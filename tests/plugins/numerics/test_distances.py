import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from scipy.stats import ortho_group

from bakeoff_plugins.numerics.distances import median_distance, row_blocks, squared_distances
from bakeoff_plugins.numerics.neighbours import nearest_rows

seeds = st.integers(0, 2**32 - 1)


def by_sorting(queries, rows, count, metric="sqeuclidean"):
    return cdist(queries, rows, metric).argsort(axis=1, kind="stable")[:, :count]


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
    assert (nearest_rows(X + 0.1, X, 2) == by_sorting(X + 0.1, X, 2)).mean() > 0.95
    assert median_distance(X) == pytest.approx(np.median(pdist(X)), rel=0.01)


@given(
    seeds,
    st.sampled_from([1, 2, 7, 600, 1100]),
    st.integers(1, 6),
    st.sampled_from([1e-40, 1, 1e40]),
    st.sampled_from([0, 1e4, 1e10]),
)
def test_nearest_rows_are_those_of_a_full_sort(seed, width, count, scale, offset):
    queries, rows = scale * np.random.default_rng(seed).normal(offset, size=(2, 160, width))
    assert (nearest_rows(queries, rows, count) == by_sorting(queries, rows, count)).all()
    assert (
        nearest_rows(queries, rows, count, "cityblock") == by_sorting(queries, rows, count, "cityblock")
    ).all()


@given(seeds, st.sampled_from([2, 6, 40]), st.integers(1, 5))
def test_ties_go_to_the_first_row_also_after_a_rotation(seed, width, count):
    queries, rows = np.random.default_rng(seed).integers(0, 3, (2, 200, width)).astype(float)
    turn = ortho_group.rvs(width, random_state=seed)
    assert (nearest_rows(queries @ turn, rows @ turn, count) == by_sorting(queries, rows, count)).all()


def test_differences_too_fine_for_float32_still_count():
    random = np.random.default_rng(0)
    rows = np.repeat(random.normal(size=(10, 8)), 10, axis=0) + random.normal(0, 1e-7, (100, 8))
    queries = random.normal(size=(50, 8))
    assert (nearest_rows(queries, rows, 2) == by_sorting(queries, rows, 2)).all()


def test_all_rows_can_be_asked_for_and_a_query_may_be_beyond_float32():
    rows = np.array([[0.0, 1], [5, 0], [2, 2]])
    assert nearest_rows(np.array([[4.0, 0]]), rows, 3).tolist() == [[1, 2, 0]]
    assert nearest_rows(np.array([[1e60, -1e60], [4, 0]]), rows).tolist() == [
        [0],
        [1],
    ]  # a tie, at that range


def test_the_search_never_holds_the_whole_matrix():
    X = np.random.default_rng(0).normal(size=(8000, 10))
    tracemalloc.start()
    nearest = nearest_rows(X, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (nearest[:, 0] == np.arange(8000)).all()
    assert peak < 10e6


def test_median_distance_passes_over_duplicates():
    X = np.random.default_rng(0).normal(7, size=(30, 5))
    assert median_distance(X) == pytest.approx(np.median(pdist(X)))
    assert median_distance(np.array([[0.1, 0.3]] * 20 + [[3.1, 4.3]])) == pytest.approx(5)
    assert median_distance(np.array([[0.1, 0.3]] * 9000 + [[3.1, 4.3]])) == pytest.approx(5)
    assert median_distance(np.full((9, 2), 0.1)) == 1
