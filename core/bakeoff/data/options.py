"""What a user can tell the readers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    label: str | None = None  # a column's name, or its number counted from 1
    groups: str | None = None  # the same
    drop: tuple[str, ...] = ()  # the same
    scale: str | None = None  # "standard" or "none"; by default tables are standardised and arrays are not
    label_pattern: str | None = None  # a regular expression whose first group is a file's label
    color: bool = False
    resize: tuple[int, int] | None = None  # (width, height)
    image_size: tuple[int, int] | None = None  # (width, height)
    exclude: tuple[str, ...] = ()  # globs
