"""Readers of one option value, given as text on the command line or as a value in TOML or Python.

Each raises ValueError with what it expected.
"""

import math
import re
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

Reader = Callable[[Any], Any]


def plain(value: Any) -> Any:
    """A numpy scalar as the Python value that it prints as: `float32(0.35)` is 0.35, not 0.3499999."""
    if getattr(value, "shape", None) != ():
        return value
    return float(str(value)) if value.dtype.kind == "f" else value.item()


def _number(value: Any, expected: str, accept: Callable[[float], bool]) -> int | float:
    try:
        number = float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    if not (math.isfinite(number) and accept(number)):
        raise ValueError(expected)
    if isinstance(value, Integral) or str(value).isdecimal():
        return int(value)  # exact beyond 2**53, which a seed may be
    return int(number) if number.is_integer() else number


def whole(least: int) -> Reader:
    return lambda value: _number(
        value, f"a whole number of at least {least}", lambda n: n >= least and n.is_integer()
    )


def count_or_share(value: Any) -> int | float:
    return _number(
        value, "a whole number, or a share between 0 and 1", lambda n: 0 < n < 1 or n == n // 1 > 0
    )


def seconds(value: Any) -> float:
    return _number(value, "a number of seconds above 0", lambda n: n > 0)


def ratio(value: Any) -> float:
    return _number(value, "a share above 0 and at most 1", lambda n: 0 < n <= 1)


def _is_none(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.lower() == "none")


def decibels_or_none(value: Any) -> float | None:
    return (
        None
        if _is_none(value)
        else _number(value, "decibels from -300 to 300, or none", lambda n: abs(n) <= 300)
    )


def share_or_none(value: Any) -> float | None:
    return None if _is_none(value) else _number(value, "a share from 0 to 1, or none", lambda n: 0 <= n <= 1)


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def text(value: Any) -> str:
    if not isinstance(value, str | Integral):
        raise ValueError("text")
    return str(value)


def path(value: Any) -> Path:
    if not isinstance(value, str | PathLike) or not str(value):
        raise ValueError("a path")
    return Path(value).expanduser()


def size(value: Any) -> tuple[int, int]:
    written = (
        "x".join(map(str, value))
        if isinstance(value, Iterable) and not isinstance(value, str)
        else str(value)
    )
    if not (match := re.fullmatch(r"([1-9]\d*)[xX×]([1-9]\d*)", written)):
        raise ValueError("a width and a height, such as 92x112")
    return int(match[1]), int(match[2])


def as_given(value: Any) -> Any:
    """Data and methods, which the readers and the registry check."""
    return value
