"""Where a table's header and data are, judged from its first rows."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bakeoff.data.labels import spelling_key
from bakeoff.data.tables.naming import LABEL_NAMES
from bakeoff.data.tables.numerals import either_number, is_missing

Row = Sequence[str]


@dataclass(frozen=True)
class Expected:
    """What is known beforehand, as spelling keys. It settles a file too short or too plain to tell."""

    names: Collection[str] = ()
    values: Collection[str] = ()


@dataclass(frozen=True)
class Layout:
    header: int | None  # the index of the header's row
    start: int  # the index of the first row of data
    names: tuple[str, ...]  # one for each column; empty where it has none


def find_layout(rows: Sequence[Row], expected: Expected) -> Layout:
    """`rows` are the first rows, tidied, with at least one that is not blank."""
    judge = _Judge([row for row in rows if any(row)], expected)
    filled = [index for index, row in enumerate(rows) if any(row)]
    first_data = next(
        (index for index in filled if judge.is_full(rows[index]) and judge.is_data(rows[index])), len(rows)
    )
    above = [index for index in filled if index < first_data]
    candidates = [index for index in above if judge.could_name_columns(rows[index])]
    # Of a header, a row of group names and a row of units, the header has the most different words.
    header = max(candidates, key=lambda index: judge.rank_as_header(rows[index]), default=None)
    below = [index for index in above if header is None or index > header]
    start = next((index for index in below if judge.is_sparse_data(rows[index])), first_data)
    return Layout(header, start, judge.names([] if header is None else rows[header]))


class _Judge:
    """Compares a row with the columns beneath it."""

    def __init__(self, rows: Sequence[Row], expected: Expected) -> None:
        self.expected = expected
        lower = rows[len(rows) // 2 :]
        lengths = Counter(map(len, lower))
        self.width = max(lengths, key=lambda length: lengths[length] * length)
        body = [row for row in lower if len(row) == self.width]
        self.first = rows[0]
        self.live = [any(row[index] for row in body) for index in range(self.width)]
        self.numeric = [_are_numbers([row[index] for row in body]) for index in range(self.width)]
        self.has_fractions = any((either_number(cell) or 0) % 1 > 0 for cell in body[-1])
        self.words = {
            index: Counter(spelling_key(row[index]) for row in rows if len(row) == self.width)
            for index in range(self.width)
            if self.live[index] and not self.numeric[index]
        }

    def is_full(self, row: Row) -> bool:
        return 2 * sum(map(bool, row)) > sum(self.live)

    def is_data(self, row: Row) -> bool:
        if self._has_expected_name(row) or self._counts_columns(row) or row[0].startswith("# "):
            return False
        like, unlike = self._votes(row)
        if (
            like == unlike
        ):  # a lone number is telling; a header of "x" and "y" above labels "y" and "n" is not
            has_number = any(_is_number(cell) for cell in row)
            return len(row) >= self.width and (has_number or row is not self.first)
        return like > unlike

    def is_sparse_data(self, row: Row) -> bool:
        like, unlike = self._votes(row)
        return len(row) >= self.width and like > 0 and unlike == 0 and not self.is_full(row)

    def could_name_columns(self, row: Row) -> bool:
        last_live = max(index for index, live in enumerate(self.live) if live)
        return self.is_full(row) and len(row) >= last_live

    def rank_as_header(self, row: Row) -> tuple[bool, bool, int]:
        words = {cell for cell in row if cell and not re.fullmatch(r"[(\[].*[)\]]", cell)}
        return self._has_expected_name(row), len(_uncommented(row)) == self.width, len(words)

    def names(self, row: Row) -> tuple[str, ...]:
        names = _uncommented(row) if len(row) != self.width or row[0] != "#" else list(row)
        while len(names) > self.width and not names[-1]:
            names.pop()
        if names and len(names) == self.width - 1 and self.live[-1]:  # R writes no name above the row names
            names.insert(0, "")
        return (*names, *[""] * (self.width - len(names)))

    def _votes(self, row: Row) -> tuple[int, int]:
        """How many cells are like their column, and how many unlike it."""
        votes: Counter[bool] = Counter()
        for index, cell in enumerate(row[: self.width]):
            if is_missing(cell):
                continue
            if self.numeric[index]:
                votes[_is_number(cell)] += 1
            elif spelling_key(cell) in self.expected.values:
                votes[True] += 1
            elif (words := self.words.get(index)) and 2 * len(words) <= words.total() + 2:
                votes[words[spelling_key(cell)] > 1] += 1
        return votes[True], votes[False]

    def _has_expected_name(self, row: Row) -> bool:
        for index, cell in enumerate(row):
            key = spelling_key(cell)
            is_known = key in LABEL_NAMES or (key in self.expected.names and not _is_number(cell))
            recurs = index in self.words and self.words[index][key] > 1
            # A single "y" may be a rare answer, so it is trusted only above numbers.
            if (
                is_known
                and not recurs
                and key not in self.expected.values
                and (key != "y" or index not in self.words)
            ):
                return True
        return False

    def _counts_columns(self, row: Row) -> bool:
        """Whether numbers are names here: 0, 1, 2 from a DataFrame, or years or wavelengths beside a word."""
        if row is not self.first:
            return False
        numbers = [
            value for cell in row if (value := either_number(cell)) is not None and not math.isnan(value)
        ]
        steps = {round(b - a, 6) for a, b in pairwise(numbers)}
        if len(numbers) < 3 or len(steps) > 1 or steps == {0}:
            return False
        like_words = any(
            self.words[index][spelling_key(cell)] > 1 for index, cell in enumerate(row) if index in self.words
        )
        if numbers[:2] == [0, 1] and len(numbers) == sum(map(bool, row)):
            return len(numbers) > 4 or bool(self.words) or self.has_fractions
        return self._votes(row)[1] > 0 and not like_words


def _uncommented(row: Row) -> list[str]:
    """numpy writes its header as a comment."""
    if not row or not re.match(r"[#%]( |$)", row[0]):
        return list(row)
    return [row[0][2:], *row[1:]] if row[0][2:] else list(row[1:])


def _is_number(cell: str) -> bool:
    return not is_missing(cell) and either_number(cell) is not None


def _are_numbers(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(_is_number, present)) > len(present)
