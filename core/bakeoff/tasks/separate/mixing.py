"""Mixing known sources, and pairing what a separator found with them."""

import numpy as np

from bakeoff.data import Recording
from bakeoff.errors import InputError
from bakeoff.tasks.noise import Floats

MOST_CONDITION = 100


def mixing_matrix(mixtures: int, sources: int, rng: np.random.Generator) -> Floats:
    """Random, with unit rows and a bounded condition number."""
    matrix = rng.standard_normal((mixtures, sources))
    while True:
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
        left, gains, right = np.linalg.svd(matrix, full_matrices=False)
        if gains[0] <= MOST_CONDITION * gains[-1]:
            return matrix
        # Drawing again would hardly ever succeed for many sources.
        matrix = left * np.maximum(gains, 2 * gains[0] / MOST_CONDITION) @ right


def as_samples(signals: Floats, prefilter: str = "none") -> Floats:
    """(channels, ...) as a new (samples, channels). Differences run along time, or along an image's rows."""
    if prefilter == "diff":
        signals = np.diff(signals)
    return signals.reshape(len(signals), -1).T.copy()


def _centred(signals: Floats) -> tuple[Floats, Floats]:
    """Signals in rows, less their means, and their lengths. A constant's is infinite, so it matches nothing."""
    centred = signals - signals.mean(axis=1, keepdims=True)
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    return centred, np.where(lengths > 0, lengths, np.inf)


def matched(sources: Floats, outputs: Floats) -> tuple[Floats, Floats]:
    """Each source's estimate (the output that suits it, with gain and offset fitted), and all correlations."""
    from scipy.optimize import linear_sum_assignment

    (given, given_lengths), (found, found_lengths) = _centred(sources), _centred(outputs)
    products = given @ found.T
    table = products / given_lengths[:, None] / found_lengths
    pairing = np.abs(table).argmax(axis=1)  # stands where there are fewer outputs than sources
    paired, chosen = linear_sum_assignment(np.abs(table), maximize=True)
    pairing[paired] = chosen
    gains = products / found_lengths**2 * (np.arange(len(found)) == pairing[:, None])
    estimates = np.matmul(gains, found, out=given)
    estimates += sources.mean(axis=1, keepdims=True)
    return estimates, table


def excess_kurtosis(signals: Floats) -> list[float]:
    found = []
    for signal in signals:
        squares = signal.ravel() - signal.mean()
        squares *= squares
        found.append(
            float(np.vdot(squares, squares) * len(squares) / squares.sum() ** 2 - 3) if squares.any() else 0.0
        )
    return found


def check_alive(recording: Recording, what: str) -> None:
    for name, signal in zip(recording.channel_names, recording.signals, strict=True):
        if signal.min() == signal.max():
            state = "silent" if recording.kind == "sound" and not signal.any() else "constant"
            raise InputError(f"{name} is {state}, so it cannot be {what}. Leave it out.")


def describe(recording: Recording, noun: str) -> str:
    count, *size = recording.signals.shape
    extent = f"{size[1]}×{size[0]} pixels" if recording.kind == "images" else f"{size[0]:,} samples"
    return f"{recording.name}: {count} {noun} of {extent}{f' at {recording.rate:,.6g} Hz' if recording.rate else ''}."
