"""Fitting one stage on a flow, and applying it to a probe."""

import random
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bakeoff.registry.stage import Stage
from bakeoff.runner.guard import timed
from bakeoff.runner.work import BadOutput, Flow, Rows, Supply, derive_seed

Matrix = NDArray[Any]

_MOST_KEPT_BYTES = 2**30


def checked(output: Any, rows: int, width: int | None = None) -> Matrix:
    """A transformer's output as a dense float matrix."""
    if output is None:
        raise BadOutput("returned None, not a matrix")
    matrix = np.asarray(output.toarray() if sparse.issparse(output) else output)
    if matrix.dtype.kind not in "fiub":
        raise BadOutput(f"returned {matrix.dtype} values, not real numbers")
    if matrix.ndim != 2 or not matrix.size or matrix.shape != (rows, width or matrix.shape[1]):
        raise BadOutput(f"returned the wrong shape: {matrix.shape}, not ({rows}, {width or 'components'})")
    if not (np.isfinite(matrix.sum()) or np.isfinite(matrix).all()):
        raise BadOutput("returned NaN or infinite values")
    # Copied, since a method may hand back one buffer again and again.
    return np.array(matrix, dtype=np.float64, order="C")


def narrowed(flow: Flow, width: int) -> Flow:
    """What a nested stage would have given at a smaller width."""

    def narrow(supply: Supply) -> Supply:
        return supply()[:, :width].copy

    probes = {probe: narrow(supply) for probe, supply in flow.probes.items()}
    return replace(flow, train=narrow(flow.train), probes=probes, width=min(width, flow.width))


class _Transformed(NamedTuple):
    estimator: Any
    matrix: Matrix
    seconds_a_row: float


class Fitter:
    """Keeps what stateless stages made of the whole data, for all cases."""

    def __init__(self, share: bool) -> None:
        self.share = share
        self._stateless: dict[Hashable, _Transformed] = {}

    def fit(self, flow: Flow, stage: Stage, *, is_last: bool) -> Flow:
        """The flow below the stage, but for its probes. A last stage's training output would go unused."""
        seed = derive_seed(flow.seed, stage.method.name)
        estimator = stage.create(random_state=seed, image_shape=flow.image_shape)
        # For methods that draw from the global generators.
        random.seed(seed)
        np.random.seed(seed)
        labels = None if flow.labels is None else flow.labels.copy()
        train, width = flow.train, flow.width
        if is_last:
            _, seconds = timed(estimator.fit, train(), labels)
            width = width if stage.method.kind == "classifier" else 0  # a probe will tell
        elif self.share and isinstance(train, Rows) and stage.claims("stateless"):
            origin = (train.origin, stage.key)
            estimator, matrix, seconds_a_row = self._once(origin, estimator, train.matrix)
            seconds = seconds_a_row * len(train.index)
            train, width = Rows(matrix, train.index, origin), matrix.shape[1]
        else:
            matrix, seconds = _fit_transform(estimator, train, labels)
            train, width = matrix.copy, matrix.shape[1]
        return replace(
            flow,
            train=train,
            width=width,
            image_shape=getattr(estimator, "output_image_shape_", None),
            fitted=(*flow.fitted, estimator),
            shapes=(*flow.shapes, flow.image_shape),
            fit_s=flow.fit_s + seconds,
        )

    def _once(self, origin: Hashable, estimator: Any, samples: Matrix) -> _Transformed:
        if origin not in self._stateless:
            if sum(kept.matrix.nbytes for kept in self._stateless.values()) > _MOST_KEPT_BYTES:
                self._stateless.clear()
            matrix, seconds = _fit_transform(estimator, samples.copy, None)
            self._stateless[origin] = _Transformed(estimator, matrix, seconds / len(matrix))
        return self._stateless[origin]

    def apply(self, below: Flow, probe: Supply) -> tuple[Supply, int, float]:
        """A probe after the stage that was just fitted, its width, and the time that took."""
        train = below.train
        if isinstance(train, Rows) and isinstance(probe, Rows):  # a stateless stage, and undamaged samples
            seconds = self._stateless[train.origin].seconds_a_row * len(probe.index)
            return replace(train, index=probe.index), below.width, seconds
        samples = probe()
        output, seconds = timed(below.fitted[-1].transform, samples)
        matrix = checked(output, len(samples), below.width)
        return matrix.copy, matrix.shape[1], seconds


def _fit_transform(estimator: Any, supply: Supply, labels: Matrix | None) -> tuple[Matrix, float]:
    samples = supply()
    if hasattr(estimator, "fit_transform"):
        output, seconds = timed(estimator.fit_transform, samples, labels)
    else:
        _, fitting = timed(estimator.fit, samples, labels)
        output, seconds = timed(estimator.transform, supply())  # fit may have written into `samples`
        seconds += fitting
    return checked(output, len(samples)), seconds
