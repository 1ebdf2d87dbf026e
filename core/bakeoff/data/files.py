"""The files of a folder or a zip, in natural order."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

from natsort import natsort_keygen

from bakeoff.data.memory import check_expansion, check_memory
from bakeoff.data.sources import printable
from bakeoff.data.wording import listed, reading
from bakeoff.errors import InputError, counted

_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini", "@eadir")


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # its path below the folder or zip that was named
    open: Callable[[], IO[bytes]]

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls((printable(str(path)),), partial(_open, path))

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.parts[-1])[1].lower()


@contextmanager
def files_in(path: Path) -> Iterator[list[File]]:
    """Every file below a folder or in a zip, which can be opened until the block ends."""
    if path.is_dir():
        with reading(path, "a folder"):
            files = list(_walk(str(path), (), ()))
        yield _in_natural_order(files)
        return
    with reading(path, "a zip"):
        archive = ZipFile(path)
    with archive:
        check_expansion(archive, str(path))
        members = [member for member in archive.infolist() if not member.is_dir()]
        if any(member.flag_bits & 1 for member in members):
            raise InputError(f"{path} has a password. Unpack it and name the folder.")
        largest = max((member.file_size for member in members), default=0)
        check_memory(largest, f"The largest file in {path}", "Unpack the zip and name the folder.")
        yield _in_natural_order(
            [File(_parts(member), partial(_unpack, archive, member)) for member in members]
        )


def choose(
    files: Sequence[File], wanted: Callable[[File], bool], exclude: Sequence[str], kind: str
) -> tuple[list[File], list[str]]:
    """The wanted files, and notes that count the rest. `kind` is a plural, such as "images"."""
    chosen, excluded, others = [], [], []
    for file in files:
        if any(_matches(file, glob) for glob in exclude):
            excluded.append(file.name)
        elif any(_is_hidden(part) for part in file.parts) or not wanted(file):
            others.append(file.name)
        else:
            chosen.append(file)
    notes = []
    if others:
        notes.append(
            f"Passed over {counted(len(others), 'file')}, hidden or not {kind}: {listed(others, 2)}."
        )
    if exclude:
        names = f": {listed(excluded, 2)}" if excluded else ""
        notes.append(f"--exclude left out {counted(len(excluded), 'file')}{names}.")
    return chosen, notes


def _walk(folder: str, parts: tuple[str, ...], above: tuple[str, ...]) -> Iterator[File]:
    real = os.path.realpath(folder)
    if real in above:  # a link that leads back up
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            below = (*parts, printable(entry.name))
            if entry.is_dir() and not _is_hidden(entry.name):
                yield from _walk(entry.path, below, (*above, real))
            elif entry.is_file() or entry.is_dir() or not os.path.exists(entry.path):  # not pipes or devices
                yield File(below, partial(_open, entry.path))


def _parts(member: ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS and Linux write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", ".")) or (name,)


def _open(path: str | Path) -> IO[bytes]:
    return open(path, "rb")


def _unpack(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    with archive.open(member) as stream:
        return BytesIO(stream.read(member.file_size))


def _in_natural_order(files: list[File]) -> list[File]:
    key = cache(natsort_keygen())
    return sorted(files, key=lambda file: [(key(part), part) for part in file.parts])


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def _matches(file: File, glob: str) -> bool:
    """A glob may name the file, one of its folders, or any stretch of its path."""
    path, glob = f"/{file.name}/", glob.replace("\\", "/").removeprefix("./").strip("/")
    return f"/{glob}/" in path or fnmatch(path, f"*/{glob}/*")
