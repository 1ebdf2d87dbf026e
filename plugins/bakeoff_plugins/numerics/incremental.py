"""The CCIPCA learning rule (Weng, Zhang and Hwang 2003), and the state that it carries between samples."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bakeoff_plugins.numerics.compiling import cached_njit
from bakeoff_plugins.numerics.validation import Floats

WARM_UP = 20  # samples before amnesia starts


@cached_njit(fastmath={"reassoc", "contract"}, error_model="numpy")
def _update(residuals: Floats, directions: Floats, lengths: Floats, seen: int, amnesic: float) -> None:
    """Learns from each centred sample in turn, and uses it up. The paper's v is length * direction."""
    # Short samples go in waves, each a component behind the one before it. The result is the same, but no step
    # waits for the square root and the divisions of the last. Long ones would push each other out of the cache.
    wave = 4 if residuals.shape[1] <= 400 else 1
    negligible = np.empty(wave)
    for first in range(0, len(residuals), wave):
        samples = min(wave, len(residuals) - first)
        for front in range(len(directions) + samples - 1):
            for lag in range(max(0, front - len(directions) + 1), min(samples, front + 1)):
                i, t = front - lag, seen + first + lag + 1
                u, w, along, energy = residuals[first + lag], directions[i], 0.0, 0.0
                for j in range(len(u)):
                    along += u[j] * w[j]
                    energy += u[j] * u[j]
                if i == 0:
                    negligible[lag] = 1e-20 * energy
                if energy <= negligible[lag]:
                    energy = along = 0.0
                if lengths[i] == 0:
                    if energy == 0:
                        continue
                    along = np.sqrt(energy)  # a new component starts along the sample
                rate = min((1 + amnesic) / t, 0.5) if t > WARM_UP else 1 / t
                # v <- (1 - rate) v + rate (u.w) u, whose length follows from the two products at hand.
                # A bound on that length is divided out, so that no fourth power overflows.
                bound = (1 - rate) * lengths[i] + rate * energy
                old, new = (1 - rate) * lengths[i] / bound, rate * along / bound
                length = np.sqrt(old * old + 2 * old * (new * along) + new * (new * energy))
                lengths[i], old, new = length * bound, old / length, new / length
                along = old * along + new * energy
                for j in range(len(u)):
                    w[j] = old * w[j] + new * u[j]
                    u[j] -= along * w[j]


def _aligned_zeros(count: int, width: int) -> Floats:
    """Starts on a cache line. numpy's own arrays do not, which makes `_update` take 40% longer."""
    memory = np.zeros(count * width + 8)
    return memory[-memory.ctypes.data % 64 // 8 :][: count * width].reshape(count, width)


@dataclass(eq=False)
class RunningAxes:
    directions: Floats  # unit rows, only nearly orthogonal; zero until a sample starts them
    lengths: Floats  # estimates of the variance along each
    updates: int = 0

    @classmethod
    def blank(cls, count: int, width: int) -> Self:
        return cls(_aligned_zeros(count, width), np.zeros(count))

    def grow(self, count: int) -> None:
        if (missing := count - len(self.lengths)) > 0:
            self.directions = np.pad(self.directions, ((0, missing), (0, 0)))
            self.lengths = np.pad(self.lengths, (0, missing))

    def learn(self, samples: Floats, mean: Floats, amnesic: float) -> None:
        """`mean` is one row, or one for each sample."""
        centred = np.subtract(samples, mean, out=_aligned_zeros(*samples.shape))
        _update(centred, self.directions, self.lengths, self.updates, float(amnesic))
        self.updates += len(centred)

    def orthonormal(self) -> Floats:
        """Gram-Schmidt in order, as far as the directions are independent."""
        basis, triangle = np.linalg.qr(self.directions.T)
        rank = int(np.cumprod(np.abs(np.diag(triangle)) > 1e-7).sum())
        return basis.T[: max(rank, 1)].copy()
