import numpy as np
import pytest
from scipy.ndimage import convolve, gaussian_filter
from skimage.filters import gabor_kernel
from sklearn.datasets import load_digits

from bakeoff_plugins.reducers.gabor import OCTAVE, Gabor, Scale


def test_separable_filters_equal_a_plain_convolution():
    image, sigma = np.random.default_rng(0).uniform(size=(20, 15)), OCTAVE * 4
    magnitudes = Scale.of(image.shape, 4, 6, grid=image.shape).pooled(image[None])[0]
    for index, actual in enumerate(magnitudes):
        kernel = gabor_kernel(1 / 4, index * np.pi / 6, sigma_x=sigma, sigma_y=sigma, n_stds=6)
        expected = convolve(image, kernel) - kernel.sum() * gaussian_filter(image, sigma)
        np.testing.assert_allclose(actual, np.abs(expected), atol=1e-4)


def test_sampling_sparsely_barely_changes_the_pooled_magnitudes():
    image = np.random.default_rng(0).uniform(size=(1, 64, 64))
    dense = Scale.of((64, 64), 6, 4, grid=(64, 64)).pooled(image).reshape(4, 4, 16, 4, 16).mean(axis=(2, 4))
    np.testing.assert_allclose(Scale.of((64, 64), 6, 4, grid=(4, 4)).pooled(image)[0], dense, rtol=0.05)


@pytest.mark.parametrize(("scale", "orientation"), [(0, 0), (2, 3), (4, 6)])
def test_stripes_excite_their_own_wavelet_most(scale, orientation):
    down, across = np.mgrid[:96, :96] * 2 * np.pi / (3 * np.sqrt(2) ** scale)
    stripes = np.sin(down * np.sin(orientation * np.pi / 8) + across * np.cos(orientation * np.pi / 8))
    features = Gabor(grid=1, image_shape=(96, 96)).fit_transform(stripes.reshape(1, -1))
    assert features.argmax() == 8 * scale + orientation


def test_digits(lda_accuracy):
    X, y = load_digits(return_X_y=True)
    assert lda_accuracy(Gabor(image_shape=(8, 8)).fit_transform(X), y, repeats=2) > 0.985


def test_faces_under_changing_light(yale, lda_accuracy):
    assert lda_accuracy(Gabor(image_shape=(32, 32)).fit_transform(yale[0]), yale[1], repeats=2) >= 0.997
