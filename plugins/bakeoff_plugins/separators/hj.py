"""The feedback network of Hérault and Jutten (1991): y = x - W y, that is y = (I + W)^-1 x.

W has a zero diagonal and moves by E[f(y_i) y_j], so it rests where all those products vanish. Here the
moves are made on (I + W)^-1, whose rows may be rescaled freely: that has the same resting points, and
unlike W itself it stays finite when an output passes from one source to another. Scaling each pair's move by
its curvature, in place of a learning rate, brings the network to rest in tens of steps.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

import bakeoff
from bakeoff_plugins.numerics.moments import cube, fourth_moment, output_moments, tanh
from bakeoff_plugins.numerics.quasi_newton import ROUGH_TOL, Slope, TailSwitch, descend, precise_enough
from bakeoff_plugins.numerics.separation import Separator, Solution, check_stopping
from bakeoff_plugins.numerics.validation import Floats
from bakeoff_plugins.numerics.warm_start import coarse_to_fine
from bakeoff_plugins.numerics.whitening import White


def settle(white: White, start: Floats, max_iter: int, tol: float) -> Solution:
    """Cancel E[f(y_i) y_j] between unit-variance outputs, with f = y + tanh y if peaked and y^3 if flat."""
    count, samples = white.shape
    tails = TailSwitch(count)

    def slope_at(network: Floats) -> Slope:
        network = network / np.linalg.norm(network, axis=1, keepdims=True)
        flat, peaked = (output_moments(white, network, f) for f in (cube, tanh))
        kurtosis = flat.products.diagonal() - 3
        switched = tails.update(kurtosis * np.sqrt(samples / 24))
        heavy = tails.heavy[:, None]
        products = np.where(heavy, network @ network.T + peaked.products, flat.products)
        curvatures = np.where(heavy, 1 + peaked.curvatures, flat.curvatures)
        own = products.diagonal()[:, None]  # dividing by it puts the two rules on one scale
        return Slope(network, products / own - np.eye(count), curvatures / own, switched)

    return descend(slope_at, start, max_iter, tol)


class HeraultJutten(Separator):
    """The Hérault-Jutten feedback network, the first blind separator.

    Each output subtracts the others until no odd function of one is correlated with another. The
    function is chosen for each output by its kurtosis, so peaked and flat sources both separate.

    n_components: a count, a share of the variance (below 1), or None to count the sources.
    max_iter, tol: stop when no such correlation exceeds tol.
    """

    def __init__(self, n_components: float | None = None, max_iter: int = 1000, tol: float = 1e-5):
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol

    def _check_parameters(self) -> None:
        check_stopping(self.max_iter, self.tol)

    def _separate(self, white: White) -> Solution:
        # A blend of a peaked and a flat source can be a false resting point. These axes tell the two apart.
        start = np.linalg.eigh(fourth_moment(white))[1].T
        return coarse_to_fine(
            settle, precise_enough(white, self.tol), start, self.max_iter, self.tol, ROUGH_TOL
        )

    def network(self) -> tuple[NDArray[np.intp], Floats]:
        """The channel that feeds each output, and the feedback weights W between the outputs."""
        strengths = np.log(np.abs(self.mixing_.T) + np.finfo(np.float64).tiny)
        channels = linear_sum_assignment(strengths, maximize=True)[1]
        heard = self.mixing_[channels]
        return channels, heard / heard.diagonal() - np.eye(len(heard))


@bakeoff.hookimpl
def separator() -> dict[str, type]:
    return {"hj": HeraultJutten}
