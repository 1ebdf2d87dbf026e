from typing import Self

import numpy as np
from numpy.typing import ArrayLike

import bakeoff
from bakeoff_plugins.numerics.centring import check_squarable
from bakeoff_plugins.numerics.distances import TIE, Anchors, row_blocks, squared_norms
from bakeoff_plugins.numerics.eigen import descending_eigh, numerical_rank
from bakeoff_plugins.numerics.representation import ScoringClassifier
from bakeoff_plugins.numerics.validation import (
    Floats,
    check_choice,
    check_count,
    labelled_samples,
    new_samples,
)


class NearestSubspace(ScoringClassifier):
    """Nearest subspace: the class whose principal axes pass closest.

    Choose it where each class varies in a few ways of its own, as faces do with light and digits with
    slant. It is quick at any size.

    n_components: each class's dimensions, at most its rank and fewer than the features. By default under
        half the features, up to 20. With 0 it is the nearest class mean.
    center: lay each subspace through its class's mean. Otherwise all pass through the origin (CLAFIC).
    """

    def __init__(self, n_components: int | None = None, center: bool = True) -> None:
        self.n_components = n_components
        self.center = center

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_choice("center", self.center, (False, True))
        if self.n_components is not None:
            check_count("n_components", self.n_components, least=0 if self.center else 1)
        X, labels, self.classes_ = labelled_samples(self, X, y)
        check_squarable(X)
        width = X.shape[1]
        # Subspaces of half the features or more cross each other, and one of all is at no distance at all.
        most = min((width - 1) // 2, 20) if self.n_components is None else min(self.n_components, width - 1)
        self.origin_ = X.mean(axis=0) if self.center else np.zeros(width)
        self.means_ = np.zeros((len(self.classes_), width))  # measured from `origin_`
        self.bases_ = []
        for label, mean in enumerate(self.means_):
            members = X[labels == label]
            rounding = TIE**2 / 100 * np.vdot(members, members)
            if self.center:
                members -= self.origin_
                mean += members.mean(axis=0)
                members -= mean
            self.bases_.append(_leading_axes(members, most, rounding))
        return self

    def _scores(self, X: ArrayLike) -> Floats:
        """Minus the squared distance to each subspace, as a share of that to the nearest class mean."""
        X = new_samples(self, X)
        axes, means = np.vstack(self.bases_), Anchors(self.means_)
        offsets = np.concatenate([basis @ mean for basis, mean in zip(self.bases_, self.means_, strict=True)])
        sizes = np.array([len(basis) for basis in self.bases_])
        spanning, starts = sizes > 0, np.cumsum(sizes) - sizes
        scores = np.empty((len(X), len(self.bases_)))
        for block in row_blocks(len(X), len(axes) + X.shape[1], X.shape[1]):
            samples = X[block] - self.origin_
            squared = means.squared_distances(samples)
            unit = squared.min(axis=1) + 1e-4 * squared_norms(samples)
            squared[:, spanning] -= np.add.reduceat((samples @ axes.T - offsets) ** 2, starts[spanning], 1)
            scores[block] = -np.maximum(squared, 0) / np.where(unit > 0, unit, 1)[:, None]
        return scores


def _leading_axes(members: Floats, most: int, floor: float) -> Floats:
    """Orthonormal rows along which the members have the largest sums of squares, all above `floor`."""
    wide = members.shape[0] < members.shape[1]
    values, vectors = descending_eigh(members @ members.T if wide else members.T @ members)
    count = min(most, numerical_rank(values, max(floor, TIE * values[0])))
    # Among equal eigenvalues only rounding would choose, so they are all left out together.
    while 0 < count < len(values) and values[count] > (1 - 1e-8) * values[count - 1]:
        count -= 1
    vectors = vectors[:, :count].T
    return vectors @ members / np.sqrt(values[:count, None]) if wide else vectors


@bakeoff.hookimpl
def classifier() -> dict[str, type]:
    return {"subspace": NearestSubspace}
