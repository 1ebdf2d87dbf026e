"""Two ways to train a `Network`: Adam on small batches, and full-batch descent with an adaptive rate."""

from dataclasses import dataclass
from math import ceil, isfinite, sqrt

import numpy as np

from bakeoff_plugins.numerics.distances import Indices
from bakeoff_plugins.numerics.network import Array, Network

BATCH = 128
SMOOTHING = 0.1  # of each target, shared among all classes: it keeps the best weights finite
MOMENTUM = 0.5  # of Adam: below the usual 0.9, which overshoots in runs of a few dozen steps
MEMORY = 0.99  # of Adam's mean squared gradient
PATIENCE = 100  # steps over which the loss must keep falling


class Lesson:
    """Training samples (rows, each ending in a constant) and their targets.

    The loss is scaled so that 1 is guessing the class shares and 0 is a perfect fit.
    """

    def __init__(self, inputs: Array, codes: Indices) -> None:
        self.inputs, self.codes = inputs, codes
        counts = np.bincount(codes)
        targets = (1 - SMOOTHING) * np.eye(len(counts)) + SMOOTHING / len(counts)
        self.targets = targets.astype(inputs.dtype)
        self.shares = targets @ counts / len(codes)
        self._floor = -targets[0] @ np.log(targets[0])
        # With nearly all samples in one class the range would be smaller than the batches' own noise.
        self._range = max(-self.shares @ np.log(self.shares) - self._floor, 0.02)

    def teach(self, network: Network, rows: Indices) -> float:
        """Back-propagates these samples, and returns their share of the loss."""
        targets = self.targets.take(self.codes[rows], axis=1)
        entropy = network.backpropagate(self.inputs.take(rows, axis=0).T, targets)
        return float((entropy - len(rows) * self._floor) / (len(self.codes) * self._range))

    def diverged(self, losses: list[float]) -> bool:
        """Whether training ended clearly worse than guessing, or blew up and never got far again."""
        blew_up = max(losses) > 30 * max(1, 1 / self._range)  # a healthy start can overshoot tenfold
        return not losses[-1] < (0.5 if blew_up else 1 + 0.1 / self._range)


@dataclass(frozen=True)
class Training:
    losses: list[float]  # one an epoch
    converged: bool


def adam(
    network: Network, lesson: Lesson, rate: float, epochs: int, tol: float, random: np.random.Generator
) -> Training:
    """Kingma and Ba's rule at a steady rate until the loss levels off. Then the rate runs down to zero."""
    batches = ceil(len(lesson.codes) / BATCH)
    weights, gradient = network.weights, network.gradient
    mean, square, step = np.zeros((3, len(weights)), weights.dtype)  # running sums, scaled at use
    losses: list[float] = []
    steps, converged, steady = 0, False, 2 * epochs // 3
    while len(losses) < epochs:
        loss = 0.0
        for rows in np.array_split(random.permutation(len(lesson.codes)), batches):
            loss += lesson.teach(network, rows)
            cooling = min(1, (epochs - steps / batches) / (epochs - steady))
            steps += 1
            mean *= MOMENTUM
            mean += gradient
            square *= MEMORY
            square += np.square(gradient, out=step)
            np.sqrt(square, out=step)
            step += 0.01  # a weight that the loss hardly feels stays put
            np.divide(mean, step, out=step)
            unbiased = (1 - MOMENTUM) / (1 - MOMENTUM**steps) * sqrt((1 - MEMORY**steps) / (1 - MEMORY))
            step *= rate * cooling * unbiased
            weights -= step
        losses.append(loss)
        if not isfinite(loss):
            break
        if len(losses) < steady and _levelled(losses, max(PATIENCE // batches, 4), tol):
            converged, steady = True, len(losses)
            epochs = ceil(steady * (1.2 if loss < tol else 1.5))  # a close fit leaves little to settle
    return Training(losses, converged or losses[-1] < tol)


def gdx(
    network: Network, lesson: Lesson, rate: float, epochs: int, tol: float, random: np.random.Generator
) -> Training:
    """A step that lowers the loss raises the rate; one that raises it by 4% is undone and cuts the rate."""
    blocks = np.array_split(np.arange(len(lesson.codes)), ceil(len(lesson.codes) / 512))

    def evaluate() -> tuple[float, Array]:
        loss, gradient = 0.0, np.zeros_like(network.weights)
        for rows in blocks:
            loss += lesson.teach(network, rows)
            gradient += network.gradient
        return loss, gradient / len(lesson.codes)

    loss, gradient = evaluate()
    step, losses = np.zeros_like(gradient), []
    for _ in range(epochs):
        before = network.weights.copy()
        step = 0.9 * step - 0.1 * rate * gradient
        network.weights += step
        new_loss, new_gradient = evaluate()
        if new_loss <= 1.04 * loss:
            rate *= 1.05 if new_loss < loss else 1
            loss, gradient = new_loss, new_gradient
        else:
            network.weights[:], step[:] = before, 0
            rate *= 0.7
        losses.append(loss)
        if _levelled(losses, 2 * PATIENCE, tol):
            return Training(losses, True)
    return Training(losses, False)


def _levelled(losses: list[float], patience: int, tol: float) -> bool:
    """Whether less than `tol` is left of the loss, or was taken off it in the last `patience` epochs."""
    if losses[-1] < tol and len(losses) >= 4:  # a rare class hardly shows in the loss: give it time
        return True
    return len(losses) > patience and min(losses[:-patience]) - min(losses) < tol
