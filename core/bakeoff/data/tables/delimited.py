"""Lines of separated cells as a Table. pandas parses them, and the rows that it pads are checked here."""

import re
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.data.labels import tidy
from bakeoff.data.memory import check_memory
from bakeoff.data.tables.dialect import Dialect
from bakeoff.data.tables.layout import Expected, Row, find_layout
from bakeoff.data.tables.naming import distinct_names
from bakeoff.data.tables.numerals import MISSING, decimal_mark, either_number, is_ambiguous
from bakeoff.data.tables.table import Cells, Table, ambiguity
from bakeoff.data.wording import numbered, quoted
from bakeoff.errors import InputError, counted

_HEAD_ROWS = 300
_HEAD_CELLS = 20_000
_FOOTER_ROWS = 30
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|mean|average|summe|gesamt):?")


def delimited_table(name: str, lines: Sequence[str], dialect: Dialect, expected: Expected) -> Table:
    """Finds the header and the data among the lines, and reads the data."""
    firsts, rows = _head(lines, dialect)
    if not any(map(any, rows)):
        raise InputError(f"{name} is empty.")
    layout = find_layout(rows, expected, dialect.separator)
    if layout.start == len(rows):
        raise InputError(
            f"{name} has no rows of data: it holds only {quoted(next(filter(str.strip, lines)))}."
        )
    table = read_rows(name, lines, firsts[layout.start], dialect, layout.names)
    passed = [
        firsts[index] + 1 for index in range(layout.start) if index != layout.header and any(rows[index])
    ]
    notes = [] if layout.header is not None else ["There is no header row."]
    if passed:
        notes.append(f"Passed over {numbered('line', passed)} above the data.")
    return replace(table, notes=(*notes, *table.notes))


def read_rows(name: str, lines: Sequence[str], start: int, dialect: Dialect, names: Sequence[str]) -> Table:
    """The data from line `start` on, which has a column for each of `names`."""
    body = list(lines[start:])
    firsts, head = _head(body, dialect)
    mark = decimal_mark(cell for row in head for cell in row)
    if mark is None and dialect.separator == ";":
        _check_points(name, head, [start + first + 1 for first in firsts])
    frame = _parse(name, body, dialect, head, len(names), mark)
    values = [column.to_numpy() for _, column in frame.items()]
    width = len(names)
    while width > 1 and not names[width - 1] and _blank(values[width - 1]).all():  # a trailing separator
        width -= 1
    notes = ["Commas are decimal marks."] if mark == "," else []
    bounds = np.arange(len(body) + 1)  # row i is body[bounds[i]:bounds[i + 1]]
    if len(frame) < len(body):
        bounds = np.array([*(first for first, _ in dialect.rows(body)), len(body)])
    numbers = start + 1 + bounds[:-1]
    if (spanning := np.diff(bounds) > 1).any():
        notes.append(f"A quoted cell runs on from {numbered('line', numbers[spanning].tolist())}.")

    rows = {
        index: [tidy(cell) for cell in next(dialect.rows(body[bounds[index] : bounds[index + 1]]))[1]]
        for index in _doubtful(values[width - 1 :], body, bounds, dialect, len(names))
    }
    kept, remarks = _sift(name, rows, numbers, width)
    if not kept.any():
        raise InputError(f"{name} has no rows of data.")
    if remarks:  # their words made text of some numeric columns, so read again without them
        for index in remarks:
            body[bounds[index] : bounds[index + 1]] = [""] * (bounds[index + 1] - bounds[index])
        table = read_rows(name, [*lines[:start], *body], start, dialect, names)
        passed = numbered("line", numbers[remarks].tolist())
        return replace(table, notes=(*table.notes, f"Passed over {passed}: a total, a footer or a comment."))
    columns = tuple(map(Cells, distinct_names(names[:width]), values))
    table = Table(name, columns, numbers, decimal=mark, notes=tuple(notes))
    return table if kept.all() else table.rows(kept)


def _doubtful(
    last: Sequence[NDArray[Any]], body: Sequence[str], bounds: NDArray[Any], dialect: Dialect, width: int
) -> list[int]:
    """Rows that pandas may have padded, that run on past the `last[0]` column, or that may be a footer."""
    doubtful = _blank(last[0])
    for index in np.flatnonzero(doubtful).tolist():
        doubtful[index] = not dialect.is_plain_row(body[bounds[index]], width)
    for extra in last[1:]:
        doubtful |= ~_blank(extra)
    doubtful[-_FOOTER_ROWS:] = True
    return np.flatnonzero(doubtful).tolist()


