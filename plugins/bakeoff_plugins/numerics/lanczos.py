"""A few leading eigenvectors of a large matrix, by the band Lanczos iteration (Ruhe 1979).

It runs from two vectors at once. They share each pass over the matrix, and they find both copies of a repeated
eigenvalue, where ARPACK's single vector passes over one.
"""

from collections.abc import Callable
from math import inf, sqrt

import numpy as np

from bakeoff_plugins.numerics.validation import Floats

BAND = 2
TOLERANCE = 1e-15  # of a residual, beside the largest eigenvalue
GAP = 1e-9  # likewise. Closer eigenvalues have arbitrary vectors, which must not depend on the count.


def usual_products(count: int) -> int:
    """How many vectors it multiplies where the eigenvalues fall as 1/i. Flat spectra take three times as many."""
    return 36 + 5 * count // 2


def most_products(side: int, count: int) -> int:
    """After this many, decomposing a whole matrix of this side would have been as quick. 0 if it is anyway."""
    return side // 2 if 4 * usual_products(count) <= side else 0


def leading_eigh(
    product: Callable[[Floats], Floats], size: int, trace: float, count: int, most: int
) -> tuple[Floats, Floats] | None:
    """Falling eigenvalues, and eigenvectors as columns, of the semi-definite A in `product`: rows @ A.

    None if they are not distinct, or take more than `most` products: decompose the whole matrix then.
    """
    if not trace > 0:
        return None
    basis, projected = np.empty((most + BAND, size)), np.zeros((most, most + BAND))
    basis[:BAND] = np.linalg.qr(np.random.default_rng(0).normal(size=(size, BAND)))[0].T
    check = usual_products(count)
    for done in range(BAND, most + 1, BAND):
        for row, image in enumerate(product(basis[done - BAND : done]) / trace, done - BAND):
            known, near = basis[: row + BAND], slice(max(row - BAND, 0), row + BAND)
            projected[row, near] = basis[near] @ image
            image -= projected[row, near] @ basis[near]
            projected[row, row + BAND] = length = _orthogonalise(image, known)
            if not length > 0:
                return None
            basis[row + BAND] = image / length
        if done < check:
            continue
        values, mixtures = np.linalg.eigh(projected[:done, :done], "U")
        values, mixtures = values[::-1], mixtures[:, : -count - 1 : -1]
        if abs(mixtures.T @ projected[:done, done : done + BAND]).max() < TOLERANCE * values[0]:
            distinct = (-np.diff(values[: count + 1]) > GAP * values[0]).all()
            return (trace * values[:count], basis[:done].T @ mixtures) if distinct else None
        check = min(done * 6 // 5, most - 1)
    return None


def _orthogonalise(vector: Floats, basis: Floats) -> float:
    """In place, and returns the length that is left. Where most is taken, rounding leaves more to take."""
    before, length = inf, sqrt(vector @ vector)
    while 0 < length < before / 2:
        vector -= (basis @ vector) @ basis
        before, length = length, sqrt(vector @ vector)
    return length
