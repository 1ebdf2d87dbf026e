import os
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe

import numpy as np
import pytest

import bakeoff
from bakeoff.runner import bulk, processes

LABELS = np.arange(300) % 3
LARGE = np.random.default_rng(0).normal(LABELS[:, None] / 10, 1, (300, 1001))  # two pieces and a part


def compare(classifier="knn", **options):
    results = bakeoff.classify((LARGE, LABELS), reducer="none", classifier=classifier, repeats=2, **options)
    return results.rows


def test_arrays_arrive_whole_and_only_large_ones_leave_the_pickle():
    arrays = [LARGE, LARGE.T, LARGE[:, ::2], LABELS, LARGE.astype(np.float32), np.empty(0)]
    sent, (ours, theirs) = bulk.Bulk(), Pipe()
    packed = pickle.dumps(arrays, 5, buffer_callback=sent)
    assert sent.sizes == [LARGE.nbytes, LARGE.nbytes, LARGE.nbytes // 2]
    with ours, theirs, ThreadPoolExecutor() as pool:
        pool.submit(sent.send, ours)
        received = pickle.loads(packed, buffers=bulk.receive(theirs, sent.sizes))
    for array, copy in zip(arrays, received, strict=True):
        np.testing.assert_array_equal(copy, array, strict=True)
        assert copy.flags.writeable


def test_the_worker_that_replaces_a_crashed_one_gets_the_data_too():
    class Crash:
        def fit(self, X, y):
            os._exit(3)

        def predict(self, X):
            return LABELS[: len(X)]

    crashed, survivor = compare([Crash, "knn"], jobs=1)
    assert crashed["status"] == "failed"
    assert survivor["accuracy"] == compare(debug=True)[0]["accuracy"]


def test_a_worker_left_with_half_its_data_is_not_used_again(monkeypatch):
    def interrupted(self, connection):
        connection.send_bytes(self.views[0][: bulk.PIECE])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(bulk.Bulk, "send", interrupted)
        compare(jobs=1)
    assert compare(jobs=1)[0]["accuracy"] == compare(debug=True)[0]["accuracy"]


@pytest.mark.parametrize("fault", ["killed", "no memory"])
def test_a_worker_that_cannot_take_its_data_fails_the_rows(monkeypatch, fault):
    send, start = bulk.Bulk.send, processes.take
    taken = []

    def send_to_the_dead(self, connection):
        os.kill(taken[-1].process.pid, signal.SIGKILL)
        send(self, connection)

    if fault == "killed":
        monkeypatch.setattr(processes, "take", lambda code: taken.append(start(code)) or taken[-1])
        monkeypatch.setattr(bulk.Bulk, "send", send_to_the_dead)
    else:
        monkeypatch.setattr(bulk.Bulk, "sizes", [2**60])
    (row,) = compare(jobs=1)
    assert row["status"] == "failed"
    assert "a worker that was starting" in row["message"]
