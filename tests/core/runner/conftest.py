import shutil
from pathlib import Path

import pytest


class Trace:
    """The lines that the methods of `faulty.py` leave."""

    def __init__(self, file):
        self.file = file
        self.env = {"TRACE": file}

    def lines(self, start=""):
        found = self.file.read_text().splitlines() if self.file.exists() else []
        return [line for line in found if line.startswith(start)]

    def pids(self, *starts):
        return {int(line.split()[-1]) for start in starts for line in self.lines(start)}

    def clear(self):
        self.file.unlink(missing_ok=True)


@pytest.fixture
def trace(tmp_path):
    return Trace(tmp_path / "trace.txt")


@pytest.fixture
def faulty(tmp_path):
    """In a folder of its own, since every file beside a plugin counts as its code."""
    (tmp_path / "plugin").mkdir()
    return Path(shutil.copy(Path(__file__).with_name("faulty.py"), tmp_path / "plugin"))


@pytest.fixture
def no_page(monkeypatch):
    """Skips the drawing, which takes longer than these small runs."""
    monkeypatch.setattr("bakeoff.session.publish", lambda *_: None)
