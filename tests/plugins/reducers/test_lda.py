import numpy as np
import pytest
from scipy.io import loadmat
from scipy.linalg import eigh
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeCV
from sklearn.neighbors import KNeighborsClassifier

from bakeoff_plugins.reducers.lda import LDA


def blobs(count, width):
    rng, y = np.random.default_rng(0), np.arange(count) % 7 % 4  # classes of unequal size
    return rng.normal(size=(count, width)) / np.sqrt(1 + np.arange(width)) + 0.2 * rng.normal(
        size=(4, width)
    )[y], y


def covariances(X, y):
    means = np.array([X[y == label].mean(axis=0) for label in y])
    return np.cov(means.T, bias=True), np.cov((X - means).T, bias=True)


def assert_equal_but_for_signs(rows, expected):
    np.testing.assert_allclose(rows, expected * np.sign(np.vecdot(rows, expected))[:, None], atol=1e-6)


@pytest.mark.parametrize(("count", "width"), [(20, 50), (90, 10)])
def test_solves_the_generalised_eigenproblem(count, width):
    X, y = blobs(count, width)
    between, within = covariances(X, y)
    ratios, axes = eigh(between, within + 0.3 * np.trace(within) / min(count - 1, width) * np.eye(width))
    fitted = LDA(shrinkage=0.3).fit(X, y)
    assert_equal_but_for_signs(fitted.components_, axes.T[:-4:-1])
    np.testing.assert_allclose(fitted.explained_variance_ratio_, ratios[:-4:-1] / ratios.sum())


def test_without_shrinkage_equals_scikit_learn():
    X, y = load_wine(return_X_y=True)
    oracle = LinearDiscriminantAnalysis(solver="eigen").fit(X, y)
    assert_equal_but_for_signs(LDA(shrinkage=0).fit(X, y).components_, oracle.scalings_.T[:2])


def test_without_shrinkage_wide_data_gives_fisherfaces():
    X, y = blobs(20, 50)
    pca = PCA(20 - 4).fit(X)
    faces = eigh(*covariances(pca.transform(X), y))[1].T[:-4:-1] @ pca.components_
    assert_equal_but_for_signs(
        LDA(shrinkage=0).fit(X, y).components_, faces / np.linalg.norm(faces, axis=1)[:, None]
    )


@pytest.mark.parametrize(("count", "width"), [(40, 50), (40, 25)])
def test_automatic_shrinkage_has_the_least_leave_one_out_error(count, width):
    X, y = blobs(count, width)
    ridge = LDA().fit(X, y).shrinkage_ * count * np.trace(covariances(X, y)[1]) / min(count - 1, width)
    assert RidgeCV(ridge * np.logspace(-2, 2, 9)).fit(X, np.eye(4)[y]).alpha_ == pytest.approx(ridge)


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer, load_iris])
@pytest.mark.parametrize("unit", [1, 1e9])
def test_columns_need_no_common_scale(load, unit):
    X, y = load(return_X_y=True)
    X = np.c_[X, unit * np.random.default_rng(0).normal(size=len(X))]
    train, test = np.split(LDA().fit(X[::2], y[::2]).transform(np.r_[X[::2], X[1::2]]), [len(X[::2])])
    assert KNeighborsClassifier(1).fit(train, y[::2]).score(test, y[1::2]) > 0.92


@pytest.mark.parametrize("shrinkage", ["auto", 0, 0.1])
@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("width", [3, 40])
def test_classes_without_spread_are_still_told_apart(shrinkage, copies, width):
    rng = np.random.default_rng(0)
    means, y = rng.normal(size=(6, width)), np.arange(6).repeat(copies)
    lda = LDA(shrinkage=shrinkage)
    nearest = KNeighborsClassifier(1).fit(lda.fit_transform(means[y], y), y)
    assert nearest.score(lda.transform(means + 0.01 * rng.normal(size=means.shape)), np.arange(6)) == 1


def test_a_direction_without_spread_in_the_classes_comes_first():
    X, y = blobs(90, 10)
    first = LDA(1).fit(np.c_[X, y], y).components_[0]
    assert first[-1] > 0.99 * np.linalg.norm(first)


def test_a_share_is_of_the_between_class_variance():
    assert [LDA(share).fit(*load_iris(return_X_y=True)).n_components_ for share in (0.9, 0.999)] == [1, 2]


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="two classes"):
        LDA().fit(np.eye(3), [1, 1, 1])


def test_faces(orl, lda_accuracy):
    assert lda_accuracy(*orl[:2], repeats=10) >= 0.97


def test_fixed_splits_of_small_faces(data):
    content, scores = loadmat(data / "mat" / "ORL_32x32.mat"), []
    X, y = content["fea"], content["gnd"].ravel()
    for split in map(loadmat, (data / "mat" / "orl-splits").glob("*.mat")):
        train, test, lda = split["trainIdx"].ravel() - 1, split["testIdx"].ravel() - 1, LDA(shrinkage=0.1)
        nearest = KNeighborsClassifier(1).fit(lda.fit_transform(X[train], y[train]), y[train])
        scores.append(nearest.score(lda.transform(X[test]), y[test]))
    assert np.mean(scores) == pytest.approx(0.969, abs=0.0005)
