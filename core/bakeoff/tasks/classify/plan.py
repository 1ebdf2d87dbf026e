"""`classify`: every combination on every split of every data set."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from bakeoff.picture import Picture
from bakeoff.report.comparison import Comparison
from bakeoff.report.outline import Outline, Row
from bakeoff.runner.runner import Runner
from bakeoff.runner.work import Outcome, Trial
from bakeoff.study.model import ClassifyStudy
from bakeoff.study.request import Request
from bakeoff.tasks.classify.damage import Damage, check_damage
from bakeoff.tasks.classify.field import Field
from bakeoff.tasks.classify.pictures import classify_pictures
from bakeoff.tasks.classify.protocol import Protocol, is_unbalanced
from bakeoff.tasks.classify.samples import Samples
from bakeoff.tasks.classify.scoring import Answer, Scoreboard, extras_for
from bakeoff.tasks.classify.splits import Split
from bakeoff.tasks.classify.trials import Case, ClassifyTask
from bakeoff.tasks.classify.tuning import Tuning
from bakeoff.tasks.metrics import scorers, with_those_in_files
from bakeoff.tasks.plan import Record, check_size, methods_in

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

_COLUMNS = (
    "reducer",
    "k",
    "components",
    "classifier",
    "train",
    *Damage._fields,
    "splits",
    "p_value",
    "predict_s",
)


class ClassifyPlan:
    def __init__(self, request: Request[ClassifyStudy]) -> None:
        self.study = study = request.study
        self.protocol = protocol = Protocol(study)
        self.field = Field(study, request.registry)
        self.scorers = scorers(study.metric, "labels", request.registry)
        self._check_size(protocol.fewest_splits)
        self.damages = [Damage(*levels) for levels in product(study.noise, study.corrupt, study.occlude)]
        self.datasets = protocol.read()
        if not self.scorers:
            names = ["accuracy", "errors", *["balanced_accuracy"] * any(map(is_unbalanced, self.datasets))]
            self.scorers = scorers(
                with_those_in_files(names, "labels", request.registry), "labels", request.registry
            )

        made = [[protocol.split(samples, size) for size in protocol.sizes] for samples in self.datasets]
        self._check_size(sum(len(splits) for by_size in made for splits in by_size))
        self.field.expand(tune=study.tune)
        self.methods = methods_in(self.field.chains) | {scorer.method for scorer in self.scorers}
        self.cases: list[Case] = []
        self.first_rows: list[dict[int, int]] = []  # for each case, by probe: the row of the first entrant
        rows: list[Row] = []
        summary = []
        for samples, by_size in zip(self.datasets, made, strict=True):
            check_damage(samples.dataset, self.damages)
            summary += protocol.describe(samples, by_size)
            for size, splits in zip(protocol.sizes, by_size, strict=True):
                self._add(samples, size, splits, rows)
        self.tuning = Tuning(self.field, self.cases, protocol.folds, self.scorers[0], study.seed)
        if any(samples.dataset.sample_names and samples.dataset.image_shape for samples in self.datasets):
            summary += request.hints
        if study.tune and not self.tuning.tried:
            summary.append("There is nothing to tune. List values, as in -k 10,50 or NAME:parameter=1,10.")

        repeats = rows[0].repeats
        self.outline = Outline(
            task=study.task,
            name=request.name,
            method_axes=("reducer", "k", "classifier"),
            condition_axes=("train", *Damage._fields),
            columns=(*_COLUMNS, *["chosen"] * study.tune),
            # Over repeats, a grid of errors says nothing that accuracy has not.
            metrics=tuple(
                s.info(bool(study.metric) or s.name != "errors" or repeats == 1) for s in self.scorers
            ),
            rows=tuple(rows),
            summary=tuple(summary),
            protocol=protocol.phrase(repeats)
            + self._damage_phrase()
            + ", tuned within each" * bool(self.tuning.tried),
            picked_on_test=self.field.repeats_a_method or (self.field.has_grid and not study.tune),
            shared_times=not request.execution.no_share and len(self.field.chains) > 1,
        )

    def _check_size(self, splits: int) -> None:
        study = self.study
        levels = len(study.noise) * len(study.corrupt) * len(study.occlude)
        inner = self.protocol.folds * (levels if study.damage == "all" else 1)
        check_size(splits * self.field.size * (inner if study.tune and self.field.has_grid else levels))

    def _damage_phrase(self) -> str:
        damaged = "all samples" if self.study.damage == "all" else "test samples"
        return f", {damaged} damaged" if any(damage.harms for damage in self.damages) else ""

    def _add(self, samples: Samples, size: float | None, splits: list[Split], rows: list[Row]) -> None:
        """The rows and the cases of one data set at one training size."""
        folds = Counter(split.repeat for split in splits)
        single = len(splits) == 1 or self.protocol.way == "loo"
        test = ("mcnemar" if self.scorers[0].name == "accuracy" else "") if single else "t"
        tested = float(np.mean([len(split.test) for split in splits]))
        given = [len(split.given_train) for split in splits if split.given_train is not None]
        planned = Row(
            {}, len(folds), len(splits), test, tested, float(np.mean(given or len(samples) - tested))
        )
        first_rows = {}
        for probe, damage in enumerate(self.damages):
            first_rows[probe] = len(rows)
            condition = {"data": samples.dataset.name, "train": size, **damage._asdict()}
            rows += [replace(planned, axes=condition | entrant.axes) for entrant in self.field.entrants]

        # With clean training samples, one fit serves every level of damage.
        fits = [(Damage(), first_rows)]
        if self.study.damage == "all":
            fits = [(self.damages[probe], {probe: row}) for probe, row in first_rows.items()]
        source = f"{samples.dataset.name} {samples.dataset.image_shape}"
        for split, (damage, served) in product(splits, fits):
            place = f"{source} {self.protocol.way} {size} {split.repeat} {split.fold} {damage}"
            self.cases.append(Case(samples, split, place, folds[split.repeat], damage))
            self.first_rows.append(served)

    def data_hashes(self) -> Mapping[str, str]:
        return {samples.dataset.name: samples.hash for samples in self.datasets}

    def carry_out(self, runner: Runner, record: Record) -> None:
        board = Scoreboard(self.outline.rows, self.scorers, record, debug=runner.execution.debug)
        self.first_answers = board.first_answers
        self.tuning.run(runner)
        entrant_of = {
            chain: i for i, entrant in enumerate(self.field.entrants) for chain in entrant.candidates
        }
        self.chosen: dict[int, Counter[int]] = {}
        trials, notes = [], {}
        for case, served in enumerate(self.first_rows):
            for number, entrant in enumerate(self.field.entrants):
                chain, note = self.tuning.choose(case, entrant)
                for probe, first_row in served.items():
                    if chain is None:
                        board.add(first_row + number, Answer(self.cases[case], note))
                        continue
                    trials.append(Trial(case, chain, probe))
                    if note.facts:
                        notes[trials[-1]] = note
                        self.chosen.setdefault(first_row + number, Counter())[chain] += 1

        def report(trial: Trial, outcome: Outcome) -> None:
            if note := notes.get(trial):
                outcome = replace(
                    outcome, messages=outcome.messages + note.messages, facts={**outcome.facts, **note.facts}
                )
            row = self.first_rows[trial.case][trial.probe] + entrant_of[trial.chain]
            board.add(row, Answer(self.cases[trial.case], outcome))

        task = ClassifyTask(self.cases, self.damages, self.study.seed, extras_for(self.scorers))
        runner.run(task, self.field.chains, trials, report)

    def pictures(self, comparison: Comparison, runner: Runner) -> list[Picture]:
        return classify_pictures(comparison, self.first_answers, runner)

    def files(self, comparison: Comparison) -> dict[str, bytes]:
        return {}

    def refit(self, row: int) -> "Pipeline":
        """A row's methods on all its data, undamaged; if tuned, with the settings that most splits chose."""
        from bakeoff.tasks.classify.pipeline import fit_pipeline

        entrant = self.field.entrants[row % len(self.field.entrants)]
        chain = self.chosen[row].most_common(1)[0][0] if row in self.chosen else entrant.candidates[0]
        samples = next(s for s in self.datasets if s.dataset.name == self.outline.rows[row].axes["data"])
        return fit_pipeline(samples, self.field.chains[chain], self.study.seed)
