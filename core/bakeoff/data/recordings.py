"""Any set of signals as one Recording."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bakeoff.data.built_in import RECORDINGS, waves
from bakeoff.data.channels import array_channels, array_file_channels, edf_channels, sound_channels
from bakeoff.data.model import Recording
from bakeoff.data.options import ReadOptions
from bakeoff.data.sources import (
    SOUND_SUFFIXES,
    existing,
    form_of,
    ignored_options,
    is_built_in,
    is_frame,
    is_path,
    short_name,
)
from bakeoff.data.wording import listed, width_by_height
from bakeoff.errors import InputError

_KINDS = {"sound": "sound", "images": "images", "table": "a table of channels"}
_OPTIONS = {"sound": ("exclude",), "images": ("exclude", "resize"), "table": ("drop",)}


def read_recording(sources: Sequence[Any], options: ReadOptions) -> Recording:
    """The channels of all the sources, in the order given."""
    if not len(sources):
        raise InputError("Name at least one sound file, image, folder or table of channels.")
    parts = [_read(source, options) for source in sources]
    names = [part.name for part in parts]
    if len(set(names)) < len(names):  # such as a/mic.wav and b/mic.wav
        parts = [
            _renamed(part, str(source) if is_path(source) else f"{part.name} {number}")
            for number, (part, source) in enumerate(zip(parts, sources, strict=True), 1)
        ]
    recording = _joined(parts, listed(names, 3))
    ignored = ignored_options(options, _OPTIONS[recording.kind], _KINDS[recording.kind])
    return replace(recording, notes=(*recording.notes, *ignored))


def _renamed(part: Recording, name: str) -> Recording:
    channels = tuple(channel.replace(part.name, name, 1) for channel in part.channel_names)
    return replace(part, name=name, channel_names=channels)


def _read(source: Any, options: ReadOptions) -> Recording:
    if is_built_in(source, RECORDINGS):
        return waves()
    if not is_path(source) and not is_frame(source):
        return array_channels("data", source)
    if is_path(source):
        source = existing(source, RECORDINGS)
        form = form_of(source)
        if form == "edf":
            return edf_channels(source, options.drop)
        if form == "arrays":
            return array_file_channels(source, options.drop)
        if form != "table":
            return _media(source, form, options)
    from bakeoff.data.tables.channels import table_channels

    return table_channels(source, options)


def _media(path: Path, form: str, options: ReadOptions) -> Recording:
    """A sound or an image, or a folder of either."""
    from bakeoff.data.files import File, choose, files_in
    from bakeoff.data.images import is_image, read_pixels

    def pictures(files: list[File]) -> Recording:
        pixels, notes = read_pixels(files, color=False, resize=options.resize)
        notes = [note.replace("; --color keeps it", "") for note in notes]
        names = tuple(file.name for file in files)
        return Recording(name, "images", pixels, names, max(1.0, float(pixels.max())), notes=tuple(notes))

    name = short_name(path)
    if form != "folder":
        file = File((name,), File.at(path).open)
        return sound_channels(file) if form == "sound" else pictures([file])
    with files_in(path) as everything:
        files, notes = choose(
            everything, lambda file: file.suffix in SOUND_SUFFIXES, options.exclude, "sound"
        )
        if files:
            recording = _joined([sound_channels(file) for file in files], name)
        else:
            files, notes = choose(everything, is_image, options.exclude, "images")
            if not files:
                raise InputError(" ".join([f"{path} holds no sound files or images.", *notes]))
            recording = pictures(files)
    return replace(recording, name=name, notes=(*notes, *recording.notes))


def _joined(parts: Sequence[Recording], name: str) -> Recording:
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts[1:]:
        _check_match(first, part)
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    shortest = min(parts, key=lambda part: part.signals.shape[1])
    length = shortest.signals.shape[1]
    if any(part.signals.shape[1] > length for part in parts):
        notes.append(f"All signals are cut to the {length:,} samples of the shortest, {shortest.name}.")
    return replace(
        first,
        name=name,
        signals=np.concatenate([part.signals[:, :length] for part in parts]),
        channel_names=tuple(channel for part in parts for channel in part.channel_names),
        peak=max((part.peak for part in parts if part.peak), default=None),
        time=None if first.time is None else first.time[:length],
        notes=tuple(notes),
    )


def _check_match(first: Recording, other: Recording) -> None:
    if other.kind != first.kind:
        raise InputError(
            f"{first.name} is {_KINDS[first.kind]}, but {other.name} is {_KINDS[other.kind]}. Give one kind."
        )
    if first.kind == "images" and other.signals.shape[1:] != first.signals.shape[1:]:
        size = width_by_height(first.signals.shape[1:])
        raise InputError(
            f"The images differ in size: {first.name} is {size}, but {other.name} is "
            f"{width_by_height(other.signals.shape[1:])}. Bring them to one size with --resize {size}."
        )
    if first.rate and other.rate and not np.isclose(first.rate, other.rate):
        raise InputError(
            f"The sample rates differ: {first.name} is at {first.rate:g} Hz, but {other.name} is at "
            f"{other.rate:g} Hz. Resample them to one rate."
        )
