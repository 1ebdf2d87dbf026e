"""Where a table's header and data are, judged from its first rows."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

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


def find_layout(rows: Sequence[Row], expected: Expected, separator: str | None) -> Layout:
    """`rows` are the first rows, tidied and not all blank. `separator` is None for white space."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    columns = _Columns([rows[index] for index in filled], expected, separator)
    data = next((index for index in filled if columns.is_data(rows[index])), len(rows))
    above = [index for index in filled if index < data]
    candidates = [index for index in above if columns.could_be_header(rows[index])]
    fitting = [index for index in candidates if len(columns.names(rows[index])) == columns.width]
    # A header of the wrong width is kept, so that its rows are refused. Between spaces, it may be a title.
    misfit = data - 1 if data - 1 in candidates and separator else None
    header = max(fitting, key=lambda index: columns.rank_as_header(rows[index]), default=misfit)
    # A row with gaps or faults is data too: it must be read or refused, not passed over.
    below = above if header is None else [index for index in above if index > header]
    start = next((index for index in below if columns.is_poor_data(rows[index], header is not None)), data)
    return Layout(header, start, ("",) * columns.width if header is None else columns.names(rows[header]))


class _Columns:
    """What the columns hold in the lower rows, against which each upper row is judged."""

    def __init__(self, rows: Sequence[Row], expected: Expected, separator: str | None) -> None:
        self.separator = separator
        self.expected = expected
        self.rows = rows
        lower = rows[len(rows) // 2 :]
        lengths = Counter(map(len, lower))
        self.width = max(lengths, key=lambda length: lengths[length] * length)
        self.cells = list(zip(*(row for row in lower if len(row) == self.width), strict=True))
        self.live = [any(cells) for cells in self.cells]
        self.numeric = [_are_numbers(cells) for cells in self.cells]
        self.words = {
            index: Counter(spelling_key(row[index]) for row in rows if len(row) == self.width)
            for index in range(self.width)
            if self.live[index] and not self.numeric[index]
        }

    def is_data(self, row: Row) -> bool:
        if not self._is_full(row) or self._is_surely_header(row):
            return False
        like, unlike = self._votes(row)
        if like == unlike:  # such as the header "x,y" above the labels "y" and "n"
            return len(row) >= self.width and (bool(_numbers(row)) or row is not self.rows[0])
        return like > unlike

    def is_poor_data(self, row: Row, has_header: bool) -> bool:
        like, unlike = self._votes(row)
        if len(row) >= self.width and like > 0 and unlike == 0:
            return True
        return self._is_full(row) and (
            self._has_fraction(row) or (has_header and len(row) != self.width and like > 0)
        )

    def could_be_header(self, row: Row) -> bool:
        return self._is_full(row) and (self._is_surely_header(row) or not self._has_fraction(row))

    def rank_as_header(self, row: Row) -> tuple[bool, bool, int]:
        """Beside a row of group names or of units, the header has the most different words."""
        words = {cell for cell in row if cell and not re.fullmatch(r"[(\[].*[)\]]", cell)}
        return self._has_expected_name(row), len(_uncommented(row)) == self.width, len(words)

    def names(self, row: Row) -> tuple[str, ...]:
        names = list(row) if len(row) == self.width and row[0] == "#" else _uncommented(row)
        while len(names) > self.width and not names[-1]:
            names.pop()
        if not any(self.live[len(names) :]):
            names += [""] * (self.width - len(names))
        elif len(names) == self.width - 1 and self._may_have_row_names():
            names.insert(0, "")
        return tuple(names)

    def _may_have_row_names(self) -> bool:
        """R writes no name above them. Between commas, a cell too many is more likely a decimal comma."""
        return self.separator != "," and len(set(self.cells[0])) == len(self.cells[0])

    def _is_full(self, row: Row) -> bool:
        return 2 * sum(map(bool, row)) > sum(self.live)

    def _has_fraction(self, row: Row) -> bool:
        return any(value % 1 for value in _numbers(list(compress(row, self.numeric))))

    def _votes(self, row: Row) -> tuple[int, int]:
        """How many cells are like their column, and how many not. Text that never repeats abstains."""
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

    def _is_surely_header(self, row: Row) -> bool:
        return self._has_expected_name(row) or self._has_numbers_as_names(row) or row[0].startswith("# ")

    def _has_expected_name(self, row: Row) -> bool:
        for index, cell in enumerate(row):
            key = spelling_key(cell)
            if key in self.expected.values or _is_number(cell):
                continue
            # Among words, "y" may be a rare answer, and anything that recurs is a value.
            is_value = index in self.words and (key == "y" or self.words[index][key] > 1)
            if (key in LABEL_NAMES or key in self.expected.names) and not is_value:
                return True
        return False

    def _has_numbers_as_names(self, row: Row) -> bool:
        """0, 1, 2 from a DataFrame, or years or wavelengths beside a word, above rows that do not rise so."""
        if not _rises(row) or _rises(self.rows[-1]):
            return False
        numbers = _numbers(row)
        if len(numbers) < sum(map(bool, row)):
            steps = {b - a for a, b in pairwise(numbers)}
            recurs = any(
                words[spelling_key(row[index])] > 1 for index, words in self.words.items() if index < len(row)
            )
            return (len(numbers) > 5 or len(steps) == 1) and self._votes(row)[1] > 0 and not recurs
        counts = numbers[0] in (0, 1) and numbers == [numbers[0] + step for step in range(len(numbers))]
        return counts and (len(numbers) > 5 or bool(self.words) or self._has_fraction(self.rows[-1]))


def _uncommented(row: Row) -> list[str]:
    """numpy writes its header as a comment."""
    if not re.match(r"#( |$)", row[0]):
        return list(row)
    return [row[0][2:], *row[1:]] if row[0][2:] else list(row[1:])


def _is_number(cell: str) -> bool:
    return not is_missing(cell) and either_number(cell) is not None


def _numbers(cells: Row) -> list[float]:
    return [value for cell in cells if (value := either_number(cell)) is not None and not math.isnan(value)]


def _rises(row: Row) -> bool:
    numbers = _numbers(row)
    return len(numbers) >= 3 and all(a < b for a, b in pairwise(numbers))


def _are_numbers(cells: Row) -> bool:
    return 2 * len(_numbers(cells)) > sum(not is_missing(cell) for cell in cells)
