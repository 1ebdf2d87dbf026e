"""Getting the command's process ready to start its workers."""

import os
import sys

from bakeoff.runner.importing import import_libraries

# The command imports, computes nothing, then forks, which saves each worker a second of imports.
FORK = sys.platform == "linux"


def prepare_to_compute() -> None:
    if FORK:
        # A fork hangs if OpenMP has started its threads, say in a plugin's import. Workers set their own count.
        os.environ["OMP_NUM_THREADS"] = os.environ["NUMBA_NUM_THREADS"] = "1"
    import_libraries()
