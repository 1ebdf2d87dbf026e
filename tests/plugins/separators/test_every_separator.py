"""What all six separators promise."""

import pickle
import tracemalloc
from importlib.metadata import entry_points

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from tests.plugins.separators.mixtures import coloured, draw, matched, mix

SEPARATORS = {
    entry.name: entry.load().separator()[entry.name]
    for entry in entry_points(group="bakeoff.separator")
    if entry.dist.name == "bakeoff"
}
ITERATIVE = sorted(set(SEPARATORS) - {"fobi"})
# Their kurtoses and their spectra both differ, so that every method can part them.
SOURCES = np.column_stack([draw("square laplace"), coloured([-0.8], 5000)])

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")


@pytest.fixture(params=sorted(SEPARATORS), scope="module")
def method(request):
    return SEPARATORS[request.param]


def test_passes_scikit_learns_checks(method):
    check_estimator(method())


def test_has_a_short_summary_and_is_not_nested(method):
    assert len(method.__doc__.splitlines()[0]) < 75
    assert not method().nested


@pytest.mark.parametrize("channels", [3, 5])
def test_sources_are_standardised_and_remix_to_the_input(method, channels):
    X = mix(SOURCES, channels) + 1000
    X.flags.writeable = False
    separator = method()
    sources = separator.fit_transform(X)
    assert separator.converged_
    assert matched(SOURCES, sources).min() > 0.98
    np.testing.assert_allclose(sources.mean(axis=0), 0, atol=1e-9)
    np.testing.assert_allclose(sources.var(axis=0), 1, atol=1e-9)
    np.testing.assert_allclose(separator.inverse_transform(sources), X, rtol=0, atol=1e-9)
    np.testing.assert_allclose(separator.components_ @ separator.mixing_, np.eye(3), atol=1e-9)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(separator)).transform(X[:1]), sources[:1], atol=1e-9)


def test_sources_come_loudest_first_with_the_sign_of_their_strongest_channel(method):
    standard = (SOURCES - SOURCES.mean(axis=0)) / SOURCES.std(axis=0)
    mixing = np.array([[1, -3, 0.5], [0.2, 1, 2], [-0.5, 1, 1]])
    agreement = (method().fit_transform(standard @ mixing.T) * standard[:, [1, 2, 0]]).mean(axis=0)
    np.testing.assert_allclose(agreement, [-1, 1, 1], atol=0.02)


def test_count_and_variance_share_are_obeyed_up_to_the_rank(method):
    X = np.column_stack([SOURCES * [10, 5, 0.5], np.ones(5000)])
    assert [method(asked).fit(X).n_components_ for asked in (1, 2, 9, 0.95)] == [1, 2, 3, 2]


@given(st.integers(1, 8), st.integers(1, 6), st.integers(0, 1000))
def test_tiny_degenerate_input_is_restored(method, samples, channels, seed):
    X = np.random.default_rng(seed).integers(0, 3, (samples, channels), dtype=np.uint8) * np.uint8(127)
    separator = method(channels)
    np.testing.assert_allclose(separator.inverse_transform(separator.fit_transform(X)), X, atol=1e-6)


@pytest.mark.parametrize("already_white", [False, True])
def test_rounding_scale_and_threads_do_not_move_the_output_on_few_samples(method, already_white):
    X = load_digits().data[:120]
    if already_white:
        X = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[0][:, :20]
    nudged = 1024 * X * (1 + 1e-13 * np.random.default_rng(0).normal(size=X.shape))
    with threadpool_limits(1):
        expected = method(20).fit_transform(X)
    with threadpool_limits(2):
        np.testing.assert_allclose(method(20).fit_transform(nudged), expected, atol=1e-8)


def test_extracts_features_in_a_pipeline(method):
    X, y = load_digits(return_X_y=True)
    model = make_pipeline(method(16), KNeighborsClassifier(1)).fit(X[::2], y[::2])
    assert model.score(X[1::2], y[1::2]) > 0.95
    assert [picture.values.shape for picture in model[0].pictures()] == [(16, 64)] * 2


@pytest.mark.parametrize("shape", [(100, 10_000), (400_000, 8)], ids=["wide", "long"])
def test_memory_stays_near_the_size_of_the_input(method, shape):
    X = np.random.default_rng(0).laplace(size=shape)
    method(4).fit(X[:30, :8])  # compiles
    tracemalloc.start()
    method(8).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * X.nbytes


@pytest.mark.parametrize("name", ITERATIVE)
def test_too_many_components_are_refused_with_the_remedy(name):
    with pytest.raises(ValueError, match="set n_components"):
        SEPARATORS[name]().fit(np.random.default_rng(0).normal(size=(300, 900)))


@pytest.mark.parametrize("name", ITERATIVE)
def test_stopping_early_is_reported(name):
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        separator = SEPARATORS[name](max_iter=1).fit(mix(SOURCES))
    assert (separator.converged_, separator.n_iter_) == (False, 1)


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("fobi", "n_components", 0),
        ("hj", "max_iter", 0),
        ("jade", "tol", -1),
        ("infomax", "extended", "yes"),
        ("fastica", "contrast", "tanh"),
        ("fastica", "algorithm", "parallel"),
        *[("sobi", "lags", lags) for lags in (0, 1.5, (), (1, -2), "many", 5000)],
    ],
)
def test_bad_parameters_are_refused_by_name(name, parameter, value):
    with pytest.raises(ValueError, match=parameter):
        SEPARATORS[name](**{parameter: value}).fit(SOURCES)
