"""The channels of one sound file, EDF file or array."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.arrays import real_numbers
from bakeoff.data.memory import check_memory
from bakeoff.data.model import Recording
from bakeoff.data.sources import short_name
from bakeoff.data.tables.naming import find_column
from bakeoff.data.wording import listed, missing_extra, reading
from bakeoff.errors import InputError

if TYPE_CHECKING:
    from soundfile import SoundFile

    from bakeoff.data.files import File

_SHORTER = "Cut out a shorter stretch."
_FRAMES = 2**14


def sound_channels(file: "File") -> Recording:
    import soundfile

    with reading(file.name, "sound"), file.open() as stream:
        try:
            sound = soundfile.SoundFile(stream)
        except soundfile.LibsndfileError as error:
            raise InputError(f"{file.name} is damaged or not a sound file. {error.error_string}") from None
        with sound:
            check_memory(16 * sound.frames * sound.channels, f"The sound in {file.name}", _SHORTER)
            signals, rate = _decoded(sound), float(sound.samplerate)
    if not signals.size:
        raise InputError(f"{file.name} holds no sound: it has no samples.")
    if not all(np.isfinite(signal).all() for signal in signals):
        raise InputError(f"{file.name} has samples that are NaN or infinite. Export it again.")
    return Recording(file.name, "sound", signals, _numbered(file.name, len(signals)), peak=1.0, rate=rate)


def _decoded(sound: "SoundFile") -> NDArray[np.float64]:
    """A row for each channel. Files hold the transpose, and turning all of it would take a second copy."""
    signals, filled = np.empty((sound.channels, sound.frames)), 0
    while len(frames := sound.read(min(_FRAMES, sound.frames - filled), always_2d=True)):
        signals[:, filled : filled + len(frames)] = frames.T
        filled += len(frames)
    return np.ascontiguousarray(signals[:, :filled])  # a file may end before its header says


def edf_channels(path: Path, drop: Sequence[str]) -> Recording:
    try:
        from edfio import read_edf
    except ImportError:
        raise missing_extra(str(path), "edfio", "edf") from None
    name = short_name(path)
    check_memory(8 * path.stat().st_size, f"The signals in {name}", _SHORTER)
    with reading(path, "EDF"), warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        edf = read_edf(path, header_encoding="latin-1")
        labels = [signal.label for signal in edf.signals]
        dropped = {find_column(word, labels, "--drop", name) for word in drop}
        signals = [signal for index, signal in enumerate(edf.signals) if index not in dropped]
        if not signals:
            raise InputError(f"{path} holds no signals.")
        rate = Counter(signal.sampling_frequency for signal in signals).most_common(1)[0][0]
        kept = [signal for signal in signals if signal.sampling_frequency == rate]
        values = real_numbers([signal.data for signal in kept], name)
    notes = list(dict.fromkeys(" ".join(str(complaint.message).split()) for complaint in complaints))
    if others := [signal.label for signal in signals if signal.sampling_frequency != rate]:
        notes.append(f"Left out the channels that are not sampled at {rate:g} Hz: {listed(others)}.")
    names = tuple(f"{name}: {signal.label}" for signal in kept)
    time = np.arange(values.shape[1]) / rate
    return Recording(name, "table", values, names, rate=float(rate), time=time, notes=tuple(notes))


def array_channels(name: str, array: Any) -> Recording:
    """From (samples, channels), from one channel's vector, or from a stack of grey images."""
    values = real_numbers(array, name)
    if values.ndim == 3:
        return Recording(name, "images", values, _numbered(name, len(values)))
    if values.ndim not in (1, 2):
        raise InputError(f"{name} has the shape {values.shape}. It must be (samples, channels).")
    signals, notes = np.atleast_2d(values.T), tuple[str, ...]()
    if signals.shape[0] > signals.shape[1]:
        signals, notes = values, (f"{name} has more columns than rows, so each row is taken as a channel.",)
    return Recording(name, "table", np.ascontiguousarray(signals), _numbered(name, len(signals)), notes=notes)


def array_file_channels(path: Path, drop: Sequence[str]) -> Recording:
    from bakeoff.data.array_files import contents, long_axes, read_variables

    variables = read_variables(path)
    numeric = {key: value for key, value in variables.items() if value.dtype.kind in "biufc"}
    plain = {key.rpartition(".")[2].lower(): key for key in numeric}
    candidates = [key for key, value in numeric.items() if long_axes(value) > 1]
    candidates = candidates or [key for key, value in numeric.items() if long_axes(value) == 1]
    if len(candidates) > 1:
        candidates = [plain[word] for word in ("x", "signals", "data") if plain.get(word) in candidates][:1]
    if not candidates:
        raise InputError(
            f"{path} has no single matrix of signals: it holds {contents(variables)}. "
            "Save them as X, shaped (samples, channels)."
        )
    array = numeric[candidates[0]]
    if array.ndim == 3 and path.suffix.lower() == ".mat":
        array = np.moveaxis(array, -1, 0)
    recording = array_channels(short_name(path), array)
    rates = [numeric[plain[word]] for word in ("fs", "rate", "srate", "sfreq") if word in plain]
    rate = next((float(value.item()) for value in rates if value.size == 1 and value.item() > 0), None)
    dropped = {find_column(word, recording.channel_names, "--drop", recording.name) for word in drop}
    kept = [index for index in range(len(recording.signals)) if index not in dropped]
    if not kept:
        raise InputError(f"--drop leaves {path} with no channels.")
    which = (f"The signals are {candidates[0]}.",) if len(variables) > 1 else ()
    return replace(
        recording,
        signals=recording.signals[kept],
        channel_names=tuple(recording.channel_names[index] for index in kept),
        rate=rate,
        notes=(*which, *recording.notes),
    )


def _numbered(name: str, count: int) -> tuple[str, ...]:
    return (name,) if count == 1 else tuple(f"{name}: channel {number}" for number in range(1, count + 1))
