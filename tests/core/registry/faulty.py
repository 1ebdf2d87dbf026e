"""Honest methods, and for each check some that differ from them by one mistake."""

import threading
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator

import bakeoff

FAULTS = {}  # name: kind, method, the check that must catch it, and words of its advice


def fails(check, advice, kind=None):
    def note(method):
        FAULTS[method.__name__] = (kind or method.kind, method, check, advice)
        return method

    return note


def make_each(bases, mistakes):
    for base, (mistake, check, advice) in product(bases, mistakes):
        name = mistake.__name__ + base.__name__
        globals()[name] = fails(check, advice)(type(name, (mistake, base), {}))


class Centroid(BaseEstimator):
    kind = "classifier"

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.means_ = np.array([X[codes == code].mean(axis=0) for code in range(len(self.classes_))])
        return self

    def nearest(self, X):
        return cdist(X, self.means_).argmin(axis=1)

    def predict(self, X):
        return self.classes_[self.nearest(X)]


class Axes(BaseEstimator):
    kind = "reducer"

    def __init__(self, n_components=None, random_state=None):
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X, y=None):
        self.mean_ = X.mean(axis=0)
        self.all_axes_ = np.linalg.svd(X - self.mean_, full_matrices=False)[2]
        self.axes_ = self.all_axes_[: self.n_components]
        return self

    def transform(self, X):
        return (X - self.mean_) @ self.axes_.T


class Amuse(Axes):
    kind = "separator"

    def fit(self, X, y=None):
        scores = Axes.transform(super().fit(X), X)
        white = scores / scores.std(axis=0)
        lagged = white[1:].T @ white[:-1]
        self.whitening_ = self.axes_ / scores.std(axis=0)[:, None]
        self.axes_ = np.linalg.eigh(lagged + lagged.T)[1].T @ self.whitening_
        return self


# Mistakes that any kind of estimator can make.


class ReturnsNothing:
    def fit(self, X, y):
        super().fit(X, y)


class Raises:
    def fit(self, X, y):
        return X.no_such_thing


class Exits:
    def fit(self, X, y):
        raise SystemExit(3)


class Unseeded:
    def fit(self, X, y):
        return super().fit(X + np.random.default_rng().normal(0, 0.5, X.shape), y)


class DrawsGlobally:
    def fit(self, X, y):
        return super().fit(X + np.random.normal(0, 0.5, X.shape), y)


class LearnsInTheClass:
    def fit(self, X, y):
        for name, value in list(vars(super().fit(X, y)).items()):
            if name.endswith("_"):
                setattr(type(self), name, value)
                delattr(self, name)
        return self


class WritesInFit:
    def fit(self, X, y):
        super().fit(X, y)
        X -= 1
        return self


class ChangesParameter:
    def fit(self, X, y):
        self.random_state = np.random.RandomState(self.random_state)
        return super().fit(X, y)


class ConvertsParameter:
    def __init__(self, n_components=None, weights=(1, 2)):
        self.n_components = n_components
        self.weights = list(weights)


class KeepsLambda:
    def fit(self, X, y):
        self.activation_ = lambda value: value
        return super().fit(X, y)


class DrawsBadly:
    def pictures(self):
        return [bakeoff.Picture("Weights", np.ones(3), "heatmap")]


make_each(
    (Centroid, Axes, Amuse),
    [
        (ReturnsNothing, "fit", "return self"),
        (Raises, "fit", "faulty.py, line"),
        (Exits, "fit", "SystemExit"),
        (Unseeded, "seed", "default_rng(self.random_state)"),
        (DrawsGlobally, "seed", "default_rng(self.random_state)"),
        (LearnsInTheClass, "seed", "not in the class"),
        (WritesInFit, "input", "fit wrote into its input X"),
        (ChangesParameter, "clone", "self.random_state_"),
        (ConvertsParameter, "clone", "only store"),
        (KeepsLambda, "pickle", "no lambda"),
        (DrawsBadly, "pictures", "Make them a matrix"),
    ],
)


