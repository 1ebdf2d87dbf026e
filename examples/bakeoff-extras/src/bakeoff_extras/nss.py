"""Non-stationary source separation (Choi and Cichocki 2000)."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning

import bakeoff
from bakeoff_plugins.numerics import joint_diagonalise, new_samples, training_samples, whiten


class NonStationary(TransformerMixin, BaseEstimator):
    """Separation by loudness: jointly diagonalises the covariances of stretches.

    Parts sources that swell and fade at different times, such as voices, even if they are white and
    Gaussian. It cannot part steady ones.

    n_components: a count, a share of the variance (below 1), or None to count the sources.
    stretches: how many pieces the recording is cut into.
    """

    def __init__(self, n_components: float | None = None, stretches: int = 20):
        self.n_components = n_components
        self.stretches = stretches

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        if self.stretches < 2:
            raise ValueError("stretches must be at least 2")
        X = training_samples(self, X, min_samples=self.stretches)
        whitening = whiten(X, self.n_components)
        pieces = np.array_split((X - whitening.mean) @ whitening.forward.T, self.stretches)
        covariances = np.array([piece.T @ piece / len(piece) for piece in pieces])
        solution = joint_diagonalise(covariances, max_iter=200, tol=1e-8)
        self.mean_, self.components_ = whitening.mean, solution.unmixing @ whitening.forward
        self.mixing_ = whitening.backward @ solution.unmixing.T
        self.n_iter_, self.converged_ = solution.iterations, solution.converged
        if not self.converged_:
            warnings.warn("nss did not converge: ask for fewer components", ConvergenceWarning, stacklevel=2)
        return self

    def transform(self, X: ArrayLike) -> NDArray[Any]:
        return (new_samples(self, X) - self.mean_) @ self.components_.T

    def inverse_transform(self, X: ArrayLike) -> NDArray[Any]:
        return np.asarray(X) @ self.mixing_.T + self.mean_


@bakeoff.hookimpl
def separator() -> dict[str, type]:
    return {"nss": NonStationary}
