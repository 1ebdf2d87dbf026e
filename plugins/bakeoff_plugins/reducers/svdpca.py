"""PCA by the singular value decomposition, once QR has made the matrix square (Chan 1982)."""

import numpy as np
from scipy.linalg import lapack

import bakeoff
from bakeoff_plugins.numerics.centring import check_squarable, combine_samples
from bakeoff_plugins.numerics.distances import row_blocks
from bakeoff_plugins.numerics.eigen import (
    kept_components,
    numerical_rank,
    rounding_deviation,
)
from bakeoff_plugins.numerics.principal import PrincipalAxes, few_axes
from bakeoff_plugins.numerics.projection import ExactPCA
from bakeoff_plugins.numerics.validation import Floats

PANEL = 32  # columns that LAPACK's recursive QR factorises at a time
NARROW = 1e-3  # of the singular values' span. The quick ways lose as many digits as they span.


def centred_triangle(X: Floats) -> tuple[Floats, Floats]:
    """The mean, and the R of the centred data's QR factorisation, updated a block of rows at a time."""
    count, width = X.shape
    # A leading column of ones centres the others exactly: Q's first column takes their means away.
    triangle = np.zeros((width + 1, width + 1), order="F")
    for rows in row_blocks(count, width, width):
        block = np.ones((len(X[rows]), width + 1), order="F")
        np.subtract(X[rows], X[0], out=block[:, 1:])
        triangle = lapack.dtpqrt(0, min(PANEL, width), triangle, block, overwrite_a=1, overwrite_b=1)[0]
    return X[0] + triangle[0, 1:] / triangle[0, 0], triangle[1:, 1:]


def singular_axes(X: Floats, n_components: float | None, skip: int) -> PrincipalAxes:
    count, width = X.shape
    qr_and_svd = min(X.shape) * (3 + 24 * min(X.shape) / max(X.shape))
    few = few_axes(X, n_components, skip, qr_and_svd)
    if few and few.variances[-1] > NARROW**2 * few.total_variance:
        return few

    check_squarable(X)
    if count < width:
        centred = X - X[0]
        shift = centred.mean(axis=0)
        centred -= shift
        reflectors, panels, _ = lapack.dgeqrt(min(PANEL, count), centred.T, overwrite_a=1)
        mean, square = X[0] + shift, np.triu(reflectors[:count]).T
    else:
        mean, square = centred_triangle(X)

    left, singular, right = np.linalg.svd(square)
    rank = min(numerical_rank(singular, np.sqrt(count) * rounding_deviation(mean)), count - 1)
    kept = kept_components(singular[:rank] ** 2, n_components, skip)
    if rank == 0:
        return PrincipalAxes.of_point(mean)

    components, scores = right[kept], None
    if count < width:
        scores = left[:, kept] * singular[kept]
        # V = X'U / s is quicker than applying Q.
        if singular[kept][-1] > NARROW * singular[0]:
            components = combine_samples((left[:, kept] / singular[kept]).T, X, mean)
        else:
            padded = np.pad(components, ((0, 0), (0, width - count)))
            components = lapack.dgemqrt(reflectors, panels, padded.T, overwrite_c=1)[0].T
    variances, total = singular[kept] ** 2 / (count - 1), np.sum(square**2) / (count - 1)
    return PrincipalAxes.signed(mean, components, variances, total, scores)


class SvdPCA(ExactPCA):
    """Principal components from the SVD, accurate on ill-conditioned data.

    Gives what `covpca` gives, in two or three times as long, but never squares the data. Choose it when
    spreads differ by a factor of a million or more and the small directions matter.

    n_components: a count, a share of the variance (below 1), or None for the numerical rank.
    whiten: scale each component to unit variance.
    skip: drop this many leading components first.
    """

    def _axes(self, X: Floats) -> PrincipalAxes:
        return singular_axes(X, self.n_components, self.skip)


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"svdpca": SvdPCA}
