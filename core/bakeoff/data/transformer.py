"""Imputing, one-hot encoding and standardising, learnt from training rows alone."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from bakeoff.data.model import Column
from bakeoff.data.sources import is_frame
from bakeoff.errors import InputError


class Preparation(TransformerMixin, BaseEstimator):
    """Turns a table's rows into numbers: the numeric columns first, then a 0 or 1 for each category.

    A missing number becomes its column's mean, and a missing category the commonest one. A category that
    training never saw is 0 throughout. Takes the rows of `Dataset.samples`, or a raw DataFrame.
    """

    def __init__(
        self,
        columns: tuple[Column, ...] = (),
        standardise: bool = True,
        header: tuple[str, ...] = (),
        label_column: str | None = None,
    ) -> None:
        self.columns = columns
        self.standardise = standardise
        self.header = header
        self.label_column = label_column

    def fit(self, X: Any, y: Any = None) -> Self:
        rows = self._rows(X, len(self.columns))
        self.n_features_in_ = rows.shape[1]
        self.categorical_ = [index for index, column in enumerate(self.columns) if column.categories]
        self.seen_, self.commonest_ = [], []
        for index in self.categorical_:
            counts = np.bincount(rows[rows[:, index] >= 0, index].astype(np.intp), minlength=1)
            self.seen_.append(np.flatnonzero(counts))
            self.commonest_.append(counts.argmax())

        numbers = self._numbers(rows)
        self.mean_ = numbers.mean(axis=0)
        for index in np.flatnonzero(np.isnan(self.mean_)).tolist():
            present = numbers[~np.isnan(numbers[:, index]), index]
            self.mean_[index] = present.mean() if len(present) else 0.0
        self.scale_ = np.ones_like(self.mean_)
        if self.standardise:
            centred = numbers - self.mean_
            centred[np.isnan(centred)] = 0.0
            spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(rows))
            # A constant column's spread is the rounding of its mean, which must not be blown up to 1.
            varies = spread > len(rows) * np.finfo(float).eps * np.abs(self.mean_)
            self.scale_[varies] = spread[varies]
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        if not hasattr(self, "mean_"):
            raise NotFittedError("Call fit before transform.")
        rows = self._rows(X, self.n_features_in_)
        start = len(self.mean_)
        prepared = np.zeros((len(rows), start + sum(map(len, self.seen_))))
        numbers = prepared[:, :start]
        numbers[:] = self._numbers(rows)
        np.copyto(numbers, self.mean_, where=np.isnan(numbers))
        if self.standardise:
            numbers -= self.mean_
            numbers /= self.scale_
        for index, seen, commonest in zip(self.categorical_, self.seen_, self.commonest_, strict=True):
            codes = np.where(np.isnan(rows[:, index]), commonest, rows[:, index])
            prepared[:, start : start + len(seen)] = codes[:, None] == seen
            start += len(seen)
        return prepared

    def _numbers(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.delete(rows, self.categorical_, axis=1) if self.categorical_ else rows

    def _rows(self, X: Any, width: int) -> NDArray[np.float64]:
        if self.columns and (is_frame(X) or np.asarray(X).dtype.kind in "OUS"):
            from bakeoff.data.tables.frames import frame_table
            from bakeoff.data.tables.matching import matched_samples

            return matched_samples(frame_table(X), self.columns, self.header, self.label_column)[0]
        rows = np.asarray(X, dtype=np.float64)
        if rows.ndim != 2 or (width and rows.shape[1] != width):
            raise InputError(
                f"X has the shape {rows.shape}, but each row must have {width or 'its'} features."
            )
        return rows
