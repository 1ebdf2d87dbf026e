"""Signals and pictures as the bytes of ordinary files."""

import csv
from io import BytesIO, StringIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.model import Recording

_LOUDEST = 0.9  # of full scale, which leaves room for a player's resampling


def encode_signals(like: Recording, signals: NDArray[Any], stem: str) -> dict[str, bytes]:
    """File names and contents, in the form that `like` came in. Pictures and sounds each fill their scale."""
    signals = np.asarray(signals, dtype=np.float64)
    if like.kind == "table":
        return {f"{stem}.csv": _csv(like, signals, stem)}
    if not np.isfinite(signals.sum()):  # a separator may have diverged
        signals = np.nan_to_num(signals, nan=0.0, posinf=0.0, neginf=0.0)
    if like.kind == "images":
        return {
            f"{stem}-{number}.png": encode_png(image - image.min(), np.ptp(image) or 1.0)
            for number, image in enumerate(signals, 1)
        }
    return {f"{stem}-{number}.wav": _wav(sound, like.rate) for number, sound in enumerate(signals, 1)}


def encode_png(image: NDArray[Any], full_scale: float) -> bytes:
    """A grey or colour image with 0 as black and `full_scale` as white. Values beyond them saturate."""
    from PIL import Image

    levels = np.clip(np.nan_to_num(np.asarray(image, dtype=np.float64) / full_scale), 0, 1)
    content = BytesIO()
    Image.fromarray(np.rint(255 * levels).astype(np.uint8)).save(content, "PNG")
    return content.getvalue()


def _wav(sound: NDArray[np.float64], rate: float | None) -> bytes:
    import soundfile

    low, high, mean = sound.min(), sound.max(), sound.mean()
    scaled = sound - mean
    scaled *= _LOUDEST / max(high - mean, mean - low) if high > low else 0.0
    content = BytesIO()
    soundfile.write(content, scaled, round(rate or 8000), "PCM_16", format="WAV")
    return content.getvalue()


def _csv(like: Recording, signals: NDArray[np.float64], stem: str) -> bytes:
    names = [f"{stem.removesuffix('s')}_{number}" for number in range(1, len(signals) + 1)]
    if like.time is not None:
        names, signals = ["time", *names], np.vstack([like.time, signals])
    text = StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(names)
    writer.writerows(zip(*signals.tolist(), strict=True))
    return text.getvalue().encode()
