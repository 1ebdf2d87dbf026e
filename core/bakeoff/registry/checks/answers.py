"""Whether an estimator's answers have the right form, and are any good."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from bakeoff.registry.checks import problems
from bakeoff.registry.checks.problems import Problem
from bakeoff.registry.checks.subject import SCORES, Subject, matrix, transformed
from bakeoff.registry.checks.verdicts import Check, DoesNotApply, Fault
from bakeoff.registry.stage import Stage

CHANCE = 1 / problems.CLASSES
ABOVE_CHANCE = 0.36  # four standard errors above it, and within reach of a single threshold
SEPARATED = 0.9  # the mixtures, whitened or not, stay below 0.8


def classifier_shapes(subject: Subject) -> None:
    for problem, classes in ((subject.problem, problems.CLASSES), (subject.problem.two_classes(), 2)):
        count = len(problem.test)
        for name, answer in subject.answers(subject.fit(problem=problem), problem.test).items():
            shapes: list[tuple[int, ...]] = [(count,)] if name == "predict" else [(count, classes)]
            shapes += [(count,)] * (name == "decision_function" and classes == 2)
            if answer.shape not in shapes:
                raise Fault(
                    f"{name} returned the shape {answer.shape} for {count} samples of {classes} classes. "
                    f"Return an array shaped {shapes[0]}."
                )
            if answer.dtype.kind == "f" and np.isnan(answer).any():
                raise Fault(f"{name} returned NaN. Look for a division by zero.")


def transformer_shapes(subject: Subject) -> None:
    estimator, problem = subject.fit(), subject.problem
    width = transformed(estimator, problem.train).shape[1]
    matrix("transform", estimator.transform(problem.test[:40].copy()), 40, width)


def fit_transform_agrees(subject: Subject) -> None:
    estimator, train = subject.new(), subject.problem.train
    if not hasattr(estimator, "fit_transform"):
        raise DoesNotApply
    at_once = matrix("fit_transform", estimator.fit_transform(*subject.arguments()), len(train))
    later = transformed(estimator, train)
    # Loosely, since some methods can only approximate in transform what they solve for in fit.
    if later.shape != at_once.shape or np.abs(later - at_once).mean() > 0.2 * at_once.std() + 1e-9:
        raise Fault(
            "fit_transform(X, y) differs from transform(X) after it, so training and test samples would not "
            "be comparable. Make them agree, or delete fit_transform."
        )


def heeds_n_components(subject: Subject) -> None:
    if "n_components" not in subject.stage.method.parameters:
        if subject.kind == "separator":
            raise Fault("A separator must be told how many sources to find. Give __init__ an n_components.")
        raise DoesNotApply
    narrow, wide = (
        transformed(subject.fit(subject.new(subject.stage.with_components(k))), subject.problem.test).shape[1]
        for k in (2, 3)
    )
    # A reducer's component may be several columns, as in two-dimensional PCA.
    if narrow > 2 and (narrow >= wide or subject.kind == "separator"):
        raise Fault(f"n_components=2 gave {narrow} columns. Keep only the first n_components.")


def _accuracy(subject: Subject, problem: Problem, stage: Stage | None = None) -> float:
    """Of a classifier, or of the nearest neighbour in a reducer's output."""
    estimator = subject.fit(subject.new(stage), problem)
    assert problem.labels is not None
    if subject.is_classifier:
        predicted = np.asarray(estimator.predict(problem.test.copy())).tolist()
        if strays := [label for label in predicted if label not in problem.labels.tolist()]:
            raise Fault(
                f"predict returned {strays[0]!r}, which is none of the labels {np.unique(problem.labels).tolist()}. "
                f"{_ENCODE}"
            )
        return float(np.mean(np.array(predicted) == problem.truth))
    train, test = transformed(estimator, problem.train), transformed(estimator, problem.test)
    scales = (1.0, np.where(train.std(axis=0) > 0, train.std(axis=0), 1))
    nearest = (cdist(test / scale, train / scale).argmin(axis=1) for scale in scales)
    return max(float(np.mean(problem.labels[rows] == problem.truth)) for rows in nearest)


