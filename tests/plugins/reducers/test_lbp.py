import numpy as np
import pytest
from skimage import data as photographs
from skimage.feature import local_binary_pattern

from bakeoff_plugins.reducers.lbp import BINS, LBP, patterns


@pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern`")
@pytest.mark.parametrize("radius", [1, 1.5, 3])
def test_patterns_and_their_bins_equal_scikit_images(radius):
    image, inside = np.random.default_rng(0).uniform(size=(40, 50)), np.s_[3:-3, 3:-3]
    codes = patterns(image[None], radius)[0][inside]
    np.testing.assert_array_equal(codes, local_binary_pattern(image, 8, radius)[inside])
    theirs = local_binary_pattern(image, 8, radius, "nri_uniform")[inside]
    assert (
        len(set(zip(BINS[codes].flat, theirs.flat, strict=True)))
        == len(set(theirs.flat))
        == len(set(BINS[codes].flat))
    )


def test_each_cell_is_the_root_of_a_histogram():
    X = np.random.default_rng(0).uniform(size=(2, 17 * 23))
    cells = LBP(grid=(3, 5), image_shape=(17, 23)).fit_transform(X).reshape(2, 15, 59)
    np.testing.assert_allclose(np.sum(cells**2, axis=2), 1)


def test_tells_textures_apart(lda_accuracy):
    textures = np.array([photographs.brick(), photographs.grass(), photographs.gravel()])
    X = textures.reshape(3, 8, 64, 8, 64).swapaxes(2, 3).reshape(192, -1)
    assert (
        lda_accuracy(LBP(grid=1, image_shape=(64, 64)).fit_transform(X), np.arange(192) // 64, repeats=2)
        > 0.97
    )


def test_faces(orl, lda_accuracy):
    assert lda_accuracy(LBP(image_shape=(112, 92)).fit_transform(orl[0]), orl[1], repeats=20) >= 0.993
