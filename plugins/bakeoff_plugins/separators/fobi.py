"""Fourth-order blind identification (Cardoso 1989)."""

import warnings

import numpy as np

import bakeoff
from bakeoff_plugins.numerics.eigen import descending_eigh
from bakeoff_plugins.numerics.moments import fourth_moment
from bakeoff_plugins.numerics.separation import Separator, Solution
from bakeoff_plugins.numerics.validation import Floats
from bakeoff_plugins.numerics.whitening import White, blocks

STANDARD_ERRORS = 3


def gap_errors(white: White, values: Floats, rotation: Floats) -> Floats:
    """How far apart sampling alone would put each two neighbouring eigenvalues, were they truly equal."""
    count, samples = white.shape
    total, middles = np.zeros(count - 1), ((values[:-1] + values[1:]) / 2).astype(white.dtype)
    for block in blocks(samples, count):
        squares = np.square(rotation.astype(white.dtype) @ white[:, block])
        influence = (squares.sum(axis=0) - middles[:, None]) * (squares[:-1] + squares[1:])
        total += np.vecdot(influence, influence)
    return np.sqrt(total) / samples


class FOBI(Separator):
    """Eigenvectors of the fourth moments: one pass, but kurtoses must differ.

    The quickest separator and the roughest. It cannot part sources of equal kurtosis, and warns when
    two are too close to tell apart; `jade` uses all the fourth moments and has no such limit.

    n_components: a count, a share of the variance (below 1), or None to count the sources.
    """

    def __init__(self, n_components: float | None = None):
        self.n_components = n_components

    def _check_size(self, count: int) -> None:
        """No size is too large: it costs no more than the whitening."""

    def _separate(self, white: White) -> Solution:
        values, vectors = descending_eigh(fourth_moment(white))
        if np.any(-np.diff(values) <= STANDARD_ERRORS * gap_errors(white, values, vectors.T)):
            warnings.warn(
                "FOBI's eigenvalues are too close: sources of nearly equal kurtosis may still be mixed "
                "(jade and fastica can part them)",
                stacklevel=3,
            )
        return Solution(vectors.T)


@bakeoff.hookimpl
def separator() -> dict[str, type]:
    return {"fobi": FOBI}
