from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import lapack
from sklearn.base import BaseEstimator, ClassifierMixin

import bakeoff
from bakeoff_plugins.numerics.decisions import best_class, decision_values
from bakeoff_plugins.numerics.distances import Indices, median_distance
from bakeoff_plugins.numerics.kernels import Kernel
from bakeoff_plugins.numerics.neighbours import nearest_rows
from bakeoff_plugins.numerics.threads import one_thread_if_small
from bakeoff_plugins.numerics.validation import (
    Floats,
    check_count,
    check_positive,
    labelled_samples,
    new_samples,
)

MOST_EXACT = 4000  # samples that all become centres by default
CENTERS = 1500  # for more samples than that


class RBF(ClassifierMixin, BaseEstimator):
    """Radial basis function network: Gaussian units and a linear output.

    About as accurate as svm, and trained by one linear solve, however many classes there are.

    spread: the distance at which a unit's response falls to a half. By default, 0.55 of the median
        distance between training samples.
    ridge: the penalty on a rough output. Raise it when labels are noisy.
    centers: about how many units, placed by k-means in each class. By default every sample is a centre,
        up to 4,000 samples; larger sets get 1,500.
    """

    def __init__(
        self,
        spread: float | None = None,
        ridge: float = 0.05,
        centers: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.spread = spread
        self.ridge = ridge
        self.centers = centers
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_positive("ridge", self.ridge, or_zero=True)
        if self.spread is not None:
            check_positive("spread", self.spread)
        if self.centers is not None:
            check_count("centers", self.centers)
        X, codes, self.classes_ = labelled_samples(self, X, y)
        self.spread_ = self.spread or 0.55 * median_distance(X)
        self.kernel_ = Kernel("rbf", np.log(2) / self.spread_**2)
        count = self.centers or (len(X) if len(X) <= MOST_EXACT else CENTERS)
        exact = count >= len(X)
        self.centers_ = X if exact else class_centers(X, codes, count, self.random_state)

        # With H the units' responses to the samples and K to their own centres, the weights W minimise
        # |HW - Y|^2 + ridge tr(W'KW). Where H is K, this comes down to (K + ridge I) W = Y.
        system = self.kernel_.upper_triangle(self.centers_)
        if exact:
            system.flat[:: len(X) + 1] += self.ridge
            targets = self._one_hot(codes)
        else:
            system *= self.ridge
            targets = np.zeros((len(system), len(self.classes_)))
            for start in range(0, len(X), 2500):
                responses = self.kernel_.matrix(X[start : start + 2500], self.centers_)
                system += responses.T @ responses
                targets += responses.T @ self._one_hot(codes[start : start + 2500])
        system.flat[:: len(system) + 1] += 1e-9 * (system.diagonal().max() or 1)  # centres may coincide
        with one_thread_if_small(len(system)):
            _, self.weights_, failed = lapack.dposv(system.T, targets, lower=1, overwrite_a=1)
        if failed:
            raise ValueError("the units are too much alike to solve for: raise ridge, or lower spread")
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        _, winners = self._outputs(new_samples(self, X))
        return self.classes_[winners]

    def decision_function(self, X: ArrayLike) -> Floats:
        """The network's outputs: near 1 for a sample's class and near 0 for the others."""
        return decision_values(*self._outputs(new_samples(self, X)))

    def _one_hot(self, codes: Indices) -> Floats:
        return (codes[:, None] == np.arange(len(self.classes_))).astype(float)

    def _outputs(self, X: Floats) -> tuple[Floats, Indices]:
        outputs = self.kernel_.expand(X, self.centers_, self.weights_)
        # Far from the data every response underflows. In that limit the nearest unit alone decides.
        faded = abs(outputs).max(axis=1) < 1e-250
        if faded.any():
            outputs[faded] = 1e-250 * self.weights_[nearest_rows(X[faded], self.centers_)[:, 0]]
        return outputs, best_class(outputs / (abs(outputs).max(axis=1, keepdims=True) + 1e-300))


def class_centers(X: Floats, codes: Indices, count: int, seed: int | None) -> Floats:
    """A few rounds of k-means in each class. Classes share the centres by the root of their size."""
    shares = np.sqrt(np.bincount(codes))
    random, found = np.random.default_rng(seed), []
    for code, share in enumerate(shares / shares.sum()):
        members = X[random.permutation(np.flatnonzero(codes == code))]
        centers = members[: max(round(share * count), 1)].copy()
        members = members[: max(20 * len(centers), 1000)]  # more would hardly move a centre
        for _ in range(3):
            nearest = nearest_rows(members, centers)[:, 0]
            order = nearest.argsort(kind="stable")
            _, starts, sizes = np.unique(nearest[order], return_index=True, return_counts=True)
            centers = np.add.reduceat(members[order], starts) / sizes[:, None]
        found.append(centers)
    return np.vstack(found)


@bakeoff.hookimpl
def classifier() -> dict[str, type]:
    return {"rbf": RBF}
