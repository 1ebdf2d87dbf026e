import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from bakeoff_plugins.reducers.pca2d import PCA2D


def test_projects_on_the_eigenvectors_of_the_image_covariance():
    images = np.random.default_rng(0).normal(size=(9, 5, 7))
    centred = images - images.mean(axis=0)
    axes = np.linalg.eigh(sum(image.T @ image for image in centred))[1][:, :-4:-1]
    scores = PCA2D(3, image_shape=(5, 7)).fit_transform(images.reshape(9, -1))
    np.testing.assert_allclose(np.abs(scores), np.abs(centred @ axes).reshape(9, -1), atol=1e-10)


def test_colours_share_the_axes():
    images = np.random.default_rng(0).normal(size=(9, 5, 7, 3))
    coloured = PCA2D(7, image_shape=(5, 7, 3)).fit(X := images.reshape(9, -1))
    stacked = PCA2D(7, image_shape=(15, 7)).fit(np.moveaxis(images, 3, 1).reshape(9, -1))
    np.testing.assert_allclose(coloured.components_, stacked.components_, atol=1e-10)
    np.testing.assert_allclose(coloured.inverse_transform(coloured.transform(X)), X, atol=1e-10)


def test_samples_that_are_not_images_get_ordinary_pca():
    X = np.random.default_rng(0).normal(size=(9, 20))
    np.testing.assert_allclose(PCA2D(3).fit_transform(X), PCA(3).fit_transform(X), atol=1e-10)


def test_beats_eigenfaces_on_the_first_five_faces(orl):
    X, y, shots = orl
    scores = PCA2D(8, image_shape=(112, 92)).fit(X[shots < 5]).transform(X)
    nearest = KNeighborsClassifier(1).fit(scores[shots < 5], y[shots < 5])
    assert np.sum(nearest.predict(scores[shots >= 5]) != y[shots >= 5]) < 23
