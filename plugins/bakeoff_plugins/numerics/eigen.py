"""Eigenvectors, and the rank, count and sign rules that every method applies to them."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from bakeoff_plugins.numerics import lanczos
from bakeoff_plugins.numerics.distances import vector_blocks
from bakeoff_plugins.numerics.validation import Floats

EPS = float(np.finfo(np.float64).eps)
_TIE = 1e-8  # magnitudes this close are equal, so that rounding decides nothing


def signs(rows: Floats) -> Floats:
    """The sign rule: 1 or -1 for each row, to make its largest entry (the first, in a tie) positive."""
    high, low = rows.max(axis=1), -rows.min(axis=1)
    factors = np.where(high >= low, 1.0, -1.0)
    for tied in np.flatnonzero(np.abs(high - low) < _TIE * high):
        first = np.argmax(np.abs(rows[tied]) >= (1 - _TIE) * high[tied])
        factors[tied] = np.sign(rows[tied, first])
    return factors


def descending_eigh(symmetric: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues from the largest down, and their eigenvectors as columns."""
    size = len(symmetric)
    if size % 256 == 0:
        # Rows this long, as of 32x32 images, evict each other from the cache. One more row, with the
        # lowest eigenvalue all to itself, saves up to a fifth of the time.
        symmetric = np.pad(symmetric, (0, 1))
        symmetric[-1, -1] = -2 * np.linalg.norm(symmetric, np.inf) or -1
    values, vectors = np.linalg.eigh(symmetric)
    return values[::-1][:size], np.ascontiguousarray(vectors[:size, ::-1][:, :size])


def leading_eigh(symmetric: Floats, count: int | None) -> tuple[Floats, Floats]:
    """`descending_eigh` of a positive semi-definite matrix, perhaps with no more than the first `count`."""
    size = len(symmetric)
    if not (count and (most := lanczos.most_products(size, count))):
        return descending_eigh(symmetric)

    def product(rows: Floats) -> Floats:
        parts = (rows[:, None, block] @ symmetric[block] for block in vector_blocks(symmetric))
        return sum(parts, np.zeros((len(rows), 1, size)))[:, 0]

    found = lanczos.leading_eigh(product, size, np.trace(symmetric), count, most)
    return found or descending_eigh(symmetric)


def numerical_rank(spectrum: Floats, floor: float = 0.0) -> int:
    """How many of a matrix's eigenvalues or singular values stand above its rounding error and `floor`."""
    return int(np.count_nonzero(spectrum > max((len(spectrum) + 16) * EPS * spectrum.max(), floor)))


def rounding_deviation(mean: Floats) -> float:
    """The spread that samples have merely from being stored this far from the origin."""
    return EPS * float(np.linalg.norm(mean))


def check_components(n_components: Any) -> None:
    count = (
        isinstance(n_components, Integral) and not isinstance(n_components, bool) and int(n_components) > 0
    )
    if not (count or n_components is None or is_share(n_components)):
        raise ValueError(f"n_components is a count, a share between 0 and 1, or None, not {n_components!r}")


def is_share(n_components: Any) -> bool:
    return isinstance(n_components, Real) and 0 < float(n_components) < 1


def count_needed(n_components: float | None, skip: int = 0) -> int | None:
    """How many leading components must be found, or None if that takes the whole spectrum to tell."""
    return None if n_components is None or is_share(n_components) else int(n_components) + skip


def component_count(n_components: float | None, variances: Floats) -> int:
    """How many of the falling `variances` a count, a share of their sum, or None (all) asks for."""
    if n_components is None:
        return len(variances)
    if is_share(n_components):
        n_components = 1 + int(
            np.searchsorted(np.cumsum(variances), (n_components - 1e-12) * variances.sum())
        )
    return min(int(n_components), len(variances))


def kept_components(variances: Floats, n_components: float | None, skip: int = 0) -> slice:
    """Which components to keep, out of one for each of the falling `variances`."""
    if skip and skip >= len(variances):
        raise ValueError(f"skip={skip} leaves no component: the data's rank is {len(variances)}")
    return slice(skip, skip + component_count(n_components, variances[skip:]))
