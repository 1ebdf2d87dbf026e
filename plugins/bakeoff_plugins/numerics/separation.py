"""What every separator does around its algorithm: whiten, then scale, order and sign the sources."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

import bakeoff
from bakeoff_plugins.numerics.centring import project
from bakeoff_plugins.numerics.eigen import check_components, signs
from bakeoff_plugins.numerics.projection import PICTURED, Projection, given_scores
from bakeoff_plugins.numerics.threads import one_blas_thread
from bakeoff_plugins.numerics.validation import Floats, check_count, check_positive, training_samples
from bakeoff_plugins.numerics.whitening import White, whiten


@dataclass(frozen=True, eq=False)
class Solution:
    unmixing: Floats  # square, from whitened signals to sources of any scale
    iterations: int = 1
    converged: bool = True


def check_stopping(max_iter: int, tol: float) -> None:
    check_count("max_iter", max_iter)
    check_positive("tol", tol)


class Separator(Projection, ABC):
    """Sources are `(X - mean_) @ components_.T`, and X is `sources @ mixing_.T + mean_`.

    They have unit variance and come loudest first, by their power in the channels. Each has the sign
    that it has in the channel where it is strongest.
    """

    most_unasked: ClassVar[int] = 256  # more components take minutes, so they must be asked for by number

    @property
    def nested(self) -> bool:
        return False

    @abstractmethod
    def _separate(self, white: White) -> Solution:
        """Unmix two or more whitened signals."""

    def _check_parameters(self) -> None:
        """Refuse bad values of the method's own parameters."""

    def _check_size(self, count: int) -> None:
        if count > self.most_unasked and (self.n_components or 0) < 1:
            raise ValueError(
                f"{type(self).__name__} would be very slow on more than {self.most_unasked} components: "
                "set n_components (-k), to 50 for example"
            )

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        return project(self._fit(X), self.mean_, self.components_)

    def _fit(self, X: ArrayLike) -> Floats:
        check_components(self.n_components)
        self._check_parameters()
        X = training_samples(self, X)
        whitening = whiten(X, self.n_components)
        count = len(whitening.forward)
        self._check_size(count)
        solution = Solution(np.eye(1))
        if count > 1:
            white = whitening.signals(X)
            with one_blas_thread():
                solution = self._separate(white)

        unmixing = solution.unmixing / np.linalg.norm(solution.unmixing, axis=1, keepdims=True)
        mixing = whitening.backward @ np.linalg.inv(unmixing)
        loudness = np.linalg.norm(mixing, axis=0)
        # Rounded, because on input that is already white every source is equally loud.
        order = np.argsort(np.log(loudness.max() / loudness).round(6), kind="stable")
        factors = signs(mixing.T)[order]
        self.mean_ = whitening.mean
        self.components_ = (unmixing[order] * factors[:, None]) @ whitening.forward
        self.mixing_ = mixing[:, order] * factors
        self.n_iter_, self.converged_ = solution.iterations, solution.converged
        if not self.converged_:
            message = f"{type(self).__name__} did not converge: raise max_iter, or ask for fewer components"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return X

    def inverse_transform(self, X: ArrayLike) -> Floats:
        channels = given_scores(self, X) @ self.mixing_.T
        channels += self.mean_
        return channels

    def pictures(self) -> list[bakeoff.Picture]:
        return [
            bakeoff.Picture("Components", self.components_[:PICTURED], "components"),
            bakeoff.Picture("Mixing patterns", self.mixing_.T[:PICTURED], "components"),
        ]
