"""Reference values on real sounds, photographs and recordings."""

from itertools import combinations

import edfio
import numpy as np
import pytest
import soundfile
from PIL import Image
from scipy.signal import correlate

from bakeoff_plugins.separators.fastica import FastICA
from bakeoff_plugins.separators.fobi import FOBI
from bakeoff_plugins.separators.hj import HeraultJutten
from bakeoff_plugins.separators.infomax import Infomax
from bakeoff_plugins.separators.jade import JADE
from tests.plugins.separators.mixtures import matched, mix

pytestmark = pytest.mark.filterwarnings("ignore:FOBI", "error::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(scope="module")
def sounds(data):
    return np.column_stack([soundfile.read(data / "sounds" / f"source{n}.wav")[0] for n in range(1, 7)])


@pytest.fixture(scope="module")
def landscapes(data):
    images = [Image.open(data / "landscapes" / f"{n}.bmp").convert("L") for n in range(1, 5)]
    return np.column_stack([np.asarray(image, dtype=float).ravel() for image in images])


def seeded(method, count, seed):
    separator = method(count)
    return separator.set_params(random_state=seed) if hasattr(separator, "random_state") else separator


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(
    ("method", "least"), [(HeraultJutten, 0.9999), (Infomax, 0.9999), (FastICA, 0.9999), (FOBI, 0.994)]
)
def test_three_sounds(sounds, method, least, channels):
    for seed in range(10):
        estimates = seeded(method, 3, seed).fit_transform(mix(sounds[:, :3], channels, seed))
        assert matched(sounds[:, :3], estimates).min() >= least


@pytest.mark.parametrize("method", [HeraultJutten, Infomax, FastICA, JADE])
def test_six_sounds(sounds, method):
    for seed in range(10):
        assert matched(sounds, seeded(method, 6, seed).fit_transform(mix(sounds, seed=seed))).min() >= 0.995


@pytest.mark.parametrize("seed", range(3))
def test_fobi_gives_the_published_correlations_for_any_mixing(landscapes, seed):
    sources = landscapes[:, [0, 2, 3]]
    found = matched(sources, FOBI(3).fit_transform(mix(sources, 3 + seed, seed)))
    np.testing.assert_allclose(found, [0.9777, 0.9828, 0.9865], atol=5e-5)


def edges(X):
    return np.diff(X.reshape(256, 512, -1), axis=1).reshape(-1, X.shape[1])


@pytest.mark.parametrize("method", [FastICA, Infomax])
def test_photographs_are_not_independent_but_their_edges_are(landscapes, method):
    sources = landscapes[:, 1:]
    X = mix(sources)
    # There are two optima, near 0.74 and near 0.98, and the start decides between them.
    assert matched(sources, method(3).fit_transform(X)).min() < 0.99
    assert matched(sources, method(3).fit(edges(X)).transform(X)).min() == pytest.approx(0.9997, abs=5e-5)


@pytest.mark.parametrize("method", [FastICA, Infomax])
@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("triple", list(combinations(range(4), 3)))
def test_every_triple_of_photographs_separates_by_its_edges(landscapes, method, channels, triple):
    sources, seed = landscapes[:, triple], sum(triple)
    X = mix(sources, channels, seed)
    correlations = matched(sources, seeded(method, 3, seed).fit(edges(X)).transform(X))
    errors = sources.var(axis=0) * (1 - correlations**2)  # after fitting gain and offset
    assert np.mean(10 * np.log10(255**2 / errors)) >= 55


def beat(signal, rate=250):
    """Beats a minute, and how regular they are, from the autocorrelation of the power."""
    power = signal**2 - np.mean(signal**2)
    echoes = correlate(power, power)[len(power) - 1 :] / (power @ power)
    period = 80 + echoes[80:215].argmax()
    return 60 * rate / period, echoes[period]


@pytest.mark.parametrize("method", [HeraultJutten, Infomax, FastICA, JADE])
def test_the_foetal_heartbeat_parts_from_the_mothers(data, method):
    X = np.loadtxt(data / "recordings" / "foetal_ecg.dat")[:, 1:]
    for seed in range(3):
        beats = [beat(source) for source in seeded(method, None, seed).fit_transform(X).T]
        assert len(beats) == 8
        assert beats[0][0] == pytest.approx(81, abs=1.5)
        assert any(abs(rate - 134) < 1 and regularity > 0.65 for rate, regularity in beats)


@pytest.mark.parametrize(
    ("method", "most"), [(HeraultJutten, 150), (Infomax, 100), (FastICA, 700), (JADE, 50)]
)
def test_solvers_converge_on_eeg(data, method, most):
    signals = edfio.read_edf(data / "recordings" / "Subject00_2.edf").signals
    assert method().fit(np.column_stack([signal.data for signal in signals])).n_iter_ <= most
