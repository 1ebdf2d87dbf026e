import numpy as np
import pytest

from bakeoff_plugins.numerics.whitening import scattered, whiten
from tests.plugins.separators.mixtures import coloured, draw, mix

STORED = {
    "clean": lambda X, rng: X,
    "noise 30 dB down": lambda X, rng: X + rng.normal(size=X.shape) * np.sqrt(np.mean(X**2) / 1000),
    "16 bits": lambda X, rng: np.round(X / np.abs(X).max() * 32767) / 32768,
    "single precision": lambda X, rng: X.astype(np.float32).astype(float),
}


def count(X):
    return len(whiten(X, None).forward)


@pytest.mark.parametrize("stored", STORED)
@pytest.mark.parametrize(
    "kinds", ["uniform uniform laplace", "laplace laplace laplace", "sine square bursts"]
)
def test_three_sources_are_found_in_four_channels(kinds, stored):
    sources, rng = draw(kinds), np.random.default_rng(0)
    assert sum(count(STORED[stored](mix(sources, 4, seed), rng)) == 3 for seed in range(100)) >= 95


@pytest.mark.parametrize("samples", [5000, 80_000])
def test_many_channels_of_noise_are_all_dropped(samples):
    X = mix(draw("uniform laplace square", samples), 24)
    assert count(STORED["noise 30 dB down"](X, np.random.default_rng(0))) == 3


@pytest.mark.parametrize(
    ("weak", "expected"),
    [
        (draw("gaussian", seed=1), 2),
        (draw("laplace", seed=1), 3),
        (coloured([0.5], 5000), 3),
        (draw("bursts", seed=1) > 0, 3),
    ],
    ids=["noise", "peaked", "coloured", "switch"],
)
def test_a_weak_channel_is_dropped_only_if_it_looks_like_noise(weak, expected):
    assert count(np.column_stack([draw("uniform laplace"), 0.01 * weak])) == expected


def test_strong_gaussian_noise_is_kept():
    assert count(draw("uniform laplace gaussian") * [1, 1, 0.3]) == 3


def test_a_weak_blend_with_no_kurtosis_is_kept():
    flat, peaked = draw("uniform laplace", 20_000).T
    c, s = np.array([3**0.25, 1.2**0.25]) / np.sqrt(3**0.5 + 1.2**0.5)
    assert count(np.column_stack([c * peaked - s * flat, 0.03 * (c * flat + s * peaked)])) == 2


@pytest.mark.parametrize("condition", [1, 1e6])
def test_whitening_is_accurate_and_invertible(condition):
    X = mix(draw("uniform laplace square") * [1, 1, 1 / condition]) + 5
    whitening = whiten(X, 3)
    white = whitening.forward @ (X - whitening.mean).T
    np.testing.assert_allclose(np.cov(white, bias=True), np.eye(3), atol=1e-8)
    np.testing.assert_allclose((whitening.backward @ white).T + whitening.mean, X, atol=1e-8)
    np.testing.assert_allclose(whitening.signals(X), white, atol=1.3e-4)


@pytest.mark.parametrize("period", [2, 8, 64, 100])
def test_scattered_samples_meet_every_phase(period):
    phases = np.bincount(scattered(64_000, 8000) % period, minlength=period)
    assert phases.min() > 0.6 * 8000 / period
