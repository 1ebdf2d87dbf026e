import sys

import pytest

from bakeoff.registry.loading import forget_files, modules_beside


@pytest.fixture(autouse=True)
def no_plugin_files_left():
    yield
    forget_files([])


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder on this process's import path, to install packages in."""
    folder = tmp_path / "site"
    folder.mkdir()
    monkeypatch.syspath_prepend(folder)
    yield folder
    for module in modules_beside(folder):
        del sys.modules[module.__name__]
