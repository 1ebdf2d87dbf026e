import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests import cluster, command

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets, which are not part of the project."""
    folder = Path(os.environ.get("BAKEOFF_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip("no real data: point BAKEOFF_DATA at it")
    return folder


@pytest.fixture(scope="session")
def cli():
    return command.run


@pytest.fixture(scope="session")
def dask_address(tmp_path_factory):
    with cluster.dask_cluster(tmp_path_factory.mktemp("dask")) as address:
        yield address