def _head(lines: Sequence[str], dialect: Dialect) -> tuple[list[int], list[Row]]:
    """The first rows, tidied, and the index of the line that each starts on."""
    firsts, rows, cells = [], list[Row](), 0
    blank = next((index for index, line in enumerate(lines) if line.strip()), 0)
    for first, row in islice(dialect.rows(lines), blank + _HEAD_ROWS):
        firsts.append(first)
        rows.append([tidy(cell) for cell in row])
        cells += len(row)
        if cells > _HEAD_CELLS and len(rows) >= blank + 12:
            break
    return firsts, rows


def _parse(
    name: str, body: Sequence[str], dialect: Dialect, head: list[Row], width: int, mark: str | None
) -> Any:
    widest = max([width, *map(len, head)])
    seen = [[either_number(row[index]) for row in head[:20] if index < len(row)] for index in range(widest)]
    # A column of fractions cannot be the label, so there NA can be read as missing straight away.
    missing = {
        index: MISSING if any((value or 0) % 1 > 0 for value in values) else [""]
        for index, values in enumerate(seen)
    }
    text = {index: object for index, values in enumerate(seen) if None in values}
    content = "\n".join([*body, ""]).encode()

    def parse(count: int) -> Any:
        check_memory(
            16 * count * len(body), f"{name}, with up to {count:,} cells a row,", "Use fewer rows or columns."
        )
        return pd.read_csv(
            BytesIO(content),
            sep=dialect.separator or r"\s+",
            quotechar=dialect.quote,
            escapechar=dialect.escape,
            skipinitialspace=True,
            skip_blank_lines=False,
            header=None,
            names=range(count),
            decimal=mark or ".",
            keep_default_na=False,
            na_values=missing,
            dtype=text,
            low_memory=False,
        )

    try:
        return parse(widest)
    except pd.errors.ParserError as error:
        if "inside string" in str(error):
            raise InputError(f"{name} has a quote ({dialect.quote}) that is never closed.") from None
        return parse(max(len(row) for _, row in dialect.rows(body)))


def _blank(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.array(pd.isna(values) | (values == "" if values.dtype == object else False))


def _sift(
    name: str, rows: dict[int, list[str]], numbers: NDArray[np.intp], width: int
) -> tuple[NDArray[np.bool_], list[int]]:
    """Which rows are data, and which are remarks. The rest are blank; a row of the wrong width is refused."""
    kept, remarks, ragged = np.ones(len(numbers), dtype=bool), [], None
    end = len(numbers)  # of the data, as far as is known
    for index, row in reversed(rows.items()):
        cells = [cell for cell in row if cell]
        is_last = index == end - 1
        if cells and _is_remark(cells, len(row), width, is_last):
            remarks.append(index)
        elif cells:
            if len(row) < width or any(row[width:]):
                ragged = index
            continue
        kept[index] = False
        end -= is_last
    if ragged is not None:
        raise InputError(
            f"{name}, line {numbers[ragged]}, has {counted(len(rows[ragged]), 'cell')}, but the table has "
            f"{counted(width, 'column')}. Correct the line; text that holds the separator needs quotes."
        )
    return kept, remarks[::-1]


def _is_remark(cells: list[str], length: int, width: int, is_last: bool) -> bool:
    if cells[0].startswith(("#", "%")) and length != width:
        return True
    if not is_last or width == 1:
        return False
    is_prose = either_number(cells[0]) is None and (length < width or width > 2) and len(cells) == 1
    return is_prose or (bool(_TOTAL.fullmatch(cells[0])) and length <= width)


def _check_points(name: str, head: list[Row], numbers: list[int]) -> None:
    """Semicolons go with decimal commas, so 1.250 among whole numbers may well be 1250."""
    for index in range(max(map(len, head), default=0)):
        cells = [row[index] if index < len(row) else "" for row in head]
        unclear = [cell for cell in cells if "." in cell and is_ambiguous(cell)]
        if unclear and any(cell.isdigit() for cell in cells):
            place = f"{name}, line {numbers[cells.index(unclear[0])]}, column {index + 1}"
            raise InputError(ambiguity(place, unclear[0]))
