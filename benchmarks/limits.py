"""What the runner itself costs, and how time and memory grow."""

import os
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import inputs
from benchmarks.comparisons import listed, orl_sweep
from benchmarks.processes import bakeoff, best_of, measure

HEADER = ["What", "Measured", "Target"]


def _line(what, measured, target, met):
    return [what, measured, target + " **missed**" * (not met)]


def runner():
    (start_up,) = best_of(3, partial(bakeoff, "classify", "iris", "-r", "none", "-c", "knn", "--repeats", 1))
    yield ["Start-up: one trial on iris", f"{start_up.seconds:.2f} s", ""]
    with tempfile.TemporaryDirectory() as folder:
        study = partial(bakeoff, "classify", inputs.DATA / "orl", "--out", Path(folder, "orl"))
        first, again = study().seconds, best_of(2, study)[0].seconds
        limit = first / 10 + start_up.seconds
        measured = f"{again:.2f} s, after {first:.1f} s"
        yield _line("The default study of ORL, run again", measured, f"{limit:.2f} s", again < limit)

        trivial = ("--plugin", Path(__file__).with_name("trivial.py"), "-r", "none", "--repeats", 200)
        trivial += ("-c", f"first:tag={listed(range(500))}")
        for name, more in (("", ()), (", stored", ("--out", Path(folder, "trivial")))):
            usage = bakeoff("classify", "iris", *trivial, *more, memory=True)
            each = usage.seconds / 100
            measured = f"{each:.2f} ms each, {usage.total_mb:.0f} MB"
            yield _line(
                f"100,000 trivial trials{name}", measured, "1 ms, 500 MB", each < 1 and usage.total_mb < 500
            )

    one, two = best_of(2, *(partial(orl_sweep, 200, "--jobs", jobs) for jobs in (1, 2)))
    ratio = one.seconds / two.seconds
    yield _line("Two workers against one, 200 splits of the sweep", f"{ratio:.2f}x", "1.7x", ratio >= 1.7)

    with tempfile.TemporaryDirectory() as cache:
        default = partial(bakeoff, "classify", "digits", env=os.environ | {"NUMBA_CACHE_DIR": cache})
        extra = default().seconds - default().seconds
    yield _line("Compiling, in the first run after installing", f"{extra:.1f} s", "10 s", extra < 10)

    usual = {name: value for name, value in os.environ.items() if name != "OPENBLAS_THREAD_TIMEOUT"}
    long, short = (
        float(measure(sys.executable, Path(__file__).with_name("two_pools.py"), env=env).out)
        for env in (usual, None)
    )
    measured = f"{long:.1f}x the time of one; {short:.1f}x with the short spin"
    yield ["Alternating numpy's and scipy's BLAS on all cores", measured, ""]


def scale():
    usage = bakeoff("classify", inputs.DATA / "tables" / "letter-recognition.data", memory=True)
    measured, met = (
        f"{usage.seconds:.0f} s, {usage.total_mb:,.0f} MB",
        usage.seconds < 120 and usage.total_mb < 2000,
    )
    yield _line("The default `classify` on letter (20,000 rows)", measured, "120 s, 2,000 MB", met)

    with tempfile.TemporaryDirectory() as folder:
        rng, labels = np.random.default_rng(0), np.arange(4000) % 100
        images = rng.integers(0, 128, (100, 128, 128), np.uint8)[labels]
        images += rng.integers(0, 128, images.shape, np.uint8)
        np.savez(file := Path(folder, "images.npz"), X=images, y=labels)
        usage = bakeoff("classify", file, "-r", "covpca+lda", "-c", "knn", "--repeats", 2, memory=True)
        times = usage.worker_mb * 1e6 / (8 * images.size)
        measured = f"{times:.2f} times the data in float64 ({usage.seconds:.0f} s)"
        yield _line(
            "A worker's memory: `covpca+lda`, `knn`, 4,000 images of 128×128", measured, "3", times < 3
        )

    short, long = _streaming_peak(20), _streaming_peak(200)
    measured = f"{short / 1e6:.1f} MB, {long / 1e6:.1f} MB"
    yield _line("`ccipca.partial_fit`: 10,000 and 100,000 rows", measured, "constant", long < 1.1 * short)

    usage = bakeoff("classify", inputs.DATA / "orl", "--preset", "faces", "--repeats", 20)
    best = max(row["accuracy"] for row in usage.rows)
    met = usage.seconds < 30 and best >= 0.993
    yield _line(
        "`--preset faces` on ORL, 20 halves", f"{usage.seconds:.1f} s, {best:.2%}", "30 s, 99.3%", met
    )


def _streaming_peak(batches):
    from bakeoff import create

    rng, reducer = np.random.default_rng(0), create("reducer", "ccipca:n_components=10")
    reducer.partial_fit(rng.normal(size=(500, 200)))  # loads the compiled loop
    tracemalloc.start()
    for _ in range(batches):
        reducer.partial_fit(rng.normal(size=(500, 200)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
