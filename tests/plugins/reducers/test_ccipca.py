import pickle

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.svm import SVC

from bakeoff_plugins.reducers.ccipca import CCIPCA
from bakeoff_plugins.reducers.covpca import CovPCA


def captured(reducer, X):
    """Its variance, as a share of what exact PCA captures."""
    return (
        reducer.transform(X).var(axis=0).sum()
        / CovPCA(reducer.n_components_).fit_transform(X).var(axis=0).sum()
    )


def falling(count, width):
    return np.random.default_rng(0).normal(size=(count, width)) / np.sqrt(1 + np.arange(width)) + 5


@pytest.mark.parametrize(
    ("X", "k", "epochs"),
    [
        (load_digits().data, 20, 12),
        (load_wine().data, 5, 50),
        (falling(20_000, 100), 20, 1),
        (falling(60, 500), 10, 50),
    ],
)
def test_defaults_capture_the_variance_in_so_many_passes(X, k, epochs):
    fitted = CCIPCA(k, random_state=0).fit(X)
    assert captured(fitted, X) > 0.99
    assert fitted.n_iter_ == epochs
    np.testing.assert_allclose(fitted.components_ @ fitted.components_.T, np.eye(k), atol=1e-10)


def test_sorted_samples_are_shuffled():
    X, y = load_digits(return_X_y=True)
    assert captured(CCIPCA(5, epochs=2, random_state=0).fit(X[np.argsort(y)]), X) > 0.99


def test_short_coordinates_give_what_long_samples_do():
    X = falling(30, 40)
    direct = CCIPCA(6, random_state=0).fit(X)
    spanned = CCIPCA(6, random_state=0).fit(np.pad(X, ((0, 0), (0, 60))))
    np.testing.assert_allclose(spanned.components_[:, :40], direct.components_, atol=1e-9)
    direct.partial_fit(2 * X)
    spanned.partial_fit(np.pad(2 * X, ((0, 0), (0, 60))))
    np.testing.assert_allclose(spanned.components_[:, :40], direct.components_, atol=1e-9)


@pytest.mark.parametrize("share", [0.1, 0.9, 0.999])
def test_a_share_keeps_just_enough_components(share):
    X = load_digits().data[:400]
    shares = CCIPCA(share, random_state=0).fit_transform(X).var(axis=0) / X.var(axis=0).sum()
    assert shares[:-1].sum() < share <= shares.sum()


@pytest.mark.parametrize("k", [4, None])
def test_how_a_stream_is_cut_makes_no_difference(k):
    X, pieces = falling(3000, 12), CCIPCA(k)
    for piece in np.split(X, [1, 2, 7, 500]):
        pieces.partial_fit(piece)
    np.testing.assert_allclose(pieces.components_, CCIPCA(k).partial_fit(X).components_, atol=1e-8)
    np.testing.assert_allclose(pieces.mean_, X.mean(axis=0))
    assert captured(pieces, X) > 0.99


def test_a_stream_takes_constant_memory():
    stream, X = CCIPCA(4), falling(500, 12)
    assert len({len(pickle.dumps(stream.partial_fit(X))) for _ in range(10)}) == 1


def test_a_stream_refuses_a_share():
    with pytest.raises(ValueError, match="count"):
        CCIPCA(0.9).partial_fit(falling(5, 3))


def test_a_repeated_sample_starts_no_component():
    stream = CCIPCA(3).partial_fit(np.full((30, 4), 0.1))
    assert np.isfinite(stream.components_).all()
    np.testing.assert_allclose(
        stream.partial_fit([[0.1, 0.1, 5, 0.1]] * 30).components_, [[0, 0, 1, 0]], atol=1e-12
    )


def test_faces(orl):
    X, y, _ = orl
    reducer = CCIPCA(50, random_state=0)
    classifier = SVC(C=10).fit(reducer.fit_transform(X[::2]), y[::2])
    assert np.sum(classifier.predict(reducer.transform(X[1::2])) != y[1::2]) <= 8
    assert captured(CCIPCA(50, amnesic=2, epochs=5, random_state=0).fit(X[::2]), X[::2]) > 0.995


@pytest.mark.parametrize("ratio", [0.5, 0.6, 0.7, 0.8, 0.9, 0.95])
def test_compresses_columns_within_a_decibel_of_exact_pca(compression_psnr, ratio):
    k = round(ratio * 920 * 112 / (920 + 112))
    assert compression_psnr(CCIPCA(k, random_state=0), "column") > compression_psnr(CovPCA(k), "column") - 1
