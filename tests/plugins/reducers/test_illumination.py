import numpy as np
from skimage.data import camera
from skimage.filters import difference_of_gaussians

from bakeoff_plugins.reducers.illumination import Illumination

IMAGE = camera()[::4, ::4] + 1.0


def normalised(image):
    return Illumination(image_shape=image.shape).fit_transform(image.reshape(1, -1))[0]


def test_follows_the_paper_at_its_image_size():
    detail = difference_of_gaussians(IMAGE**0.2, 1, 2, mode="reflect").ravel()
    detail /= np.mean(np.abs(detail) ** 0.1) ** 10
    detail /= np.mean(np.minimum(np.abs(detail), 10) ** 0.1) ** 10
    np.testing.assert_allclose(normalised(IMAGE), 10 * np.tanh(detail / 10), atol=1e-8)


def test_removes_light_from_one_side():
    shaded = IMAGE * np.geomspace(0.02, 1, 128)
    assert np.corrcoef(IMAGE.ravel(), shaded.ravel())[0, 1] < 0.7
    assert np.corrcoef(normalised(IMAGE), normalised(shaded))[0, 1] > 0.98


def test_an_even_image_stays_even():
    assert not normalised(np.full((9, 9), 0.3)).any()


def test_faces_under_changing_light(yale, lda_accuracy):
    assert (
        lda_accuracy(Illumination(image_shape=(32, 32)).fit_transform(yale[0]), yale[1], repeats=2) >= 0.997
    )
