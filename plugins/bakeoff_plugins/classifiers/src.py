import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

import bakeoff
from bakeoff_plugins.numerics.lasso import Lasso
from bakeoff_plugins.numerics.representation import (
    RULES,
    Dictionary,
    RepresentationClassifier,
    typical_size,
    unit_rows,
)
from bakeoff_plugins.numerics.robust_lasso import RobustLasso, shrink
from bakeoff_plugins.numerics.validation import (
    Floats,
    check_choice,
    check_positive,
    labelled_samples,
)

_EXACT_WIDTH = 200  # up to this many features, the exact solver is also the quicker one for `robust`


class SRC(RepresentationClassifier):
    """Sparse representation: the class whose few samples best rebuild a new one.

    Wright et al. 2009. Strong on aligned faces and other data with many features. It sees only each
    sample's direction, so it is weak with few features. All the work is done when predicting.

    alpha: the weight of the L1 penalty; larger is sparser. By default 0.01, or with `robust`
        0.05 / sqrt(features) if that is less.
    rule: residual (the class that rebuilds best), coefficient (the largest mean coefficient) or
        scaled (the least residual for the size of its coefficients).
    robust: add an atom for each pixel, to absorb corrupted or hidden ones. Use it on pixels, with no reducer.
    tol: the relative duality gap at which `robust` stops, above 200 features. Every other code is exact.
    """

    def __init__(
        self,
        alpha: float | None = None,
        rule: str = "residual",
        robust: bool = False,
        tol: float = 0.02,
    ) -> None:
        self.alpha = alpha
        self.rule = rule
        self.robust = robust
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_choice("rule", self.rule, RULES)
        check_choice("robust", self.robust, (False, True))
        check_positive("tol", self.tol)
        X, labels, self.classes_ = labelled_samples(self, X, y)
        width = X.shape[1]
        # A pixel of a unit-length image is about 1 / sqrt(width); errors above alpha count as gross.
        default = min(0.01, 0.05 / width**0.5) if self.robust else 0.01
        self.alpha_ = default if self.alpha is None else self.alpha
        check_positive("alpha", self.alpha_)

        self.scale_, self.order_ = typical_size(X), labels.argsort(kind="stable")
        atoms = unit_rows(X[self.order_], self.scale_)
        self.dictionary_ = Dictionary(atoms, np.bincount(labels))
        self.solver_: Lasso | RobustLasso
        if self.robust and width > _EXACT_WIDTH:
            self.solver_ = RobustLasso(atoms, self.alpha_, self.tol)
        else:
            dictionary = np.vstack([atoms, np.eye(atoms.shape[1])]) if self.robust else atoms
            self.solver_ = Lasso(dictionary, self.alpha_)
        return self

    def codes(self, X: ArrayLike) -> sparse.csr_array:
        """(samples, training samples): each unit-length sample's coefficients on the unit-length others."""
        by_class = sparse.vstack([sparse.csr_array(codes) for _, codes in self._encoded_blocks(X)])
        return by_class[:, self.order_.argsort()]

    def concentration(self, X: ArrayLike) -> Floats:
        """The sparsity concentration index: 1 if a code uses one class, 0 if it uses all alike, or none."""
        weights = np.vstack([self.dictionary_.class_sums(abs(codes)) for _, codes in self._encoded_blocks(X)])
        classes, totals = len(self.classes_), weights.sum(axis=1)
        share = weights.max(axis=1) / np.where(totals > 0, totals, 1)
        return np.clip((classes * share - 1) / (classes - 1), 0, 1) if classes > 1 else share

    def _encode(self, X: Floats) -> tuple[Floats, Floats]:
        targets, atoms = unit_rows(X, self.scale_), self.dictionary_.atoms
        codes, converged, _ = self.solver_.solve(targets)
        if not converged.all():
            warnings.warn("src stopped before every code had converged", ConvergenceWarning, stacklevel=2)
        codes = codes[:, : len(atoms)]
        if self.robust:
            targets -= shrink(targets - codes @ atoms, self.alpha_)  # what the pixels' own atoms absorb
        return targets, codes


@bakeoff.hookimpl
def classifier() -> dict[str, type]:
    return {"src": SRC}
