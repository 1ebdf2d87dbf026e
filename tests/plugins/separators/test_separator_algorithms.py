"""Each separator against its definition, or against an independent implementation."""

import warnings

import numpy as np
import pytest
from picard import picard
from picard.densities import Tanh
from sklearn import decomposition

from bakeoff_plugins.separators.fastica import FastICA
from bakeoff_plugins.separators.fobi import FOBI
from bakeoff_plugins.separators.hj import HeraultJutten
from bakeoff_plugins.separators.infomax import Infomax
from bakeoff_plugins.separators.jade import JADE, cumulant_matrices
from bakeoff_plugins.separators.sobi import SOBI, lagged_covariances
from tests.plugins.separators.mixtures import coloured, draw, matched, mix

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

MIXED = draw("uniform laplace uniform laplace")


@pytest.mark.parametrize("method", [HeraultJutten, Infomax, FastICA, JADE])
@pytest.mark.parametrize(
    "kinds",
    [
        "uniform uniform uniform",
        "laplace laplace laplace",
        "uniform laplace",
        "uniform uniform laplace laplace gaussian",
        "student student bursts bursts uniform square",
    ],
)
def test_flat_peaked_and_mixed_sources_separate_by_default(method, kinds):
    for seed in range(10):
        sources = draw(kinds, seed=seed)
        separator = method()
        assert matched(sources, separator.fit_transform(mix(sources, seed=seed))).min() > 0.98
        assert separator.n_iter_ <= 40


@pytest.mark.parametrize(("method", "most"), [(HeraultJutten, 4), (Infomax, 5), (FastICA, 3)])
def test_a_long_recording_needs_few_full_passes_even_with_a_period_of_eight(method, most):
    sources = draw("sine laplace uniform bursts square student", 150_000)
    separator = method()
    assert matched(sources, separator.fit_transform(mix(sources))).min() > 0.9999
    assert separator.n_iter_ <= most


@pytest.mark.parametrize("method", [HeraultJutten, Infomax, FastICA])
def test_a_single_click_that_thinning_misses_is_separated(method):
    sources = draw("uniform laplace uniform", 40_000)
    sources[:, 2] = 200 * (np.arange(40_000) == 12_345)
    assert matched(sources, method().fit_transform(mix(sources))).min() > 0.999


@pytest.mark.parametrize("contrast", ["logcosh", "exp", "cube"])
def test_fastica_agrees_with_scikit_learn(contrast):
    X = mix(MIXED)
    expected = decomposition.FastICA(fun=contrast, tol=1e-10, random_state=0).fit_transform(X)
    assert matched(expected, FastICA(contrast=contrast).fit_transform(X)).min() > 1 - 1e-7


@pytest.mark.parametrize("contrast", ["logcosh", "exp", "cube"])
def test_deflation_gives_uncorrelated_sources(contrast):
    sources = draw("uniform laplace uniform laplace", 20_000)
    estimates = FastICA(contrast=contrast, algorithm="deflation").fit_transform(mix(sources))
    assert matched(sources, estimates).min() > 0.995
    np.testing.assert_allclose(np.corrcoef(estimates.T), np.eye(4), atol=1e-9)


@pytest.mark.parametrize("method", [FastICA, Infomax])
def test_the_seed_changes_neither_order_nor_sign(method):
    first, second = (method(random_state=seed).fit_transform(mix(MIXED)) for seed in (1, 2))
    np.testing.assert_allclose(first, second, atol=2e-3)


def test_extended_infomax_agrees_with_picard():
    X = mix(MIXED)
    expected = picard(X.T, ortho=False, extended=True, random_state=0)[2].T
    assert matched(expected, Infomax().fit_transform(X)).min() > 1 - 1e-8


def test_logistic_infomax_agrees_with_picard_and_fails_on_flat_sources():
    X = mix(draw("laplace laplace student"))
    expected = picard(X.T, Tanh({"alpha": 0.5}), ortho=False, extended=False, random_state=0)[2].T
    assert matched(expected, Infomax(extended=False).fit_transform(X)).min() > 1 - 1e-8
    flat = draw("uniform uniform")
    assert matched(flat, Infomax(extended=False).fit_transform(mix(flat))).min() < 0.8


