"""Whole comparisons against scikit-learn's grid search, process against process."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import grid_search, inputs, nested_search
from benchmarks.processes import bakeoff, best_of, script

HEADER = ["Comparison", "Peer", "Ours (s)", "Peer (s)", "Ratio", "Target", "Best accuracy: ours, peer"]


def listed(values):
    return ",".join(map(str, values))


def orl_sweep(repeats, *more):
    field = ("-r", "covpca", "-k", listed(grid_search.KS), "-c", "knn", "-c", "svm", "-c", "rbf")
    return bakeoff("classify", inputs.DATA / "orl", *field, "--repeats", repeats, *more)


def _line(name, peer_name, ours, peer, target):
    ratio = peer.seconds / ours.seconds
    accuracies = ", ".join(f"{max(row['accuracy'] for row in side.rows):.2%}" for side in (ours, peer))
    verdict = f"{target}x" + " **missed**" * (ratio < target)
    return [
        name,
        peer_name,
        f"{ours.seconds:.2f}",
        f"{peer.seconds:.1f}",
        f"{ratio:.1f}x",
        verdict,
        accuracies,
    ]


def sweep():
    orl_sweep(1)  # warms the disk cache
    trial = {solver: script("grid_search", 2, solver).seconds for solver in ("auto", "full", "arpack")}
    solver = min(trial, key=trial.get)
    for repeats, target, rounds in ((10, 10, 2), (50, 25, 1)):
        ours = partial(orl_sweep, repeats)
        before, peer, after = best_of(rounds, ours, partial(script, "grid_search", repeats, solver), ours)
        quicker = min(before, after, key=lambda usage: usage.seconds)
        yield _line(
            f"ORL, 39 combinations, {repeats} splits", f"GridSearchCV, PCA {solver}", quicker, peer, target
        )


def tune():
    with tempfile.TemporaryDirectory() as folder:
        for number in range(10):
            train, test = np.array_split(np.random.default_rng(number).permutation(1797) + 1, 2)
            np.savez(Path(folder, f"{number}.npz"), trainIdx=np.sort(train), testIdx=np.sort(test))
        for name, (_, parameter, values) in nested_search.GRIDS.items():
            field = (
                "-r",
                "covpca",
                "-k",
                listed(nested_search.KS),
                "-c",
                f"{name}:{parameter}={listed(values)}",
            )
            ours, *peers = best_of(
                2,
                partial(bakeoff, "classify", "digits", *field, "--tune", "--split-files", folder),
                *(partial(script, "nested_search", folder, name, mode) for mode in ("cached", "plain")),
            )
            peer = min(peers, key=lambda usage: usage.seconds)
            yield _line(
                f"digits, `--tune` over 20 settings of `{name}`", "nested GridSearchCV", ours, peer, 3
            )
