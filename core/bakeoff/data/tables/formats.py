"""Text, Excel and ARFF files, and DataFrames, each as a Table."""

import csv
import warnings
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from bakeoff.data.labels import tidy
from bakeoff.data.memory import check_expansion, check_memory
from bakeoff.data.sources import short_name
from bakeoff.data.tables.arff import arff_table, is_arff
from bakeoff.data.tables.delimited import delimited_table
from bakeoff.data.tables.dialect import Dialect, read_lines, sniff
from bakeoff.data.tables.frames import frame_table
from bakeoff.data.tables.layout import Expected
from bakeoff.data.tables.table import Table
from bakeoff.data.wording import listed, quoted, reading


def read_table(source: Any, expected: Expected) -> Table:
    """`source` is a Path, a DataFrame or an array."""
    if not isinstance(source, Path):
        return frame_table(source)
    name = short_name(source)
    is_excel = source.suffix.lower() in (".xlsx", ".xlsm")
    lines, notes = _excel_lines(source) if is_excel else read_lines(source)
    with reading(source, "a table"):
        if source.suffix.lower() == ".arff" or is_arff(lines):
            table = arff_table(name, lines)
        else:
            table = delimited_table(name, lines, Dialect(",") if is_excel else sniff(lines[:200]), expected)
    return replace(table, line_word="row" if is_excel else "line", notes=(*notes, *table.notes))


def _excel_lines(path: Path) -> tuple[list[str], list[str]]:
    """The largest sheet as CSV, a line a row, so that titles and headers are found as in any other table."""
    from openpyxl import load_workbook

    with reading(path, "an Excel workbook", "Save it again as xlsx or CSV."), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not used
        with ZipFile(path) as archive:
            check_expansion(archive, str(path))
            check_memory(
                3 * sum(member.file_size for member in archive.infolist()),
                f"Reading {path}",
                "Save it as CSV.",
            )
        with path.open("rb") as stream:
            book = load_workbook(stream, read_only=True, data_only=True)
            sheets = {
                sheet.title: _rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"
            }
    sheets = {title: rows for title, rows in sheets.items() if rows}
    if not sheets:
        return [], []
    title = max(sheets, key=lambda title: sum(map(len, sheets[title])))
    rows = sheets.pop(title)
    width = max(map(len, rows))
    check_memory(
        16 * width * len(rows), f"The sheet {title} of {path}", "Delete the cells far outside the table."
    )
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in rows)
    notes = (
        [f"Read the largest sheet, {quoted(title)}, and not {listed(map(quoted, sheets))}."] if sheets else []
    )
    return text.getvalue().split("\n")[:-1], notes


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    rows = [[tidy(cell) for cell in row] for row in sheet.iter_rows(values_only=True)]
    for row in rows:
        while row and not row[-1]:
            row.pop()
    while rows and not rows[-1]:
        rows.pop()
    return rows
