"""Lighting normalisation: gamma, a difference of Gaussians, contrast equalisation (Tan and Triggs 2010)."""

from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter

import bakeoff
from bakeoff_plugins.numerics.images import Extractor, ImageFeature, Shape, grey, typical_side
from bakeoff_plugins.numerics.validation import Floats, check_positive


def power_mean(magnitudes: Floats, alpha: float) -> Floats:
    means = np.mean(magnitudes**alpha, axis=(1, 2), keepdims=True) ** (1 / alpha)
    return np.where(means > 0, means, 1)


def normalise(images: Floats, gamma: float, inner: float, outer: float, alpha: float, tau: float) -> Floats:
    light = grey(images)
    light -= np.minimum(light.min(axis=(1, 2), keepdims=True), 0)  # noise can take pixels below black
    light **= gamma
    detail = gaussian_filter(light, inner, axes=(1, 2)) - gaussian_filter(light, outer, axes=(1, 2))
    detail[np.abs(detail) < 1e-12] = 0  # a small power would make much of rounding error in even areas
    detail /= power_mean(np.abs(detail), alpha)
    detail /= power_mean(np.minimum(np.abs(detail), tau), alpha)
    return tau * np.tanh(detail / tau)


class Illumination(ImageFeature):
    """Tan and Triggs's lighting normalisation: removes shading, keeps detail.

    Put it first where light or shadow varies between pictures. The output is a grey image of the same size,
    so any image feature can follow.

    gamma: the power that lifts dark regions.
    inner, outer: the two Gaussians' widths in pixels. None is a 128th of the image's side (at least half
        a pixel), and twice `inner`.
    alpha: the power by which contrast is averaged; a small one discounts highlights.
    tau: the output's limit, in units of that contrast.
    """

    gives_images = True

    def __init__(
        self,
        gamma: float = 0.2,
        inner: float | None = None,
        outer: float | None = None,
        alpha: float = 0.1,
        tau: float = 10.0,
        image_shape: Shape | None = None,
    ):
        self.gamma = gamma
        self.inner = inner
        self.outer = outer
        self.alpha = alpha
        self.tau = tau
        self.image_shape = image_shape

    def _extractor(self, shape: Shape) -> Extractor:
        inner = max(0.5, typical_side(shape) / 128) if self.inner is None else self.inner
        check_positive("inner", inner, or_zero=True)
        outer = 2 * inner if self.outer is None else self.outer
        for name, value in ("gamma", self.gamma), ("outer", outer), ("alpha", self.alpha), ("tau", self.tau):
            check_positive(name, value)
        if outer <= inner:
            raise ValueError(f"outer is wider than inner ({inner:g} pixels), not {outer!r}")
        return partial(normalise, gamma=self.gamma, inner=inner, outer=outer, alpha=self.alpha, tau=self.tau)


@bakeoff.hookimpl
def reducer() -> dict[str, type]:
    return {"illumination": Illumination}
