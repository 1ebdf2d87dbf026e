import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from bakeoff_plugins.metrics.amari import amari, amari_index
from bakeoff_plugins.metrics.correlation import correlation, worst_correlation
from bakeoff_plugins.metrics.mse import mse, psnr, snr
from bakeoff_plugins.metrics.sir import sir
from bakeoff_plugins.metrics.ssim import ssim

pytestmark = pytest.mark.filterwarnings("error")

GAINS = np.array([[1, 0.1, 0], [0, 1, 0.2], [0.05, 0, 1]])
TONES = np.sin(2 * np.pi * np.outer([3, 5, 7, 11], np.arange(400)) / 400)  # exactly uncorrelated


def noisy_pair(shape, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.uniform(0, 255, shape)
    return truth, truth + rng.normal(0, 30, shape)


@pytest.mark.parametrize("dtype", [float, np.uint8])
def test_psnr_of_pixels_0_and_16(dtype):
    black = np.zeros((1, 4, 4), dtype)
    assert psnr(black, black + 16, peak=dtype(255)) == pytest.approx(24.05, abs=0.005)


def test_squared_error_is_pooled():
    truth, estimate = noisy_pair((3, 9, 8))
    estimate[0] = truth[0]
    assert mse(truth, estimate) == pytest.approx(np.mean((truth - estimate) ** 2))
    expected = peak_signal_noise_ratio(truth, estimate, data_range=255)
    assert psnr(truth, estimate, peak=255) == pytest.approx(expected)
    assert snr(truth, 0.9 * truth) == pytest.approx(20)


def test_identical_signals_score_perfectly():
    truth, _ = noisy_pair((3, 9, 8))
    assert psnr(truth, truth, peak=255) == snr(truth, truth) == sir(truth, truth) == np.inf
    assert snr(0 * truth, 0 * truth) == np.inf
    assert mse(truth, truth) == amari(truth, truth) == 0
    assert ssim(truth, truth, peak=255) == pytest.approx(1)


@pytest.mark.parametrize("shape", [(2, 50), (1, 40_000), (3, 20, 17), (1, 150, 300), (2, 12, 9, 3)])
def test_ssim_agrees_with_scikit_image(shape):
    truth, estimate = noisy_pair(shape)
    colours = 2 if len(shape) == 4 else None
    expected = [
        structural_similarity(x, y, data_range=255, channel_axis=colours)
        for x, y in zip(truth, estimate, strict=True)
    ]
    assert ssim(truth, estimate, peak=255) == pytest.approx(np.mean(expected))


def test_ssim_shrinks_its_window_to_a_small_image():
    truth, estimate = noisy_pair((1, 5, 5))
    expected = structural_similarity(truth[0], estimate[0], data_range=255, win_size=5)
    assert ssim(truth, estimate, peak=255) == pytest.approx(expected)


@given(st.integers(1, 9), st.integers(1, 9))
def test_ssim_is_symmetric_and_bounded_at_any_size(height, width):
    truth, estimate = noisy_pair((2, height, width))
    assert -1 <= ssim(truth, estimate, peak=255) == pytest.approx(ssim(estimate, truth, peak=255))
    assert ssim(truth, estimate, peak=255) < 1


def test_correlations_agree_with_numpy_whatever_the_sign():
    truth, estimate = noisy_pair((3, 6, 5))
    each = np.diag(np.corrcoef(truth.reshape(3, -1), estimate.reshape(3, -1)), 3)
    assert correlation(truth, -estimate) == pytest.approx(each.mean())
    assert worst_correlation(truth, estimate) == pytest.approx(each.min())


def test_a_constant_estimate_scores_nothing_and_a_constant_truth_is_undefined():
    flat = np.full_like(TONES, 0.1)
    assert correlation(TONES, flat) == 0
    assert np.isnan([correlation(flat, TONES), worst_correlation(flat, TONES)]).all()
    assert np.isnan([sir(TONES, flat), amari(TONES, flat)]).all()
    assert np.isnan([sir(TONES[:1], TONES[:1]), amari(TONES[:1], TONES[:1])]).all()


def test_amari_index_of_bare_matrices():
    assert amari_index(np.array([[1, 0.1, 0], [0, 1, 0.2], [0, 0, 1]])) == pytest.approx(0.05)
    assert amari_index(np.array([[0, -3], [2, 0]])) == 0
    assert amari_index(np.ones((4, 4))) == 1


def test_amari_ignores_the_scale_of_sources_and_estimates():
    scales = np.array([[1], [-50], [0.01]])
    expected = amari_index(GAINS / np.linalg.norm(GAINS, axis=1, keepdims=True))
    assert amari(TONES[:3] * scales + 7, GAINS @ TONES[:3] / scales) == pytest.approx(expected)


def test_sir_counts_leakage_but_not_noise():
    expected = np.mean(-20 * np.log10([0.1, 0.2, 0.05]))
    assert sir(TONES[:3], GAINS @ TONES[:3] + TONES[3]) == pytest.approx(expected)


def test_correlation_between_sources_is_not_interference():
    sources = TONES[:3] + TONES[3]
    assert sir(sources, GAINS @ sources) == pytest.approx(np.mean(-20 * np.log10([0.1, 0.2, 0.05])))
