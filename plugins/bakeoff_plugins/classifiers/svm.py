import warnings
from collections.abc import Iterator
from itertools import pairwise
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning

import bakeoff
from bakeoff_plugins.numerics.decisions import decision_values
from bakeoff_plugins.numerics.distances import nearby_origin
from bakeoff_plugins.numerics.kernels import KERNELS, Kernel
from bakeoff_plugins.numerics.margins import fit_margins
from bakeoff_plugins.numerics.validation import (
    Floats,
    check_choice,
    check_count,
    check_positive,
    labelled_samples,
    new_samples,
)


class SVM(ClassifierMixin, BaseEstimator):
    """Support vector machine: the widest margin between each pair of classes.

    A strong choice on most data, up to some tens of thousands of samples. The pairs vote, and the labels
    are those of scikit-learn's SVC.

    C: the price of a sample inside the margin. Lower it when labels are noisy.
    kernel: rbf (Gaussian), linear or poly, which is (gamma a.b + coef0)^degree.
    gamma: the kernel's narrowness; scale is 1 / (columns x the variance of all cells), auto 1 / columns.
    max_iter: the cap on the solver's steps for each pair of classes.
    """

    def __init__(
        self,
        C: float = 10.0,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        max_iter: int = 1_000_000,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_parameters()
        X, codes, self.classes_ = labelled_samples(self, X, y)
        self.kernel_ = Kernel(self.kernel, self._gamma(X), self.degree, self.coef0)
        # Only the polynomial machine depends on the origin. The others lose digits far from it.
        self.origin_ = None if self.kernel == "poly" else nearby_origin(X)
        X = self._shift(X)
        margins = fit_margins(X, codes, self.kernel_, self.C, min(self.max_iter, 2**31 - 1))

        support = np.flatnonzero(margins.weights.any(axis=1))
        self.support_ = support[codes[support].argsort(kind="stable")]
        self.support_vectors_ = X[self.support_]
        self.class_starts_ = codes[self.support_].searchsorted(np.arange(len(self.classes_) + 1))
        # A sample on a boundary goes to the later class, as in libsvm. A slight tilt that way keeps
        # rounding from deciding.
        later = np.arange(len(self.classes_)) > codes[self.support_, None]
        self.weights_ = margins.weights[self.support_] * (1 - 1e-11 * later)
        self.bias_ = margins.bias + 1e-300 * np.tri(len(self.classes_), k=-1)
        self.n_iter_ = margins.iterations
        self.converged_ = self.n_iter_ < self.max_iter
        if not self.converged_:
            message = "svm reached max_iter: lower C, put the columns on one scale, or raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = [_votes(evidence).argmax(axis=1) for evidence in self._evidence(new_samples(self, X))]
        return self.classes_[np.concatenate(winners)]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Votes, plus less than a third for the summed margins. For two classes, the margin itself."""
        scores = []
        for evidence in self._evidence(new_samples(self, X)):
            votes, margins = _votes(evidence), (evidence.sum(axis=1) - evidence.sum(axis=0)).T
            ranks = margins / 2 if len(self.classes_) == 2 else votes + margins / (3 * (abs(margins) + 1))
            scores.append(decision_values(ranks, votes.argmax(axis=1)))
        return np.concatenate(scores)

    def _evidence(self, X: Floats) -> Iterator[Floats]:
        """For a block of samples at a time, (class, rival, sample): see `Margins`."""
        classes = len(self.classes_)
        if classes == 1:
            yield np.zeros((1, 1, len(X)))
            return
        room = np.empty(0)  # used for every block: fresh memory would cost more than the products
        for _, values in self.kernel_.blocks(self._shift(X), self.support_vectors_, classes**2):
            room = room if room.size else np.empty(classes**2 * len(values))
            evidence = room[: classes**2 * len(values)].reshape(classes, classes, -1)
            for own, (start, stop) in enumerate(pairwise(self.class_starts_.tolist())):
                np.matmul(self.weights_[start:stop].T, values[:, start:stop].T, out=evidence[own])
            evidence += self.bias_[:, :, None]
            yield evidence

    def _shift(self, X: Floats) -> Floats:
        return X if self.origin_ is None else X - self.origin_

    def _gamma(self, X: Floats) -> float:
        if self.gamma != "scale":
            return 1 / X.shape[1] if self.gamma == "auto" else float(self.gamma)
        mean, power = X.mean(), np.vdot(X, X) / X.size
        variance = power - mean**2 if mean**2 < 0.99 * power else (X - X[0, 0]).var()
        return float(1 / (X.shape[1] * variance)) if variance > 0 else 1.0

    def _check_parameters(self) -> None:
        check_positive("C", self.C)
        check_choice("kernel", self.kernel, KERNELS)
        if self.gamma not in ("scale", "auto"):
            check_positive("gamma, unless scale or auto,", self.gamma)
        check_count("degree", self.degree)
        check_count("max_iter", self.max_iter)
        if not isinstance(self.coef0, Real) or not np.isfinite(self.coef0):
            raise ValueError(f"coef0 is a finite number, not {self.coef0!r}")


def _votes(evidence: Floats) -> NDArray[np.uint16]:
    return (evidence > evidence.transpose(1, 0, 2)).view(np.uint8).sum(axis=1, dtype=np.uint16).T


@bakeoff.hookimpl
def classifier() -> dict[str, type]:
    return {"svm": SVM}
