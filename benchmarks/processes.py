"""Whole processes, measured from outside."""

import json
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

BAKEOFF = str(Path(sysconfig.get_path("scripts"), "bakeoff"))
ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Usage:
    seconds: float
    out: str
    total_mb: float  # the most that all its processes held at once, shared pages counted once
    worker_mb: float  # the most that one of its children held, shared pages included

    @property
    def rows(self):
        return json.loads(self.out)


def measure(*command, memory=False, env=None) -> Usage:
    """Watching memory takes time of its own, so it is off unless asked for."""
    total = worker = 0
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err, cwd=ROOT, env=env)
        while memory and process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                sizes = [p.memory_full_info() for p in (parent, *parent.children(recursive=True))]
                total = max(total, sum(getattr(size, "pss", size.rss) for size in sizes))
                worker = max([worker, *(size.rss for size in sizes[1:])])
            time.sleep(0.05)
        status = process.wait()
        seconds = time.perf_counter() - start
        out.seek(0), err.seek(0)
        if status:
            raise RuntimeError(f"{command} ended with status {status}:\n{out.read()}{err.read()}")
        return Usage(seconds, out.read(), total / 1e6, worker / 1e6)


def bakeoff(*arguments, **options) -> Usage:
    return measure(BAKEOFF, *arguments, "--format", "json", **options)


def script(module, *arguments, **options) -> Usage:
    return measure(sys.executable, "-m", f"benchmarks.{module}", *arguments, **options)


def best_of(rounds, *runs) -> list[Usage]:
    """Each run's quickest of some rounds, taking turns."""
    usages = [[run() for run in runs] for _ in range(rounds)]
    return [min(side, key=lambda usage: usage.seconds) for side in zip(*usages, strict=True)]
