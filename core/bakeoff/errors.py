"""The errors that users meet, and the wording that their messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad usage or input. The command prints the message, with no traceback, and exits with status 2."""


class MethodFailed(RuntimeError):
    """The one method of `predict` or `unmix` failed. The command exits with status 1."""


def nearest(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid words closest to a wrong one, or all of them if none is close."""
    choices = sorted(set(valid))
    spellings = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower(), spellings, n=3):
        return f"Did you mean {' or '.join(spellings[choice] for choice in close)}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There is none to choose from."


def describe(error: BaseException) -> str:
    """An exception on one line, short enough for a table."""
    text = " ".join(str(error).split())
    if len(text) > 300:
        text = text[:297] + "..."
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def counted(count: int, singular: str, plural: str = "") -> str:
    """`counted(3, "class", "classes")` is "3 classes"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
