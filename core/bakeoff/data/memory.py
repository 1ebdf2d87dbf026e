"""Refusing, before the allocation, what would not fit."""

from zipfile import ZipFile

from bakeoff.errors import InputError

# Ordinary data shrinks 2 to 50 times in a zip. Below the floor, any ratio is harmless.
MAX_EXPANSION = 200
EXPANSION_FLOOR = 500_000_000


def check_memory(n_bytes: float, what: str, remedy: str) -> None:
    """Refuse `what`, a noun phrase, if it needs more memory than is free. `remedy` is a sentence."""
    import psutil

    free = psutil.virtual_memory().available
    if n_bytes > free:
        raise InputError(f"{what} would need {_size(n_bytes)} of memory, and {_size(free)} is free. {remedy}")


def check_expansion(archive: ZipFile, name: str) -> None:
    """Refuse a zip that expands beyond reason. zipfile never reads past the sizes that are listed."""
    packed = sum(member.compress_size for member in archive.infolist())
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > max(EXPANSION_FLOOR, MAX_EXPANSION * packed):
        raise InputError(
            f"{name} would expand from {_size(packed)} to {_size(unpacked)}, over {MAX_EXPANSION} times "
            "its size. If you trust it, unpack it or save it uncompressed."
        )


def _size(n_bytes: float) -> str:
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if n_bytes >= size:
            return f"{n_bytes / size:,.1f} {unit}"
    return f"{n_bytes / 1e3:.1f} kB"
