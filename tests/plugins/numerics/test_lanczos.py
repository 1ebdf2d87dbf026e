import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.decomposition import KernelPCA as Oracle

from bakeoff_plugins.numerics import lanczos
from bakeoff_plugins.numerics.eigen import leading_eigh
from bakeoff_plugins.numerics.principal import few_axes
from bakeoff_plugins.reducers.covpca import CovPCA
from bakeoff_plugins.reducers.kpca import KernelPCA
from bakeoff_plugins.reducers.svdpca import SvdPCA

SIZE = 280
AXES = np.linalg.qr(np.random.default_rng(0).normal(size=(SIZE, SIZE)))[0]
FALLING = 1 / np.arange(1, SIZE + 1)


def with_spectrum(values):
    return AXES * values @ AXES.T


def samples(count, width, rank=SIZE):
    random = np.random.default_rng(1)
    return random.normal(size=(count, rank)) * np.sqrt(FALLING[:rank]) @ random.normal(size=(rank, width))


def iterate(matrix, count, products=None):
    def product(rows):
        if products is not None:
            products.extend(rows)
        return rows @ matrix

    return lanczos.leading_eigh(product, SIZE, np.trace(matrix), count, SIZE // 2)


@settings(max_examples=15)
@given(st.integers(1, 20), st.floats(0.5, 3), st.sampled_from([1e-250, 1, 1e250]))
def test_finds_the_leading_values_and_vectors(count, decay, scale):
    spectrum = scale * FALLING**decay
    values, vectors = iterate(with_spectrum(spectrum), count)
    np.testing.assert_allclose(values, spectrum[:count], rtol=1e-10)
    np.testing.assert_allclose(abs(vectors.T @ AXES[:, :count]), np.eye(count), atol=1e-10)


@pytest.mark.parametrize("copies", [2, 3, 40])
@pytest.mark.parametrize("first", [0, 3, 4])
def test_repeated_values_are_left_to_the_whole_decomposition(first, copies):
    spectrum = FALLING.copy()
    spectrum[first : first + copies] = spectrum[first]
    assert iterate(with_spectrum(spectrum), 5) is None
    assert iterate(np.diag(spectrum), 5) is None  # here no rounding error brings a copy in
    np.testing.assert_allclose(leading_eigh(with_spectrum(spectrum), 5)[0][:6], spectrum[:6])


@pytest.mark.parametrize("rank", [5, 6, 9, 30])
@pytest.mark.parametrize("axes", [AXES, np.eye(SIZE)])
def test_goes_on_when_the_rank_is_used_up(rank, axes):
    spectrum = FALLING * (np.arange(SIZE) < rank)
    values, vectors = iterate(axes * spectrum @ axes.T, 5)
    np.testing.assert_allclose(values, spectrum[:5])
    np.testing.assert_allclose(abs(vectors.T @ axes[:, :5]), np.eye(5), atol=1e-12)


@pytest.mark.parametrize("count", [2, 10, 25])
def test_takes_about_the_usual_number_of_products(count):
    products = []
    assert iterate(with_spectrum(FALLING), count, products)
    assert len(products) <= 1.25 * lanczos.usual_products(count)


def test_gives_up_at_its_limit():
    products = []
    assert iterate(with_spectrum(1 - np.linspace(0, 1, SIZE) ** 2), 5, products) is None
    assert len(products) == SIZE // 2


@pytest.mark.parametrize("offset", [0, 0.5, 200, 1e6])
@pytest.mark.parametrize("shape", [(700, 300), (300, 700)])
def test_axes_from_passes_over_the_data_are_exact(shape, offset):
    X = samples(*shape) + offset
    before = X.copy()
    few, oracle = few_axes(X, 8, 2, np.inf), PCA(10, svd_solver="full").fit(X)
    np.testing.assert_allclose(abs(few.components), abs(oracle.components_[2:]), atol=1e-11)
    np.testing.assert_allclose(few.shares, oracle.explained_variance_ratio_[2:], rtol=1e-11)
    np.testing.assert_array_equal(X, before)


def test_few_components_of_large_data_need_no_square_matrix():
    X = samples(1500, 1600)
    for method in CovPCA, SvdPCA:
        tracemalloc.start()
        method(3).fit(X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 1.2 * X.nbytes  # the Gram matrix and its update would be 1.9


@pytest.mark.parametrize("method", [CovPCA, SvdPCA])
@pytest.mark.parametrize("shape", [(400, 300), (300, 400), (900, 1000)])
def test_few_components_are_the_first_of_many(method, shape):
    X = samples(*shape) + 5
    few, every, oracle = method(8, skip=2).fit(X), method().fit(X), PCA(10, svd_solver="full").fit(X)
    np.testing.assert_allclose(few.components_, every.components_[2:10], atol=1e-11)
    np.testing.assert_allclose(few.explained_variance_ratio_, oracle.explained_variance_ratio_[2:])
    np.testing.assert_allclose(method(10).fit_transform(X), every.transform(X)[:, :10], atol=1e-9)


def test_svdpca_keeps_its_accuracy_for_few_components_that_span_widely():
    singular = np.geomspace(1, 1e-4, 3).tolist() + (1e-5 * FALLING[:-3]).tolist()
    left = np.linalg.qr(samples(400, SIZE) - samples(400, SIZE).mean(axis=0))[0]
    found = SvdPCA(3).fit(left * singular @ AXES.T)
    np.testing.assert_allclose(abs(found.components_ @ AXES[:, :3]), np.eye(3), atol=1e-11)


@pytest.mark.parametrize("method", [CovPCA, SvdPCA])
def test_few_components_still_stop_at_the_rank(method):
    assert method(10).fit(samples(400, 300, rank=4)).n_components_ == 4
    assert method(10).fit(np.full((400, 300), 0.1)).n_components_ == 1


@pytest.mark.parametrize("method", [CovPCA, SvdPCA])
def test_images_in_all_four_rotations_keep_their_twin_components(method):
    images = samples(100, 18 * 18).reshape(-1, 18, 18)
    X = np.vstack([np.rot90(images, turns, (1, 2)).reshape(100, -1) for turns in range(4)])
    expected = PCA(12, svd_solver="full").fit(X).explained_variance_
    assert np.isclose(expected[1:], expected[:-1], rtol=1e-12).any()
    np.testing.assert_allclose(method(12).fit(X).explained_variance_, expected)


def test_kernel_pca_of_many_samples():
    X = samples(300, 6)
    expected = Oracle(5, kernel="rbf", gamma=0.01, eigen_solver="dense").fit_transform(X)
    np.testing.assert_allclose(abs(KernelPCA(5, gamma=0.01).fit_transform(X)), abs(expected), atol=1e-9)
