"""PCA by the eigenvectors of the covariance; for wide data, of the Gram matrix (Turk and Pentland 1991)."""

import bakeoff
from bakeoff_plugins.numerics.principal import PrincipalAxes, principal_axes
from bakeoff_plugins.numerics.projection import ExactPCA
from bakeoff_plugins.numerics.validation import Floats


class CovPCA(ExactPCA):
    """Principal components from the covariance or Gram matrix (eigenfaces).

    The fastest exact PCA, and the one to start with. It squares the data, so directions with less than
    about a millionth of the leading one's spread are lost to rounding: `svdpca` keeps those.

    n_components: a count, a share of the variance (below 1), or None for the numerical rank.
    whiten: scale each component to unit variance.
    skip: drop this many leading components first (in photographs they often hold the lighting).
    """

    def _axes(self, X: Floats) -> PrincipalAxes:
        return principal_axes(X, self.n_components, self.skip)


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"covpca": CovPCA}
