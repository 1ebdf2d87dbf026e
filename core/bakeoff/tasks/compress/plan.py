"""`compress`: every reducer at every ratio and unit, on each class of images."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
from numpy.typing import NDArray

from bakeoff.data import Dataset, encode_png, read_images
from bakeoff.errors import InputError, counted
from bakeoff.picture import Picture
from bakeoff.registry.fingerprint import digest
from bakeoff.registry.specs import parse_specs
from bakeoff.registry.stage import Chain, label, with_components
from bakeoff.report import wording
from bakeoff.report.comparison import Comparison
from bakeoff.report.outline import Measurement, Outline, Row
from bakeoff.runner.runner import Runner
from bakeoff.runner.work import Outcome, Trial
from bakeoff.study.model import TRANSFORMERS, CompressStudy
from bakeoff.study.request import Request
from bakeoff.tasks.compress.trials import CANNOT_REBUILD, SHOWN, Case, CompressTask
from bakeoff.tasks.metrics import scorers, with_those_in_files
from bakeoff.tasks.plan import (
    Record,
    check_size,
    distinct_slugs,
    distinctly_named,
    methods_in,
    spread_over,
    without_none,
)
from bakeoff.tasks.signal_scores import measurement, score_marks

_MOST_ACROSS = 7
_MOST_PICTURES = 8


class CompressPlan:
    def __init__(self, request: Request[CompressStudy]) -> None:
        self.study = study = request.study
        if study.ratio and study.k:
            raise InputError("Give --ratio or -k, not both.")
        specs = parse_specs(study.reducer, TRANSFORMERS, request.registry)
        names = study.metric or with_those_in_files(["psnr", "snr"], "signals", request.registry)
        self.scorers = scorers(names, "signals", request.registry)
        self.sizes = [(ratio, None) for ratio in study.ratio] or [(None, k) for k in study.k]
        self.datasets = distinctly_named(
            [read_images(source, study.reading()) for source in study.data], study.data
        )
        classes = [_classes(dataset) for dataset in self.datasets]
        check_size(
            sum(map(len, classes)) * max(1, len(study.unit)) * len(self.sizes) * sum(s.size for s in specs)
        )

        self.reducers = list({label(chain): chain for spec in specs for chain in spec.chains()}.values())
        self.methods = methods_in(self.reducers) | {scorer.method for scorer in self.scorers}
        self.cases: list[Case] = []
        self.chains: list[Chain] = []
        self.served: dict[Trial, list[tuple[int, int]]] = defaultdict(list)  # rows and repeats
        self.skipped: list[Measurement] = []
        self._chain_numbers: dict[tuple[str, float | None], int] = {}
        self.rebuilt: dict[int, NDArray[np.float32]] = {}  # by row
        self.originals: dict[str, NDArray[np.float64]] = {}  # by data set
        rows: list[Row] = []
        summary: list[str] = []
        for dataset, members in zip(self.datasets, classes, strict=True):
            shape = dataset.image_shape or ()
            counts = f"{counted(len(dataset.samples), 'image')} of {shape[1]}×{shape[0]}"
            summary += [
                f"{dataset.name}: {counts} in {counted(len(members), 'class', 'classes')}.",
                *dataset.notes,
            ]
            # One image alone has no principal axes among images, only among its own columns.
            for unit in study.unit or ["image" if min(map(len, members.values())) > 1 else "column"]:
                cases = [
                    Case(dataset, name, index, unit, not i) for i, (name, index) in enumerate(members.items())
                ]
                self.originals[dataset.name] = cases[0].images()[:SHOWN]
                rows += self._rows(cases, len(rows))
                self.cases += cases

        repeats = {row.repeats for row in rows}
        self.outline = Outline(
            task=study.task,
            name=request.name,
            method_axes=("reducer",),
            condition_axes=("unit", "k" if study.k else "ratio"),
            columns=("reducer", "unit", "ratio", *["k"] * bool(study.k), "components", "stored"),
            metrics=tuple(scorer.info() for scorer in self.scorers),
            rows=tuple(rows),
            summary=tuple(summary),
            protocol=counted(repeats.pop(), "class", "classes")
            if len(repeats) == 1
            else "each set's classes",
            counts="class",
        )

    def _rows(self, cases: list[Case], first_row: int) -> Iterator[Row]:
        sized = [
            (size, chain) for size, chain in product(self.sizes, self.reducers) if with_components(chain, 1)
        ]
        fixed = [((None, None), chain) for chain in self.reducers if not with_components(chain, 1)]
        for row, ((ratio, k), chain) in enumerate([*sized, *fixed], first_row):
            axes = {
                "data": cases[0].dataset.name,
                "reducer": label(chain),
                "unit": cases[0].unit,
                "ratio": ratio,
                "k": k,
            }
            yield Row(axes, len(cases), len(cases))
            for repeat, case in enumerate(cases):
                if not all(
                    hasattr(stage.method.target, "inverse_transform") for stage in without_none(chain)
                ):
                    self.skipped.append(Measurement(row, repeat, "skipped", 0, (CANNOT_REBUILD,)))
                elif case.shape[0] < 2:
                    reason = f"class {case.label} is a single {case.unit}: choose another --unit"
                    self.skipped.append(Measurement(row, repeat, "skipped", 0, (reason,)))
                else:
                    number = self._chain(chain, case.components(ratio, k) if ratio or k else None)
                    self.served[Trial(len(self.cases) + repeat, number)].append((row, repeat))

    def _chain(self, chain: Chain, components: float | None) -> int:
        key = label(chain), components
        if key not in self._chain_numbers:
            self._chain_numbers[key] = len(self.chains)
            self.chains.append(without_none((components and with_components(chain, components)) or chain))
        return self._chain_numbers[key]

    def data_hashes(self) -> Mapping[str, str]:
        return {dataset.name: digest(dataset.samples, dataset.labels) for dataset in self.datasets}

    def carry_out(self, runner: Runner, record: Record) -> None:
        for skipped in self.skipped:
            record(skipped)

        def report(trial: Trial, outcome: Outcome) -> None:
            for row, repeat in self.served[trial]:
                record(measurement(row, repeat, outcome, self.scorers))
                if repeat == 0 and "images" in outcome.arrays:
                    self.rebuilt[row] = outcome.arrays["images"]

        marks = score_marks(self.scorers, runner.code) if runner.store else frozenset()
        runner.run(
            CompressTask(self.cases, self.scorers, self.study.seed, marks),
            self.chains,
            list(self.served),
            report,
        )

    def _full_scale(self, data: str) -> float | None:
        return next(dataset.full_scale for dataset in self.datasets if dataset.name == data)

    def pictures(self, comparison: Comparison, runner: Runner) -> list[Picture]:
        """For each unit, a line for each reducer: the first image, then its reconstruction at each size."""
        size = comparison.outline.condition_axes[-1]
        lines: dict[tuple[str, str], dict[str, list]] = defaultdict(lambda: defaultdict(list))
        for row in comparison.rows:
            if row.index in self.rebuilt:
                lines[row.axes["data"], row.axes["unit"]][row.axes["reducer"]].append(row)
        pictures = []
        for (data, unit), by_reducer in list(lines.items())[:_MOST_PICTURES]:
            images, captions = [], []
            across = min(_MOST_ACROSS, max(map(len, by_reducer.values())))
            for reducer, rows in list(by_reducer.items())[:_MOST_PICTURES]:
                shown = spread_over(rows, across)
                blanks = across - len(shown)
                original = self.originals[data][0]
                images += [
                    original,
                    *(self.rebuilt[row.index][0] for row in shown),
                    *[original * np.nan] * blanks,
                ]
                named = (f"{reducer}\n{wording.condition_text(row.axes, [size])}" for row in shown)
                captions += ["original", *named, *[""] * blanks]
            title = f"{data} by {unit}: the first image and its reconstructions"
            values = np.array(images, np.float32)
            pictures.append(
                Picture(
                    title,
                    values,
                    "images",
                    tuple(captions),
                    full_scale=self._full_scale(data),
                    per_line=across + 1,
                )
            )
        return pictures

    def files(self, comparison: Comparison) -> dict[str, bytes]:
        """For each row, the first originals above their reconstructions."""
        rows = [row for row in comparison.rows if row.index in self.rebuilt]
        axes = [axis for axis in comparison.axes if axis != "data" or axis in comparison.varying]
        names = distinct_slugs(
            "-".join(str(row.axes[axis]) for axis in axes if row.axes[axis]) for row in rows
        )
        files = {}
        for row, name in zip(rows, names, strict=True):
            sheet = np.vstack(
                [np.hstack([*self.originals[row.axes["data"]]]), np.hstack([*self.rebuilt[row.index]])]
            )
            files[f"reconstructions/{name}.png"] = encode_png(sheet, self._full_scale(row.axes["data"]) or 1)
        return files


def _classes(dataset: Dataset) -> dict[str, NDArray[np.intp]]:
    if dataset.image_shape is None:
        raise InputError(
            f"compress needs images. If the rows of {dataset.name} are images, give --image-size WxH."
        )
    return {
        str(name): np.flatnonzero(dataset.labels == name) for name in dict.fromkeys(dataset.labels.tolist())
    }
