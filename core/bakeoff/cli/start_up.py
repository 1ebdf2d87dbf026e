"""Getting the command's process ready to start its workers."""

import os
import sys
from importlib import import_module

# The command imports, computes nothing, then forks, which saves each worker a second of imports.
FORK = sys.platform == "linux"


def prepare_to_compute() -> None:
    if FORK:
        # A fork hangs if OpenMP has started its threads, say in a plugin's import. Workers set their own count.
        os.environ["OMP_NUM_THREADS"] = os.environ["NUMBA_NUM_THREADS"] = "1"
    # scikit-learn imports pandas if it can, and then makes no use of it. That is a sixth of our start-up.
    if "pandas" not in sys.modules:
        sys.modules["pandas"] = None  # type: ignore[assignment]
        try:
            import_module("sklearn.base")
        finally:
            del sys.modules["pandas"]
