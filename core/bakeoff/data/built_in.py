"""Data that needs no file."""

from dataclasses import replace

import numpy as np

from bakeoff.data.arrays import as_images
from bakeoff.data.model import Column, Dataset, Recording
from bakeoff.data.options import ReadOptions
from bakeoff.errors import InputError, describe

DATASETS = ("digits", "iris", "olivetti", "wine")
RECORDINGS = ("waves",)
BUILT_IN = (*DATASETS, *RECORDINGS)


def built_in_dataset(name: str, options: ReadOptions) -> Dataset:
    from sklearn import datasets

    if name == "olivetti":
        try:
            bunch = datasets.fetch_olivetti_faces(n_retries=1, delay=0.1)
        except OSError as error:
            raise InputError(
                f"olivetti is downloaded on first use, and that failed ({describe(error)}). "
                "Connect to the internet, or use digits, iris or wine, which need no download."
            ) from error
    else:
        bunch = getattr(datasets, f"load_{name}")()
    samples = np.ascontiguousarray(bunch.data, dtype=np.float64)
    dataset = Dataset(name, "table", samples, bunch.target.astype(np.int64))
    if "images" in bunch:
        images = samples.reshape(bunch.images.shape)
        return as_images(dataset, images, 16.0 if name == "digits" else 1.0, options.resize)
    return replace(
        dataset,
        labels=np.array(bunch.target_names, dtype=str)[bunch.target],
        columns=tuple(Column(str(feature)) for feature in bunch.feature_names),
        header=(*map(str, bunch.feature_names), "target"),
        label_column="target",
    )


def waves() -> Recording:
    """One second of four tones whose kurtoses and spectra all differ, as some separators need."""
    rate = 8000
    time = np.arange(rate) / rate
    # Prime frequencies keep the tones independent; the half sample keeps the square wave off its own edges.
    phase = {hertz: (hertz * (time + 0.5 / rate)) % 1 for hertz in (31, 113, 199, 443)}
    signals = {
        "sine": np.sin(2 * np.pi * phase[443]),
        "square": np.where(phase[113] < 0.5, 1.0, -1.0),
        "sawtooth": 2 * phase[199] - 1,
        "pulses": (2 * phase[31] - 1) ** 7,
    }
    return Recording("waves", "sound", np.array(list(signals.values())), tuple(signals), 1.0, float(rate))
