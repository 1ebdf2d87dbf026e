import numpy as np
import pytest
from skimage.transform import resize_local_mean

from bakeoff_plugins.reducers.downsample import Downsample


@pytest.mark.parametrize(
    ("shape", "size", "expected"),
    [
        ((112, 92), None, (16, 13)),
        ((8, 8), None, (4, 4)),
        ((30, 20, 3), 9, (9, 6, 3)),
        ((30, 20), (7, 11), (7, 11)),
        ((5, 6), 100, (5, 6)),
    ],
)
def test_equals_scikit_images_local_mean(shape, size, expected):
    image, reducer = np.random.default_rng(0).uniform(size=shape), Downsample(size, shape)
    small = reducer.fit_transform(image.reshape(1, -1))
    assert reducer.output_image_shape_ == expected
    np.testing.assert_allclose(small.reshape(expected), resize_local_mean(image, expected))
