from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

import bakeoff
from bakeoff_plugins.numerics.distances import squared_norms
from bakeoff_plugins.numerics.representation import (
    RULES,
    Dictionary,
    RepresentationClassifier,
    typical_size,
    unit_rows,
)
from bakeoff_plugins.numerics.validation import Floats, check_choice, check_positive, labelled_samples


class CRC(RepresentationClassifier):
    """Collaborative representation: src with a ridge penalty in place of L1.

    Zhang, Yang and Feng 2011. A code is one matrix product, and on faces it is about as accurate as src.
    It needs many features: with few, it is no better than a linear classifier.

    alpha: the ridge, as a share of a training sample's mean squared length. 0 is plain least squares.
    rule: residual (the class that rebuilds best), coefficient (the largest mean coefficient) or
        scaled (the least residual for the size of its coefficients, as in the paper).
    normalize: scale every sample to unit length first.
    """

    def __init__(self, alpha: float = 0.05, rule: str = "residual", normalize: bool = True) -> None:
        self.alpha = alpha
        self.rule = rule
        self.normalize = normalize

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_positive("alpha", self.alpha, or_zero=True)
        check_choice("rule", self.rule, RULES)
        check_choice("normalize", self.normalize, (False, True))
        X, labels, self.classes_ = labelled_samples(self, X, y)
        self.scale_ = typical_size(X)
        if not self.normalize:
            self.scale_ *= np.sqrt(squared_norms(X / self.scale_).mean()) or 1.0
        classes = [_condense(self._place(X[labels == label])) for label in range(len(self.classes_))]
        atoms, averaging = map(np.concatenate, zip(*classes, strict=True))
        self.dictionary_ = Dictionary(atoms, np.array([len(own) for own, _ in classes]), averaging)
        self.coder_ = _ridge_coder(atoms, self.alpha)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # in two dimensions every class spans every sample
        return tags

    def _place(self, X: Floats) -> Floats:
        return unit_rows(X, self.scale_) if self.normalize else X / self.scale_

    def _encode(self, X: Floats) -> tuple[Floats, Floats]:
        targets = self._place(X)
        return targets, targets @ self.coder_[0] @ self.coder_[1]


def _condense(atoms: Floats) -> tuple[Floats, Floats]:
    """One class's atoms, no more of them than features, and the weights that give its mean coefficient.

    Rotating a class's atoms among themselves changes no score, and QR turns the surplus into zeros.
    """
    count, width = atoms.shape
    averaging = np.full(count, 1 / count)
    if count <= width:
        return atoms, averaging
    rotation, rotated = np.linalg.qr(atoms)
    return rotated, averaging @ rotation


def _ridge_coder(atoms: Floats, alpha: float) -> tuple[Floats, Floats]:
    """Two factors of the matrix that takes y to the x minimising |y - x A|^2 + alpha |x|^2."""
    count, width = atoms.shape
    if alpha < 1e-6:  # A A' would lose the digits that so small a ridge needs
        left, singular, right = np.linalg.svd(atoms, full_matrices=False)
        kept = singular > 1e-10 * singular[0]
        return right[kept].T * (singular[kept] / (singular[kept] ** 2 + alpha)), left[:, kept].T
    products = atoms @ atoms.T if count <= width else atoms.T @ atoms
    inverse = np.asarray(np.linalg.inv(products + alpha * np.eye(len(products))), float)
    return (atoms.T, inverse) if count <= width else (inverse, atoms.T)


@bakeoff.hookimpl
def classifier() -> dict[str, type]:
    return {"crc": CRC}
