"""What every reducer promises, whatever its mathematics."""

import pickle
import subprocess
import sys
import tracemalloc
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

LEARNT = ["covpca", "svdpca", "ccipca", "lda", "pca2d", "kpca", "randproj"]
FEATURES = ["gabor", "lbp", "hog", "illumination", "downsample"]
NESTED = ["covpca", "svdpca", "ccipca", "lda", "kpca"]
INVERTIBLE = ["covpca", "svdpca", "ccipca", "pca2d", "randproj"]
every = pytest.mark.parametrize("name", LEARNT + FEATURES)
tall_and_wide = pytest.mark.parametrize("count", [24, 150])


def make(name, **parameters):
    reducer = import_module(f"bakeoff_plugins.reducers.{name}").reducer()[name]()
    filled = {"random_state": 0, "image_shape": (8, -1)}
    return reducer.set_params(**{k: v for k, v in filled.items() if k in reducer.get_params()} | parameters)


def samples(count, width=64):
    """Few grey levels, so that ties abound."""
    rng = np.random.default_rng(0)
    y = np.arange(count) % 6
    return (rng.integers(4, size=(count, width)) + 2.0 * rng.integers(3, size=(6, width))[y]), y


def assert_close(actual, expected, tolerance=1e-8):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@every
def test_passes_scikit_learns_checks(name):
    reducer = make(name, image_shape=(1, -1)) if name in [*FEATURES, "pca2d"] else make(name)
    check_estimator(reducer, on_skip=None)


@every
@tall_and_wide
def test_every_route_gives_the_same_features(name, count):
    X, y = samples(count)
    X.flags.writeable = False
    reducer = make(name)
    expected = reducer.fit_transform(X, y)
    assert_close(pickle.loads(pickle.dumps(reducer)).transform(X), expected)
    assert_close(reducer.transform(X[3:4]), expected[3:4])
    assert_close(clone(reducer).fit_transform(X.astype(np.uint8), np.array(list("abcdef"))[y]), expected)
    assert len(reducer.get_feature_names_out()) == expected.shape[1]


@every
@tall_and_wide
def test_rounding_the_input_only_rounds_the_output(name, count):
    X, y = samples(count)
    jittered = X * (1 + 1e-13 * np.random.default_rng(1).normal(size=X.shape))
    assert_close(make(name).fit_transform(jittered, y), make(name).fit_transform(X, y), 1e-6)


@every
@tall_and_wide
@pytest.mark.parametrize("unit", [1024, 1e-100, 1e100])
def test_the_unit_changes_at_most_the_scale(name, count, unit):
    X, y = samples(count)
    plain, scaled = make(name).fit_transform(X, y), make(name).fit_transform(X * unit, y)
    assert_close(scaled / np.abs(scaled).max(), plain / np.abs(plain).max(), 1e-6)


@pytest.mark.parametrize("name", LEARNT)
@tall_and_wide
def test_a_far_origin_changes_nothing(name, count):
    X, y = samples(count)
    far, near = make(name, n_components=10).fit(X + 1e9, y), make(name, n_components=10).fit(X, y)
    assert_close(far.transform(X + 1e9), near.transform(X), 1e-5)


@pytest.mark.parametrize("name", ["covpca", "svdpca", "ccipca", "lda", "pca2d", "kpca"])
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_values_that_cannot_be_squared_are_refused(name, unit):
    X, y = samples(24)
    with pytest.raises(ValueError, match="rescale"):
        make(name).fit(X * unit, y)


@pytest.mark.parametrize("name", NESTED)
@tall_and_wide
def test_a_small_fit_is_the_start_of_a_large_one(name, count):
    X, y = samples(count)
    small, large = make(name, n_components=3), make(name, n_components=500)
    assert small.nested and not make(name, n_components=0.5).nested
    assert_close(small.fit_transform(X, y), large.fit_transform(X, y)[:, :3], 1e-10)


@pytest.mark.parametrize("name", sorted(set(LEARNT + FEATURES) - set(NESTED)))
def test_no_other_claims_to_be_nested(name):
    assert not getattr(make(name), "nested", False)


@every
@pytest.mark.filterwarnings("error")
@given(X=arrays(float, st.tuples(st.integers(2, 12), st.just(8)), elements=st.sampled_from([0, 0.1, 1, -3])))
def test_tiny_constant_or_repeated_input_gives_finite_features(name, X):
    reducer = make(name)
    features = reducer.fit_transform(X, np.arange(len(X)) % 3)
    assert features.shape[1] >= 1
    assert np.isfinite(features).all() and np.isfinite(reducer.transform(X + 1)).all()


@pytest.mark.parametrize("name", ["covpca", "svdpca", "ccipca", "lda"])
@tall_and_wide
@pytest.mark.parametrize("offset", [0, 1000.1])
def test_components_stop_at_the_rank(name, count, offset):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(count, 3)) @ rng.normal(size=(3, 64)) + offset
    assert make(name, n_components=20).fit_transform(X, np.arange(count) % 6).shape == (count, 3)