@fails("shapes", "Return an array shaped (150,)")
class PredictsColumn(Centroid):
    def predict(self, X):
        return super().predict(X)[:, None]


@fails("shapes", "Return an array shaped (150, 5)")
class TransposedScores(Centroid):
    def decision_function(self, X):
        return -cdist(self.means_, X)


@fails("shapes", "NaN")
class UndefinedScores(Centroid):
    def predict_proba(self, X):
        return np.full((len(X), len(self.classes_)), np.nan)


@fails("seed", "two answers")
class PredictsAtRandom(Centroid):
    def predict(self, X):
        return super().predict(X + np.random.normal(0, 0.5, X.shape))


@fails("input", "predict wrote")
class WritesInPredict(Centroid):
    def predict(self, X):
        predicted = super().predict(X)
        X *= 2
        return predicted


@fails("input", "its input y")
class SortsLabels(Centroid):
    def fit(self, X, y):
        super().fit(X, y)
        y.sort()
        return self


@fails("batch", "never from the samples given to predict")
class CentresTheBatch(Centroid):
    def predict(self, X):
        return super().predict(X - X.mean(axis=0) + self.means_.mean(axis=0))


@fails("batch", "only one")
class Squeezes(Centroid):
    def predict(self, X):
        return super().predict(X).squeeze()


@fails("pickle", "__getstate__")
class ForgetsWhenPickled(Centroid):
    def __getstate__(self):
        return vars(self) | {"means_": self.means_[::-1]}


@fails("learns", "argmin or argmax")
class PicksFarthest(Centroid):
    def nearest(self, X):
        return cdist(X, self.means_).argmax(axis=1)


@fails("labels", "self.classes_[codes]")
class PredictsIndices(Centroid):
    def predict(self, X):
        return self.nearest(X)


@fails("labels", "Labels may be text")
class NeedsNumbers(Centroid):
    def fit(self, X, y):
        return super().fit(X, y.astype(int))


@fails("labels", "none of the labels")
class CutsText(Centroid):
    def predict(self, X):
        labels = super().predict(X)
        return labels.astype("U4") if labels.dtype.kind == "U" else labels


@fails("scores", "negate a distance")
class ScoresDistances(Centroid):
    def decision_function(self, X):
        return cdist(X, self.means_)


@fails("scores", "order of classes_")
class ScoresBackwardsForTwo(Centroid):
    def decision_function(self, X):
        scores = -cdist(X, self.means_)
        return scores[:, 0] - scores[:, 1] if len(self.classes_) == 2 else scores


class Transposed:
    def transform(self, X):
        return super().transform(X).T


class NotFinite:
    def transform(self, X):
        return super().transform(X) / 0


class ScalesTheBatch:
    def transform(self, X):
        return super().transform(X) / np.abs(X).max()


class WritesInTransform:
    def transform(self, X):
        X -= self.mean_
        return X @ self.axes_.T


class IgnoresCount:
    def fit(self, X, y=None):
        asked, self.n_components = self.n_components, None
        super().fit(X)
        self.n_components = asked
        return self


class TwoScales:
    def fit_transform(self, X, y=None):
        return 2 * self.fit(X).transform(X)


class FalselyNested:
    nested = True

    def transform(self, X):
        return super().transform(X) / len(self.axes_)


class FalselyStateless:
    stateless = True


class LosesTheMean:
    def inverse_transform(self, X):
        return X @ np.linalg.pinv(self.axes_).T


class InvertsNothing:
    def inverse_transform(self, X):
        return np.hstack([X] * 2)


class WritesInInverse:
    def inverse_transform(self, X):
        rebuilt = X @ np.linalg.pinv(self.axes_).T + self.mean_
        X *= 2
        return rebuilt


class WrongImageShape:
    output_image_shape_ = (3, 3)


