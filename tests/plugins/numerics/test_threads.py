import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from bakeoff_plugins.classifiers.src import SRC
from bakeoff_plugins.numerics.neighbours import nearest_rows
from bakeoff_plugins.numerics.threads import cores, in_parallel, one_blas_thread
from bakeoff_plugins.reducers.covpca import CovPCA
from bakeoff_plugins.separators.fastica import FastICA
from bakeoff_plugins.separators.infomax import Infomax

BLOCKS = [slice(start, start + 1) for start in range(200)]


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_runs_are_the_same_and_in_order_on_any_number_of_cores():
    with threadpool_limits(1):
        alone = in_parallel(lambda run: (run, threading.current_thread()), BLOCKS)
    with threadpool_limits(2):
        together = in_parallel(lambda run: (run, threading.current_thread()), BLOCKS)
        assert blas_threads() == {2}
    assert [run for run, _ in alone] == [run for run, _ in together]
    assert [block for run, _ in together for block in run] == BLOCKS
    assert {thread for _, thread in alone} == {threading.current_thread()}
    assert threading.current_thread() not in {thread for _, thread in together}


def test_errors_and_numpys_error_state_cross_the_threads():
    with threadpool_limits(2), np.errstate(divide="raise"):
        with pytest.raises(FloatingPointError):
            in_parallel(lambda run: np.ones(1) / 0, BLOCKS)
        assert blas_threads() == {2}


def test_holds_that_overlap_give_the_threads_back():
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2):
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert (blas_threads(), cores()) == ({1}, 2)
        second.__exit__(None, None, None)
        assert blas_threads() == {2}


@pytest.mark.parametrize(
    "answer",
    [
        lambda X: FastICA().fit_transform(X),
        lambda X: Infomax().fit_transform(X),
        lambda X: CovPCA(3).fit_transform(X),
        lambda X: nearest_rows(X[:2100], X[-9000:], 3),
    ],
)
def test_answers_do_not_depend_on_the_cores(answer):
    random = np.random.default_rng(0)
    X = random.laplace(size=(300_000, 8)) @ random.normal(size=(8, 8))
    with threadpool_limits(1):
        alone = answer(X)
    with threadpool_limits(2):
        np.testing.assert_array_equal(answer(X), alone)


@pytest.mark.parametrize("atoms", [100, 900])  # with a Gram matrix, and without
def test_sparse_codes_do_not_depend_on_the_cores(atoms):
    X = np.random.default_rng(0).normal(size=(atoms + 101, 12))
    model = SRC().fit(X[:atoms], np.arange(atoms) % 4)
    with threadpool_limits(1):
        alone = model.codes(X[atoms:]).toarray()
    with threadpool_limits(2):
        np.testing.assert_allclose(model.codes(X[atoms:]).toarray(), alone, atol=1e-10)
