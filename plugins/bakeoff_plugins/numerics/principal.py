"""Principal axes from the covariance or the Gram matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from bakeoff_plugins.numerics import lanczos
from bakeoff_plugins.numerics.centring import (
    centred_gram,
    centred_scatter,
    centred_squares,
    check_squarable,
    combine_samples,
    project,
    scatter_product,
)
from bakeoff_plugins.numerics.eigen import (
    count_needed,
    descending_eigh,
    kept_components,
    leading_eigh,
    numerical_rank,
    rounding_deviation,
    signs,
)
from bakeoff_plugins.numerics.validation import Floats

PASS = 20  # operations of a matrix product that take as long as one cell of a pass for one vector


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


def few_axes(X: Floats, n_components: float | None, skip: int, operations: float) -> PrincipalAxes | None:
    """A count of axes, from passes over X alone.

    None if the caller's own way, which takes `operations` for each cell of X, is quicker or safer.
    """
    count = count_needed(n_components, skip)
    if not count or PASS * lanczos.usual_products(count) > operations:
        return None
    if not (most := lanczos.most_products(min(X.shape), count)):
        return None
    check_squarable(X)
    mean = np.full(len(X), 1 / len(X)) @ X
    total = centred_squares(X, mean)
    found = lanczos.leading_eigh(scatter_product(X, mean, total), X.shape[1], total, count, most)
    # The mean's rounding error is left in, and must be far below the weakest axis.
    if found is None or found[0][-1] < 1e15 * len(X) * rounding_deviation(mean) ** 2:
        return None
    variances = found[0][skip:] / (len(X) - 1)
    return PrincipalAxes.signed(mean, found[1].T[skip:], variances, total / (len(X) - 1), None)


def principal_axes(X: Floats, n_components: float | None = None, skip: int = 0) -> PrincipalAxes:
    """Exact PCA through the smaller of the two product matrices, up to the numerical rank."""
    forming_and_searching = min(X.shape) * (1 + min(X.shape) / max(X.shape))
    if few := few_axes(X, n_components, skip, forming_and_searching):
        return few
    basis = PrincipalBasis.of(X, partial(leading_eigh, count=count_needed(n_components, skip)))
    kept = kept_components(basis.scatters, n_components, skip)
    if not len(basis.scatters):
        return PrincipalAxes.of_point(basis.mean)
    vectors, lengths = basis.vectors[:, kept], np.sqrt(basis.scatters[kept])
    components = combine_samples((vectors / lengths).T, X, basis.mean) if basis.wide else vectors.T
    scores = vectors * lengths if basis.wide else None
    variances, total = basis.scatters[kept] / (len(X) - 1), basis.total_scatter / (len(X) - 1)
    return PrincipalAxes.signed(basis.mean, components, variances, total, scores)
