import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning

import bakeoff
from bakeoff_plugins.numerics.descent import Lesson, adam, gdx
from bakeoff_plugins.numerics.distances import row_blocks
from bakeoff_plugins.numerics.network import ACTIVATIONS, Array, Network, forward
from bakeoff_plugins.numerics.threads import one_blas_thread
from bakeoff_plugins.numerics.validation import (
    Floats,
    check_choice,
    check_count,
    check_positive,
    labelled_samples,
    new_samples,
)

SOLVERS = {"adam": adam, "gdx": gdx}
ROW_SUM = 32  # the mean sum of a scaled sample's absolute values
BIAS_INPUT = 4.0  # on few columns each cell is large, and biases fed by a 1 would lag behind
GRID = 2**14  # steps in the size of a mean cell


class BP(ClassifierMixin, BaseEstimator):
    """Multilayer perceptron with a softmax output, trained by back-propagation.

    Its time grows only in step with the samples, so it suits large sets, and it gives probabilities.

    hidden: the units in each hidden layer, as 256 or 70x40; none leaves a linear classifier.
    activation: tanh, relu or linear; one for all hidden layers, or one for each, as tanh/linear.
    solver: adam (small batches), or gdx (full batch, momentum and an adaptive rate; slower).
    learning_rate: adam's step size, and the one that gdx starts from.
    epochs: the cap on passes over the data.
    tol: training winds down when the loss, or its recent fall, is below this. Guessing has a loss of 1.
    """

    def __init__(
        self,
        hidden: int | Sequence[int] | None = 256,
        activation: str | Sequence[str] = "tanh",
        solver: str = "adam",
        learning_rate: float = 0.015,
        epochs: int = 3000,
        tol: float = 0.02,
        random_state: int | None = 0,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.solver = solver
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        hidden, self.activations_ = self._hidden_layers()
        check_choice("solver", self.solver, tuple(SOLVERS))
        check_positive("learning_rate", self.learning_rate)
        check_count("epochs", self.epochs)
        check_positive("tol", self.tol, or_zero=True)
        X, codes, self.classes_ = labelled_samples(self, X, y)
        random = np.random.default_rng(self.random_state)

        lesson = Lesson(self._fit_inputs(X), codes)
        network = Network([X.shape[1], *hidden, len(self.classes_)], self.activations_, np.float32)
        _initialise(network, lesson, random)
        start = network.weights.copy()
        # How BLAS divides a product among threads changes its rounding, which training would amplify.
        with one_blas_thread(), np.errstate(all="ignore"):
            training = SOLVERS[self.solver](
                network, lesson, self.learning_rate, self.epochs, self.tol, random
            )

        finite = np.isfinite(network.weights).all()
        diverged = not finite or lesson.diverged(training.losses)
        if not finite:
            network.weights[:] = start
        self.layers_ = [layer.astype(float) for layer in network.layers]
        self.loss_curve_, self.n_iter_ = training.losses, len(training.losses)
        self.converged_ = training.converged and not diverged
        if not self.converged_:
            message = "diverged: lower learning_rate" if diverged else "was still learning: raise epochs"
            warnings.warn(f"bp {message}", ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: ArrayLike) -> Floats:
        X = new_samples(self, X)
        outputs = []
        for block in row_blocks(len(X), max(max(layer.shape) for layer in self.layers_)):
            inputs = np.column_stack(
                [(X[block] - self.mean_) * self.scale_, np.full(len(X[block]), BIAS_INPUT)]
            )
            outputs.append(softmax(forward(self.layers_, self.activations_, inputs.T)[-1], axis=0).T)
        return np.concatenate(outputs)

    def _fit_inputs(self, X: Floats) -> Array:
        """The samples as the network sees them, each with the input of the biases at its end."""
        self.mean_ = X.mean(axis=0)
        centred = X - self.mean_
        cell = abs(centred).mean()
        cell = cell if cell > 1e-13 * abs(self.mean_).mean() else np.inf  # constant, but for rounding
        # One factor for all columns: scaling each alone would raise trailing components, mostly noise,
        # to the level of the first. It fixes the sum over a row, which is what a step of Adam acts on.
        self.scale_ = ROW_SUM / (cell * X.shape[1])
        # Training amplifies any change, so inputs snap to a fine grid that rounding errors do not cross.
        centred *= GRID / cell
        inputs = np.full((len(X), X.shape[1] + 1), BIAS_INPUT, np.float32)
        inputs[:, :-1] = centred.round(out=centred)
        inputs[:, :-1] *= ROW_SUM / (GRID * X.shape[1])
        return inputs

    def _hidden_layers(self) -> tuple[list[int], list[str]]:
        sizes: list[Any] = [] if self.hidden is None else np.ravel(self.hidden).tolist()
        for size in sizes:
            check_count("each size in hidden", size)
        names = (
            self.activation.split("/")
            if isinstance(self.activation, str)
            else np.ravel(self.activation).tolist()
        )
        for name in names:
            check_choice("activation", name, ACTIVATIONS)
        if len(names) not in (1, len(sizes)):
            raise ValueError(f"activation needs one name, or one for each of {len(sizes)} hidden layers")
        return sizes, names * len(sizes) if len(names) == 1 else names


def _initialise(network: Network, lesson: Lesson, random: np.random.Generator) -> None:
    """Hidden units start with sums of about unit size, and the output at the class shares."""
    power = np.square(lesson.inputs[:, :-1]).sum(dtype=float) / len(lesson.inputs) or 1
    for layer in network.layers[:-1]:
        random.standard_normal(dtype=layer.dtype, out=layer)
        layer[:, :-1] /= float(power) ** 0.5
        power = len(layer) / 2
    network.layers[-1][:, -1] = np.log(lesson.shares)
    network.layers[0][:, -1] /= BIAS_INPUT


@bakeoff.hookimpl
def classifier() -> dict[str, type]:
    return {"bp": BP}
