"""Joint approximate diagonalisation of eigenmatrices (Cardoso and Souloumiac 1993)."""

import numpy as np

import bakeoff
from bakeoff_plugins.numerics.joint_diagonal import joint_diagonalise
from bakeoff_plugins.numerics.separation import Separator, Solution, check_stopping
from bakeoff_plugins.numerics.validation import Floats
from bakeoff_plugins.numerics.whitening import White, blocks

MOST_COMPONENTS = 64  # the cumulants take memory as the 4th power of the count, and time as the 6th
EIGENMATRICES = 64  # independent sources give one each, and up to 10 components there are no more than this


def cumulant_matrices(white: White) -> Floats:
    """The strongest eigenmatrices of the fourth-order cumulant tensor, each times its eigenvalue."""
    count, samples = white.shape
    first, second = np.triu_indices(count)
    moments = np.zeros((len(first), len(first)))
    for block in blocks(samples, count):
        products = white[first, block]
        products *= white[second, block]
        moments += products @ products.T

    # In an orthonormal basis of the symmetric matrices, a white Gaussian's moments are 2 I + vec(I) vec(I)'.
    identity = first == second
    lengths = np.where(identity, 1, np.sqrt(2))
    cumulants = moments * np.outer(lengths, lengths / samples) - np.outer(identity, identity)
    values, vectors = np.linalg.eigh(cumulants - 2 * np.eye(len(first)))
    strongest = np.argsort(-np.abs(values))[:EIGENMATRICES]
    matrices = np.empty((len(strongest), count, count))
    matrices[:, first, second] = matrices[:, second, first] = (
        vectors[:, strongest] * values[strongest]
    ).T / lengths
    return matrices


class JADE(Separator):
    """ICA by jointly diagonalising the fourth-order cumulants.

    Needs no starting point and no model of the sources, and parts those of equal kurtosis, which `fobi`
    cannot. Best on a few channels (it takes at most 64 components) without outliers.

    n_components: a count, a share of the variance (below 1), or None to count the sources.
    max_iter, tol: stop when a sweep turns no pair of sources by more than tol radians.
    """

    def __init__(self, n_components: float | None = None, max_iter: int = 500, tol: float = 1e-6):
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol

    def _check_parameters(self) -> None:
        check_stopping(self.max_iter, self.tol)

    def _check_size(self, count: int) -> None:
        if count > MOST_COMPONENTS:
            raise ValueError(
                f"JADE's cumulants are too large above {MOST_COMPONENTS} components: "
                f"set n_components (-k) to {MOST_COMPONENTS} or fewer, or use fastica"
            )

    def _separate(self, white: White) -> Solution:
        return joint_diagonalise(cumulant_matrices(white), self.max_iter, self.tol)


@bakeoff.hookimpl
def separator() -> dict[str, type]:
    return {"jade": JADE}
