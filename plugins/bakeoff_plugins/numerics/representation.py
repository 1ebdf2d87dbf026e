"""Classifying a sample by how the training samples combine to make it: what `src` and `crc` share."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from bakeoff_plugins.numerics.decisions import best_class, decision_values
from bakeoff_plugins.numerics.distances import TIE, Indices, row_blocks, squared_norms
from bakeoff_plugins.numerics.validation import Floats, new_samples

RULES = ("residual", "coefficient", "scaled")


def unit_rows(X: Floats, scale: float) -> Floats:
    """Rows of length 1. A row that is mere rounding beside `scale` has no direction, and becomes 0."""
    X = X / scale
    if X.shape[1] <= 2:
        # On a line or a plane, as after lda on two or three classes, every class spans every sample.
        # A constant feature turns a sample's sign and length into a direction.
        X = np.column_stack([X, np.ones(len(X))])
    lengths = np.sqrt(squared_norms(X))
    X /= np.where(lengths > TIE / 10, lengths, np.inf)[:, None]
    return X


def typical_size(X: Floats) -> float:
    """The median of the rows' largest magnitudes, which one wild row cannot move."""
    peaks = np.maximum(X.max(axis=1), -X.min(axis=1))
    return float(np.median(peaks) or peaks.max() or 1.0)


class Dictionary:
    """Atoms in order of class, and the rules that score each class from a code over them."""

    def __init__(self, atoms: Floats, counts: Indices, averaging: Floats | None = None) -> None:
        self.atoms = atoms
        self.starts = np.cumsum(counts) - counts
        self.spans = [slice(*ends) for ends in pairwise([*self.starts, len(atoms)])]
        self.averaging = np.repeat(1 / counts, counts) if averaging is None else averaging

    def scores(self, rule: str, targets: Floats, codes: Floats) -> Floats:
        """(targets, classes); the higher the better."""
        if rule == "coefficient":
            return self.class_sums(codes * self.averaging)
        residuals = self._squared_residuals(targets, codes)
        if rule == "residual":
            return -residuals
        # Ranks as residual / |class's coefficients| does, but is finite for a class that has none.
        energies = self.class_sums(codes * codes)
        return energies / (energies + residuals + TIE)

    def class_sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts, axis=1)

    def _squared_residuals(self, targets: Floats, codes: Floats) -> Floats:
        """|y - x_c A_c|^2 = |y|^2 + (x_c A_c - 2y) . x_c A_c for each class c."""
        changes = np.empty((len(self.spans), len(targets)))
        twice = 2 * targets
        # Classes with fewer atoms than features are cheaper to score from inner products.
        small = len(self.atoms) < len(self.spans) * self.atoms.shape[1] / 2
        overlaps = twice @ self.atoms.T if small else twice
        for change, span in zip(changes, self.spans, strict=True):
            atoms, own = self.atoms[span], codes[:, span]
            if small:
                np.vecdot(own @ (atoms @ atoms.T) - overlaps[:, span], own, out=change)
            else:
                part = own @ atoms
                np.vecdot(part - twice, part, out=change)
        return np.maximum(squared_norms(targets) + changes, 0).T


class ScoringClassifier(ClassifierMixin, BaseEstimator):
    """Predicts the class with the highest score."""

    classes_: NDArray[Any]

    def _scores(self, X: ArrayLike) -> Floats:
        """(samples, classes), of about unit size."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = best_class(self._scores(X))
        return self.classes_[winners]

    def decision_function(self, X: ArrayLike) -> Floats:
        scores = self._scores(X)
        return decision_values(scores, best_class(scores))


class RepresentationClassifier(ScoringClassifier):
    """A subclass fits `dictionary_` and `classes_`, and says how samples are coded."""

    rule: str
    dictionary_: Dictionary

    def _encode(self, X: Floats) -> tuple[Floats, Floats]:
        """What the atoms have to explain of each sample, and the codes that do so."""
        raise NotImplementedError

    def _encoded_blocks(self, X: ArrayLike) -> Iterator[tuple[Floats, Floats]]:
        X = new_samples(self, X)
        blocks = row_blocks(len(X), max(self.dictionary_.atoms.shape), X.shape[1])
        return (self._encode(X[block]) for block in blocks)

    def _scores(self, X: ArrayLike) -> Floats:
        return np.vstack([self.dictionary_.scores(self.rule, *block) for block in self._encoded_blocks(X)])
