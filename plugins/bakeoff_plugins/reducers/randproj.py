"""Projection on Gaussian random directions (Johnson and Lindenstrauss 1984)."""

from math import ceil, log
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

import bakeoff
from bakeoff_plugins.numerics.eigen import check_components, is_share, signs
from bakeoff_plugins.numerics.projection import Projection, given_scores
from bakeoff_plugins.numerics.validation import Floats, training_samples


class RandomProjection(Projection):
    """Gaussian random projection: keeps distances roughly, at almost no cost.

    The baseline that shows how much a learnt reducer adds ("randomfaces"). It needs more components than
    PCA for the same accuracy.

    n_components: a count (at most the input's width) or, below 1, a share of that width. None is
        48 ln(samples), enough to keep squared distances within a half of what they were.
    """

    nested = False  # the scale that keeps distances depends on the count

    def __init__(self, n_components: float | None = None, random_state: Any = None):
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        check_components(self.n_components)
        X = training_samples(self, X)
        wanted, width = self.n_components or 48 * log(len(X) + 1), X.shape[1]
        count = min(ceil(round(wanted * width, 9) if is_share(wanted) else wanted) or 1, width)
        generator = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        self.mean_, self.components_ = X.mean(axis=0), generator.standard_normal((count, width))
        self.components_ *= signs(self.components_)[:, None] / np.sqrt(count)
        return self

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The samples nearest to the mean that have these scores."""
        scores = given_scores(self, X)
        return np.linalg.lstsq(self.components_, scores.T)[0].T + self.mean_

    def pictures(self) -> list[bakeoff.Picture]:
        return []


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"randproj": RandomProjection}
