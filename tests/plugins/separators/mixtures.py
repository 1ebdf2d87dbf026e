"""Known sources, random mixtures of them, and how well they come back. Everything is (samples, signals)."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.signal import lfilter

DRAWS = {
    "uniform": lambda rng, count: rng.uniform(-1, 1, count),
    "laplace": lambda rng, count: rng.laplace(size=count),
    "gaussian": lambda rng, count: rng.normal(size=count),
    "bursts": lambda rng, count: rng.normal(size=count) * (rng.random(count) < 0.02),
    "student": lambda rng, count: rng.standard_t(3, count),
    "square": lambda rng, count: np.sign(np.sin(np.arange(count) * rng.uniform(0.05, 0.5) + 0.1)),
    "sine": lambda rng, count: np.sin(np.arange(count) * 2 * np.pi / 8),
}


def draw(kinds, count=5000, seed=0):
    rng = np.random.default_rng([seed, 1])
    sources = np.column_stack([DRAWS[kind](rng, count) for kind in kinds.split()])
    return sources / sources.std(axis=0)


def coloured(poles, count=20_000, seed=0):
    """Gaussian sources, each with one pole."""
    rng = np.random.default_rng([seed, 2])
    return np.column_stack([lfilter([1], [1, -pole], rng.normal(size=count)) for pole in poles])


def mix(sources, channels=None, seed=0):
    """By a matrix with unit rows and a condition number of at most 100."""
    rng = np.random.default_rng([seed, 3])
    while True:
        mixing = rng.normal(size=(channels or sources.shape[1], sources.shape[1]))
        mixing /= np.linalg.norm(mixing, axis=1, keepdims=True)
        if np.linalg.cond(mixing) <= 100:
            return sources @ mixing.T


def matched(sources, estimates):
    """Each source's absolute correlation with the estimate assigned to it."""
    count = sources.shape[1]
    assert estimates.shape[1] == count
    correlations = np.abs(np.corrcoef(sources.T, estimates.T)[:count, count:])
    return correlations[linear_sum_assignment(-correlations)]
