"""K-local hyperplane distance nearest neighbour (Vincent and Bengio 2001)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

import bakeoff
from bakeoff_plugins.numerics import labelled_samples, median_distance, nearest_rows, new_samples

BLOCK = 256  # samples at a time, which bounds the memory


def plane_distances(X: NDArray[Any], members: NDArray[Any], count: int, penalty: float) -> NDArray[Any]:
    """min |x - centre - a V|^2 + penalty |a|^2, where V holds x's nearest members less their centre."""
    neighbours = members[nearest_rows(X, members, min(count, len(members)))]
    centres = neighbours.mean(axis=1)
    spans, offsets = neighbours - centres[:, None], X - centres
    pulls = spans @ offsets[:, :, None]
    weights = np.linalg.solve(spans @ spans.mT + penalty * np.eye(spans.shape[1]), pulls)
    return np.vecdot(offsets, offsets) - (weights * pulls).sum(axis=(1, 2))


class LocalHyperplanes(ClassifierMixin, BaseEstimator):
    """The class whose nearest samples span the closest plane.

    Fills the gaps between training samples, so it often beats knn on images.

    n_neighbors: the samples of each class that span its plane.
    ridge: the cost of straying far from them, in squared median distances.
    """

    def __init__(self, n_neighbors: int = 10, ridge: float = 0.1):
        self.n_neighbors = n_neighbors
        self.ridge = ridge

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.n_neighbors < 1 or self.ridge <= 0:
            raise ValueError("n_neighbors and ridge must be above 0")
        X, codes, self.classes_ = labelled_samples(self, X, y)
        self.members_ = [X[codes == code] for code in range(len(self.classes_))]
        self.penalty_ = self.ridge * median_distance(X) ** 2
        return self

    def _distances(self, X: ArrayLike) -> NDArray[Any]:
        X = new_samples(self, X)
        blocks = np.split(X, range(BLOCK, len(X), BLOCK))
        by_class = [
            np.concatenate([plane_distances(b, members, self.n_neighbors, self.penalty_) for b in blocks])
            for members in self.members_
        ]
        return np.column_stack(by_class)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        nearest = self._distances(X).argmin(axis=1)
        return self.classes_[nearest]

    def decision_function(self, X: ArrayLike) -> NDArray[Any]:
        scores = -self._distances(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores


@bakeoff.hookimpl
def classifier() -> dict[str, type]:
    return {"hknn": LocalHyperplanes}
