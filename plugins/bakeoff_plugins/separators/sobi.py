"""Second-order blind identification (Belouchrani, Abed-Meraim, Cardoso and Moulines 1997)."""

import warnings
from collections.abc import Sequence

import numpy as np

import bakeoff
from bakeoff_plugins.numerics.joint_diagonal import joint_diagonalise
from bakeoff_plugins.numerics.separation import Separator, Solution, check_stopping
from bakeoff_plugins.numerics.validation import Floats, check_count
from bakeoff_plugins.numerics.whitening import White, blocks

# Short lags tell broad spectra apart and long ones narrow peaks. Most are prime, so that few share a period.
LAGS = (1, 2, 3, 4, 5, 6, 7, 9, 11, 13, 17, 23, 31, 43, 59, 79, 101)


def lagged_covariances(white: White, lags: Sequence[int]) -> Floats:
    """The symmetric part of E[z(t + lag) z(t)'], for each lag."""
    count, samples = white.shape
    totals = np.zeros((len(lags), count, count))
    for block in blocks(samples, count):
        for total, lag in zip(totals, lags, strict=True):
            later = white[:, lag:][:, block]
            total += later @ white[:, block][:, : later.shape[1]].T
    return (totals + totals.mT) / (2 * samples)


def spectra_differ(covariances: Floats, rotation: Floats, samples: int) -> bool:
    """Whether every two sources' autocorrelations are further apart than sampling would put equal ones."""
    autocorrelations = np.vecdot(rotation @ covariances, rotation)
    distances = np.square(autocorrelations[:, :, None] - autocorrelations[:, None, :]).sum(axis=0)
    variances = (1 + 2 * np.square(autocorrelations).sum(axis=0)) / samples  # Bartlett's, of one lag
    chance = (len(covariances) + 8 * np.sqrt(len(covariances))) * np.add.outer(variances, variances)
    return bool(np.all((distances > chance)[np.triu_indices(len(rotation), 1)]))


class SOBI(Separator):
    """Separation by spectra: jointly diagonalises time-lagged covariances.

    The only separator here that parts Gaussian sources, and good on rhythms such as EEG. The samples
    must be in time order, and it warns when two sources have much the same spectrum.

    n_components: a count, a share of the variance (below 1), or None to count the sources.
    lags: a number n for 1 to n, a list such as 1x2x50, or None for 17 lags from 1 to 101 (up to a
        tenth of the samples).
    max_iter, tol: stop when a sweep turns no pair of sources by more than tol radians.
    """

    most_unasked = 128

    def __init__(
        self,
        n_components: float | None = None,
        lags: int | Sequence[int] | None = None,
        max_iter: int = 500,
        tol: float = 1e-6,
    ):
        self.n_components = n_components
        self.lags = lags
        self.max_iter = max_iter
        self.tol = tol

    def _check_parameters(self) -> None:
        if self.lags is not None:
            for lag in np.ravel(self.lags).tolist() or [self.lags]:
                check_count("each of lags", lag)
        check_stopping(self.max_iter, self.tol)

    def _lags(self, samples: int) -> Sequence[int]:
        if self.lags is None:
            return [lag for lag in LAGS if lag <= max(1, samples // 10)]
        asked = np.ravel(self.lags).tolist()
        if max(asked) >= samples:
            raise ValueError(f"lags must be shorter than the recording, and {max(asked)} is not")
        return asked if np.ndim(self.lags) else range(1, asked[0] + 1)

    def _separate(self, white: White) -> Solution:
        samples = white.shape[1]
        covariances = lagged_covariances(white, self._lags(samples))
        solution = joint_diagonalise(covariances, self.max_iter, self.tol)
        if not spectra_differ(covariances, solution.unmixing, samples):
            warnings.warn(
                "SOBI found sources with nearly equal spectra, which may still be mixed "
                "(fastica does not need them to differ)",
                stacklevel=3,
            )
        return solution


@bakeoff.hookimpl
def separator() -> dict[str, type]:
    return {"sobi": SOBI}
