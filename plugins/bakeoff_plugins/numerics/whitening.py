"""How many sources the channels hold, and the map that makes them uncorrelated with unit variance."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bakeoff_plugins.numerics.centring import centred_scatter, project
from bakeoff_plugins.numerics.principal import principal_axes
from bakeoff_plugins.numerics.threads import in_parallel
from bakeoff_plugins.numerics.validation import Floats

White = NDArray[np.floating]  # whitened signals, (components, samples)

WEAK = 0.01  # noise is 20 dB or more below the mean eigenvalue
STANDARD_ERRORS = 4
CROSS_STANDARD_ERRORS = 6  # stricter, because there is such a test for every pair of components
OPENING = 2**14  # samples; most sources give themselves away in these, which saves a pass over the rest
SIX_DIGITS = 3e-6  # the relative error of numbers stored as text or in single precision
GRID = 2.0**-12


def blocks(samples: int, rows: int) -> Iterator[slice]:
    """Runs of samples short enough that a few arrays of `rows` signals stay in the cache together."""
    step = max(1024, 2**16 // rows)
    return (slice(start, start + step) for start in range(0, samples, step))


def scattered(samples: int, count: int) -> NDArray[np.intp]:
    """Indices spread evenly by the golden ratio, which unlike a stride falls in step with no period."""
    if count >= samples:
        return np.arange(samples)
    return np.sort((np.arange(count) * (samples * (np.sqrt(5) - 1) / 2)).astype(np.intp) % samples)


def power(symmetric: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(symmetric)
    return (vectors * values**exponent) @ vectors.T


def _is_noise(X: Floats, mean: Floats, axis: Floats, stronger: Floats) -> bool:
    """Whether the signal along `axis` could be white, Gaussian and independent of the `stronger` ones.

    All the axes are scaled to give unit variance. Each score is in standard errors, times sqrt(samples).
    """
    signal = project(X, mean, axis[None])[:, 0]
    count, squares = len(signal), signal * signal
    scores = [squares @ signal / np.sqrt(6), (squares @ (squares - 6) + 3 * count) / np.sqrt(24)]
    scores += [signal[lag:] @ signal[:-lag] for lag in (1, 2, 3)]
    if np.abs(scores).max() >= STANDARD_ERRORS * np.sqrt(count):
        return False
    # A blend of a peaked and a flat source can have no kurtosis, but it has cumulants with other blends.
    cubic = signal * (squares - 3)
    cross_scores = stronger @ (cubic @ X - cubic.sum() * mean) / np.sqrt(6)
    return bool(np.abs(cross_scores).max() < CROSS_STANDARD_ERRORS * np.sqrt(count))


def _rounding_variances(X: Floats) -> Floats:
    """What storing each channel, in whole steps or to six digits, has added to its variance."""
    ordered = np.sort(X[scattered(len(X), 4096)], axis=0)
    gaps, spreads = np.diff(ordered, axis=0), ordered.std(axis=0)
    steps = gaps.min(axis=0, where=gaps > 0, initial=np.inf)
    steps[steps > spreads / 2] = 0  # a channel of a few levels is a switch, not a rounded signal
    return steps**2 / 12 + (SIX_DIGITS * spreads) ** 2


def count_sources(X: Floats, mean: Floats, axes: Floats, variances: Floats) -> int:
    """The rank, less the trailing weak components that look like sensor noise or rounding error.

    Weakness alone is no test: a foetal heartbeat is far weaker than the mother's.
    """
    count, weak = len(variances), variances <= WEAK * variances.mean()
    if count == 1 or not weak[-1]:
        return count
    rounding, scaled = axes**2 @ _rounding_variances(X), axes / np.sqrt(variances)[:, None]
    parts = (X[:OPENING], X) if len(X) > 4 * OPENING else (X,)
    for last in np.flatnonzero(weak)[::-1]:
        is_rounding = variances[last] <= 1.5 * rounding[last]
        if not (is_rounding or all(_is_noise(part, mean, scaled[last], scaled[:last]) for part in parts)):
            break
        count -= 1
    return count


@dataclass(frozen=True, eq=False)
class Whitening:
    mean: Floats
    forward: Floats  # (components, channels)
    backward: Floats  # (channels, components)

    def signals(self, X: Floats) -> White:
        """The whitened signals, rounded to a grid 83 dB below them.

        On few samples the search for sources is chaotic. The grid gives it the very same numbers when
        the input has changed by rounding alone, and it is too fine to move the answer otherwise.
        """
        white, in_steps = np.empty((len(self.forward), len(X)), np.float32), self.forward / GRID
        offset = (in_steps @ self.mean)[:, None]

        def fill(run: list[slice]) -> None:
            for block in run:
                steps = in_steps @ X[block].T
                steps -= offset  # loses no digit that X itself has, and is quicker than centring short rows
                white[:, block] = np.rint(steps, out=steps)
                white[:, block] *= GRID

        in_parallel(fill, blocks(*X.shape))
        return white


def whiten(X: Floats, n_components: float | None) -> Whitening:
    """Whitening down to a count, a share of the variance, or (None) the number of sources found."""
    principal = principal_axes(X, n_components)
    mean, axes, variances = principal.mean, principal.components, principal.variances * (1 - 1 / len(X))
    if not principal.total_variance:
        return Whitening(mean, axes, axes.T)
    count = count_sources(X, mean, axes, variances) if n_components is None else len(axes)
    axes, spreads = axes[:count], np.sqrt(variances[:count])
    forward, backward = axes / spreads[:, None], axes.T * spreads
    if spreads[-1] < 1e-4 * spreads[0]:
        # Squaring the data has cost the weakest directions their accuracy; a second pass restores it.
        covariance = centred_scatter(project(X, mean, forward))[1] / len(X)
        forward, backward = power(covariance, -0.5) @ forward, backward @ power(covariance, 0.5)
    if count == X.shape[1]:
        # Axes of equal variance are arbitrary. Turning back to the channels makes that harmless.
        forward, backward = axes.T @ forward, backward @ axes
    return Whitening(mean, forward, backward)
