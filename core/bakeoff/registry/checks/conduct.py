"""How every estimator must behave, whatever it computes."""

import copy
import pickle
import sys
from typing import Any

import cloudpickle
import joblib
import numpy as np
from sklearn.base import clone

from bakeoff.registry.checks.subject import ROUNDING, Subject, differing
from bakeoff.registry.checks.verdicts import Check, DoesNotApply, Fault

ITERATIVE = 0.02  # a transform that iterates, as NMF's does, stops when its whole batch is near enough


def fits(subject: Subject) -> None:
    estimator = subject.new()
    returned = estimator.fit(*subject.arguments())
    if returned is not estimator:
        raise Fault(f"fit returned {type(returned).__name__}, not the estimator. End it with `return self`.")


def repeats(subject: Subject) -> None:
    estimator = subject.fit()
    first = subject.answers(estimator)
    if name := differing(first, subject.answers(estimator)):
        raise Fault(
            f"{name} gave two answers for the same samples. Draw random numbers only in fit, from "
            f"random_state, and store nothing in {name}."
        )
    if not subject.is_repeatable:
        how = (
            "Draw every random number from np.random.default_rng(self.random_state), made in fit, and pass "
            "random_state on to any estimator inside."
            if "random_state" in subject.stage.method.parameters
            else "Give __init__ a random_state parameter, and draw every random number from it."
        )
        raise Fault(f"Two fits on the same data, with the same seed, gave different answers. {how}")
    subject.fit(problem=subject.other_problem)
    if differing(first, subject.answers(estimator)) or differing(first, subject.answers(subject.fit())):
        raise Fault(
            "Fitting another instance changed this one's answers. Keep what fit learns on self, "
            "not in the class, a global or a default argument."
        )


def leaves_input(subject: Subject) -> None:
    estimator = subject.new()

    def call(name: str, *arguments: Any) -> Any:
        before = copy.deepcopy(arguments)
        returned = getattr(estimator, name)(*arguments)
        for what, old, new in zip("Xy", before, arguments, strict=False):
            if joblib.hash(old) != joblib.hash(new):
                raise Fault(
                    f"{name} wrote into its input {what}. Work on a copy: `X = X - mean`, not `X -= mean`."
                )
        return returned

    call("fit", *subject.arguments())
    for name in subject.outputs(estimator):
        call(name, subject.problem.probes)
    if not subject.is_classifier and hasattr(estimator, "fit_transform"):
        call("fit_transform", *subject.arguments())


def ignores_batch(subject: Subject) -> None:
    estimator, probes = subject.fit(), subject.problem.probes
    together = subject.answers(estimator)
    if differing(together, subject.answers(estimator)):
        raise DoesNotApply
    iterates = subject.kind == "reducer" and {"tol", "max_iter"} & set(subject.stage.method.parameters)
    tolerance = ITERATIVE if iterates else ROUNDING
    batches = {
        "in reverse order": [np.arange(len(probes))[::-1]],
        "in a smaller batch": [np.argsort(probes[:, 0])[: len(probes) // 4]],
        "alone": list(np.arange(0, len(probes), 15)[:, None]),
    }
    for how, selections in batches.items():
        apart = copy.deepcopy(together)
        for rows in selections:
            for name, answer in subject.answers(estimator, probes[rows]).items():
                if answer.shape != (expected := together[name][rows].shape):
                    raise Fault(
                        f"{name} returned the shape {answer.shape}, not {expected}, for samples {how}. "
                        "Return a row for each sample, also when there is only one."
                    )
                apart[name][rows] = answer
        if wrong := differing(together, apart, tolerance):
            raise Fault(
                f"{wrong} gave a sample another answer {how}. Learn means, scales and all else in fit, "
                f"never from the samples given to {wrong}."
            )


def clones(subject: Subject) -> None:
    estimator = subject.new()
    twin = clone(estimator, safe=False)
    if hasattr(estimator, "get_params"):
        before = {name: repr(value) for name, value in estimator.get_params(deep=False).items()}
        after = subject.fit(estimator).get_params(deep=False)
        if changed := [name for name in before if repr(after[name]) != before[name]]:
            raise Fault(
                f"fit changed the parameter {changed[0]}. Leave it as given, and store the new value as "
                f"self.{changed[0]}_."
            )
    if differing(subject.reference(), subject.answers(subject.fit(twin))):
        raise Fault(f"A clone gave other answers than the original. {_ONLY_STORE}")


def _is_importable(cls: type) -> bool:
    return getattr(sys.modules.get(cls.__module__), cls.__qualname__, None) is cls


def pickles(subject: Subject) -> None:
    estimator = subject.fit()
    # A class that was passed as an object may live in a test function, where only cloudpickle finds it.
    by_value = subject.stage.method.origin is None and not _is_importable(type(estimator))
    restored = pickle.loads((cloudpickle if by_value else pickle).dumps(estimator))
    before = subject.answers(estimator)
    if differing(before, subject.answers(restored)) and subject.is_repeatable:
        raise Fault("The answers changed after pickling. Let __getstate__ keep all that fit learnt.")


_ONLY_STORE = "Let __init__ only store each argument, unchanged, under its own name."

FIT = Check(
    "fit",
    fits,
    "__init__ only stores; fit(X, y) takes a float matrix, a sample in each row, and labels or None.",
    essential=True,
)
CONDUCT = (
    Check("seed", repeats, "It must be possible to fit several instances, on different data."),
    Check("input", leaves_input, "Each function must accept a float matrix with a sample in each row."),
    Check("batch", ignores_batch, "Accept any number of samples, even one."),
    Check("clone", clones, _ONLY_STORE),
    Check(
        "pickle",
        pickles,
        "Define the class at the top of its module, and keep no lambda, open file or lock on self.",
    ),
)
