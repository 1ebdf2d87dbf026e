"""The lasso, min |y - x A|^2 / 2 + alpha |x|_1 over rows x, solved exactly for many targets y.

At the solution no atom's correlation with the residual exceeds alpha, and those in use meet it. So bring in
an atom that exceeds alpha, and drop any whose coefficient reaches zero on the way. Any such atom will do,
so a round works on a few candidates, and only then are all atoms checked again, in one matrix product.
An atom that depends on those in use takes the place of one, so duplicates need no special care.
"""

import numpy as np
from numpy.typing import NDArray

from bakeoff_plugins.numerics.active_set import PADDING, Problem, Scratch, Supports, advance
from bakeoff_plugins.numerics.distances import Indices
from bakeoff_plugins.numerics.threads import cores, side_by_side
from bakeoff_plugins.numerics.validation import Floats

_FACTOR_CELLS = 2**25  # the most held at once, were every support as large as it can be
_LEAST_PART = 16  # targets that are worth a thread


class Lasso:
    """Codes over fixed atoms. Atoms and targets are rows of length 1 or 0."""

    def __init__(self, atoms: Floats, alpha: float) -> None:
        count, width = atoms.shape
        self.atoms, self.alpha = atoms, float(alpha)
        self.max_rounds = 100 + 20 * min(count, width)
        # The Gram matrix is kept only where it is small, beside the atoms or in itself.
        self.gram = atoms @ atoms.T if count <= max(2 * width, min(32 * width, 2000)) else None

    def solve(self, targets: Floats) -> tuple[Floats, NDArray[np.bool_], Indices]:
        """The codes, whether each is optimal, and the rounds that each took."""
        parts = np.array_split(targets, max(min(cores(), len(targets) // _LEAST_PART), 1))
        codes, rounds = map(np.concatenate, zip(*side_by_side(self._solve, parts), strict=True))
        return codes, rounds < self.max_rounds, rounds

    def _solve(self, targets: Floats) -> tuple[Floats, Indices]:
        count, slots = len(self.atoms), min(self.atoms.shape) + PADDING
        tabulated = self.gram is not None
        problem = Problem(
            self.atoms if self.gram is None else self.gram, tabulated, self.alpha, self.max_rounds
        )
        if tabulated:
            targets = targets @ self.atoms.T
        # The dearer it is to check all atoms, the more candidates a round should take.
        piles = 16 if tabulated else 32 if count < 4000 else 64
        scratch = Scratch(
            np.zeros(piles, np.intp),
            np.zeros((slots, piles)),
            np.zeros((4, max(slots, piles))),
            np.arange(slots),
        )
        step = len(targets) if tabulated else min(len(targets), max(_FACTOR_CELLS // cores() // slots**2, 1))
        factors = np.zeros((1 if tabulated else step, slots, slots))
        sizes, rounds = np.zeros((2, len(targets)), np.intp)
        atoms = np.zeros((len(targets), slots), np.intp)
        values, signs = np.zeros((2, len(targets), slots))

        for start in range(0, len(targets), step):
            block = slice(start, start + step)
            supports = Supports(sizes[block], atoms[block], values[block], signs[block], factors)
            residuals = targets[block].copy()
            pending = np.arange(len(residuals))
            correlations = residuals if tabulated else np.empty((len(residuals), count))
            while len(pending):
                if not tabulated:
                    np.matmul(residuals[: len(pending)], self.atoms.T, out=correlations[: len(pending)])
                left = advance(
                    problem,
                    targets[block],
                    pending,
                    residuals,
                    correlations,
                    supports,
                    rounds[block],
                    scratch,
                )
                pending = pending[:left]

        codes, used = np.zeros((len(targets), count)), np.nonzero(values)
        codes[used[0], atoms[used]] = values[used]
        return codes, rounds
