"""Fisher's linear discriminant, solved on the principal axes, where the total scatter is diagonal."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.utils import Tags

import bakeoff
from bakeoff_plugins.numerics.centring import project
from bakeoff_plugins.numerics.eigen import (
    EPS,
    check_components,
    descending_eigh,
    kept_components,
    numerical_rank,
)
from bakeoff_plugins.numerics.principal import PrincipalAxes, PrincipalBasis
from bakeoff_plugins.numerics.projection import Projection
from bakeoff_plugins.numerics.tridiagonal import factored_eigh
from bakeoff_plugins.numerics.validation import Floats, check_positive, labelled_samples
from bakeoff_plugins.reducers.svdpca import singular_axes

Codes = NDArray[np.intp]
JUDGES = 500  # samples whose leave-one-out error chooses the ridge
LEAST_RIDGE = 1e-10  # of the weakest axis's scatter, so that classes without spread have a finite scale


def whole_basis(X: Floats, classes: int) -> PrincipalBasis:
    """The covariance would lose columns in tiny units, which may be the very ones that part the classes."""
    if len(X) >= X.shape[1]:
        ranges = np.ptp(X, axis=0)
        if np.any((ranges > 0) & (ranges < 1e-5 * ranges.max())):
            axes = singular_axes(X, None, 0)
            if axes.total_variance:
                scatters = axes.variances * (len(X) - 1)
                return PrincipalBasis(X, axes.mean, scatters, axes.components.T, scatters.sum())
    products = JUDGES + 3 * classes  # of a vector with the axes
    return PrincipalBasis.of(X, factored_eigh if min(X.shape) > 1.5 * products else descending_eigh)


def leave_one_out_ridge(
    scatters: Floats, means: Floats, codes: Codes, judges: Codes, scores: Floats
) -> float:
    """The ridge under which the class indicators of the `judges`, at their `scores`, are best predicted.

    Ridge regression on the indicators spans the same directions as the shrunk discriminant (Hastie, Buja and
    Tibshirani 1995), and its leave-one-out residual is the plain residual over 1 - leverage.
    """
    count, sizes = len(codes), np.bincount(codes)
    indicators = (codes[judges, None] == np.arange(len(sizes))) - sizes / count
    moments = means * sizes[:, None]

    ridges = scatters[0] * 10 ** np.arange(1, np.log10(scatters[-1] / scatters[0]) - 2.25, -0.5)
    freedom = 1 - 1 / count - scores**2 @ (1 / (scatters[:, None] + ridges))
    usable = np.flatnonzero(freedom.min(axis=0) > 1e-8)  # below that, the ratio is rounding error
    errors = np.full(len(ridges), np.inf)

    def best_after(tried: Codes) -> int:
        for index in tried:
            residuals = indicators - scores @ (moments / (scatters + ridges[index])).T
            errors[index] = np.sum((residuals / freedom[:, index, None]) ** 2)
        return int(np.argmax(errors <= errors.min() * (1 + 1e-6)))

    # The error is smooth over a decade, so the half decades are tried only beside the best whole one.
    rough, halves = best_after(usable[::2]), usable[1::2]
    return float(ridges[best_after(halves[abs(halves - rough) == 1])])


def _averaging(members: Codes, sizes: Codes, count: int) -> csr_array:
    """The matrix whose rows take the means of consecutive groups of `members`, out of `count` samples."""
    return csr_array(
        (np.repeat(1 / sizes, sizes), members, np.append(0, sizes.cumsum())), (len(sizes), count)
    )


def discriminants(
    X: Floats, codes: Codes, n_components: float | None, shrinkage: float | str
) -> tuple[PrincipalAxes, float]:
    """Axes with unit shrunk within-class variance, best first, and the shrinkage that was used."""
    count, sizes = len(X), np.bincount(codes)
    basis = whole_basis(X, len(sizes))
    scatters = basis.scatters
    if not len(scatters):
        return PrincipalAxes.of_point(basis.mean), 0.0
    judges = np.random.default_rng(0).permutation(count)[: JUDGES if shrinkage == "auto" else 0]
    averaging = _averaging(codes.argsort(kind="stable"), sizes, count)
    and_judges = _averaging(
        np.append(averaging.indices, judges), np.append(sizes, np.ones_like(judges)), count
    )
    means, judged = np.split(basis.coordinates(and_judges), [len(sizes)])
    between = np.sqrt(sizes)[:, None] * means
    mean_within = max(scatters.sum() - np.vdot(between, between), LEAST_RIDGE * scatters[0]) / len(scatters)
    if shrinkage == "auto":
        ridge = leave_one_out_ridge(scatters, means, codes, judges, judged)
    else:
        ridge = float(shrinkage) * mean_within
    ridge = max(ridge, LEAST_RIDGE * scatters[-1])
    fisherfaces = shrinkage == 0 and 0 < count - len(sizes) < len(scatters)

    # The discriminants span the class means, once the shrunk total scatter has been whitened.
    whitening = 1 / np.sqrt(scatters + ridge)
    if fisherfaces:
        whitening[count - len(sizes) :] = 0  # the within-class scatter has no higher rank
    _, separations, span = np.linalg.svd(between * whitening, full_matrices=False)
    rank = max(1, min(numerical_rank(separations**2, floor=1e-14), len(sizes) - 1))
    weights = whitening[:, None] * span[:rank].T
    components, scores = basis.directions(weights)
    scores = project(X, basis.mean, components) if scores is None else scores

    # Measuring what spread is left in the classes avoids 1 - separation^2, which cancels.
    residuals = scores - (averaging @ scores)[codes]
    within, rotation = np.linalg.eigh(residuals.T @ residuals + ridge * weights.T @ weights)
    within = np.maximum(within, EPS * within[-1])
    fisher_ratios = np.maximum(1 / within - 1, 0)
    kept = kept_components(fisher_ratios, n_components)
    # Fisherfaces have unit length: their within-class spread is far too small on the training samples.
    lengths = np.linalg.norm(weights @ rotation, axis=0) if fisherfaces else np.sqrt(within / count)
    rotation = (rotation / lengths)[:, kept]
    components, scores = rotation.T @ components, scores @ rotation
    axes = PrincipalAxes.signed(basis.mean, components, fisher_ratios[kept], fisher_ratios.sum(), scores)
    return axes, float(ridge / mean_within)


class LDA(Projection):
    """Fisher's linear discriminant with automatic shrinkage (Fisherfaces).

    Uses the labels to find the directions that part the classes best, at most one fewer than there are
    classes. Usually the strongest reducer for recognition, above all before `knn:metric=cosine`.

    n_components: a count, a share of the between-class variance (below 1), or None for all.
    shrinkage: this multiple of the within-class scatter's mean eigenvalue is added to every eigenvalue.
        "auto" chooses it by leave-one-out error. 0 is classic Fisherfaces: PCA to samples - classes first.
    """

    def __init__(self, n_components: float | None = None, shrinkage: float | str = "auto"):
        self.n_components = n_components
        self.shrinkage = shrinkage

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike) -> Floats:
        check_components(self.n_components)
        if self.shrinkage != "auto":
            check_positive('shrinkage, if not "auto",', self.shrinkage, or_zero=True)
        X, codes, self.classes_ = labelled_samples(self, X, y)
        if len(self.classes_) < 2:
            raise ValueError("lda needs two classes or more, and the labels hold one class")
        axes, self.shrinkage_ = discriminants(X, codes, self.n_components, self.shrinkage)
        self.mean_, self.components_ = axes.mean, axes.components
        self.explained_variance_ratio_ = axes.shares
        return axes.scores_of(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"lda": LDA}
