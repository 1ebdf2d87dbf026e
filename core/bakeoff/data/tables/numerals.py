"""Numbers as people write them: 1,234.5 and 1.234,5 and 1 234,5 and 12% and $3."""

import math
import re
import unicodedata
from collections.abc import Iterable

from bakeoff.data.labels import tidy

MISSING = ("", "?", "NA", "N/A", "NaN", "nan", "#N/A", "NULL", "null", "<NA>")
_MISSING = frozenset(word.lower() for word in MISSING)


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+"
    digits = rf"({grouped}|\d+)([{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?({digits})([eE][-+]?\d+)?", re.ASCII)


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_UNIT = re.compile(r"[$€£¥] ?| ?[$€£¥%]$")


def is_missing(word: str) -> bool:
    return word.lower() in _MISSING


def number(word: str, mark: str) -> float | None:
    """The value of a cell whose decimal mark is `mark`: NaN if it is missing, None if it is no number."""
    if not _NUMBER[mark].fullmatch(word):
        word = (
            _UNIT.sub("", unicodedata.normalize("NFKC", tidy(word)).replace("−", "-"), count=1)
            or word.strip()
        )
        if is_missing(word):
            return math.nan
        if not _NUMBER[mark].fullmatch(word):
            return None
    return float(word.translate(_PLAIN[mark]))


def either_number(word: str) -> float | None:
    value = number(word, ".")
    return number(word, ",") if value is None else value


def decimal_mark(words: Iterable[str]) -> str | None:
    """The mark that most of the telling cells have. 1,5 and 0,125 are telling; 1,250 is not."""
    balance = sum(
        (number(word, ".") is not None) - (number(word, ",") is not None)
        for word in words
        if "." in word or "," in word
    )
    return None if balance == 0 else "." if balance > 0 else ","


def is_ambiguous(word: str) -> bool:
    point, comma = number(word, "."), number(word, ",")
    return point is not None and comma is not None and abs(point) != abs(comma) and not math.isnan(point)
