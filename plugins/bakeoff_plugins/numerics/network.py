"""A layered network with a softmax output: the forward pass and back-propagation.

Signals are (units, samples), each with a constant last row that carries the next layer's biases.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

ACTIVATIONS = ("tanh", "relu", "linear")


class Network:
    """`weights` and `gradient` are flat, so that a solver moves every layer in one operation."""

    def __init__(self, sizes: Sequence[int], activations: Sequence[str], dtype: DTypeLike) -> None:
        self.activations = activations
        shapes = [(units, inputs + 1) for inputs, units in pairwise(sizes)]
        ends = np.cumsum([rows * columns for rows, columns in shapes])
        self.weights, self.gradient = np.zeros((2, ends[-1]), dtype)
        self.layers, self._slopes = (
            [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
            for flat in (self.weights, self.gradient)
        )

    def backpropagate(self, inputs: Array, targets: Array) -> float:
        """The cross-entropy summed over the samples. Its gradient is left in `gradient`."""
        *signals, error = forward(self.layers, self.activations, inputs)
        error -= error.max(axis=0)
        loss = -float(np.vdot(targets, error))
        np.exp(error, out=error)
        total = error.sum(axis=0)
        error /= total
        error -= targets
        for depth in reversed(range(len(self.layers))):
            np.matmul(error, signals[depth].T, out=self._slopes[depth])
            if depth:
                error = self.layers[depth][:, :-1].T @ error
                output = signals[depth][:-1]
                if self.activations[depth - 1] == "tanh":
                    output *= output
                    error *= np.subtract(1, output, out=output)
                elif self.activations[depth - 1] == "relu":
                    error *= output > 0
        return loss + float(np.log(total).sum())


def forward(layers: Sequence[Array], activations: Sequence[str], inputs: Array) -> list[Array]:
    """The signal into each layer, and last the output before its softmax."""
    signals = [inputs]
    for layer, activation in zip(layers[:-1], activations, strict=True):
        signal = np.empty((len(layer) + 1, inputs.shape[1]), inputs.dtype)
        signal[-1] = 1
        output = np.matmul(layer, signals[-1], out=signal[:-1])
        if activation == "tanh":
            np.tanh(output, out=output)
        elif activation == "relu":
            output.clip(0, np.inf, out=output)
        signals.append(signal)
    return [*signals, layers[-1] @ signals[-1]]
