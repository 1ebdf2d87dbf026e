"""Throw-away environments outside the checkout. They borrow this one's libraries, but not its bakeoff."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
_LEFTOVERS = shutil.ignore_patterns("__pycache__", "*.egg-info", "build", ".*_cache")
_NOT_INHERITED = ("PYTHON", "PYTEST", "VIRTUAL_ENV", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME")


def copy(source, destination):
    """Builds leave files in the source tree, so they get their own."""
    return shutil.copytree(source, destination, ignore=_LEFTOVERS)


def _pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "-q", *arguments], check=True)


@dataclass(frozen=True)
class Supplies:
    source: Path  # a copy of the project
    wheel: Path
    build_tools: Path
    libraries: Path


@cache
def supplies(temporary):
    """Made once for all tests. Fetching setuptools is their only use of the package index."""
    folder = temporary / "supplies"
    source, tools, libraries = folder / "source", folder / "tools", folder / "libraries"
    for name in ("core", "plugins"):
        copy(CHECKOUT / name, source / name)
    for name in ("pyproject.toml", "setup.cfg", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, source)
    _pip("download", "--dest", tools, "setuptools>=77")
    _pip(
        "wheel",
        "--no-deps",
        "--no-index",
        "--find-links",
        tools,
        "-w",
        folder,
        copy(source, folder / "built"),
    )
    libraries.mkdir()
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if "bakeoff" not in library.name:
            (libraries / library.name).symlink_to(library)
    return Supplies(source, next(folder.glob("*.whl")), tools, libraries)


class Environment:
    """pip has no index here, so a package that would fetch anything fails to install."""

    def __init__(self, folder, supplies):
        self.root, self.work, self.home = folder / "venv", folder / "work", folder / "home"
        self.work.mkdir()
        self.home.mkdir()
        venv.create(self.root, symlinks=True)
        self.site = Path(sysconfig.get_path("purelib", "venv", {"base": self.root}))
        (self.site / "borrowed.pth").write_text(f"{supplies.libraries}\n")
        self.variables = {
            name: v for name, v in os.environ.items() if not name.startswith(_NOT_INHERITED)
        } | {
            "PATH": f"{self.root / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(supplies.build_tools),
        }

    def run(self, script, *, status=0, prefix=()):
        """Shell lines, as a user would type them. Returns stdout."""
        done = subprocess.run(
            [*prefix, "bash", "-ec", script],
            capture_output=True,
            encoding="utf-8",
            cwd=self.work,
            env=self.variables,
            timeout=600,
        )
        assert done.returncode == status, f"{script}\n{done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout


def with_wheel(tmp_path_factory):
    made = supplies(tmp_path_factory.getbasetemp())
    environment = Environment(tmp_path_factory.mktemp("environment"), made)
    environment.run(f"python -m pip install -q '{made.wheel}'")
    return environment
