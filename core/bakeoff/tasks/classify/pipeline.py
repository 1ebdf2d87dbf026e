"""A chain as a fitted scikit-learn Pipeline."""

from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.pipeline import Pipeline, make_pipeline

from bakeoff.registry.stage import Chain
from bakeoff.runner.stages import checked
from bakeoff.runner.work import derive_seed
from bakeoff.tasks.classify.samples import Samples


class _Plain(BaseEstimator):
    """Lets a Pipeline end in a class that has `fit` and `predict` and owes nothing to scikit-learn."""

    def __init__(self, method: Any) -> None:
        self.method = method

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any = None) -> "_Plain":
        self.method.fit(X, y)
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "method":
            raise AttributeError(name)
        return getattr(self.method, name)


class PlainReducer(TransformerMixin, _Plain):
    pass


class PlainClassifier(ClassifierMixin, _Plain):
    pass


def fit_pipeline(samples: Samples, chain: Chain, seed: int) -> Pipeline:
    """Fitted step by step, since a step's image shape is known only when the one before it is fitted."""
    dataset = samples.dataset
    X, image_shape = dataset.samples.copy(), dataset.image_shape
    steps = []
    if samples.preparation is not None:
        steps.append(clone(samples.preparation))
        X = steps[-1].fit_transform(X)
    for stage in chain:
        step = stage.create(random_state=derive_seed(seed, stage.method.name), image_shape=image_shape)
        if not hasattr(step, "__sklearn_tags__"):
            step = PlainClassifier(step) if stage is chain[-1] else PlainReducer(step)
        step.fit(X.copy(), dataset.labels.copy())
        if stage is not chain[-1]:
            X, image_shape = checked(step.transform(X), len(X)), getattr(step, "output_image_shape_", None)
        steps.append(step)
    return make_pipeline(*steps)
