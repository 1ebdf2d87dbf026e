"""What a method may claim or offer. The runner takes each at its word, so a false one gives wrong scores."""

import math
from dataclasses import replace
from typing import get_args

import numpy as np
from sklearn.exceptions import NotFittedError

from bakeoff.picture import Picture, PictureKind
from bakeoff.registry.checks.subject import ROUNDING, SEED, Subject, differing, gap, matrix, transformed
from bakeoff.registry.checks.verdicts import Check, DoesNotApply, Fault


def _require(subject: Subject, claim: str) -> None:
    value = getattr(subject.new(), claim, False)
    if not isinstance(value, bool):
        raise Fault(f"{claim} is a {type(value).__name__}, which bakeoff ignores. Make it True or False.")
    if not (value and subject.is_repeatable):
        raise DoesNotApply


def is_nested(subject: Subject) -> None:
    _require(subject, "nested")
    if "n_components" not in subject.stage.method.parameters:
        raise Fault("It is nested, but has no n_components. Add that parameter, or remove `nested = True`.")
    widest = subject.problem.train.shape[1] if subject.kind == "separator" else max(subject.width, 4)
    wide, *narrower = (
        subject.answers(subject.fit(subject.new(subject.stage.with_components(k))))["transform"]
        for k in (widest, 1, 2, widest - 1)
    )
    for k, narrow in zip((1, 2, widest - 1), narrower, strict=True):
        if gap(wide[:, :k], narrow) > ROUNDING:
            raise Fault(
                f"A fit with n_components={k} is not the first columns of a fit with {widest}. "
                "Make it so (signs and scales too), or remove `nested = True`."
            )


def is_stateless(subject: Subject) -> None:
    _require(subject, "stateless")
    others = {
        "other samples": subject.fit(problem=subject.other_problem),
        "another seed": subject.fit(subject.new(seed=SEED + 1)),
        "no labels": subject.fit(problem=replace(subject.problem, labels=None)),
    }
    expected = subject.reference()
    for change, estimator in others.items():
        if differing(expected, subject.answers(estimator)):
            raise Fault(
                f"A fit with {change} changed its output, so sharing it between splits would give wrong "
                "scores. Remove `stateless = True`."
            )


def inverts(subject: Subject) -> None:
    train = subject.problem.train
    samples = train + np.linspace(0, 2, train.shape[1])  # off centre, so that a lost mean shows
    estimator = subject.fit(problem=replace(subject.problem, train=samples))
    if not hasattr(estimator, "inverse_transform"):
        raise DoesNotApply
    codes = transformed(estimator, samples)
    given = codes.copy()
    try:
        rebuilt = matrix("inverse_transform", estimator.inverse_transform(given), *samples.shape)
    except NotFittedError as error:  # how KernelPCA says that a parameter has turned it off
        raise DoesNotApply from error
    if not np.array_equal(given, codes):
        raise Fault("inverse_transform wrote into its input. Work on a copy.")
    # A lossy inverse is true if it gives samples with the same codes, or at least beats the mean.
    error_ratio = np.mean((rebuilt - samples) ** 2) / samples.var(axis=0).mean()
    if error_ratio > 0.8 and (np.ptp(codes) == 0 or gap(codes, transformed(estimator, rebuilt)) > 0.01):
        raise Fault(
            f"inverse_transform(transform(X)) has {error_ratio:.2g} times the squared error of X's mean. "
            "Undo each step of transform in reverse order, and add the mean back last."
        )


def gives_images(subject: Subject) -> None:
    estimator = subject.fit()
    if (shape := getattr(estimator, "output_image_shape_", None)) is None:
        raise DoesNotApply
    width = transformed(estimator, subject.problem.test).shape[1]
    if len(shape) < 2 or tuple(shape[2:]) not in ((), (3,)) or math.prod(shape) != width:
        raise Fault(f"output_image_shape_ is {shape}, but transform gives {width} columns. {_IMAGE_SHAPE}")


def draws(subject: Subject) -> None:
    estimator = subject.fit()
    if not hasattr(estimator, "pictures"):
        raise DoesNotApply
    for picture in estimator.pictures():
        if not isinstance(picture, Picture):
            raise Fault(f"pictures() holds a {type(picture).__name__}. {_PICTURES}")
        if picture.kind not in (kinds := get_args(PictureKind)):
            raise Fault(f"{picture.title!r} is of kind {picture.kind!r}. Choose from: {', '.join(kinds)}.")
        shape, width = np.shape(picture.values), subject.problem.train.shape[1]
        if picture.kind in ("samples", "components"):
            fits, wanted = shape[-1:] == (width,) and len(shape) <= 2, "(count, input columns)"
        elif picture.kind == "images":
            fits, wanted = len(shape) >= 3 and shape[3:] in ((), (3,)), "(count, height, width)"
        else:
            fits, wanted = len(shape) == 2, "a matrix"
        if not (fits and all(shape)):
            raise Fault(f"The {picture.kind} {picture.title!r} have the shape {shape}. Make them {wanted}.")


_IMAGE_SHAPE = "Set it to the (height, width) or (height, width, 3) of one output row."
_PICTURES = "pictures() must return a list of bakeoff.Picture."

TRANSFORMER_CLAIMS = (
    Check("nested", is_nested, "A nested method must accept any n_components from 1 up."),
    Check(
        "stateless", is_stateless, "A stateless method is fitted with y=None. Or remove `stateless = True`."
    ),
    Check("inverse", inverts, "inverse_transform must accept what transform returns. Or delete it."),
    Check("image_shape", gives_images, _IMAGE_SHAPE),
)
PICTURES = Check("pictures", draws, _PICTURES)
