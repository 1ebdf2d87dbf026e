import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.decomposition import KernelPCA as Oracle

from bakeoff_plugins.numerics import lanczos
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


@settings(max_examples=15)
@given(st.integers(1, SIZE // 7), st.floats(0.2, 3), st.sampled_from([1e-100, 1, 1e100]))
def test_finds_the_leading_values_and_vectors(count, decay, scale):
    spectrum = scale * FALLING**decay
    values, vectors = lanczos.leading_eigh(with_spectrum(spectrum), count)
    np.testing.assert_allclose(values, spectrum[:count], rtol=1e-9)
    np.testing.assert_allclose(abs(vectors.T @ AXES[:, :count]), np.eye(count), atol=1e-8)

    square = AXES[::-1] * np.sqrt(spectrum) @ AXES.T
    left, singular, right = lanczos.leading_svd(square, count)
    np.testing.assert_allclose(singular**2, spectrum[:count], rtol=1e-9)
    np.testing.assert_allclose(left.T @ square @ right.T / singular, np.eye(count), atol=1e-8)


@pytest.mark.parametrize("twin", [0, 3, 4])
def test_repeated_values_are_left_to_the_whole_decomposition(twin):
    spectrum = FALLING.copy()
    spectrum[twin + 1] = spectrum[twin]
    assert lanczos.leading_eigh(with_spectrum(spectrum), 5) is None
    assert lanczos.leading_svd(with_spectrum(spectrum), 5) is None


def test_a_value_that_the_iteration_passed_over_is_noticed(monkeypatch):
    wrong = [0, 1, 3]
    monkeypatch.setattr(lanczos, "_iterate", lambda *_: (FALLING[wrong], AXES[:, wrong]))
    assert lanczos.leading_eigh(with_spectrum(FALLING), 3) is None
    assert lanczos.leading_svd(with_spectrum(np.sqrt(FALLING)), 3) is None


def test_takes_far_fewer_products_than_the_matrix_has_rows():
    matrix, products = with_spectrum(FALLING), []
    assert lanczos._iterate(lambda v: products.append(1) or matrix @ v, SIZE, np.trace(matrix), 10)
    assert len(products) <= 70


@pytest.mark.parametrize("method", [CovPCA, SvdPCA])
@pytest.mark.parametrize("shape", [(400, 300), (300, 400)])
def test_few_components_are_the_first_of_many(method, shape):
    X = samples(*shape) + 5
    few, every, oracle = method(8, skip=2).fit(X), method().fit(X), PCA(10, svd_solver="full").fit(X)
    np.testing.assert_allclose(few.components_, every.components_[2:10], atol=1e-11)
    np.testing.assert_allclose(few.explained_variance_ratio_, oracle.explained_variance_ratio_[2:])
    np.testing.assert_allclose(method(10).fit_transform(X), every.transform(X)[:, :10], atol=1e-9)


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
