"""What kind of thing a user has pointed at."""

import os
import sys
from collections.abc import Collection
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from bakeoff.data.options import ReadOptions
from bakeoff.errors import InputError

IMAGE_SUFFIXES = frozenset(
    (".pgm", ".pbm", ".ppm", ".pnm", ".bmp", ".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp")
)
SOUND_SUFFIXES = frozenset((".wav", ".flac", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".au", ".mp3"))
TABLE_SUFFIXES = frozenset((".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".arff", ".xlsx", ".xlsm"))
ARRAY_SUFFIXES = frozenset((".mat", ".npz", ".npy"))

_AS_TABLE = "Save it as CSV or xlsx."
_UNREAD = {
    **dict.fromkeys(
        (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".feather", ".json", ".jsonl"), _AS_TABLE
    ),
    **dict.fromkeys((".gz", ".tgz", ".bz2", ".xz", ".tar", ".7z", ".rar"), "Unpack it first."),
    **dict.fromkeys((".pkl", ".pickle", ".joblib", ".pt", ".h5", ".hdf5"), "Save X and y with numpy.savez."),
    **dict.fromkeys((".m4a", ".aac", ".wma", ".mp4"), "Convert it to WAV or FLAC."),
}

IMAGE_OPTIONS = frozenset(("label_pattern", "color", "resize", "exclude"))
TABLE_OPTIONS = frozenset(("label", "groups", "drop", "scale", "image_size"))

Form = Literal["folder", "image", "sound", "edf", "arrays", "table"]


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_frame(source: Any) -> bool:
    """Whether this is a DataFrame, without importing pandas to find out."""
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)


def is_built_in(source: Any, names: Collection[str]) -> bool:
    return isinstance(source, str) and source in names and not os.path.exists(source)


def existing(source: Any, built_in: Collection[str] = ()) -> Path:
    """The path, or a refusal that offers what may have been meant."""
    text = os.path.expanduser(source)
    path = Path(text)
    if os.path.exists(text):
        return path
    beside = os.listdir(path.parent) if os.path.isdir(path.parent) and os.access(path.parent, os.R_OK) else []
    close = get_close_matches(path.name, [*built_in, *beside], n=1, cutoff=0.7)
    if close:
        hint = f" Did you mean {close[0] if close[0] in built_in else path.parent / close[0]}?"
    else:
        hint = f" Built in: {', '.join(built_in)}." if built_in else ""
    raise InputError(f"There is no file or folder {text!r}.{hint}")


def short_name(path: Path) -> str:
    return printable(Path(os.path.abspath(path)).name or str(path))


def printable(name: str) -> str:
    """A file name that can be written out even if its bytes are not UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def form_of(path: Path) -> Form:
    suffix = path.suffix.lower()
    if path.is_dir() or suffix == ".zip":
        return "folder"
    if suffix in _UNREAD:
        raise InputError(f"{path}: bakeoff does not read {suffix} files. {_UNREAD[suffix]}")
    if suffix in SOUND_SUFFIXES:
        return "sound"
    if suffix in ARRAY_SUFFIXES:
        return "arrays"
    if suffix == ".edf":
        return "edf"
    if suffix in TABLE_SUFFIXES or not path.is_file():  # a pipe can be read only once
        return "table"
    from bakeoff.data.files import File
    from bakeoff.data.images import is_image

    return "image" if is_image(File.at(path)) else "table"


def ignored_options(options: ReadOptions, used: Collection[str], kind: str) -> tuple[str, ...]:
    """A note on the options that were given but mean nothing to this source."""
    flags = [
        "--" + field.name.replace("_", "-")
        for field in fields(options)
        if field.name not in used and (value := getattr(options, field.name)) and value != "none"
    ]
    return (f"Ignored for {kind}: {', '.join(flags)}.",) if flags else ()
