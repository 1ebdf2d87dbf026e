"""What columns are called, and what their names say about them."""

import re
from collections.abc import Sequence

from bakeoff.data.labels import spelling_key
from bakeoff.errors import InputError, counted, nearest

LABEL_NAMES = ("label", "class", "target", "y")

_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)([\W_]*(no|nr|num|number))?\W*$|^id[\W_])|[a-z](Id|ID)$")
_ID_WORDS = re.compile(r"(?i)(patient|subject|sample|customer|user|passenger|record|case|row)id|identifier")
# These also name measurements (a refractive index, nitric oxide), so the values must agree.
_COUNTER = re.compile(
    r"(?i)#|index|idx|row|rownames?|no\.?|nr\.?|unnamed: ?0"
    r"|(row|sample|serial|case)[\W_]*(code[\W_]*)?(no\.?|number)"
)


def unnamed(index: int) -> str:
    return f"column {index + 1}"


def distinct_names(cells: Sequence[str]) -> tuple[str, ...]:
    """A name for every column: its own, with its number added if it has none or shares one."""
    names: dict[str, None] = {}
    for index, cell in enumerate(cells):
        name = cell or unnamed(index)
        names[f"{name} ({unnamed(index)})" if name in names else name] = None
    return tuple(names)


def has_names(names: Sequence[str]) -> bool:
    """False too for the 0, 1, 2 that pandas gives to columns with no names."""
    return any(name not in (unnamed(index), str(index)) for index, name in enumerate(names))


def is_id_name(name: str) -> bool:
    return bool(_ID.search(name) or _ID_WORDS.fullmatch(name))


def is_counter_name(name: str) -> bool:
    return bool(_COUNTER.fullmatch(name))


def find_column(word: str | int, names: Sequence[str], option: str, source: str) -> int:
    """The index of the column that an option names, or numbers from 1."""
    word, keys = str(word), [spelling_key(name) for name in names]
    if word in names:
        return names.index(word)
    if spelling_key(word) in keys:
        return keys.index(spelling_key(word))
    if re.fullmatch(r"-?\d+", word):
        if 1 <= int(word) <= len(names):
            return int(word) - 1
        raise InputError(f"{option} {word}: {source} has {counted(len(names), 'column')}, counted from 1.")
    if not has_names(names):
        hint = f"It has no header, so give a number from 1 to {len(names)}."
    else:
        hint = nearest(word, names)
        hint = hint if len(hint) < 300 else f"Give its name, or a number from 1 to {len(names)}."
    raise InputError(f"{option}: {source} has no column {word!r}. {hint}")
