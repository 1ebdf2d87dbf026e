"""Writing files into a run's folder without ever replacing one that is not bakeoff's."""

import os
from collections.abc import Mapping
from pathlib import Path

from bakeoff.registry.fingerprint import digest
from bakeoff.runner.store import Store


def destination(store: Store, name: str) -> Path:
    """A file that somebody else wrote or changed stays, and `report.html` becomes `report-2.html`."""
    path = wanted = store.folder / name
    copy = 1
    with store.explained():
        while os.path.lexists(path) and not _is_ours(store, path):
            copy += 1
            path = wanted.with_stem(f"{wanted.stem}-{copy}")
    return path


def _hash(path: Path) -> str | None:
    return digest(path.read_bytes()) if path.is_file() and not path.is_symlink() else None


def _is_ours(store: Store, path: Path) -> bool:
    return bool(
        store.read("SELECT 1 FROM files WHERE path = ? AND hash = ?", _inside(store, path), _hash(path))
    )


def is_current(store: Store, made_from: str) -> bool:
    """Whether every file that was made from this is still as it was written."""
    written = dict(store.read("SELECT path, hash FROM files WHERE made_from = ? ORDER BY rowid", made_from))
    with store.explained():
        return bool(written) and all(_hash(store.folder / name) == state for name, state in written.items())


def _inside(store: Store, path: Path) -> str:
    return path.relative_to(store.folder).as_posix()


def save(store: Store, files: Mapping[str, bytes], made_from: str = "") -> list[Path]:
    paths = [destination(store, name) for name in files]
    # Recorded first: a run that is killed in between must still know its own files.
    for path, content in zip(paths, files.values(), strict=True):
        store.write(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?)", _inside(store, path), digest(content), made_from
        )
    store.commit()
    with store.explained():
        for path, content in zip(paths, files.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
            try:
                partial.write_bytes(content)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
    return paths
