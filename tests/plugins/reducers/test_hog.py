import numpy as np
import pytest
from skimage.data import camera
from skimage.feature import hog

from bakeoff_plugins.reducers.hog import HOG


def test_follows_scikit_image_which_does_not_share_votes():
    image = camera()[64:320:2, 128:384:2]
    ours = HOG(image_shape=image.shape).fit_transform(image.reshape(1, -1))[0]
    assert np.corrcoef(ours, hog(image, 9, (16, 16), (2, 2)))[0, 1] > 0.85


@pytest.mark.parametrize(
    ("degrees", "signed", "bins"), [(50, False, [2]), (230, False, [2]), (0, False, [0, 8]), (220, True, [5])]
)
def test_a_slope_votes_for_its_direction(degrees, signed, bins):
    down, across = np.mgrid[:24, :24]
    slope = down * np.sin(np.radians(degrees)) + across * np.cos(np.radians(degrees))
    blocks = HOG(signed=signed, grid=4, image_shape=(24, 24)).fit_transform(slope.reshape(1, -1))
    expected = np.isin(np.arange(9), bins) / np.sqrt(4 * len(bins))
    np.testing.assert_allclose(blocks.reshape(3, 3, 4, 9)[1, 1], np.tile(expected, (4, 1)), atol=1e-6)
