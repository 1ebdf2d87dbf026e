"""scikit-learn's input checks, with a short cut for the clean arrays that a sweep passes again and again."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

Floats = NDArray[np.float64]


def _clean(estimator: BaseEstimator, X: Any) -> Floats | None:
    """X in C-ordered float64, if it is plainly a matrix of finite numbers."""
    plain = type(X) is np.ndarray and X.dtype.kind in "fiu" and X.ndim == 2 and X.size > 0
    if not plain or hasattr(estimator, "feature_names_in_"):
        return None
    X = np.ascontiguousarray(X, np.float64)
    return X if np.isfinite(np.vdot(X, X)) else None


def training_samples(estimator: BaseEstimator, X: ArrayLike, min_samples: int = 1) -> Floats:
    """The finite, C-ordered float64 matrix to fit on. It may be the caller's own array: never write to it."""
    if (clean := _clean(estimator, X)) is not None and len(clean) >= min_samples:
        estimator.n_features_in_ = clean.shape[1]
        return clean
    return validate_data(estimator, X, dtype=np.float64, order="C", ensure_min_samples=min_samples)


def labelled_samples(
    estimator: BaseEstimator, X: ArrayLike, y: ArrayLike
) -> tuple[Floats, NDArray[np.intp], NDArray[Any]]:
    """The matrix to fit on, each sample's index among the classes, and the sorted classes."""
    plain_labels = type(y) is np.ndarray and y.dtype.kind in "iuU" and y.ndim == 1
    if plain_labels and (clean := _clean(estimator, X)) is not None and clean.shape[:1] == np.shape(y):
        X, estimator.n_features_in_ = clean, clean.shape[1]
    else:
        X, y = validate_data(estimator, X, y, dtype=np.float64, order="C")
        check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    return np.asarray(X), codes, classes


def new_samples(estimator: BaseEstimator, X: ArrayLike) -> Floats:
    """The matrix to transform or predict, as wide as the one that was fitted."""
    clean = _clean(estimator, X)
    if clean is not None and clean.shape[1] == getattr(estimator, "n_features_in_", None):
        return clean
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=np.float64, order="C", reset=False)


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} is one of {', '.join(map(str, choices))}, not {value!r}")


def check_count(name: str, value: Any, least: int = 1) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"{name} is a whole number of at least {least}, not {value!r}")


def check_positive(name: str, value: Any, *, or_zero: bool = False) -> None:
    valid = isinstance(value, Real) and (0 < float(value) < np.inf or (or_zero and value == 0))
    if not valid:
        raise ValueError(f"{name} is a number {'of at least' if or_zero else 'above'} 0, not {value!r}")
