"""Smaller images, by averaging over areas."""

from functools import partial

import numpy as np

import bakeoff
from bakeoff_plugins.numerics.images import Extractor, Grid, ImageFeature, Shape, area_weights, resolve_grid
from bakeoff_plugins.numerics.validation import Floats, check_count

LONGER_SIDE = 16


def resample(images: Floats, down: Floats, across: Floats) -> Floats:
    if images.ndim == 4:
        return np.moveaxis(down @ np.moveaxis(images, 3, 1) @ across.T, 1, 3)
    return down @ images @ across.T


class Downsample(ImageFeature):
    """Smaller images: each new pixel is the mean of the area that it covers.

    The cheapest reducer, and on aligned images often as good as PCA. Colour is kept, and the output is again
    an image, so any image feature can follow.

    size: the new longer side, or height x width; never more than the image has. None halves the image,
        or brings its longer side down to 16 if that is smaller.
    """

    gives_images = True

    def __init__(self, size: Grid = None, image_shape: Shape | None = None):
        self.size = size
        self.image_shape = image_shape

    def _extractor(self, shape: Shape) -> Extractor:
        size, longer = self.size, max(shape[:2])
        if not isinstance(size, tuple | list):
            side = min(LONGER_SIDE, (longer + 1) // 2) if size is None else size
            check_count("size", side)
            size = max(1, round(shape[0] * side / longer)), max(1, round(shape[1] * side / longer))
        height, width = resolve_grid("size", size, shape, size)
        return partial(resample, down=area_weights(shape[0], height), across=area_weights(shape[1], width))


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"downsample": Downsample}
