"""The SQLite file of a run's folder. Nothing in it is ever deleted."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from bakeoff.errors import InputError

FILE = "bakeoff.sqlite"
FORMAT = 1

_APPLICATION = int.from_bytes(b"bake")
_COMMIT_EVERY_S = 0.1
_WAIT_FOR_OTHERS_S = 120
_WAIT_AT_A_TIME_S = 0.5  # SQLite does not hear Ctrl-C while it waits

_SCHEMA = (
    # `key` hashes all that a trial depends on; `slot` only what names it, to tell why it was redone.
    """CREATE TABLE trials (key TEXT, holds TEXT, slot TEXT, ingredients TEXT, status TEXT, outcome TEXT,
        arrays BLOB, PRIMARY KEY (key, holds))""",
    "CREATE INDEX trials_by_slot ON trials (slot)",
    "CREATE TABLE pictures (id TEXT PRIMARY KEY, picture TEXT, arrays BLOB)",
    "CREATE TABLE studies (id INTEGER PRIMARY KEY, study TEXT, provenance TEXT, outlines TEXT)",
    """CREATE TABLE measurements (study INTEGER, comparison INTEGER, row INTEGER, repeat INTEGER,
        measurement TEXT, arrays BLOB, PRIMARY KEY (study, comparison, row, repeat))""",
    """CREATE TABLE exhibits (study INTEGER, comparison INTEGER, position INTEGER, picture TEXT,
        PRIMARY KEY (study, comparison, position))""",
    "CREATE TABLE files (path TEXT, hash TEXT, made_from TEXT, PRIMARY KEY (path, hash, made_from))",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


class Store:
    """Writes wait in memory for a moment and go in one short transaction, so that runs can share a folder.

    The journal is SQLite's default one: write-ahead logs do not work on network or read-only disks.
    """

    def __init__(self, folder: Path, *, create: bool) -> None:
        self.folder = folder
        self._waiting: list[tuple[str, Sequence[Any]]] = []
        self._committed_at = 0.0
        self._patience_s = _WAIT_FOR_OTHERS_S
        file = folder / FILE
        with self.explained():
            if create:
                folder.mkdir(parents=True, exist_ok=True)
            elif not file.is_file():
                raise InputError(
                    f"{folder} holds no stored run: there is no {FILE}. Run with --out {folder} first."
                )
            self._connection = sqlite3.connect(file, timeout=_WAIT_AT_A_TIME_S, isolation_level=None)
            try:
                if create:
                    self._create()
                self._check_format(file)
            except BaseException:
                self._connection.close()
                raise

    def _create(self) -> None:
        with self._transaction():
            if not self.read("SELECT 1 FROM sqlite_master"):
                for statement in _SCHEMA:
                    self._connection.execute(statement)

    def _check_format(self, file: Path) -> None:
        if not self.read("SELECT 1 FROM sqlite_master"):
            raise InputError(f"{self.folder} holds no study yet.")
        if self.read("PRAGMA application_id") != [(_APPLICATION,)]:
            raise InputError(f"{file} is not bakeoff's. Move it, or choose another folder.")
        ((version,),) = self.read("PRAGMA user_version")
        if version > FORMAT:
            raise InputError(
                f"{file} has format {version}, from a newer bakeoff; this one reads up to {FORMAT}."
            )

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns trouble with the disk into a message."""
        try:
            yield
        except (OSError, sqlite3.Error, OverflowError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(
                f"Cannot use the folder {self.folder}: {cause}. What it held is kept. "
                "Make room or choose another --out, then run the same command again."
            ) from None

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._connection:
            self._when_free("BEGIN EXCLUSIVE")
            yield

    def _when_free(self, query: str, *values: Any) -> list[Any]:
        deadline = time.monotonic() + self._patience_s
        while True:
            try:
                return self._connection.execute(query, values).fetchall()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise

    def read(self, query: str, *values: Any) -> list[Any]:
        with self.explained():
            return self._when_free(query, *values)

    def write(self, statement: str, *values: Any) -> None:
        """The statement must bear repeating, which Ctrl-C at the end of a commit brings about."""
        self._waiting.append((statement, values))

    def insert_now(self, statement: str, *values: Any) -> int:
        """Returns the new row's id."""
        with self.explained(), self._transaction():
            return self._connection.execute(statement, values).lastrowid or 0

    def commit_if_due(self) -> None:
        if time.monotonic() - self._committed_at > _COMMIT_EVERY_S:
            self.commit()

    def commit(self) -> None:
        if self._waiting:
            with self.explained(), self._transaction():
                for statement, values in self._waiting:
                    self._connection.execute(statement, values)
            self._waiting.clear()
            self._committed_at = time.monotonic()

    def abandon(self) -> None:
        """Drop the writes that are waiting."""
        self._waiting.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                self.commit()
            else:  # keep what can be kept, without delaying the error or hiding it
                self._patience_s = 0
                with suppress(InputError):
                    self.commit()
        finally:
            self._connection.close()
