"""One class for one label, however it was typed."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.wording import listed, quoted
from bakeoff.errors import InputError

_DECIMAL = re.compile(r"[-+]?(\d+\.\d*|\.?\d+)([eE][-+]?\d+)?", re.ASCII)
_INTEGER = re.compile(r"[-+]?\d{1,18}", re.ASCII)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00\u200b\ufeff]")


def tidy(value: Any) -> str:
    """A cell as text, with plain spaces and composed accents. NaN and None are empty, and 1.0 is "1"."""
    if type(value) is str and value.isascii() and value.isprintable() and " " not in value:
        return value  # nearly every cell
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    text = "" if value is None else _INVISIBLE.sub("", str(value))
    return " ".join(unicodedata.normalize("NFC", text).split())


def spelling_key(word: str) -> str:
    """What spellings of one word share: "Big Cat" and "bigcat.", or "1" and "1.0"."""
    key = "".join(unicodedata.normalize("NFKC", word).casefold().split())
    key = key.removesuffix(".") or key
    if _INTEGER.fullmatch(key):
        return str(int(key))
    return tidy(float(key)) if "." in key and _DECIMAL.fullmatch(key) else key


def respell(words: Sequence[str], known: Sequence[str]) -> list[str]:
    """Each word as `known` spells it, where it is there."""
    exact, by_key = set(known), {spelling_key(word): word for word in known}
    return [word if word in exact else by_key.get(spelling_key(word), word) for word in words]


def merge_spellings(words: Sequence[str], counts: Any, where: str) -> tuple[list[str], list[str]]:
    """Each word in its commonest spelling, and a note if that changed any."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    keys = [spelling_key(word) for word in words]
    for key, word, count in zip(keys, words, counts, strict=True):
        groups[key][word] += count
    twins = {key: group.most_common() for key, group in groups.items() if len(group) > 1}
    codes = [key for key, spellings in twins.items() if _case_may_matter(spellings)]
    notes = []
    # Where a and A, b and B, c and C are all common, the case is the point.
    if sum(len(key) == 1 for key in codes) >= 3:
        codes += [key for key in twins if len(key) == 1 and key not in codes]
        pairs = listed(("/".join(word for word, _ in twins.pop(key)) for key in codes), 3)
        notes.append(f"Capital and small letters are kept apart in {where}: {pairs}.")
    elif codes:
        found = " and ".join(f"{quoted(word)} ({count:,})" for word, count in twins[codes[0]])
        raise InputError(
            f"In {where}, {found} differ only in case, which in a code may or may not matter. "
            "Spell them alike, or make them differ by more than case."
        )
    changes = [
        f"{quoted(word)} as {quoted(group[0][0])}" for group in twins.values() for word, _ in group[1:]
    ]
    if changes:
        notes.append(f"In {where}, read {listed(changes, 3)}.")
    return [twins[key][0][0] if key in twins else word for key, word in zip(keys, words, strict=True)], notes


def _case_may_matter(spellings: Sequence[tuple[str, int]]) -> bool:
    """True for codes (Aa and aa, AaBb and aabb) whose second spelling is too common to be a slip."""
    (first, most), (second, count), *_ = spellings
    is_code = len(first) <= 2 or all(len(set(pair.lower())) == 1 for pair in re.findall("..?", first))
    return is_code and first.lower() == second.lower() and 10 * count >= most and first.isalpha()


def class_labels(words: Sequence[str], codes: NDArray[Any]) -> tuple[NDArray[Any], list[str]]:
    """The label `words[code]` for each code, as integers if all are whole numbers, and notes."""
    used, codes, counts = np.unique(codes, return_inverse=True, return_counts=True)
    words = [words[code] for code in used]
    keys = [spelling_key(word) for word in words]
    if all(_INTEGER.fullmatch(key) for key in keys):
        return np.array([int(key) for key in keys], dtype=np.int64)[codes], []
    spellings, notes = merge_spellings(words, counts, "the labels")
    return np.array(spellings, dtype=str)[codes], notes


def check_not_continuous(labels: NDArray[Any], what: str, remedy: str) -> None:
    """Refuse measurements as labels. A few repeated fractions (doses, half stars) are classes."""
    values, counts = np.unique(labels, return_counts=True)
    if labels.dtype.kind == "i":
        are_numbered = np.ptp(values) == len(values) - 1  # as in a gallery with one sample a class
        continuous = len(values) > 20 and np.mean(counts == 1) > 1 / 3 and not are_numbered
    else:
        some = values[:: len(values) // 1000 + 1].tolist()
        are_numbers = sum(bool(_DECIMAL.fullmatch(value.replace(",", "."))) for value in some) > 0.9 * len(
            some
        )
        has_fraction = any("." in value or "," in value or "e-" in value for value in some)
        continuous = are_numbers and has_fraction and len(values) > min(20, len(labels) / 3)
    if continuous:
        raise InputError(
            f"{what} is continuous, not a set of classes: it has {len(values):,} different numbers in "
            f"{len(labels):,} samples ({listed(labels[:3])}, ...). {remedy}"
        )