make_each(
    (Axes, Amuse),
    [
        (Transposed, "shapes", "a row for each row"),
        (NotFinite, "shapes", "finite"),
        (ScalesTheBatch, "batch", "never from the samples given to transform"),
        (WritesInTransform, "input", "transform wrote"),
        (IgnoresCount, "n_components", "Keep only the first"),
        (TwoScales, "fit_transform", "Make them agree"),
        (FalselyNested, "nested", "remove `nested = True`"),
        (FalselyStateless, "stateless", "other samples"),
        (LosesTheMean, "inverse", "add the mean back"),
        (InvertsNothing, "inverse", "wrong shape"),
        (WritesInInverse, "inverse", "wrote into"),
        (WrongImageShape, "image_shape", "(height, width)"),
    ],
)


@fails("nested", "True or False")
class NestedAsFunction(Axes):
    def nested(self):
        return True


@fails("stateless", "another seed")
class StatelessButRandom(Axes):
    stateless = True

    def fit(self, X, y=None):
        self.mean_ = 0
        self.axes_ = np.random.default_rng(self.random_state).normal(size=(self.n_components, X.shape[1]))
        return self


@fails("learns", "strongest components")
class KeepsWeakest(Axes):
    def fit(self, X, y=None):
        self.axes_ = super().fit(X).all_axes_[-self.n_components :]
        return self


@fails("labels", "Labels may be text")
class CountsLabels(Axes):
    def fit(self, X, y=None):
        self.sizes_ = np.bincount(y)
        return super().fit(X)


@fails("separates", "rotation")
class OnlyWhitens(Amuse):
    def fit(self, X, y=None):
        self.axes_ = super().fit(X).whitening_
        return self


@fails("separates", "rotation")
class WhitensSymmetrically(Amuse):
    def fit(self, X, y=None):
        super().fit(X)
        self.axes_ = (self.all_axes_[: self.n_components].T @ self.whitening_)[: self.n_components]
        return self


@fails("n_components", "Give __init__ an n_components")
class CannotBeSized(Amuse):
    n_components = None

    def __init__(self):
        pass


def hits(truth, estimate):
    return np.mean(truth == estimate)


def squared_error(truth, estimate):
    return np.mean((truth - estimate) ** 2)


def subtracts_in_place(truth, estimate):
    estimate -= truth
    return np.mean(estimate**2)


def holding(lock):
    return lambda truth, estimate: hits(truth, estimate) + lock.locked()


for name, check, advice, function, options in [
    ("per_sample", "shapes", "one float", lambda t, e: t == e, {}),
    ("no_return", "shapes", "one float", lambda t, e: None, {}),
    ("always_nan", "shapes", "NaN", lambda t, e: np.nan, {}),
    ("undeclared_need", "shapes", "`needs`", lambda t, e, *, peak: peak, {"on": "signals"}),
    ("noisy", "seed", "two scores", lambda t, e: hits(t, e) + np.random.rand() / 100, {}),
    ("in_place", "input", "wrote into estimate", subtracts_in_place, {"on": "signals", "best": "low"}),
    ("first_half", "batch", "reordered", lambda t, e: hits(t[:200], e[:200]), {}),
    ("locked", "pickle", "lock", holding(threading.Lock()), {}),
    ("arithmetic", "labels", "no arithmetic", squared_error, {"best": "low"}),
    ("only_ones", "labels", "given names", lambda t, e: np.sum((t == 1) & (e == 1)), {}),
    ("upside_down", "direction", 'best="high".', hits, {"best": "low"}),
    ("upside_down_signals", "direction", 'Write best="low"', squared_error, {"on": "signals"}),
    ("constant", "direction", "Compare estimate with truth", lambda t, e: 1.0, {}),
    ("percent", "unit", "from 0 to 1", lambda t, e: 100 * hits(t, e), {"unit": "%"}),
]:
    FAULTS[name] = ("metric", bakeoff.Metric(function, **options), check, advice)
