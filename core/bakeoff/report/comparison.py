"""One comparison's rows, with the best of each field marked and tested."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bakeoff.picture import Picture
from bakeoff.report.outline import Measurement, Outline
from bakeoff.report.significance import LEVEL, CorrectedT, PairTest, against_best, mcnemar
from bakeoff.report.summary import Summary, summarise


@dataclass(frozen=True)
class Field:
    """The rows that compete: one data set under one condition."""

    condition: dict[str, Any]  # `data` included
    rows: list[Summary]
    best: Summary | None
    test: str  # that was made: one of `Row.test`, or ""


class Comparison:
    def __init__(
        self, outline: Outline, measurements: Iterable[Measurement], pictures: Sequence[Picture] = ()
    ):
        self.outline = outline
        self.pictures = pictures
        self._values: dict[str, list[Any]] = {}
        self.measured: list[list[Measurement]] = [[] for _ in outline.rows]
        for measurement in sorted(measurements, key=lambda m: m.repeat):
            self.measured[measurement.row].append(measurement)
        self.rows = [summarise(i, row, self.measured[i], outline) for i, row in enumerate(outline.rows)]

        names = ("data", *outline.condition_axes)
        competing = defaultdict(list)
        for row in self.rows:
            competing[tuple(row.axes[name] for name in names)].append(row)
        self.fields = [
            self._judge(dict(zip(names, key, strict=True)), rows) for key, rows in competing.items()
        ]

    @property
    def axes(self) -> tuple[str, ...]:
        return ("data", *self.outline.condition_axes, *self.outline.method_axes)

    @cached_property
    def varying(self) -> tuple[str, ...]:
        """The axes that have more than one value."""
        return tuple(axis for axis in self.axes if len(self.values(axis)) > 1)

    def values(self, axis: str) -> list[Any]:
        if axis not in self._values:
            self._values[axis] = list(dict.fromkeys(row.axes[axis] for row in self.rows))
        return self._values[axis]

    def merit(self, row: Summary) -> float | None:
        """The first metric's mean, signed so that more is better, and rounded so that rounding decides nothing."""
        metric = self.outline.metrics[0]
        mean = row.means[metric.name]
        return None if mean is None else float(f"{mean:.10g}") * (1 if metric.best == "high" else -1)

    def _judge(self, condition: dict[str, Any], rows: list[Summary]) -> Field:
        merits = {row: merit for row in rows if (merit := self.merit(row)) is not None}
        if not merits:
            return Field(condition, rows, None, "")
        best = max(merits, key=merits.__getitem__)
        ranked = list(merits)
        test = self._test(ranked, best) if len(ranked) > 1 else ""
        for row in ranked if sum(row.status != "skipped" for row in rows) > 1 else ():
            # With no test to say more, a lead too small to print is no lead.
            if math.isclose(merits[row], merits[best], rel_tol=0 if test else 5e-5):
                row.mark = "best"
            elif row.p_value is not None and row.p_value >= LEVEL:
                row.mark = "tied"
        return Field(condition, rows, best, test)

    def _test(self, ranked: list[Summary], best: Summary) -> str:
        planned, metric = self.outline.rows[best.index], self.outline.metrics[0]
        test: PairTest
        if planned.test == "mcnemar":
            results, test = np.array([self.measured[row.index][0].hits for row in ranked]), mcnemar
        elif planned.test == "t":
            scores = [
                [
                    score
                    for m in self.measured[row.index]
                    for score in m.fold_scores or [m.scores[metric.name]]
                ]
                for row in ranked
            ]
            results = np.array(scores, dtype=float)
            if not np.isfinite(results).all():
                return ""
            is_count = metric.unit != "%" and results.max() > 1 and (results == results.round()).all()
            test = CorrectedT(planned.tested / planned.trained, 1 if is_count else 1 / planned.tested)
        else:
            return ""
        for row, p_value in zip(ranked, against_best(results, ranked.index(best), test), strict=True):
            row.p_value = None if row is best else float(p_value)
        return planned.test

    def records(self) -> list[dict[str, Any]]:
        """The flat rows of `csv` and `json`."""
        outline = self.outline
        records = []
        for row in self.rows:
            known = {
                **row.facts,
                **row.axes,
                "splits": row.splits,
                "p_value": row.p_value,
                "predict_s": row.predict_s,
            }
            record = {"data": row.axes["data"]} | {name: known.get(name) for name in outline.columns}
            if chosen := row.facts.get("chosen"):
                record["chosen"] = "; ".join(chosen)
            for metric in outline.metrics:
                record |= {metric.name: row.means[metric.name], f"{metric.name}_sd": row.spreads[metric.name]}
            records.append(
                record | {"fit_s": row.fit_s, "status": row.status, "message": row.message or None}
            )
        return records
