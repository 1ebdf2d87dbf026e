import signal
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest

from bakeoff import Picture
from bakeoff.report.archive import Archive
from bakeoff.runner.store import FILE, Store


def test_a_commit_that_ctrl_c_cut_short_can_be_repeated(tmp_path):
    class Interrupted(list):
        def clear(self):
            raise KeyboardInterrupt

    with Store(tmp_path, create=True) as store:
        store._waiting = Interrupted()
        Archive(store, "", {}, []).exhibit(0, [Picture("eye", np.eye(2))])
        with pytest.raises(KeyboardInterrupt):
            store.commit()
        store._waiting = list(store._waiting)
    with Store(tmp_path, create=False) as store:
        assert store.read("SELECT count(*) FROM exhibits") == [(1,)]


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_locked_store_is_waited_for_until_ctrl_c(tmp_path, interrupted):
    store = Store(tmp_path, create=True)
    store.write("INSERT OR REPLACE INTO files VALUES ('a', 'b', 'c')")
    with closing(sqlite3.connect(tmp_path / FILE, check_same_thread=False)) as other:
        other.execute("BEGIN EXCLUSIVE")
        if interrupted:
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            before = signal.signal(signal.SIGINT, signal.default_int_handler)
            with pytest.raises(KeyboardInterrupt), store:
                store.commit()
            signal.signal(signal.SIGINT, before)
        else:
            threading.Timer(0.8, other.rollback).start()
            with store:
                store.commit()
        assert other.execute("SELECT count(*) FROM files").fetchone() == (0 if interrupted else 1,)
