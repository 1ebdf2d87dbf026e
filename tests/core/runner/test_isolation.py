import os
import signal
import threading

import pytest
from sklearn.neighbors import NearestCentroid

import bakeoff
from tests.cluster import wait_for
from tests.command import is_gone, repeated, scores, start

WINE = ("classify", "wine", "--repeats", 2, "--format", "json")
CLASSIFIER_FAULTS = {
    "centroid:fault=raise": ("failed", "in fit: ValueError: half finished"),
    "centroid:late=raise": ("failed", "in predict: ValueError: half finished"),
    "centroid:fault=exit": ("failed", "sys.exit(3)"),
    "centroid:fault=abort": ("failed", "ended its process with status 0"),
    "centroid:fault=segfault": ("failed", "SIGSEGV"),
    "centroid:late=segfault": ("failed", "in predict crashed"),
    "centroid:fault=hang": ("timeout", "took over 2 s"),
    "centroid:fault=nan": ("failed", "NaN"),
    "centroid:fault=shape": ("failed", "wrong shape"),
    "centroid:fault=label": ("failed", "'who?'"),
}
REDUCER_FAULTS = {"raise": "half finished", "segfault": "SIGSEGV", "nan": "NaN", "shape": "wrong shape"}


def test_each_failing_classifier_costs_only_its_own_rows(cli, faulty, trace):
    shared = (*WINE, "--plugin", faulty, "-r", "covpca", "-k", 5)
    clean = cli(*shared, "-c", "knn", "-c", "centroid").rows
    field = repeated("-c", ["knn", *CLASSIFIER_FAULTS, "centroid"])
    rows = cli(*shared, *field, "--timeout", 2, status=1, env=trace.env).rows

    assert scores([rows[0], rows[-1]]) == scores(clean)
    for row in rows[1:-1]:
        status, reason = CLASSIFIER_FAULTS[row["classifier"]]
        assert (row["status"], row["splits"], row["accuracy"], row["p_value"]) == (status, 0, None, None)
        assert reason in row["message"]
        assert "0 of 2 splits finished" in row["message"]
    assert len(trace.pids("child")) == 2
    wait_for(lambda: all(map(is_gone, trace.pids("child", "hanging", "fit centroid"))), 5)


def test_each_failing_reducer_costs_only_its_own_rows(cli, faulty):
    field = repeated("-r", [*(f"covpca+leading:fault={fault}" for fault in REDUCER_FAULTS), "covpca+leading"])
    *failed, good = cli(*WINE, "--plugin", faulty, *field, "-c", "knn", status=1).rows
    for row, reason in zip(failed, REDUCER_FAULTS.values(), strict=True):
        assert row["status"] == "failed"
        assert reason in row["message"]
    assert good["status"] == "ok"


def test_smaller_k_are_fitted_alone_when_the_largest_fails(cli, faulty):
    field = repeated("-r", ["leading", "leading:fault=raise:above=4", "leading:fault=segfault:above=4"])
    rows = cli(*WINE, "--plugin", faulty, *field, "-k", "2,4,6,8", "-c", "knn", status=1).rows
    assert [row["status"] for row in rows] == ["ok"] * 4 + ["ok", "ok", "failed", "failed"] * 2
    for first in (4, 8):
        assert [row["accuracy"] for row in rows[first : first + 2]] == [row["accuracy"] for row in rows[:2]]


def test_a_partial_mean_is_never_ranked(faulty):
    field = ["centroid:fault=sometimes", "sklearn.dummy.DummyClassifier"]
    results = bakeoff.classify("wine", plugin=faulty, reducer="none", classifier=field)
    partial = results.rows[0]
    assert 0 < partial["splits"] < 10
    assert partial["accuracy"] is None
    assert f"{partial['splits']} of 10 splits finished" in partial["message"]
    assert "Best: none + sklearn.dummy.DummyClassifier" in results.table()
    assert not results.ok


@pytest.mark.parametrize("mode", [(), ("--debug",)])
def test_warnings_reach_the_row_once_and_prints_stay_off_stdout(cli, faulty, mode):
    faulty.write_text(faulty.read_text() + "\nprint('noise at import')\nos.write(1, b'more noise')\n")
    ran = cli(*WINE, "--plugin", faulty, "-r", "none", "-c", "centroid:fault=warn,print", *mode)
    assert [row["message"] for row in ran.rows] == ["did not converge", None]
    assert "converge" not in ran.err
    assert "noise from C" in ran.err


def test_debug_lets_the_traceback_through(cli, faulty):
    ran = cli(*WINE, "--plugin", faulty, "-r", "none", "-c", "centroid:fault=raise", "--debug", status=1)
    assert "Traceback" in ran.err
    assert "in misbehave" in ran.err


def test_writing_into_the_input_changes_nobody_else(faulty):
    reducers = ["leading:fault=scribble", "leading", "none"]
    classifiers = ["centroid:fault=scribble", "centroid"]
    results = bakeoff.classify("digits", plugin=faulty, reducer=reducers, classifier=classifiers, repeats=2)
    assert len({row["accuracy"] for row in results.rows}) == 1
    assert results.rows[0]["accuracy"] > 0.8


def test_the_api_survives_a_crash_and_keeps_working(faulty):
    options = {"plugin": faulty, "reducer": "none", "repeats": 1, "jobs": 1}
    rows = bakeoff.classify("iris", classifier=["centroid:fault=segfault", "centroid"], **options).rows
    assert [row["status"] for row in rows] == ["failed", "ok"]
    assert scores(bakeoff.classify("iris", classifier="centroid", **options).rows) == scores(rows[1:])


def test_an_estimator_that_cannot_be_sent_fails_alone():
    stuck = NearestCentroid()
    stuck.lock = threading.Lock()
    rows = bakeoff.classify("iris", reducer="none", classifier=[stuck, "knn"], repeats=2).rows
    assert [row["status"] for row in rows] == ["failed", "ok"]
    assert "cannot be sent to a worker" in rows[0]["message"]


def hanging_run(faulty, trace, *more):
    field = ("-r", "none", "-c", "knn", "-c", "centroid:fault=hang")
    process = start(*WINE, "--plugin", faulty, *field, *more, env=trace.env)
    wait_for(lambda: trace.pids("hanging"))
    return process


def test_workers_do_not_outlive_a_killed_parent(faulty, trace):
    process = hanging_run(faulty, trace)
    process.kill()
    process.communicate(timeout=30)  # returns only when no process holds the pipes
    wait_for(lambda: all(map(is_gone, trace.pids("hanging", "child"))), 5)


def test_ctrl_c_stops_the_workers_and_keeps_what_was_finished(cli, faulty, trace, tmp_path):
    process = hanging_run(faulty, trace, "--out", tmp_path / "run", "--jobs", 1)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    _, err = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "Traceback" not in err
    wait_for(lambda: all(map(is_gone, trace.pids("hanging", "child"))), 5)

    knn, hung = cli("report", tmp_path / "run", "--format", "json", status=1).rows
    assert (knn["splits"], hung["splits"], knn["accuracy"]) == (1, 0, None)
    assert "has not finished" in knn["message"]
