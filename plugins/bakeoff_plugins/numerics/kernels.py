"""Gaussian, linear and polynomial kernels, through BLAS."""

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

    def matrix(self, A: Floats, B: Floats) -> Floats:
        """The whole (len(A), len(B)) kernel matrix."""
        if self.name == "rbf":
            return np.exp(-self.gamma * Anchors(B).squared_distances(A))
        if self.name == "linear":
            return A @ B.T
        return (self.gamma * (A @ B.T) + self.coef0) ** self.degree

    def expand(self, A: Floats, B: Floats, weights: Floats) -> Floats:
        """`matrix(A, B) @ weights`, holding only a block of the matrix at a time."""
        return np.concatenate([self.matrix(A[block], B) @ weights for block in row_blocks(len(A), len(B))])
