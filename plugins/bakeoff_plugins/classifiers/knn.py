from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin

import bakeoff
from bakeoff_plugins.numerics.decisions import decision_values
from bakeoff_plugins.numerics.distances import TIE, Anchors, Indices, row_blocks, squared_norms
from bakeoff_plugins.numerics.neighbours import nearest_rows
from bakeoff_plugins.numerics.validation import (
    Floats,
    check_choice,
    check_count,
    labelled_samples,
    new_samples,
)


class KNN(ClassifierMixin, BaseEstimator):
    """Nearest neighbours: the label of the closest training samples.

    The baseline to beat: it has nothing to train, and needs only one sample of a class.

    n_neighbors: how many samples vote. A tied vote goes to the class with the nearest of them.
    metric: euclidean, cosine (ignores each sample's length; good after lda) or manhattan.
    """

    def __init__(self, n_neighbors: int = 1, metric: str = "euclidean") -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_count("n_neighbors", self.n_neighbors)
        check_choice("metric", self.metric, ("euclidean", "cosine", "manhattan"))
        X, self.codes_, self.classes_ = labelled_samples(self, X, y)
        self.samples_ = self._place(X)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        _, winners = self._vote(self._place(new_samples(self, X)))
        return self.classes_[winners]

    def decision_function(self, X: ArrayLike) -> Floats:
        """From 0 to 1: a class's votes first, then how near it is beside the nearest other class."""
        X = self._place(new_samples(self, X))
        voters, winners = self._vote(X)
        scores = _closeness(self._class_distances(X))
        np.add.at(scores, (np.arange(len(X))[:, None], voters), 1)
        return decision_values(scores / (voters.shape[1] + 1), winners)

    def _place(self, X: Floats) -> Floats:
        """For cosine, unit vectors, whose distances rank as their angles do. Zero gets its own axis."""
        # One feature has no angles: all samples of a sign would tie, and the first would decide.
        if self.metric != "cosine" or X.shape[1] == 1:
            return X
        lengths = np.sqrt(squared_norms(X))
        return np.column_stack([X / np.where(lengths > 0, lengths, 1)[:, None], lengths == 0])

    def _vote(self, X: Floats) -> tuple[Indices, Indices]:
        """The neighbours' classes, nearest first, and the class that wins."""
        metric = "cityblock" if self.metric == "manhattan" else "euclidean"
        voters = self.codes_[nearest_rows(X, self.samples_, min(self.n_neighbors, len(self.codes_)), metric)]
        if voters.shape[1] == 1:
            return voters, voters[:, 0]
        each = np.arange(len(X))
        ballots = voters + len(self.classes_) * each[:, None]
        support = np.bincount(ballots.ravel())[ballots]
        return voters, voters[each, support.argmax(axis=1)]

    def _class_distances(self, X: Floats) -> Floats:
        """The distance to the nearest sample of each class."""
        order = self.codes_.argsort(kind="stable")
        starts = self.codes_[order].searchsorted(np.arange(len(self.classes_)))
        samples = self.samples_[order]
        blocks = [X[block] for block in row_blocks(len(X), len(samples), X.shape[1])]
        if self.metric == "manhattan":
            return np.vstack([np.minimum.reduceat(cdist(b, samples, "cityblock"), starts, 1) for b in blocks])
        anchors = Anchors(samples)
        squared = np.vstack([np.minimum.reduceat(anchors.squared_distances(b), starts, 1) for b in blocks])
        squared[squared < TIE * squared_norms(anchors.shift(X))[:, None] / 100] = 0  # only rounding
        return np.sqrt(squared)


def _closeness(distances: Floats) -> Floats:
    """rival / (own + rival), where the rival is the nearest other class: above a half for the nearest."""
    ranked = np.sort(distances, axis=1)[:, :2]
    rival = np.where(distances == ranked[:, :1], ranked[:, -1:], ranked[:, :1])
    total = distances + rival
    closeness = np.divide(rival, total, out=np.full_like(total, 0.5), where=total > 0)
    # An exact match leaves every other class at 0, so their own distances add a little to keep the order.
    farthest = distances.max(axis=1, keepdims=True)
    order = 1 - distances / np.where(farthest > 0, farthest, 1)
    return np.round(0.99 * closeness + 0.01 * order, 9)  # equal distances score equally, despite rounding


@bakeoff.hookimpl
def classifier() -> dict[str, type]:
    return {"knn": KNN}
