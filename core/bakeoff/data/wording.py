"""Phrases that the readers' notes and messages share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from bakeoff.errors import InputError, describe


def listed(items: Iterable[object], limit: int = 4) -> str:
    """Such as: a, b, c, d and 7 more."""
    words = [str(item) for item in items]
    if len(words) <= limit + 1:
        return ", ".join(words)
    return f"{', '.join(words[:limit])} and {len(words) - limit:,} more"


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """Such as: lines 3, 4."""
    return f"{noun}{'s' if len(numbers) > 1 else ''} {listed(numbers)}"


def quoted(cell: object) -> str:
    """A cell's text, short and with no control characters."""
    text = str(cell)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def width_by_height(shape: Sequence[int]) -> str:
    return f"{shape[1]}x{shape[0]}"


def missing_extra(name: str, library: str, extra: str) -> InputError:
    return InputError(
        f"Reading {name} needs {library}. Install it with: pip install {library} "
        f'(or, in a clone of bakeoff: pip install ".[{extra}]").'
    )


@contextmanager
def reading(name: object, form: str, remedy: str = "") -> Iterator[None]:
    """Blame the file for whatever a format's library raises: damaged input can raise nearly anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else describe(error)
        raise InputError(
            f"{name} cannot be read as {form} ({cause.rstrip('.')}). {remedy}".strip()
        ) from error
