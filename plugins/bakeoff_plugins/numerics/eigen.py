"""Principal axes from the covariance or the Gram matrix, with the rank and sign rules of every method."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from bakeoff_plugins.numerics import lanczos
from bakeoff_plugins.numerics.centring import (
    centred_gram,
    centred_scatter,
    check_squarable,
    combine_samples,
    project,
)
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
    return lanczos.leading_eigh(symmetric, count) or descending_eigh(symmetric)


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


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    mean: Floats
    components: Floats  # orthonormal rows, under the sign rule
    variances: Floats  # along each component, with divisor samples - 1
    total_variance: float
    scores: Floats | None = None  # the samples' coordinates, where they come free

    @property
    def shares(self) -> Floats:
        return self.variances / (self.total_variance or 1.0)

    def scores_of(self, X: Floats) -> Floats:
        """The coordinates of the samples that the axes were found from."""
        return project(X, self.mean, self.components) if self.scores is None else self.scores

    @classmethod
    def signed(
        cls, mean: Floats, components: Floats, variances: Floats, total: float, scores: Floats | None
    ) -> Self:
        """Applies the sign rule in place."""
        factors = signs(components)
        for row in np.flatnonzero(factors < 0):
            components[row] *= -1
        scores = None if scores is None else scores * factors
        return cls(mean, np.ascontiguousarray(components), variances, float(total), scores)

    @classmethod
    def of_point(cls, mean: Floats) -> Self:
        """Constant data keeps one direction, so that the next stage still has an input."""
        return cls(mean, np.eye(1, len(mean)), np.zeros(1), 0.0)


@dataclass(frozen=True, eq=False)
class PrincipalBasis:
    """The principal axes up to the rank. Those of wide data stay implicit, as mixtures of the samples."""

    samples: Floats
    mean: Floats
    scatters: Floats  # the samples' sum of squares along each axis, falling
    vectors: Floats  # eigenvectors in columns: of the Gram matrix for wide data, else the axes themselves
    total_scatter: float

    @classmethod
    def of(cls, X: Floats, decompose: Callable[[Floats], tuple[Floats, Any]] = descending_eigh) -> Self:
        count, width = X.shape
        with np.errstate(over="ignore", invalid="ignore"):
            mean, products = centred_gram(X) if count < width else centred_scatter(X)
            check_squarable(X, np.trace(products) + count * (mean @ mean))
        values, vectors = decompose(products)
        rank = min(numerical_rank(values, count * rounding_deviation(mean) ** 2), count - 1)
        return cls(X, mean, values[:rank], vectors[:, :rank], np.trace(products))

    @property
    def wide(self) -> bool:
        return self.samples.shape[0] < self.samples.shape[1]

    def coordinates(self, selection: Any) -> Floats:
        """`selection @ scores`, for a dense or sparse matrix each of whose rows averages some samples."""
        if self.wide:
            return (selection @ self.vectors) * np.sqrt(self.scatters)
        return (selection @ self.samples - self.mean) @ self.vectors

    def directions(self, weights: Floats) -> tuple[Floats, Floats | None]:
        """`weights.T @ axes` as rows, and the samples' scores along those if they come free."""
        if not self.wide:
            return (self.vectors @ weights).T, None
        lengths = np.sqrt(self.scatters)[:, None]
        mixtures = self.vectors @ (weights / lengths)
        return combine_samples(mixtures.T, self.samples, self.mean), self.vectors @ (weights * lengths)


def principal_axes(X: Floats, n_components: float | None = None, skip: int = 0) -> PrincipalAxes:
    """Exact PCA through the smaller of the two product matrices, up to the numerical rank."""
    basis = PrincipalBasis.of(X, partial(leading_eigh, count=count_needed(n_components, skip)))
    kept = kept_components(basis.scatters, n_components, skip)
    if not len(basis.scatters):
        return PrincipalAxes.of_point(basis.mean)
    vectors, lengths = basis.vectors[:, kept], np.sqrt(basis.scatters[kept])
    components = combine_samples((vectors / lengths).T, X, basis.mean) if basis.wide else vectors.T
    scores = vectors * lengths if basis.wide else None
    variances, total = basis.scatters[kept] / (len(X) - 1), basis.total_scatter / (len(X) - 1)
    return PrincipalAxes.signed(basis.mean, components, variances, total, scores)
