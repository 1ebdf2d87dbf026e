"""Bytes to lines, and lines to cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from bakeoff.data.memory import check_memory
from bakeoff.data.wording import reading
from bakeoff.errors import InputError

# A decimal comma is as regular as the separator beside it, so a comma wins only where these are not regular.
_SEPARATORS = "\t;,|"
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_DECIMAL = re.compile(r"(?<!\S)[-+]?\d+,\d+([eE][-+]?\d+)?(?!\S)")
_ENCODINGS = (
    *("utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *(
        "cp1252",
        "cp1250",
        "cp1251",
        "cp1253",
        "cp1254",
        "cp1255",
        "cp1256",
        "cp932",
        "gb18030",
        "cp949",
        "cp950",
    ),
)
_BYTES_IN_MEMORY = 12  # for each byte of the file, at the peak of parsing


@dataclass(frozen=True)
class Dialect:
    separator: str | None  # None for runs of white space
    quote: str = '"'
    escape: str | None = None

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        """Each row with the index of its first line: a quoted cell may span several."""
        if self.separator is None:
            lines = (line.replace("\t", " ").strip(" ") for line in lines)
        reader = csv.reader(
            lines,
            delimiter=self.separator or " ",
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
        )
        first = 0
        for row in reader:
            yield first, row
            first = reader.line_num

    def is_plain_row(self, line: str, width: int) -> bool:
        """Whether the line is sure to have `width` cells, not all of them empty. Far quicker than `rows`."""
        if self.separator is None or self.quote in line:
            return False
        return line.count(self.separator) == width - 1 and bool(line.strip(self.separator + " \t"))


def read_lines(path: Path) -> tuple[list[str], list[str]]:
    """The file's lines, and a note if their encoding had to be guessed."""
    with reading(path, "a table"):
        check_memory(_BYTES_IN_MEMORY * path.stat().st_size, f"Reading {path}", "Use fewer rows or columns.")
        text, encoding = _decode(path.read_bytes(), path)
    text = text.replace("\0", "").removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    notes = [] if encoding.startswith("utf") else [f"The text is not UTF-8; it is read as {encoding}."]
    return text.rstrip("\n\x1a").split("\n"), notes


def _decode(content: bytes, path: Path) -> tuple[str, str]:
    """A table has too few letters to guess well from, so UTF-8 is never doubted and Western wins a tie."""
    with suppress(UnicodeDecodeError):
        return content.decode(), "utf_8"
    matches = from_bytes(content, cp_isolation=list(_ENCODINGS), threshold=0.5)
    if not matches:
        raise InputError(f"{path} is not text, nor any other format that bakeoff reads. Save it as CSV.")
    match = min(matches, key=lambda match: match.chaos - 0.01 * ("cp1252" in match.could_be_from_charset))
    return str(match), match.encoding


def sniff(lines: Sequence[str]) -> Dialect:
    """The separator of the typical lines among these. Titles, footers and quoted text have no say."""
    bare = [_QUOTED.sub("x", line).replace('"', "").replace("'", "") for line in lines if line.strip()]
    bare = [
        _SPACED_DECIMAL.sub("0", line) if len(line.split()) > 1 else line for line in bare[len(bare) // 4 :]
    ]
    sizes = [sum(map(line.count, _SEPARATORS)) for line in bare]
    usual = max(Counter(sizes).items(), key=lambda pair: (pair[1], pair[0]), default=(0, 0))[0]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    typical = [line for line, size in zip(bare, sizes, strict=True) if size == usual]
    try:
        separator = sniffer.sniff("\n".join(typical[-20:]), _SEPARATORS).delimiter
    except csv.Error:
        return Dialect(None)
    # Tabs that only line columns up come in runs of any length.
    if separator == "\t" and len({line.count("\t") for line in bare}) > 1 == len(
        {len(line.split()) for line in bare}
    ):
        return Dialect(None)
    return Dialect(separator)
