"""A real Dask scheduler and workers, on loopback."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


@contextmanager
def dask_cluster(folder):
    """Yields the scheduler's address."""
    from distributed import Client

    file = folder / "scheduler.json"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
    commands = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1"]] * 2]
    processes = [psutil.Popen([*DASK, *c, *LOOPBACK, "--scheduler-file", file], **quiet) for c in commands]
    try:
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        yield address
    finally:
        for process in [p for parent in processes for p in (parent, *parent.children(recursive=True))]:
            if process.is_running():
                process.kill()
        for process in processes:
            process.wait()
