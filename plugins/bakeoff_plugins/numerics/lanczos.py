"""A few leading eigenvectors or singular vectors of a large matrix, by ARPACK's Lanczos iteration.

The iteration can pass over a repeated value. So its answer counts only with a proof that it has not.
Without one, or where it would save no time, these functions return None: decompose the whole matrix then.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from bakeoff_plugins.numerics.threads import one_thread_if_small
from bakeoff_plugins.numerics.validation import Floats

LEAST_SIZE = 256
LEAST_RATIO = 7  # of the size to the count: with more vectors, the whole decomposition is as quick
GAP = (
    1e-9  # of the largest eigenvalue. Closer ones have arbitrary vectors, which must not depend on the count.
)


def leading_eigh(symmetric: Floats, count: int | None) -> tuple[Floats, Floats] | None:
    """Of a positive semi-definite matrix: falling eigenvalues, and eigenvectors as columns."""
    if not (count and _pays(len(symmetric), count)):
        return None
    with one_thread_if_small(len(symmetric)):
        found = _iterate(partial(blas.dsymv, 1.0, symmetric.T), len(symmetric), np.trace(symmetric), count)
        return found if found and _are_leading(symmetric, *found) else None


def leading_svd(square: Floats, count: int | None) -> tuple[Floats, Floats, Floats] | None:
    """The first `count` of what `svd` returns. The matrix's square serves only in the proof."""
    if not (count and _pays(len(square), count)):
        return None
    square = np.asfortranarray(square)

    def there_and_back(vector: Floats) -> Floats:
        return blas.dgemv(1.0, square, blas.dgemv(1.0, square, vector), trans=1)

    with one_thread_if_small(len(square)):
        found = _iterate(there_and_back, len(square), np.sum(square**2), count)
        if not (found and _are_leading(blas.dsyrk(1.0, square, trans=1).T, *found)):
            return None
    left, singular, turn = np.linalg.svd(square @ found[1], full_matrices=False)
    return left, singular, turn @ found[1].T


def _pays(size: int, count: int) -> bool:
    return size >= max(LEAST_SIZE, LEAST_RATIO * count)


def _iterate(
    product: Callable[[Floats], Floats], size: int, trace: float, count: int
) -> tuple[Floats, Floats] | None:
    if not trace > 0:
        return None
    # ARPACK's tolerance is absolute for small values, so the matrix is scaled to a trace of 1.
    operator = LinearOperator((size, size), lambda vector: product(vector) / trace, dtype=float)
    start, basis = np.random.default_rng(0).normal(size=size), 2 * count + 20
    restarts = 2 * size // (basis - count)  # any more would cost as much as the whole decomposition
    try:
        values, vectors = eigsh(operator, count, which="LA", v0=start, ncv=basis, maxiter=restarts)
    except ArpackError:
        return None
    return trace * values[::-1], np.ascontiguousarray(vectors[:, ::-1])


def _are_leading(symmetric: Floats, values: Floats, vectors: Floats) -> bool:
    """Whether these eigenvalues are distinct, and all others lie below them. Reads the lower triangle.

    They do if, with these taken out, (the last - the gap) I - the matrix has a Cholesky factor.
    """
    gap = GAP * values[0]
    if not (-np.diff(values, append=0) > gap).all():
        return False
    rest = blas.dsyrk(1.0, vectors * np.sqrt(values), beta=-1.0, c=symmetric.T)
    np.fill_diagonal(rest, rest.diagonal() + values[-1] - gap)
    return lapack.dpotrf(rest, overwrite_a=1, clean=0)[1] == 0
