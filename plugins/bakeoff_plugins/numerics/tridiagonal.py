"""Every eigenvalue of a symmetric matrix, with its eigenvectors left as the two factors that LAPACK finds.

Multiplying the factors out is two fifths of a decomposition. That is wasted on a few products.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import eigh_tridiagonal, lapack

from bakeoff_plugins.numerics.validation import Floats

PANEL = 64  # LAPACK's workspace, in columns


@dataclass(frozen=True, eq=False)
class FactoredVectors:
    """Columns of Q Z, where Q makes the matrix tridiagonal and Z holds the eigenvectors of that."""

    reflectors: Floats  # of Q, which leaves the first coordinate alone
    weights: Floats
    inner: Floats
    __array_ufunc__ = None  # so that numpy leaves `array @ self` to this class

    def __getitem__(self, key: tuple[slice, slice]) -> "FactoredVectors":
        """Only `[:, columns]`."""
        return FactoredVectors(self.reflectors, self.weights, self.inner[key])

    def __matmul__(self, matrix: Floats) -> Floats:
        return self._reflected(self.inner @ matrix, "N")

    def __rmatmul__(self, matrix: Any) -> Floats:
        rows = matrix.toarray() if sparse.issparse(matrix) else matrix
        return self._reflected(rows.T, "T").T @ self.inner

    def _reflected(self, columns: Floats, transposed: str) -> Floats:
        """Q, or Q', times the columns."""
        room = PANEL * (columns.shape[1] + PANEL + 1)
        rest = lapack.dormqr("L", transposed, self.reflectors, self.weights, columns[1:], room)[0]
        return np.vstack([columns[0], rest])


def factored_eigh(symmetric: Floats) -> tuple[Floats, FactoredVectors]:
    """Falling eigenvalues, and their eigenvectors."""
    packed, diagonal, beside, weights, _ = lapack.dsytrd(symmetric.T, lower=1, lwork=PANEL * len(symmetric))
    values, inner = eigh_tridiagonal(diagonal, beside, check_finite=False)
    reflectors = np.asfortranarray(packed[1:, :-1])
    return values[::-1], FactoredVectors(reflectors, weights, np.asfortranarray(inner[:, ::-1]))
