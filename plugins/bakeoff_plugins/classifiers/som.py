from math import ceil, sqrt
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state

import bakeoff
from bakeoff_plugins.numerics import kohonen
from bakeoff_plugins.numerics.centring import check_squarable
from bakeoff_plugins.numerics.decisions import best_class, decision_values
from bakeoff_plugins.numerics.distances import Anchors, Indices, row_blocks, squared_norms
from bakeoff_plugins.numerics.neighbours import nearest_rows
from bakeoff_plugins.numerics.principal import PrincipalBasis
from bakeoff_plugins.numerics.validation import (
    Floats,
    check_choice,
    check_count,
    check_positive,
    labelled_samples,
    new_samples,
    training_samples,
)


class _Map(BaseEstimator):
    """The map itself, which needs no labels."""

    def __init__(
        self,
        rows: int | None = None,
        columns: int | None = None,
        sigma: float = 0.7,
        learning_rate: float | None = None,
        epochs: int = 16,
        rule: str = "batch",
        random_state: int | None = 0,
    ) -> None:
        self.rows = rows
        self.columns = columns
        self.sigma = sigma
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.rule = rule
        self.random_state = random_state

    def quantization_error(self, X: ArrayLike) -> float:
        """The samples' mean distance to their winners."""
        X = new_samples(self, X)
        return float(np.sqrt(squared_norms(X - self._units[self._winners(X)])).mean())

    def topographic_error(self, X: ArrayLike) -> float:
        """The share of samples whose two nearest units do not touch, by a side or a corner."""
        X = new_samples(self, X)
        nearest = nearest_rows(X, self._units, min(2, len(self._units)))
        places = np.array(np.divmod(nearest, self.weights_.shape[1]))
        return float((np.ptp(places, axis=2).max(axis=0) > 1).mean())

    def pictures(self) -> list[bakeoff.Picture]:
        return [bakeoff.Picture("U-matrix", kohonen.u_matrix(self.weights_))]

    @property
    def _units(self) -> Floats:
        return self.weights_.reshape(-1, self.weights_.shape[2])

    def _winners(self, X: Floats) -> Indices:
        return nearest_rows(X, self._units)[:, 0]

    def _shape(self, samples: int) -> tuple[int, int]:
        for name, length in ("rows", self.rows), ("columns", self.columns):
            if length is not None:
                check_count(name, length)
        side = min(ceil(sqrt(4.5 * samples)), 64)
        return self.rows or side, self.columns or side

    def _rate(self) -> float:
        check_choice("rule", self.rule, ("batch", "online"))
        rate = {"batch": 1.0, "online": 0.5}[self.rule] if self.learning_rate is None else self.learning_rate
        check_positive("learning_rate", rate)
        if rate > 1:
            raise ValueError(f"learning_rate is at most 1, not {rate!r}")
        return rate

    def _train(self, X: Floats) -> None:
        check_squarable(X)
        check_positive("sigma", self.sigma)
        check_count("epochs", self.epochs)
        shape, rate, rng = self._shape(len(X)), self._rate(), check_random_state(self.random_state)

        # Units never leave the samples' span, so wide data is trained in coordinates of that.
        span = PrincipalBasis.of(X) if X.shape[1] > 2 * len(X) else None
        if span is not None and not len(span.scatters):
            span = None
        mean, order = X.mean(axis=0), rng.permutation(len(X))
        if span is None:
            samples = X[order]
            samples -= mean
        else:
            samples = span.coordinates(sparse.eye_array(len(X)))[order]
        scale = max(samples.max(), -samples.min()) or 1.0
        samples /= scale

        weights = kohonen.initial_weights(samples, shape, rng)
        if self.rule == "batch":
            kohonen.train_batch(weights, samples, self.sigma, rate, self.epochs)
        else:
            kohonen.train_online(weights, samples, self.sigma, rate, self.epochs, rng)
        units = scale * weights.reshape(-1, samples.shape[1])
        self.weights_ = (mean + (units if span is None else span.directions(units.T)[0])).reshape(*shape, -1)


class SOMClassifier(ClassifierMixin, _Map):
    """Kohonen's self-organising map, each unit labelled by its samples.

    Choose it to see how the classes lie, in its label map and U-matrix. Labels play no part in training,
    so it is seldom more accurate than knn.

    rows, columns: the map's size; one row is a chain. By default a square of 4.5 units a sample, up to 64x64.
    sigma: the neighbourhood's final width, in units. Wider gives a smoother map that fits less closely.
    learning_rate: at most 1. For batch, the share of the way that a unit moves each epoch (by default 1).
        For online, the first step, which falls to 0 (by default 0.5).
    epochs: passes over the samples.
    rule: batch (all samples at once, and much quicker) or online (one at a time).
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, labels, self.classes_ = labelled_samples(self, X, y)
        self._train(X)
        votes = np.zeros((len(self._units), len(self.classes_)))
        np.add.at(votes, (self._winners(X), labels), 1)
        # The neighbours' votes, which add up to less than one, settle a tie.
        nearby = kohonen.spread(votes, self.weights_.shape[:2], 1.0).reshape(votes.shape)
        self.unit_classes_ = best_class(votes + nearby / (nearby.sum(axis=1, keepdims=True) + 1))
        hit = votes.any(axis=1)
        if not hit.all():
            nearest = nearest_rows(self._units[~hit], self._units[hit])[:, 0]
            self.unit_classes_[~hit] = self.unit_classes_[hit][nearest]
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = self._winners(new_samples(self, X))
        return self.classes_[self.unit_classes_[winners]]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Shares in inverse proportion to the squared distance to each class's nearest unit."""
        X = new_samples(self, X)
        order = self.unit_classes_.argsort(kind="stable")
        present, starts = np.unique(self.unit_classes_[order], return_index=True)
        units, scores = Anchors(self._units[order]), np.zeros((len(X), len(self.classes_)))
        floor = 1e-4 * self._units.var(axis=0).sum() or 1.0  # keeps rounding out where a sample is on a unit
        for block in row_blocks(len(X), len(order), X.shape[1]):
            nearness = 1 / (np.minimum.reduceat(units.squared_distances(X[block]), starts, axis=1) + floor)
            scores[block, present] = nearness / nearness.sum(axis=1, keepdims=True)
        return decision_values(scores, self.unit_classes_[self._winners(X)])

    def pictures(self) -> list[bakeoff.Picture]:
        labels = self.classes_[self.unit_classes_].reshape(self.weights_.shape[:2])
        return [bakeoff.Picture("Label map", labels, "labels"), *super().pictures()]


class SOMReducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Map):
    """Kohonen's self-organising map: each sample's row and column on it.

    A non-linear reduction to two whole numbers, which keeps near samples near. It uses no labels.

    rows, columns: the map's size; one row is a chain. By default a square of 4.5 units a sample, up to 64x64.
    sigma: the neighbourhood's final width, in units.
    learning_rate, epochs, rule: as for the classifier som.
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._train(training_samples(self, X))
        self._n_features_out = 2
        return self

    def transform(self, X: ArrayLike) -> Floats:
        winners = self._winners(new_samples(self, X))
        return np.column_stack(np.divmod(winners, self.weights_.shape[1])).astype(float)


@bakeoff.hookimpl
def classifier() -> dict[str, type]:
    return {"som": SOMClassifier}


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"som": SOMReducer}
