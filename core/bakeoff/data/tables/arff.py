"""Weka's ARFF: declared columns above rows of cells. scipy's reader knows no strings or sparse rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bakeoff.data.labels import tidy
from bakeoff.data.memory import check_memory
from bakeoff.data.tables.delimited import read_rows
from bakeoff.data.tables.dialect import Dialect, sniff
from bakeoff.data.tables.table import Table
from bakeoff.errors import InputError

_VALUE = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s,{}]+"""
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_VALUE})\s*(.*)")
_ENTRY = re.compile(rf"(\d+)\s+({_VALUE})")


def is_arff(lines: Sequence[str]) -> bool:
    first = next((line for line in lines if not _is_comment(line)), "")
    return first.lower().split()[:1] == ["@relation"]


def arff_table(name: str, lines: Sequence[str]) -> Table:
    start = next((index + 1 for index, line in enumerate(lines) if line.lower().split()[:1] == ["@data"]), 0)
    attributes = [match for line in lines[:start] if (match := _ATTRIBUTE.match(line))]
    if not attributes:
        raise InputError(f"{name} is not ARFF: it needs @attribute lines and then a @data line.")
    names, kinds = [tidy(match[1].strip("'\"")) for match in attributes], [match[2] for match in attributes]
    if any(kind.lower().startswith("relational") for kind in kinds):
        raise InputError(f"{name} has a relational attribute. Flatten it to one row a sample.")
    body = ["" if _is_comment(line) else line for line in lines[start:]]
    blank = next((index for index, line in enumerate(body) if line), None)
    if blank is None:
        raise InputError(f"{name} has no rows of data.")
    if body[blank].lstrip().startswith("{"):
        check_memory(24 * len(body) * len(names), f"The sparse rows of {name}", "Use fewer rows or columns.")
        zeros = [re.findall(_VALUE, kind)[0] if kind.startswith("{") else "0" for kind in kinds]
        body = [line and _dense(line, zeros) for line in body]
    quote = '"' if any(re.search(r'(^|,)\s*"', line) for line in body if '"' in line) else "'"
    separator = "," if "," in body[blank] else sniff(body[:200]).separator
    table = read_rows(name, [*lines[:start], *body], start + blank, Dialect(separator, quote, "\\"), names)
    columns = (
        replace(cells, nominal=kind.startswith("{")) for cells, kind in zip(table.columns, kinds, strict=True)
    )
    return replace(table, columns=tuple(columns), decimal=".")


def _is_comment(line: str) -> bool:
    return line.lstrip()[:1] in ("", "%")


def _dense(line: str, zeros: list[str]) -> str:
    cells = zeros.copy()
    for index, value in _ENTRY.findall(line):
        cells[int(index)] = value
    return ",".join(cells)
