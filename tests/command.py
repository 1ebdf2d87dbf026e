"""The real `bakeoff` command, in a process of its own."""

import json
import os
import subprocess
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import psutil

BAKEOFF = str(Path(sysconfig.get_path("scripts"), "bakeoff"))


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        """Of `--format json`."""
        return json.loads(self.out)


def run(*arguments, status=0, cwd=None, env=None, **popen):
    """Checks the exit status (unless it is None), and that no traceback reached the user."""
    done = subprocess.run(
        [BAKEOFF, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        timeout=300,
        **popen,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    assert "--debug" in arguments or "Traceback" not in done.stderr, done.stderr
    return Ran(done.returncode, done.stdout, done.stderr)


def scores(rows):
    """Flat rows without their times, which differ from run to run."""
    return [{name: value for name, value in row.items() if not name.endswith("_s")} for row in rows]


def start(*arguments, env=None):
    """For a run that the test will interrupt."""
    environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([BAKEOFF, *map(str, arguments)], env=environment, start_new_session=True, **pipes)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def repeated(option, values):
    return [word for value in values for word in (option, value)]
