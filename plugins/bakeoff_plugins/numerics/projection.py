"""What the linear reducers share: a mean, components, and the maps there and back."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

import bakeoff
from bakeoff_plugins.numerics.centring import project
from bakeoff_plugins.numerics.eigen import check_components, is_share
from bakeoff_plugins.numerics.principal import PrincipalAxes
from bakeoff_plugins.numerics.validation import (
    Floats,
    check_choice,
    check_count,
    new_samples,
    training_samples,
)

PICTURED = 16


def given_scores(estimator: Any, scores: ArrayLike) -> Floats:
    """The matrix to reconstruct from, as wide as the estimator's output."""
    check_is_fitted(estimator)
    checked = check_array(scores, dtype=np.float64)
    if checked.shape[1] != estimator._n_features_out:
        raise ValueError(f"expected {estimator._n_features_out} columns, not {checked.shape[1]}")
    return checked


class Reducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer whose output columns are named after it."""


class Projection(Reducer):
    """A reducer whose `fit` finds `mean_` and the rows of `components_`."""

    n_components: float | None
    mean_: Floats
    components_: Floats

    @property
    def nested(self) -> bool:
        return not is_share(self.n_components)

    @property
    def n_components_(self) -> int:
        return len(self.components_)

    _n_features_out = n_components_

    def transform(self, X: ArrayLike) -> Floats:
        return project(new_samples(self, X), self.mean_, self.components_)

    def pictures(self) -> list[bakeoff.Picture]:
        return [
            bakeoff.Picture("Mean", self.mean_[None], "samples"),
            bakeoff.Picture("Components", self.components_[:PICTURED], "components"),
        ]


class ExactPCA(Projection, ABC):
    """Principal component analysis, but for the way that the axes are found."""

    def __init__(self, n_components: float | None = None, whiten: bool = False, skip: int = 0):
        self.n_components = n_components
        self.whiten = whiten
        self.skip = skip

    @abstractmethod
    def _axes(self, X: Floats) -> PrincipalAxes: ...

    def _fit(self, X: ArrayLike) -> tuple[Floats, PrincipalAxes]:
        check_components(self.n_components)
        check_choice("whiten", self.whiten, (True, False))
        check_count("skip", self.skip, least=0)
        X = training_samples(self, X)
        axes = self._axes(X)
        self.mean_, self.components_, self.explained_variance_ = axes.mean, axes.components, axes.variances
        self.explained_variance_ratio_ = axes.shares
        self.scale_ = np.sqrt(axes.variances) if self.whiten and axes.total_variance else np.ones(1)
        return X, axes

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        X, axes = self._fit(X)
        return self._whitened(axes.scores_of(X))

    def transform(self, X: ArrayLike) -> Floats:
        return self._whitened(project(new_samples(self, X), self.mean_, self.components_))

    def _whitened(self, scores: Floats) -> Floats:
        return scores / self.scale_ if self.whiten else scores

    def inverse_transform(self, X: ArrayLike) -> Floats:
        return (given_scores(self, X) * self.scale_) @ self.components_ + self.mean_