@pytest.mark.parametrize("method", [HeraultJutten, Infomax])
def test_a_tolerance_beyond_single_precision_is_reached(method):
    assert method(tol=1e-11).fit(mix(MIXED)).n_iter_ <= 40


@pytest.mark.parametrize("channels", [4, 6])
def test_hj_is_a_feedback_network_at_rest(channels):
    X = mix(MIXED, channels)
    separator = HeraultJutten().fit(X)
    inputs, feedback = separator.network()
    assert not feedback.diagonal().any()
    y = np.linalg.solve(np.eye(4) + feedback, (X - X.mean(axis=0))[:, inputs].T)
    y /= y.std(axis=1, keepdims=True)
    np.testing.assert_allclose(np.abs(y.T), np.abs(separator.transform(X)), atol=1e-9)
    f = np.where((y**4).mean(axis=1, keepdims=True) > 3, y + np.tanh(y), y**3)
    assert np.abs(f @ y.T / len(X))[~np.eye(4, dtype=bool)].max() < 1e-4


def test_fobi_diagonalises_the_fourth_moment_without_a_warning():
    y = FOBI().fit_transform(mix(draw("uniform gaussian laplace", 20_000)))
    moment = (y * (y * y).sum(axis=1, keepdims=True)).T @ y / len(y)
    np.testing.assert_allclose(moment, np.diag(moment.diagonal()), atol=1e-4)


@pytest.mark.parametrize("kinds", ["uniform uniform", "laplace laplace", "uniform uniform laplace"])
@pytest.mark.parametrize("seed", range(3))
def test_fobi_warns_of_equal_kurtosis(kinds, seed):
    with pytest.warns(UserWarning, match="equal kurtosis"):
        FOBI().fit(mix(draw(kinds, seed=seed)))


def test_jades_matrices_carry_the_whole_cumulant_tensor():
    z = np.linalg.svd(MIXED - MIXED.mean(axis=0), full_matrices=False)[0].T * np.sqrt(len(MIXED))
    pairs = np.multiply.outer(np.eye(4), np.eye(4))
    gaussian = pairs + pairs.transpose(0, 2, 1, 3) + pairs.transpose(0, 3, 2, 1)
    tensor = (np.einsum("it,jt,kt,lt->ijkl", z, z, z, z) / len(MIXED) - gaussian).reshape(16, 16)
    matrices = cumulant_matrices(z).reshape(-1, 16)
    np.testing.assert_allclose(matrices.T @ matrices, tensor @ tensor, atol=1e-9)


def test_jade_separates_more_sources_than_it_keeps_every_eigenmatrix_for():
    sources = draw("uniform laplace " * 8, 20_000)
    separator = JADE()
    assert matched(sources, separator.fit_transform(mix(sources))).min() > 0.99
    assert separator.n_iter_ <= 30


@pytest.mark.parametrize("lags", [None, 1, 5, (1, 2, 50)])
def test_sobi_separates_gaussian_sources_by_their_spectra(lags):
    sources = coloured([0.9, 0.5, 0, -0.6])
    separator = SOBI(lags=lags)
    assert matched(sources, separator.fit_transform(mix(sources))).min() > 0.998
    assert separator.n_iter_ <= 8


@pytest.mark.parametrize("method", [HeraultJutten, FOBI, Infomax, FastICA, JADE])
def test_no_other_separator_parts_gaussian_sources(method):
    sources = coloured([0.9, 0.5, 0, -0.6])
    with warnings.catch_warnings(action="ignore"):
        assert matched(sources, method().fit_transform(mix(sources))).min() < 0.95


@pytest.mark.parametrize("poles", [(0, 0), (0.5, 0.5, -0.5)])
def test_sobi_warns_of_equal_spectra(poles):
    with pytest.warns(UserWarning, match="equal spectra"):
        SOBI().fit(mix(coloured(poles)))


def test_lagged_covariances_reach_across_blocks():
    z, lags = coloured([0.9, -0.5], 70_000).T, [1, 7, 40_000]
    for lag, covariance in zip(lags, lagged_covariances(z, lags), strict=True):
        product = z[:, lag:] @ z[:, :-lag].T / 70_000
        np.testing.assert_allclose(covariance, (product + product.T) / 2, atol=1e-12)
