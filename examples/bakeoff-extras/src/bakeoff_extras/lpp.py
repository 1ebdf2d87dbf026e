"""Locality preserving projections (He and Niyogi 2003)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg, sparse
from sklearn.base import BaseEstimator, TransformerMixin

import bakeoff
from bakeoff_plugins.numerics import nearest_rows, new_samples, principal_axes, signs, training_samples


def neighbour_graph(X: NDArray[Any], count: int) -> sparse.csr_array:
    """1 where either of two samples is among the other's nearest."""
    nearest = nearest_rows(X, X, min(count + 1, len(X)))[:, 1:]
    rows = np.repeat(np.arange(len(X)), nearest.shape[1])
    graph = sparse.csr_array((np.ones(len(rows)), (rows, nearest.ravel())), shape=(len(X), len(X)))
    return graph.maximum(graph.T)


class LocalityPreserving(TransformerMixin, BaseEstimator):
    """Linear axes along which neighbours stay close (Laplacianfaces).

    Needs no labels, and suits data that lie in tight groups or along curves.

    n_components: how many axes to keep, or None for all.
    n_neighbors: the neighbours of each sample in the graph.
    variance: the share that PCA keeps first, since the weakest directions would only fit noise.
    """

    nested = True  # the axes do not depend on how many are kept

    def __init__(self, n_components: int | None = None, n_neighbors: int = 5, variance: float = 0.95):
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.variance = variance

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        if self.n_components is not None and self.n_components < 1:
            raise ValueError("n_components is a count: these axes have no shares of variance")
        X = training_samples(self, X, min_samples=2)
        principal = principal_axes(X, self.variance)
        scores = principal.scores_of(X)
        graph = neighbour_graph(scores, self.n_neighbors)
        spread = (scores.T * graph.sum(axis=1)) @ scores
        # The least roughness over the graph, a'X'(D - W)Xa, for a given spread, a'X'DXa.
        _, vectors = linalg.eigh(spread - scores.T @ (graph @ scores), spread)
        axes = vectors.T[: self.n_components] @ principal.components
        self.mean_ = principal.mean
        self.components_ = axes * (signs(axes) / np.linalg.norm(axes, axis=1))[:, None]
        return self

    def transform(self, X: ArrayLike) -> NDArray[Any]:
        return (new_samples(self, X) - self.mean_) @ self.components_.T

    def pictures(self) -> list[bakeoff.Picture]:
        return [bakeoff.Picture("Laplacianfaces", self.components_[:16], "components")]


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"lpp": LocalityPreserving}
