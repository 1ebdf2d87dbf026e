"""som against MiniSom and XPySom: train a 20x20 map on digits, then find every sample's winner.

Quantisation and topographic error trade against each other and against time. Each peer runs at the setting
that gave it the best of both for its time, and som runs at one that is at least as good in both.
"""

import contextlib
import io
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks import inputs
from benchmarks.contest import Contest

SIDE = 20
SEEDS = range(5)  # one map's topographic error varies too much to judge by


def _ours(sigma, epochs):
    from bakeoff_plugins.classifiers.som import SOMReducer

    maps = [SOMReducer(SIDE, SIDE, sigma=sigma, epochs=epochs, random_state=seed) for seed in SEEDS]
    for som in maps:
        som.fit_transform(inputs.digits()[0])
    return [som.weights_ for som in maps]


def _minisom():
    from minisom import MiniSom

    X = inputs.digits()[0]
    maps = [MiniSom(SIDE, SIDE, X.shape[1], sigma=2, learning_rate=0.5, random_seed=seed) for seed in SEEDS]
    for som in maps:
        som.pca_weights_init(X)
        som.train(X, 2 * len(X), random_order=True)
        som.quantization(X)
    return [som.get_weights() for som in maps]


def _xpysom():
    with contextlib.redirect_stdout(io.StringIO()):  # it prints that there is no GPU
        from xpysom import XPySom

    X = inputs.digits()[0]
    settings = {"sigma": 6, "sigmaN": 1.4, "n_parallel": 500, "xp": np}
    maps = [XPySom(SIDE, SIDE, X.shape[1], random_seed=seed, **settings) for seed in SEEDS]
    for som in maps:
        som.train(X, 10)
        som.winner(X.astype(np.float32))
    return [som.get_weights() for som in maps]


def _errors(weights):
    distances = cdist(inputs.digits()[0], weights.reshape(SIDE * SIDE, -1))
    places = np.array(np.divmod(distances.argsort(axis=1)[:, :2], SIDE))
    return distances.min(axis=1).mean(), (np.ptp(places, axis=2).max(axis=0) > 1).mean()


def _judge(ours, theirs):
    mine, peer = (np.mean([_errors(weights) for weights in maps], axis=0) for maps in (ours, theirs))
    evidence = (
        f"quantisation {mine[0]:.2f} against {peer[0]:.2f}, topographic {mine[1]:.3f} against {peer[1]:.3f}"
    )
    return bool((mine <= peer).all()), evidence


def contests() -> Iterator[Contest]:
    name = f"digits, {SIDE}x{SIDE}, {len(SEEDS)} maps"
    yield Contest("som", name, 30, partial(_ours, 0.7, 7), {"MiniSom": _minisom}, _judge)
    yield Contest("som", name, 2, partial(_ours, 0.8, 10), {"XPySom": _xpysom}, _judge)
