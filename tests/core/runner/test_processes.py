import os
import subprocess
import sys

import pytest

from bakeoff.runner.guard import Guard
from tests.command import is_gone

CALLER = """
import multiprocessing, os, sys, threading, time
from concurrent.futures import ProcessPoolExecutor

import bakeoff

class Untidy:
    def fit(self, X, y):
        print(os.getpid(), flush=True)
        threading.Thread(target=time.sleep, args=[600]).start()
        self.label = y[0]

    def predict(self, X):
        return [self.label] * len(X)

def errors():
    return bakeoff.classify("iris", reducer="none", classifier=Untidy, split="first", jobs=1).rows[0]["errors"]

if __name__ == "__main__":
    if sys.argv[1] == "main":
        print(errors())
    elif sys.argv[1] == "child":
        with ProcessPoolExecutor(1) as pool:
            print(pool.submit(errors).result())
    else:
        with multiprocessing.Pool(1) as pool:
            pool.apply(errors)
"""


def call(tmp_path, where):
    (tmp_path / "caller.py").write_text(CALLER)
    command = [sys.executable, tmp_path / "caller.py", where]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


@pytest.mark.parametrize("where", ["main", "child"])
def test_kept_workers_do_not_hold_up_the_callers_exit(tmp_path, where):
    done = call(tmp_path, where)
    assert (done.returncode, done.stdout) == (0, "50.0\n"), done.stderr
    assert is_gone(int(done.stderr.split()[0]))


def test_a_daemonic_caller_is_told_what_to_do(tmp_path):
    assert "InputError: A daemonic process" in call(tmp_path, "daemon").stderr


def test_a_change_of_directory_ends_with_the_call(tmp_path):
    here = os.getcwd()
    Guard(lambda event: None).call("wanderer", "in fit", [], lambda: os.chdir(tmp_path))
    assert os.getcwd() == here
