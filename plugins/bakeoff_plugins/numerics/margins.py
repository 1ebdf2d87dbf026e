"""The one-against-one margins of a support vector machine: libsvm's solver, fed with kernels from BLAS."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bakeoff_plugins.numerics import libsvm
from bakeoff_plugins.numerics.distances import Indices
from bakeoff_plugins.numerics.kernels import Kernel
from bakeoff_plugins.numerics.validation import Floats

MOST_ROWS = 6000  # of a kernel matrix held whole: 288 MB
GROUP_ROWS = 1000
WIDE = 100  # columns from which it pays to cut a large problem into pieces that BLAS can serve


@dataclass(frozen=True)
class Margins:
    """Class i beats class j where e(i, j) > e(j, i), the evidence being

    e(i, j) = bias[i, j] + sum over the samples s of class i of weights[s, j] kernel(s, x).
    """

    weights: Floats
    bias: Floats
    iterations: int  # of the slowest pair


def fit_margins(X: Floats, codes: Indices, kernel: Kernel, C: float, max_iter: int) -> Margins:
    counts = np.bincount(codes)
    groups = (counts.cumsum() - counts // 2) // GROUP_ROWS
    if len(X) <= MOST_ROWS or X.shape[1] < WIDE or groups[0] == groups[-1]:
        return _solve(X, codes, kernel, C, max_iter)
    # A pair of classes needs only its own samples, so two groups of classes at a time cover every pair.
    weights, bias, iterations = np.zeros((len(X), len(counts))), np.zeros((len(counts),) * 2), 0
    for two in combinations(np.unique(groups), 2):
        classes, rows = np.flatnonzero(np.isin(groups, two)), np.flatnonzero(np.isin(groups[codes], two))
        part = _solve(X[rows], classes.searchsorted(codes[rows]), kernel, C, max_iter)
        weights[np.ix_(rows, classes)], bias[np.ix_(classes, classes)] = part.weights, part.bias
        iterations = max(iterations, part.iterations)
    return Margins(weights, bias, iterations)


def _solve(X: Floats, codes: Indices, kernel: Kernel, C: float, max_iter: int) -> Margins:
    classes = int(codes.max()) + 1
    weights, bias = np.zeros((len(X), classes)), np.zeros((classes, classes))
    if classes == 1:
        return Margins(weights, bias, 0)
    # libsvm computes only the rows that it needs, but slowly, and the more so the wider the data.
    if len(X) <= min(1000 + 50 * X.shape[1], MOST_ROWS):
        values = kernel.matrix(X, X)
        # libsvm rounds all but the diagonal to float32. Left as it is, its last bits would steer the solver.
        np.fill_diagonal(values, values.diagonal().astype(np.float32))
        found = libsvm.solve(values, codes, C, max_iter, kernel="precomputed")
    else:
        shape = {"gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}
        found = libsvm.solve(X, codes, C, max_iter, kernel=kernel.name, **shape)

    others = np.arange(classes) != codes[found.support, None]
    spread_out = np.zeros(others.shape)
    spread_out[others] = np.abs(found.coefficients.T).ravel()
    weights[found.support] = spread_out
    bias[np.arange(classes)[:, None] < np.arange(classes)] = found.intercepts
    return Margins(weights, bias, int(found.iterations.max()))
