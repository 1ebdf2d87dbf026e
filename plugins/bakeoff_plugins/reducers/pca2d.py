"""Two-dimensional PCA: the principal axes of the images' rows (Yang, Zhang, Frangi and Yang 2004)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

import bakeoff
from bakeoff_plugins.numerics.distances import row_blocks
from bakeoff_plugins.numerics.eigen import check_components
from bakeoff_plugins.numerics.images import Shape, resolve_shape
from bakeoff_plugins.numerics.principal import principal_axes
from bakeoff_plugins.numerics.projection import PICTURED, Reducer, given_scores
from bakeoff_plugins.numerics.validation import Floats, new_samples, training_samples


class PCA2D(Reducer):
    """Two-dimensional PCA: shortens every row of an image by the same axes.

    The covariance is only as wide as the image, so a few training images estimate it well. The output has
    n_components values for each row (of each colour), so it is far wider than PCA's. Samples with no
    picture size count as images of one row, which gives ordinary PCA.

    n_components: axes to keep, a share of the variance (below 1), or None for the numerical rank.
    """

    def __init__(self, n_components: float | None = 0.9, image_shape: Shape | None = None):
        self.n_components = n_components
        self.image_shape = image_shape

    def _rows(self, X: Floats) -> Floats:
        """Every row of every colour of every image, less the mean image."""
        height, width = self.image_shape_[:2]
        return (X - self.mean_).reshape(len(X), height, width, -1).swapaxes(2, 3).reshape(-1, width)

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        check_components(self.n_components)
        X = training_samples(self, X)
        self.image_shape_ = resolve_shape(
            (1, -1) if self.image_shape is None else self.image_shape, X.shape[1]
        )
        self.mean_ = X.mean(axis=0)
        axes = principal_axes(self._rows(X), self.n_components)
        self.components_, self.explained_variance_ratio_ = axes.components, axes.shares
        self.n_components_ = len(axes.components)
        self._n_features_out = self.n_components_ * X.shape[1] // self.image_shape_[1]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        X = new_samples(self, X)
        scores = np.empty((len(X), self._n_features_out))
        for block in row_blocks(*X.shape):
            scores[block] = (self._rows(X[block]) @ self.components_.T).reshape(-1, self._n_features_out)
        return scores

    def inverse_transform(self, X: ArrayLike) -> Floats:
        scores = given_scores(self, X)
        rows = scores.reshape(-1, self.n_components_) @ self.components_
        height, width = self.image_shape_[:2]
        return (
            rows.reshape(len(scores), height, -1, width).swapaxes(2, 3).reshape(len(scores), -1) + self.mean_
        )

    def pictures(self) -> list[bakeoff.Picture]:
        return [
            bakeoff.Picture("Mean", self.mean_[None], "samples"),
            bakeoff.Picture("Row components", self.components_[:PICTURED], "heatmap"),
        ]


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"pca2d": PCA2D}