@pytest.mark.parametrize("name", ["covpca", "svdpca", "ccipca", "lda", "pca2d", "randproj"])
@tall_and_wide
def test_the_largest_entry_of_a_component_is_positive(name, count):
    components = make(name).fit(*samples(count)).components_
    assert (components.max(axis=1) >= -components.min(axis=1)).all()


@pytest.mark.parametrize("name", INVERTIBLE)
@tall_and_wide
def test_all_components_restore_the_input(name, count):
    X, _ = samples(count)
    reducer = make(name, n_components=64)
    assert_close(reducer.inverse_transform(reducer.fit_transform(X)), X)
    with pytest.raises(ValueError, match="columns"):
        reducer.inverse_transform(np.ones((1, 1)))


@pytest.mark.parametrize("name", LEARNT)
@pytest.mark.parametrize("value", [0, -1, 1.0, 2.5, True, "all"])
def test_a_meaningless_count_is_refused(name, value):
    with pytest.raises(ValueError, match="n_components"):
        make(name, n_components=value).fit(*samples(24))


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("covpca", "whiten", "yes"),
        ("svdpca", "skip", -1),
        ("covpca", "skip", 23),
        ("ccipca", "amnesic", -1),
        ("ccipca", "epochs", 0),
        ("lda", "shrinkage", "best"),
        ("lda", "shrinkage", -0.1),
        ("kpca", "kernel", "sigmoid"),
        ("kpca", "gamma", 0),
        ("kpca", "landmarks", 1),
        ("pca2d", "image_shape", (7, 7)),
        ("gabor", "wavelength", 1),
        ("gabor", "scales", 100),
        ("lbp", "radius", 0),
        ("lbp", "radius", 1000),
        ("lbp", "grid", (1, 2, 3)),
        ("hog", "orientations", 0),
        ("hog", "grid", 0),
        ("illumination", "outer", 0.1),
        ("illumination", "gamma", 0),
        ("downsample", "size", 0.5),
    ],
)
def test_a_bad_parameter_is_named(name, parameter, value):
    with pytest.raises(ValueError, match=parameter):
        make(name, **{parameter: value}).fit(*samples(24))


@every
def test_shuffled_labels_score_at_chance(name):
    X, y = samples(240)
    model = make_pipeline(make(name), KNeighborsClassifier(1))
    assert cross_val_score(model, X, y, cv=2).mean() > 3 / 6
    assert cross_val_score(model, X, np.random.default_rng(0).permutation(y), cv=2).mean() < 1 / 6 + 0.09


@pytest.mark.parametrize("name", ["covpca", "svdpca", "ccipca", "lda", "pca2d"])
def test_pictures_show_the_mean_and_a_few_components(name):
    X, y = samples(150)
    mean, components = make(name).fit(X, y).pictures()
    assert_close(mean.values, X.mean(axis=0)[None])
    assert 1 <= len(components.values) <= 16


@pytest.mark.parametrize("name", ["covpca", "ccipca", "lda", "randproj"])
@pytest.mark.parametrize("shape", [(100_000, 40), (240, 40_000)])
def test_the_data_is_never_copied_whole(name, shape):
    X, y = np.random.default_rng(0).normal(1e3, size=shape), np.arange(shape[0]) % 3
    reducer = make(name, n_components=2).fit(X[:9], y[:9])
    tracemalloc.start()
    reducer.fit_transform(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


@pytest.mark.parametrize("name", FEATURES)
@pytest.mark.parametrize("shape", [(8, 8), (9, 31), (12, 10, 3), (300, 200)])
def test_image_features_learn_nothing_at_any_size(name, shape):
    X = np.random.default_rng(0).uniform(size=(3, np.prod(shape)))
    reducer = make(name, image_shape=shape)
    features = reducer.fit_transform(X)
    assert reducer.stateless and "n_components" not in reducer.get_params()
    assert features.std(axis=0).any()
    assert_close(clone(reducer).fit(5 * X[:1]).transform(X[2:]), features[2:], 1e-12)
    assert hasattr(reducer, "output_image_shape_") == (name in ("illumination", "downsample"))
    assert np.prod(getattr(reducer, "output_image_shape_", features.shape[1])) == features.shape[1] <= 60_000


@pytest.mark.parametrize("name", ["gabor", "lbp", "hog", "illumination"])
def test_a_grey_picture_stored_in_colour_has_the_same_features(name):
    X, _ = samples(5)
    coloured = make(name, image_shape=(8, 8, 3)).fit_transform(X.repeat(3, axis=1))
    assert_close(coloured, make(name).fit_transform(X), 1e-6)


@pytest.mark.parametrize("name", FEATURES)
def test_image_features_say_that_they_need_images(name):
    with pytest.raises(ValueError, match=f"{name} works on images.*image_shape"):
        make(name, image_shape=None).fit(samples(5)[0])


def test_only_ccipca_pays_for_importing_numba():
    modules = ", ".join(f"bakeoff_plugins.reducers.{name}" for name in LEARNT + FEATURES if name != "ccipca")
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; sys.exit('numba' in sys.modules)"], check=True
    )
