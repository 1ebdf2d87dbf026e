import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group

from bakeoff_plugins.numerics.neighbours import nearest_rows

seeds = st.integers(0, 2**32 - 1)


def by_sorting(queries, rows, count, metric="sqeuclidean"):
    return cdist(queries, rows, metric).argsort(axis=1, kind="stable")[:, :count]


@given(
    seeds,
    st.sampled_from([1, 2, 7, 600, 1100]),
    st.sampled_from([1, 2, 6, 9, 30, 70]),
    st.sampled_from([1e-40, 1, 1e40]),
    st.sampled_from([0, 1e4, 1e10]),
)
def test_nearest_rows_are_those_of_a_full_sort(seed, width, count, scale, offset):
    queries, rows = scale * np.random.default_rng(seed).normal(offset, size=(2, 160, width))
    assert (nearest_rows(queries, rows, count) == by_sorting(queries, rows, count)).all()
    assert (
        nearest_rows(queries, rows, count, "cityblock") == by_sorting(queries, rows, count, "cityblock")
    ).all()


@given(seeds, st.sampled_from([2, 6, 40]), st.sampled_from([1, 2, 5, 12, 45]))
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


@pytest.mark.parametrize("count", [2, 10])
def test_outliers_do_not_spoil_the_search(count):
    X = np.random.default_rng(0).normal(size=(300, 4))
    X[::7, 0] = 1e10
    ordinary = X[:, 0] < 1e10
    assert (nearest_rows(X + 0.1, X, count) == by_sorting(X + 0.1, X, count))[ordinary].all()
    assert (nearest_rows(X + 0.1, X, count) == by_sorting(X + 0.1, X, count)).mean() > 0.95


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize(("width", "count"), [(1, 1), (3, 5), (3, 200), (8, 3)])
def test_repeated_rows_come_in_index_order(width, count, metric):
    queries, rows = np.random.default_rng(0).integers(0, 2, (2, 900, width)).astype(float)
    assert (nearest_rows(queries, rows, count, metric) == by_sorting(queries, rows, count, metric)).all()


def test_a_large_tree_answers_each_query_in_its_place():
    queries, rows = np.split(np.random.default_rng(0).normal(size=(21_000, 2)), [200])
    assert (nearest_rows(queries, rows, 3) == by_sorting(queries, rows, 3)).all()


def test_no_queries_have_no_neighbours():
    assert nearest_rows(np.empty((0, 3)), np.eye(3), 2).shape == (0, 2)
