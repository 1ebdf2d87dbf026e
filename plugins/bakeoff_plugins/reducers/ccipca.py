"""Candid covariance-free incremental PCA (Weng, Zhang and Hwang 2003)."""

from math import ceil
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack
from sklearn.utils import check_random_state

import bakeoff
from bakeoff_plugins.numerics.centring import centred_gram, check_squarable, combine_samples, project
from bakeoff_plugins.numerics.distances import row_blocks
from bakeoff_plugins.numerics.eigen import EPS, check_components, is_share, signs
from bakeoff_plugins.numerics.incremental import RunningAxes
from bakeoff_plugins.numerics.projection import Projection, given_scores
from bakeoff_plugins.numerics.threads import one_thread_if_small
from bakeoff_plugins.numerics.validation import (
    Floats,
    check_count,
    check_positive,
    new_samples,
    training_samples,
)

UPDATES, MOST_EPOCHS = 20_000, 50  # by default, `fit` makes enough passes for this many updates
MOST_SPANNED = 2_000  # up to this many long samples, their Gram matrix saves more time than it costs


def span_coordinates(X: Floats) -> tuple[Floats, Floats]:
    """The centred samples in an orthonormal basis of their span, and that basis as mixtures of them."""
    gram = centred_gram(X)[1]
    with one_thread_if_small(len(gram)):
        factor, order, rank, _ = lapack.dpstrf(gram, tol=(len(X) + 16) * EPS * np.trace(gram), lower=1)
    coordinates, mixtures = np.empty((len(X), rank)), np.zeros((rank, len(X)))
    coordinates[order - 1] = np.tril(factor)[:, :rank]
    pivots = order[:rank] - 1
    mixtures[:, pivots] = np.linalg.inv(coordinates[pivots])
    return coordinates, mixtures


class CCIPCA(Projection):
    """Incremental principal components, learnt one sample at a time.

    Approaches exact PCA without an eigen-decomposition. Choose it for data that arrives in pieces or does
    not fit in memory: `partial_fit` keeps only the components and a running mean.

    n_components: a count, a share of the variance (below 1; not for `partial_fit`), or None for the rank.
    amnesic: how much more a new sample weighs than the old ones, which were seen by worse components.
    epochs: shuffled passes in `fit`. None makes enough to see 20,000 samples, and at most 50.
    """

    def __init__(
        self,
        n_components: float | None = None,
        amnesic: float = 3.0,
        epochs: int | None = None,
        random_state: Any = None,
    ):
        self.n_components = n_components
        self.amnesic = amnesic
        self.epochs = epochs
        self.random_state = random_state

    def _check_parameters(self) -> None:
        check_components(self.n_components)
        check_positive("amnesic", self.amnesic, or_zero=True)
        if self.epochs is not None:
            check_count("epochs", self.epochs)

    def _learn(self, X: Floats, mean: Floats) -> tuple[RunningAxes, Floats, Floats]:
        """The state after every pass, its orthonormal components, and the samples' scores."""
        seed = check_random_state(self.random_state).randint(2**31)
        most = max(1, min(len(X) - 1, X.shape[1]))
        if self.n_components and is_share(self.n_components):
            # Later components never change earlier ones, so try ever more until they hold the share.
            counts = np.minimum(8 * 2 ** np.arange(most.bit_length()), most)
            wanted = self.n_components * sum(np.sum((X[rows] - mean) ** 2) for rows in row_blocks(*X.shape))
        else:
            counts, wanted = np.array([min(int(self.n_components or most), most)]), np.inf
        for count in np.unique(counts):
            axes, shuffler = RunningAxes.blank(count, X.shape[1]), np.random.default_rng(seed)
            for _ in range(self.n_iter_):
                order = shuffler.permutation(len(X))
                for rows in row_blocks(*X.shape):
                    axes.learn(X[order[rows]], mean, self.amnesic)
            components = axes.orthonormal()
            scores = project(X, mean, components)
            enough = 1 + np.searchsorted(np.cumsum(np.sum(scores**2, axis=0)), wanted)
            if enough <= len(components):
                break
        axes.directions, axes.lengths = axes.directions[:enough], axes.lengths[:enough]
        return axes, components[:enough], scores[:, :enough]

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        self._check_parameters()
        X = training_samples(self, X)
        check_squarable(X)
        self.mean_, self.n_samples_seen_ = X.mean(axis=0), len(X)
        self.n_iter_ = self.epochs or min(ceil(UPDATES / len(X)), MOST_EPOCHS)
        if len(X) <= min(X.shape[1] // 2, MOST_SPANNED) and (span := span_coordinates(X))[0].size:
            # The rule commutes with rotations, so long samples can be learnt by their short coordinates.
            coordinates, mixtures = span
            self.axes_, components, scores = self._learn(coordinates, np.zeros(len(mixtures)))
            self.axes_.directions = combine_samples(self.axes_.directions @ mixtures, X, self.mean_)
            components = combine_samples(components @ mixtures, X, self.mean_)
        else:
            self.axes_, components, scores = self._learn(X, self.mean_)
        factors = signs(components)
        self.components_ = components * factors[:, None]
        self.explained_variance_ = np.sum(scores**2, axis=0) / max(len(X) - 1, 1)
        return scores * factors

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """One pass over more samples, in their order. How a stream is cut into calls makes no difference."""
        self._check_parameters()
        if is_share(self.n_components):
            raise ValueError(
                "partial_fit needs n_components as a count or None: a stream has no total variance"
            )
        started = hasattr(self, "axes_")
        X = new_samples(self, X) if started else training_samples(self, X)
        check_squarable(X)
        if not started:
            self.axes_, self.mean_, self.n_samples_seen_ = RunningAxes.blank(1, X.shape[1]), X[0], 0
        self.axes_.grow(min(int(self.n_components or X.shape[1]), X.shape[1], self.n_samples_seen_ + len(X)))
        for rows in row_blocks(*X.shape):
            block = X[rows] - self.mean_
            drift = block.cumsum(axis=0) / (self.n_samples_seen_ + 1 + np.arange(len(block)))[:, None]
            self.axes_.learn(block, drift, self.amnesic)
            self.mean_, self.n_samples_seen_ = self.mean_ + drift[-1], self.n_samples_seen_ + len(block)
        components = self.axes_.orthonormal()
        self.components_ = components * signs(components)[:, None]
        self.explained_variance_ = self.axes_.lengths[: len(components)].copy()
        return self

    def inverse_transform(self, X: ArrayLike) -> Floats:
        return given_scores(self, X) @ self.components_ + self.mean_


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"ccipca": CCIPCA}
