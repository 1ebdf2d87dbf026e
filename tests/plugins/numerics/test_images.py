import numpy as np
import pytest

from bakeoff_plugins.numerics.images import area_weights, cell_histograms, resolve_shape


@pytest.mark.parametrize(("given", "shape"), [([4, 6], (4, 6)), ((-1, 8), (3, 8)), ((2, -1, 3), (2, 4, 3))])
def test_shapes(given, shape):
    assert resolve_shape(given, 24) == shape


@pytest.mark.parametrize(
    "given", [24, "4x6", (24,), (5, 5), (5, -1), (-1, -1), (-4, -6), (2, 3, 4), (4.0, 6.0)]
)
def test_a_shape_that_does_not_fit_is_refused(given):
    with pytest.raises(ValueError, match="image_shape"):
        resolve_shape(given, 24)


def test_a_pixel_on_a_border_is_shared():
    np.testing.assert_allclose(area_weights(3, 2), np.array([[2, 1, 0], [0, 1, 2]]) / 3)


def test_pixels_between_two_centres_vote_in_both_cells():
    bins, shares = np.array([[[0, 1, 2, 3]]]), np.array([[4, 3, 1, 0], [0, 1, 3, 4]]) / 8
    np.testing.assert_allclose(cell_histograms(bins, 4, (1, 2))[0, 0], shares)
    np.testing.assert_allclose(cell_histograms(bins.mT, 4, (2, 1))[0, :, 0], shares)
    np.testing.assert_allclose(cell_histograms(bins, 4, (1, 2), 1.0 * bins)[0, 0], shares * np.arange(4))
