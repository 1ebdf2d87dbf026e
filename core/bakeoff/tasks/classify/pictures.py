"""What `classify` shows besides its scores."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from natsort import index_natsorted

from bakeoff.picture import Picture
from bakeoff.report import wording
from bakeoff.report.comparison import Comparison
from bakeoff.report.summary import Summary
from bakeoff.runner.runner import Runner
from bakeoff.tasks.classify.scoring import Answer, pooled

_MOST_MISTAKES = 24
_MOST_CLASSES = 200
_MOST_OF_METHODS = 16
_MOST_OF_ONE_METHOD = 3


def classify_pictures(
    comparison: Comparison, first_answers: Mapping[int, Sequence[Answer]], runner: Runner
) -> list[Picture]:
    """For each data set, under its first condition: the winner's mistakes, then the methods' own pictures."""
    pictures = []
    for data in comparison.values("data"):
        field = next((f for f in comparison.fields if f.condition["data"] == data and f.best), None)
        if field is None or field.best is None:
            continue
        where = wording.condition_text(field.condition, comparison.varying)
        suffix = f" ({where})" if where else ""
        name = wording.method_text(comparison, field.best) + suffix
        pictures += _mistakes(name, first_answers[field.best.index])
        ranked = [row for row in field.rows if comparison.merit(row) is not None]
        ranked.sort(key=lambda row: -(comparison.merit(row) or 0))
        pictures += [replace(p, title=p.title + suffix) for p in _of_methods(ranked, first_answers, runner)]
    return pictures


def _mistakes(name: str, answers: Sequence[Answer]) -> list[Picture]:
    samples = answers[0].case.samples
    dataset, classes = samples.dataset, [str(label) for label in samples.classes]
    rows = np.concatenate([case.test for case, _ in answers])
    truth, predicted = samples.codes[rows], pooled(answers, "labels")
    part = "first split" if len(answers) == 1 else "first repeat"
    pictures = []
    if len(classes) <= _MOST_CLASSES:
        counts = np.zeros((len(classes), len(classes)), np.int32)
        np.add.at(counts, (truth, predicted), 1)
        order = index_natsorted(classes)
        names = tuple(classes[i] for i in order)
        title = f"Confusion matrix of {name}, {part}"
        pictures.append(
            Picture(title, counts[np.ix_(order, order)], "heatmap", names, names, axes=("true", "predicted"))
        )
    wrong = np.flatnonzero(truth != predicted)
    if dataset.image_shape and len(wrong):
        shown = wrong[:_MOST_MISTAKES]
        images = dataset.samples[rows[shown]].reshape(-1, *dataset.image_shape).astype(np.float32)
        files = dataset.sample_names
        captions = tuple(
            f"{classes[truth[i]]} → {classes[predicted[i]]}" + (f"\n{files[rows[i]]}" if files else "")
            for i in shown
        )
        title = f"Misclassified by {name}, {part} ({len(shown)} of {len(wrong):,}; true → predicted)"
        pictures.append(Picture(title, images, "images", captions, full_scale=dataset.full_scale))
    return pictures


def _of_methods(
    ranked: Sequence[Summary], first_answers: Mapping[int, Sequence[Answer]], runner: Runner
) -> list[Picture]:
    """The best rows' first, each title once, and not too many variants of one method."""
    owners: dict[str, Summary] = {}
    for row in ranked:
        for id in first_answers[row.index][0].outcome.pictures:
            owners.setdefault(id, row)
    reducer_varies = len({row.axes["reducer"] for row in ranked}) > 1
    by_title: dict[str, Picture] = {}
    variants: dict[tuple[str, str], int] = defaultdict(int)
    for id, row in owners.items():
        picture = runner.picture(id)
        sort = picture.title.partition(":")[0], picture.title.rpartition(": ")[2]
        repeated = any(_look_alike(picture, other) for other in by_title.values())
        if picture.title not in by_title and variants[sort] < _MOST_OF_ONE_METHOD and not repeated:
            follows = reducer_varies and picture.title.startswith(f"{row.axes['classifier']}: ")
            by_title[picture.title] = replace(
                picture, title=f"{row.axes['reducer']} + " * follows + picture.title
            )
            variants[sort] += 1
        if len(by_title) == _MOST_OF_METHODS:
            break
    return list(by_title.values())


def _look_alike(one: Picture, other: Picture) -> bool:
    """Equal but for rounding, as when two solvers find the same axes."""
    if (one.kind, one.values.shape) != (other.kind, other.values.shape):
        return False
    if one.kind == "labels":
        return np.array_equal(one.values, other.values)
    return np.allclose(
        one.values, other.values, atol=1e-5 * np.abs(np.nan_to_num(one.values)).max(), equal_nan=True
    )
