"""Gaussian, linear and polynomial kernels, through BLAS."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bakeoff_plugins.numerics.distances import Anchors, row_blocks
from bakeoff_plugins.numerics.validation import Floats

KERNELS = ("rbf", "linear", "poly")


@dataclass(frozen=True)
class Kernel:
    """`rbf` is exp(-gamma |a - b|^2), `linear` is a.b and `poly` is (gamma a.b + coef0)^degree."""

    name: str = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def matrix(self, A: Floats, B: Floats, out: Floats | None = None) -> Floats:
        """The whole (len(A), len(B)) kernel matrix."""
        values = np.empty((len(A), len(B))) if out is None else out
        anchors = Anchors(B) if self.name == "rbf" else B
        if A.shape[1] >= 128:  # the product is most of the work, and whole it can use the symmetry of A A'
            return self._fill(values, A, anchors)
        for block in row_blocks(len(A), len(B), A.shape[1]):
            self._fill(values[block], A[block], anchors)
        return values

    def upper_triangle(self, A: Floats) -> Floats:
        """`matrix(A, A)` for a symmetric solver, in half the time: below the diagonal it holds no meaning."""
        values = np.zeros((len(A), len(A)))
        for start in range(0, len(A), 256):
            self.matrix(A[start : start + 256], A[start:], values[start : start + 256, start:])
        return values

    def blocks(self, A: Floats, B: Floats, row_length: int = 0) -> Iterator[tuple[slice, Floats]]:
        """The matrix, some rows at a time; fewer if the caller makes a longer `row_length` of each.

        Each block overwrites the one before.
        """
        anchors = Anchors(B) if self.name == "rbf" else B
        blocks = list(row_blocks(len(A), max(len(B), row_length), A.shape[1]))
        values = np.empty((blocks[0].stop, len(B)))
        for block in blocks:
            yield block, self._fill(values[: block.stop - block.start], A[block], anchors)

    def expand(self, A: Floats, B: Floats, weights: Floats) -> Floats:
        """`matrix(A, B) @ weights`, holding only a block of the matrix at a time."""
        return np.concatenate([values @ weights for _, values in self.blocks(A, B)])

    def _fill(self, out: Floats, A: Floats, B: Floats | Anchors) -> Floats:
        if isinstance(B, Anchors):
            return np.exp(B.squared_distances(A, -self.gamma, out), out=out)
        np.matmul(A, B.T, out=out)
        if self.name == "poly":
            base = self.gamma * out + self.coef0
            out.fill(1)
            for _ in range(self.degree):  # pow() is many times slower
                out *= base
        return out
