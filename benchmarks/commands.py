"""Every command and its Python call, on made-up inputs of two sizes, the second ten times the first."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from PIL import Image

import bakeoff
from bakeoff.study.option import spelled
from benchmarks import processes

HEADER = ["Job", "Small", "Command (s)", "Python (s)", "Large", "Command (s)", "Python (s)", "Memory (MB)"]


def images(folder, count):
    rng = np.random.default_rng(0)
    patterns = np.kron(rng.random((20, 8, 8)), np.ones((6, 6)))
    for number in range(count):
        (folder / str(number % 20)).mkdir(parents=True, exist_ok=True)
        pixels = 40 * patterns[number % 20] + 200 * rng.random((48, 48))
        Image.fromarray(pixels.astype(np.uint8)).save(folder / str(number % 20) / f"{number}.png")
    return folder


def table(folder, count):
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 5, count)
    frame = pd.DataFrame(
        rng.normal(rng.normal(0, 0.7, (5, 12))[labels]).round(4), columns=list("abcdefghijkl")
    )
    frame.assign(kind=np.array(list("vwxyz"))[labels]).to_csv(file := folder.with_suffix(".csv"), index=False)
    return file


def audio(folder, seconds):
    rng = np.random.default_rng(0)
    with soundfile.SoundFile(file := folder.with_suffix(".wav"), "w", 44100, 8) as sound:
        mixing = rng.normal(0, 0.02, (8, 8))
        for _ in range(seconds):
            sound.write(rng.laplace(size=(44100, 8)) @ mixing)
    return file


PCA_KNN = {"reducer": "covpca", "k": 20, "classifier": "knn"}
LDA_KNN = {"reducer": "lda", "classifier": "knn", "repeats": 1}
TUNED = {"reducer": "covpca", "k": "4,8", "classifier": "svm:C=1,10", "tune": True}
JOBS = [
    ("classify: images, one split", "classify", images, 1000, "images", PCA_KNN | {"repeats": 1}),
    ("classify: images, default field", "classify", images, 300, "images", {"repeats": 2}),
    ("classify: damage sweep", "classify", images, 300, "images", PCA_KNN | {"noise": "0,10,20", "occlude": "0,0.3"}),
    ("classify: table, one split", "classify", table, 100_000, "rows", LDA_KNN),
    ("classify: leave-one-out", "classify", table, 500, "rows", PCA_KNN | {"split": "loo"}),
    ("classify: tuned", "classify", table, 300, "rows", TUNED),
    ("classify: with the report", "classify", images, 300, "images", PCA_KNN | {"k": "5,10,20", "out": True}),
    ("predict", "predict", table, 1000, "rows", {"fit": True}),
    ("compress", "compress", images, 200, "images", {"unit": "image,column"}),
    ("separate: 8 channels", "separate", audio, 2, "s", {"repeats": 2}),
    ("unmix: 8 channels, saved", "unmix", audio, 60, "s", {"out": True}),
]  # fmt: skip


def _both_ways(command, data, options, scratch):
    def filled(way):
        return options | {key: v for key, v in (("out", scratch / way), ("fit", data)) if key in options}

    words = [w for key, v in filled("command").items() for w in ([spelled(key)] + [v] * (v is not True))]
    usage = processes.bakeoff(command, data, *words, memory=True)
    start = time.perf_counter()
    getattr(bakeoff, command)(data, **filled("python"))
    return usage, time.perf_counter() - start


def commands():
    bakeoff.classify("iris")  # the Python figures are for a session whose workers have started
    for name, command, make, size, unit, options in JOBS:
        line = [name]
        for count in (size, 10 * size):
            with tempfile.TemporaryDirectory() as scratch:
                usage, seconds = _both_ways(
                    command, make(Path(scratch, "data"), count), options, Path(scratch)
                )
            line += [f"{count:,} {unit}", f"{usage.seconds:.1f}", f"{seconds:.2f}"]
        yield [*line, f"{usage.total_mb:,.0f}"]