def beats_chance(subject: Subject) -> None:
    accuracy = _accuracy(subject, subject.problem)
    usual = subject.stage.method.parameters.get("n_components")
    if (
        accuracy < ABOVE_CHANCE and type(usual) is int and usual > subject.width > 0
    ):  # random features need many
        accuracy = _accuracy(subject, subject.problem, subject.stage.with_components(usual))
    if accuracy < ABOVE_CHANCE:
        who, advice = (
            ("It", "Check that the best class wins (argmin or argmax?), and that fit learns from X and y.")
            if subject.is_classifier
            else ("The nearest neighbour in its output", "Keep the strongest components, not the weakest.")
        )
        raise Fault(
            f"{who} got {accuracy:.0%} of {problems.CLASSES} well-separated classes right; "
            f"guessing gets {CHANCE:.0%}. {advice}"
        )


def takes_any_labels(subject: Subject) -> None:
    try:
        learns = _accuracy(subject, subject.problem) >= ABOVE_CHANCE
    except Fault as fault:
        raise DoesNotApply from fault
    for names in (problems.NAMES, problems.NUMBERS):
        if _accuracy(subject, subject.problem.named(names)) < ABOVE_CHANCE and learns:
            raise Fault(f"It learns the labels 0, 1, 2..., but not {names.tolist()}. {_ENCODE}")


def scores_match_classes(subject: Subject) -> None:
    # Unsorted labels, which every classifier can take.
    order = np.argsort(problems.NUMBERS)
    for problem in (subject.problem.named(order), subject.problem.two_classes().named(np.array([1, 0]))):
        estimator = subject.fit(problem=problem)
        answers = subject.answers(estimator, problem.test)
        if len(answers) == 1:
            raise DoesNotApply
        classes = np.asarray(getattr(estimator, "classes_", np.unique(problem.truth)))
        for name in (name for name in SCORES if name in answers):
            scores = answers[name]
            best = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)
            if np.mean(classes[best] == answers["predict"]) < 0.75:
                raise Fault(
                    f"The highest score of {name} is often not the class that predict gives. Score the "
                    "likelier class higher (negate a distance), with columns in the order of classes_."
                )


def _worst_correlation(sources: NDArray[Any], outputs: NDArray[Any]) -> float:
    table = np.nan_to_num(np.abs(1 - cdist(sources.T, outputs.T, "correlation")))
    return float(table[linear_sum_assignment(table, maximize=True)].min())


def separates(subject: Subject) -> None:
    count = subject.problem.train.shape[1]
    stage = subject.stage.with_components(count) if subject.width else subject.stage
    best = 0.0
    for form in problems.WAVE_FORMS:
        problem = problems.mixtures(count, 0, form)
        outputs = transformed(subject.fit(subject.new(stage), problem), problem.test)
        if (best := max(best, _worst_correlation(problem.truth, outputs))) >= SEPARATED:
            return
    raise Fault(
        f"Of {count} mixed waves, the worst came back with correlation {best:.2f}; {SEPARATED} is easy. "
        "Check that transform applies both the whitening and the rotation, and that neither is transposed."
    )


_ENCODE = (
    "In fit use `self.classes_, codes = np.unique(y, return_inverse=True)`, "
    "and in predict return `self.classes_[codes]`."
)
_NEW_SAMPLES = "It must accept a float matrix as wide as the one that was fitted, with any number of rows."

CLASSIFIER_SHAPES = Check("shapes", classifier_shapes, _NEW_SAMPLES, essential=True)
TRANSFORMER_SHAPES = Check("shapes", transformer_shapes, _NEW_SAMPLES, essential=True)
TRANSFORMING = (
    Check("n_components", heeds_n_components, "Accept any count from 1 to the number of columns."),
    Check("fit_transform", fit_transform_agrees, "fit_transform must take (X, y), as fit does."),
)
LEARNING = (
    Check("learns", beats_chance, _NEW_SAMPLES),
    Check("labels", takes_any_labels, f"Labels may be text, or any whole numbers. {_ENCODE}"),
)
CLASS_SCORES = Check("scores", scores_match_classes, "classes_ must hold the label of each column of scores.")
SEPARATES = Check("separates", separates, _NEW_SAMPLES)
