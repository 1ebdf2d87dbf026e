import os

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from threadpoolctl import threadpool_info

import bakeoff
from tests.command import repeated, scores


def test_each_prefix_is_fitted_once_and_a_nested_reducer_at_its_largest_k(cli, faulty, trace):
    study = ("classify", "wine", "--plugin", faulty, "--repeats", 3, "-r", "leading", "-r", "leading+lda")
    study += ("-k", "3,9,5", "-c", "centroid:tag=1,2", "--noise", "none,10,0", "--format", "json")
    shared = cli(*study, env=trace.env).rows
    assert trace.lines("fit leading") == ["fit leading 9"] * 3
    assert len(trace.lines("fit centroid")) == 3 * 2 * 3 * 2  # once for all three levels of noise

    trace.clear()
    alone = cli(*study, "--no-share", env=trace.env).rows
    assert len(trace.lines("fit leading")) == 3 * 2 * 3 * 2
    assert scores(alone) == scores(shared)


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_one_splits_branches_use_every_core_without_fitting_their_stem_again(cli, faulty, trace):
    study = (
        "classify",
        "wine",
        "--plugin",
        faulty,
        "--repeats",
        1,
        "-r",
        "leading",
        "-k",
        "3,9",
        "--jobs",
        2,
    )
    study += ("-c", "centroid:pause=0.2:tag=1,2,3", "-c", "centroid:fault=segfault", "--format", "json")
    rows = cli(*study, env=trace.env, status=1).rows
    assert trace.lines("fit leading") == ["fit leading 9"]
    assert len(set(trace.lines("fit centroid")[:3])) == 2  # before the crash brings a third process
    assert scores(rows) == scores(cli(*study, "--no-share", status=1).rows)


def test_a_stateless_stage_is_computed_once_for_all_splits(cli, faulty, trace):
    study = ("classify", "digits", "--plugin", faulty, "-r", "squares+covpca", "-k", 9, "-c", "knn")
    study += ("--repeats", 4, "--noise", "none,5", "--format", "json", "--jobs", 1)
    shared = cli(*study, env=trace.env).rows
    assert trace.lines("square") == ["square 1797", *["square 896"] * 4]  # the damaged test parts differ
    assert scores(cli(*study, "--no-share").rows) == scores(shared)


def test_scores_do_not_depend_on_jobs_sharing_order_or_company(cli):
    reducers, classifiers = ["covpca", "svdpca", "ccipca", "lda"], ["knn", "bp", "rbf", "svm", "src", "som"]

    def errors(reducers, classifiers, *more, k="6,20"):
        field = (*repeated("-r", reducers), *repeated("-c", classifiers), "-k", k)
        rows = cli(
            "classify", "digits", "--train", 15, "--repeats", 2, *field, *more, "--format", "json"
        ).rows
        return {(r["reducer"], r["k"], r["classifier"]): (r["errors"], r["errors_sd"]) for r in rows}

    whole = errors(reducers, classifiers)
    assert len(whole) == 48
    assert errors(reducers[::-1], classifiers[::-1], "--jobs", 1) == whole
    assert errors(reducers, classifiers, "--no-share") == whole
    assert errors(["ccipca"], ["bp"], k="6").items() <= whole.items()
    assert errors(["ccipca"], ["bp"], "--seed", 1, k="6").items().isdisjoint(whole.items())


def test_the_command_and_the_api_agree(cli):
    rows = cli("classify", "wine", "-r", "ccipca", "-c", "bp", "-k", "2,4", "--format", "json").rows
    assert scores(bakeoff.classify("wine", reducer="ccipca", classifier="bp", k=[2, 4]).rows) == scores(rows)


class Informant(BaseEstimator):
    def fit(self, X, y):
        threads = max(pool["num_threads"] for pool in threadpool_info())
        raise RuntimeError(f"{os.getpid()} {threads}")

    def predict(self, X):
        return np.zeros(len(X))


def informed(**options):
    message = bakeoff.classify("iris", reducer="none", classifier=Informant(), **options).rows[0]["message"]
    return tuple(map(int, message.partition("RuntimeError: ")[2].partition(";")[0].split()))


def test_the_api_keeps_its_workers_between_calls():
    assert informed(repeats=1)[0] == informed(repeats=1)[0] != os.getpid()


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_processes_times_threads_stays_within_the_cores():
    assert informed(jobs=2, repeats=2)[1] == 1
    assert informed(jobs=1, repeats=10)[1] == 1
    assert informed(jobs=2, repeats=1)[1] == 2


def test_fit_time_counts_shared_stages_in_full(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("bakeoff.runner.guard.time.perf_counter", lambda: clock[0])

    class Slow(BaseEstimator):
        def __init__(self, seconds):
            self.seconds = seconds

        def fit(self, X, y):
            clock[0] += self.seconds
            self.label_ = y[0]
            return self

        def transform(self, X):
            return X

        def predict(self, X):
            return np.full(len(X), self.label_)

    rows = bakeoff.classify("iris", reducer=Slow(5), classifier=[Slow(1), Slow(2)], debug=True).rows
    assert [row["fit_s"] for row in rows] == pytest.approx([6, 7])
