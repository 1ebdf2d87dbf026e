"""A table's cells, before anything is decided about its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.data.labels import tidy
from bakeoff.data.tables.naming import find_column
from bakeoff.data.tables.numerals import (
    MISSING,
    decimal_mark,
    either_number,
    is_ambiguous,
    is_missing,
    number,
)
from bakeoff.data.wording import numbered, quoted
from bakeoff.errors import InputError

_SAMPLE = 2000  # distinct cells that are enough to tell what a column holds


@dataclass(frozen=True, eq=False)
class Cells:
    """One column: numbers with NaN for the missing, or else objects."""

    name: str
    values: NDArray[Any]
    nominal: bool = False  # declared to be categories, even if they look like numbers

    @property
    def are_parsed(self) -> bool:
        return self.values.dtype.kind in "iuf"

    @cached_property
    def _factors(self) -> tuple[NDArray[np.intp], Any]:
        return pd.factorize(self.values, use_na_sentinel=False)

    @property
    def codes(self) -> NDArray[np.intp]:
        """For each row, an index into `distinct`, `words` and `counts`."""
        return self._factors[0]

    @property
    def distinct(self) -> Any:
        return self._factors[1]

    @cached_property
    def words(self) -> list[str]:
        return [tidy(value) for value in self.distinct]

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes)

    @cached_property
    def _sample(self) -> list[tuple[str, int]]:
        words = map(tidy, self.distinct[:_SAMPLE])
        return [
            (word, count) for word, count in zip(words, self.counts, strict=False) if not is_missing(word)
        ]

    @cached_property
    def are_empty(self) -> bool:
        return bool(np.isnan(self.values).all()) if self.are_parsed else not self._sample

    @cached_property
    def are_text(self) -> bool:
        """False for numbers, even with a few stray words among them: those are mistakes, not categories."""
        if self.nominal or self.are_parsed:
            return self.nominal
        words = [count for word, count in self._sample if either_number(word) is None]
        if not words:
            return False
        total, distinct_numbers = sum(count for _, count in self._sample), len(self._sample) - len(words)
        if distinct_numbers <= 8 and min(words) >= max(3, 0.05 * total):  # grades, such as 2, 3, 4, 5more
            return True
        return 2 * sum(words) > total and distinct_numbers <= max(8, 2 * len(words))

    @property
    def distinct_share(self) -> float:
        """1 where no two rows agree, as in names and ids. Missing cells do not count."""
        if self.are_parsed or len(self.distinct) > _SAMPLE:
            missing = pd.isna(self.distinct) | pd.Index(self.distinct, dtype=object).isin(MISSING)
            return np.count_nonzero(~missing) / max(1, self.counts[~missing].sum())
        return len(self._sample) / max(1, sum(count for _, count in self._sample))


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Cells, ...]
    lines: NDArray[np.intp]  # where each row is in its source, counted from 1
    line_word: str = "line"
    decimal: str | None = "."  # None where no cell shows it
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(cells.name for cells in self.columns)

    def find(self, word: str, option: str) -> Cells:
        return self.columns[find_column(word, self.names, option, self.name)]

    def find_all(self, words: Sequence[str], option: str) -> list[Cells]:
        return [self.find(word, option) for word in words]

    def rows(self, kept: NDArray[np.bool_]) -> "Table":
        columns = tuple(replace(cells, values=cells.values[kept]) for cells in self.columns)
        return replace(self, columns=columns, lines=self.lines[kept])

    def place(self, cells: Cells, faulty: NDArray[np.bool_]) -> str:
        """Where the first faulty cell is, such as: a.csv, line 7, column age."""
        column = cells.name if cells.name.startswith("column ") else f"column {cells.name}"
        return f"{self.name}, {self.line_word} {self.lines[faulty.argmax()]}, {column}"

    def lines_of(self, chosen: NDArray[np.bool_]) -> str:
        return numbered(self.line_word, self.lines[chosen].tolist())

    def numbers(self, cells: Cells, remedy: str = "") -> NDArray[np.float64]:
        """A column's values, with NaN for the missing. A word or an infinity is refused, with its line."""
        values = (
            cells.values.astype(np.float64, copy=False) if cells.are_parsed else self._parse(cells, remedy)
        )
        if (infinite := np.isinf(values)).any():
            raise InputError(
                f"{self.place(cells, infinite)}: the number is infinite. Correct it or empty the cell."
            )
        return values

    def _parse(self, cells: Cells, remedy: str) -> NDArray[np.float64]:
        words = [value for value in cells.distinct if isinstance(value, str)]
        mark = decimal_mark(words[:_SAMPLE]) or self.decimal
        if mark is None and (
            unclear := next((word for word in words if "," in word and is_ambiguous(word)), None)
        ):
            raise InputError(ambiguity(self.place(cells, cells.values == unclear), unclear))
        values = [
            number(value, mark or ".") if isinstance(value, str) else number(tidy(value), ".")
            for value in cells.distinct
        ]
        if None in values:
            stray = np.array([value is None for value in values])[cells.codes]
            word = tidy(cells.values[stray.argmax()])
            fault = (
                "is not a number"
                if either_number(word) is None
                else f"does not have the decimal mark '{mark}'"
            )
            raise InputError(
                f"{self.place(cells, stray)}: {quoted(word)} {fault}, unlike the rest of the column. "
                f"Correct it or empty the cell{remedy}."
            )
        return np.array(values, dtype=np.float64)[cells.codes]


def ambiguity(place: str, word: str) -> str:
    return (
        f"{place}: {quoted(word)} could be {number(word, '.'):g} or {number(word, ','):g}, and no other cell "
        "shows the decimal mark. Save the table with decimal points and no thousands separators."
    )
