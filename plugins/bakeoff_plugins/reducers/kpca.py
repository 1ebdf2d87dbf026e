"""Kernel PCA: the eigenvectors of the centred kernel matrix (Schölkopf, Smola and Müller 1998)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

import bakeoff
from bakeoff_plugins.numerics.centring import check_squarable, double_centre
from bakeoff_plugins.numerics.distances import median_distance, row_blocks
from bakeoff_plugins.numerics.eigen import (
    EPS,
    check_components,
    component_count,
    count_needed,
    is_share,
    leading_eigh,
    numerical_rank,
    signs,
)
from bakeoff_plugins.numerics.kernels import KERNELS, Kernel
from bakeoff_plugins.numerics.projection import Reducer
from bakeoff_plugins.numerics.validation import (
    Floats,
    check_choice,
    check_count,
    check_positive,
    new_samples,
    training_samples,
)


class KernelPCA(Reducer):
    """Kernel PCA: principal components of a curved feature space.

    Choose it when classes lie on curved sheets, such as rings, and the classifier is linear. It cannot
    reconstruct its input.

    n_components: a count, a share of the variance (below 1), or None for the numerical rank.
    kernel: rbf, exp(-gamma |a - b|^2); poly, (gamma a.b + coef0)^degree; or linear, which is PCA.
    gamma: None follows the data: 1 / (median distance)^2 for rbf, 1 / (mean squared length) for poly.
    landmarks: a larger training set is represented by this many random samples, to bound time and memory.
    """

    def __init__(
        self,
        n_components: float | None = 0.99,
        kernel: str = "rbf",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        landmarks: int = 2000,
        random_state: Any = None,
    ):
        self.n_components = n_components
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.landmarks = landmarks
        self.random_state = random_state

    @property
    def nested(self) -> bool:
        return not is_share(self.n_components)

    def _kernel_for(self, X: Floats) -> Kernel:
        check_choice("kernel", self.kernel, KERNELS)
        check_count("degree", self.degree)
        check_positive("coef0", self.coef0, or_zero=True)
        gamma = self.gamma
        if gamma is None:
            gamma = 1 / (median_distance(X) ** 2 if self.kernel == "rbf" else np.vdot(X, X) / len(X) or 1.0)
        check_positive("gamma", gamma)
        return Kernel(self.kernel, float(gamma), self.degree, self.coef0)

    def _fit(self, X: Floats) -> Floats:
        """Returns the landmarks' scores."""
        check_components(self.n_components)
        check_count("landmarks", self.landmarks, least=2)
        check_squarable(X)
        if len(X) > self.landmarks:
            X = X[check_random_state(self.random_state).permutation(len(X))[: self.landmarks]]
        # Moving the origin changes only the polynomial kernel, and saves the others' digits.
        self.origin_ = np.zeros(X.shape[1]) if self.kernel == "poly" else X.mean(axis=0)
        self.landmarks_ = X - self.origin_
        self.kernel_ = self._kernel_for(self.landmarks_)

        matrix = self.kernel_.matrix(self.landmarks_, self.landmarks_)
        column_means, rounding = matrix.mean(axis=0), 16 * EPS * np.trace(matrix)
        values, vectors = leading_eigh(double_centre(matrix), count_needed(self.n_components))
        rank = numerical_rank(values, rounding)
        count = component_count(self.n_components, values[:rank])
        vectors = vectors[:, :count] * signs(vectors[:, :count].T) if rank else np.zeros((len(X), 1))
        self.eigenvalues_ = values[:count] if rank else np.zeros(1)
        self.n_components_ = self._n_features_out = len(self.eigenvalues_)

        # Weights that sum to zero centre a new sample's kernel row by themselves.
        self.weights_ = (vectors - vectors.mean(axis=0)) / np.sqrt(self.eigenvalues_ if rank else 1)
        self.offset_ = column_means @ self.weights_
        return vectors * np.sqrt(self.eigenvalues_)

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._fit(training_samples(self, X))
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        X = training_samples(self, X)
        scores = self._fit(X)
        return scores if len(scores) == len(X) else self._scores(X)

    def transform(self, X: ArrayLike) -> Floats:
        return self._scores(new_samples(self, X))

    def _scores(self, X: Floats) -> Floats:
        scores = np.empty((len(X), self.n_components_))
        for rows in row_blocks(len(X), X.shape[1], X.shape[1]):
            scores[rows] = self.kernel_.expand(X[rows] - self.origin_, self.landmarks_, self.weights_)
        scores -= self.offset_
        return scores


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"kpca": KernelPCA}
