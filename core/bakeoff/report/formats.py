"""Tables as terminal text, Markdown and LaTeX, and flat rows as CSV and JSON. Users' text stays text in each."""

import csv
import io
import json
import math
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bakeoff.report.tables import Cell, Table

WIDTH = 100
_LINES_A_FLOAT = 38

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*|<>\[\]&$~]|(?<![^\W_])_|_(?![^\W_])")
_FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # \\ at a line's end would take them as its own
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "≥": r"$\geq$", "×": r"$\times$"}
)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def paragraph(text: str, indent: str = "") -> str:
    lines = textwrap.wrap(printable(text), WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    return "\n".join(lines)


def _laid_out(table: Table, columns: Sequence[int], style: str, write: Callable[[Cell], str]) -> str:
    from tabulate import tabulate

    header, *body = ([write(line[i]) for i in columns] for line in ([*map(Cell, table.header)], *table.body))
    align = ["left" if column < table.stubs else "right" for column in columns]
    if style == "pipe":
        return tabulate(body, header, style, disable_numparse=True, colalign=align)
    # tabulate pads a header by two more characters, which a terminal cannot spare. So it goes in as a line.
    rule, top, *lines, _ = tabulate([header, *body], (), style, disable_numparse=True, colalign=align).split(
        "\n"
    )
    return "\n".join([top, rule, *lines])


def _marked(table: Table) -> list[bool]:
    """Which columns leave room for a mark. In a grid, all of them do."""
    marked = [any(cell.mark for cell in column) for column in zip(*table.body, strict=True)]
    return [i >= table.stubs for i in range(len(marked))] if sum(marked) > 1 else marked


def _blocks(table: Table, width: int) -> Iterator[list[int]]:
    """The columns in as few runs as fit the width, each after the stubs."""
    from wcwidth import wcswidth

    marked = _marked(table)
    widths = [
        2
        + max(
            wcswidth(printable(title)) + marked[i],
            *(wcswidth(printable(line[i].text)) + marked[i] for line in table.body),
        )
        for i, title in enumerate(table.header)
    ]
    block = stubs = list(range(table.stubs))
    for column in range(table.stubs, len(widths)):
        if block != stubs and sum(widths[i] for i in (*block, column)) - 2 > width:
            yield block
            block = stubs
        block = [*block, column]
    yield block


def as_text(table: Table) -> str:
    blank = "\ue000"  # holds a mark's place, where tabulate would strip a space
    marked = _marked(table)
    signs = {"best": "*", "tied": "~", "": blank}
    body = [
        [Cell(cell.text + signs[cell.mark]) if marked[i] else cell for i, cell in enumerate(line)]
        for line in table.body
    ]
    header = [title + blank * marked[i] for i, title in enumerate(table.header)]
    signed = Table(header, body, table.stubs, "")
    blocks = [
        _laid_out(signed, block, "simple", lambda c: printable(c.text)) for block in _blocks(table, WIDTH)
    ]
    lines = "\n\n".join(blocks).replace(blank, " ").split("\n")
    caption = table.caption.replace(" {best}", "\0{best}").format(best="*", tied="~").split("\0")
    return "\n".join([*(line.rstrip() for line in lines), *map(paragraph, filter(None, caption))])


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text))


def as_markdown(table: Table) -> str:
    def write(cell: Cell) -> str:
        return {"best": "**{}**", "tied": "{}†", "": "{}"}[cell.mark].format(markdown_text(cell.text))

    grid = _laid_out(table, range(len(table.header)), "pipe", write)
    return f"{grid}\n\n{markdown_text(table.caption.format(best='Bold', tied='†'))}".rstrip()


def latex_text(text: str) -> str:
    return printable(text).translate(_LATEX).replace("--", "-{}-").replace("†", r"$^\dagger$")


def as_latex(table: Table, remarks: str = "") -> str:
    """A float cannot break across pages, so a long table becomes several."""
    step = max(1, _LINES_A_FLOAT // len(list(_blocks(table, WIDTH))) - 2)
    parts = [
        replace(table, body=table.body[start : start + step]) for start in range(0, len(table.body), step)
    ]
    return "\n\n".join([_float(parts[0], remarks), *(_float(part, "(Continued.)") for part in parts[1:])])


def _float(table: Table, remarks: str) -> str:
    def write(cell: Cell) -> str:
        return {"best": r"\textbf{{{}}}", "tied": r"{}$^\dagger$", "": "{}"}[cell.mark].format(
            latex_text(cell.text)
        )

    caption = f"{table.caption.format(best='Bold', tied='†')} {remarks}".strip()
    # An article's line holds about 66 characters of a table, and 100 in small type.
    wide = len(list(_blocks(table, 66))) > 1
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{latex_text(caption)}}}", r"\smallskip"]
    lines += [r"\scriptsize\setlength{\tabcolsep}{3pt}"] * wide
    for number, block in enumerate(_blocks(table, WIDTH)):
        lines += [r"\par\medskip"] * bool(number)
        lines += [
            rf"\begin{{tabular}}{{{''.join('l' if i < table.stubs else 'r' for i in block)}}}",
            r"\toprule",
        ]
        lines += [" & ".join(latex_text(table.header[i]) for i in block) + r" \\", r"\midrule"]
        lines += [" & ".join(write(line[i]) for i in block) + r" \\" for line in table.body]
        lines += [r"\bottomrule", r"\end{tabular}"]
    return "\n".join([*lines, r"\end{table}"])


def _spreadsheet_safe(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def as_csv(records: Sequence[Mapping[str, Any]]) -> str:
    names = list(dict.fromkeys(name for record in records for name in record))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    lines: list[list[Any]] = [names, *([record.get(name) for name in names] for record in records)]
    for line in lines:
        # A bare carriage return would start a new line, and with it a new cell.
        writer.writerow(
            v.replace("\r", "\n") if isinstance(v, str) else v for v in map(_spreadsheet_safe, line)
        )
    return text.getvalue().removesuffix("\n")


def csv_file(records: Sequence[Mapping[str, Any]]) -> bytes:
    return f"{as_csv(records)}\n".encode(errors="backslashreplace")


def as_json(records: Sequence[Mapping[str, Any]]) -> str:
    def plain(value: Any) -> Any:
        return str(value) if isinstance(value, float) and math.isinf(value) else value

    lines = (
        json.dumps({name: plain(value) for name, value in record.items()}, allow_nan=False)
        for record in records
    )
    return "[\n" + ",\n".join(lines) + "\n]"
