"""scikit-learn's build of libsvm, without `SVC` around it.

`SVC` checks its input again, which adds a third to a small fit, and importing its package takes 0.3 s.
"""

from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from bakeoff_plugins.numerics.distances import Indices
from bakeoff_plugins.numerics.validation import Floats

CACHE_MB = 200  # for kernel rows, as in SVC


class Solution(NamedTuple):
    support: Indices
    coefficients: Floats  # (classes - 1, support vectors): each against the classes other than its own
    intercepts: Floats  # of the pairs (0, 1), (0, 2), ..., (1, 2), ...
    iterations: Indices  # of the same pairs


@cache
def _extension() -> ModuleType:
    package = find_spec("sklearn.svm")
    spec = package and PathFinder.find_spec("sklearn.svm._libsvm", package.submodule_search_locations)
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def solve(X: Floats, codes: Indices, C: float, max_iter: int, **kernel: Any) -> Solution:
    """C-SVC. `kernel` holds `SVC`'s parameters of that name, `gamma`, `degree` and `coef0`."""
    libsvm = _extension()
    libsvm.set_verbosity_wrap(0)  # shared with every SVC in the process
    support, _, _, coefficients, intercepts, *_, iterations = libsvm.fit(
        X, codes.astype(float), C=C, max_iter=max_iter, cache_size=CACHE_MB, **kernel
    )
    if not (np.isfinite(coefficients).all() and np.isfinite(intercepts).all()):
        raise ValueError("the kernel's values are too large for the solver: rescale the data")
    return Solution(support, coefficients, intercepts, iterations)
