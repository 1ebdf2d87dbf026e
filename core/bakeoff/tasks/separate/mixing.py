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


def correlations(sources: Floats, outputs: Floats) -> Floats:
    """Source by output, for signals in rows. A constant output correlates with nothing."""
    units = []
    for signals in (sources, outputs):
        centred = signals - signals.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(centred, axis=1, keepdims=True)
        units.append(np.divide(centred, lengths, out=np.zeros_like(centred), where=lengths > 0))
    return units[0] @ units[1].T


def matched(sources: Floats, outputs: Floats) -> tuple[Floats, Floats]:
    """An estimate of each source, from the output that suits it, with gain and offset fitted; and the correlations."""
    from scipy.optimize import linear_sum_assignment

    table = correlations(sources, outputs)
    pairing = np.abs(table).argmax(axis=1)  # stands where there are fewer outputs than sources
    paired, chosen = linear_sum_assignment(np.abs(table), maximize=True)
    pairing[paired] = chosen
    estimates = outputs[pairing] - outputs[pairing].mean(axis=1, keepdims=True)
    energy = np.einsum("ij,ij->i", estimates, estimates)
    offsets = sources.mean(axis=1, keepdims=True)
    gains = np.einsum("ij,ij->i", sources - offsets, estimates) / np.where(energy > 0, energy, 1)
    return estimates * gains[:, None] + offsets, table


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
