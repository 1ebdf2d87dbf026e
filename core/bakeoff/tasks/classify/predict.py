"""`predict`: one combination, trained on all the labelled data, labels new samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.data import read_alike, read_dataset
from bakeoff.errors import InputError, counted
from bakeoff.registry.specs import only_chain
from bakeoff.report.listing import Listing
from bakeoff.runner.runner import Runner
from bakeoff.study.model import PredictStudy
from bakeoff.study.request import Request
from bakeoff.tasks.classify.damage import Damage
from bakeoff.tasks.classify.field import Field
from bakeoff.tasks.classify.protocol import check_learnable, with_test_set
from bakeoff.tasks.classify.splits import Split
from bakeoff.tasks.classify.trials import Case, ClassifyTask

_ALTERNATIVES = ("second", "third")


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Listing):
    """A row for each new sample: its label, and the nearest alternatives. A higher score is likelier."""

    @property
    def labels(self) -> list[Any]:
        return [row["label"] for row in self.rows]


def predict(request: Request[PredictStudy], runner: Runner) -> Predictions:
    study, options = request.study, request.study.reading()
    if study.fit is None:
        raise InputError("predict needs --fit DATA, the labelled data to train on.")
    field = Field(study, request.registry)
    only_chain(field.reducers, "reducer")
    only_chain(field.classifiers, "classifier")
    if field.size > 1:
        raise InputError("predict takes one value for -k.")
    field.expand(tune=False)
    train = read_dataset(study.fit, options)
    check_learnable(train, study)
    new = read_alike(study.data, train, options, labelled=False)
    samples = with_test_set(train, new, study)

    case = Case(samples, Split(np.arange(len(train.samples), len(samples))), "")
    task = ClassifyTask([case], [Damage()], study.seed, frozenset({"scores"}))
    outcome = runner.run_one(task, field.chains[0])

    classes, scores = samples.classes.tolist(), outcome.arrays.get("scores")
    rows = []
    for number, code in enumerate(outcome.arrays["labels"].tolist()):
        row = {"sample": new.sample_names[number] if new.sample_names else number + 1, "label": classes[code]}
        if scores is not None:
            row["score"] = float(scores[number, code])
            others = (other for other in np.argsort(-scores[number], kind="stable") if other != code)
            for name, other in zip(_ALTERNATIVES, others, strict=False):
                row |= {name: classes[other], f"{name}_score": float(scores[number, other])}
        rows.append(row)
    axes = field.entrants[0].axes
    trained = f"{counted(len(train.samples), 'sample')} of {train.name} in {counted(len(classes), 'class', 'classes')}"
    summary = (f"{axes['reducer']} + {axes['classifier']}, trained on {trained}.", *samples.dataset.notes)
    return Predictions(rows, (*summary, *outcome.messages))
