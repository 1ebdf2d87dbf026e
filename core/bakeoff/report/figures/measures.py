"""What a figure plots of a row: a metric in its displayed unit, or the time."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bakeoff.errors import counted
from bakeoff.report import wording
from bakeoff.report.comparison import Comparison, Field
from bakeoff.report.outline import MetricInfo
from bakeoff.report.summary import Summary

NAMING_AXES = ("classifier", "separator", "reducer")
_EXACT_DB = 250  # an error this small is rounding, and would flatten every other curve
_LARGEST = 1e150  # that an axis can span


@dataclass(frozen=True)
class Measure:
    metric: MetricInfo | None  # None for the time to fit

    @property
    def name(self) -> str:
        return self.metric.name if self.metric else "fit time"

    @property
    def title(self) -> str:
        return wording.metric_title(self.metric) if self.metric else "fit time (s)"

    def mean(self, row: Summary) -> float:
        """NaN where there is nothing to plot."""
        return self._shown(row.means[self.name] if self.metric else row.fit_s if row.status == "ok" else None)

    def spread(self, row: Summary) -> float:
        return self._shown(row.spreads[self.name] if self.metric else None)

    def _shown(self, value: float | None) -> float:
        unit = self.metric.unit if self.metric else "s"
        if value is None or not abs(value) < (_EXACT_DB if unit == "dB" else _LARGEST):
            return math.nan
        return value * 100 if unit == "%" else value

    def omissions(self, rows: Iterable[Summary]) -> str:
        missing = sum(math.isnan(self.mean(row)) for row in rows)
        exact = ", or exact to rounding" * bool(self.metric and self.metric.unit == "dB")
        return f" Left out: {counted(missing, 'row')} with no finite {self.name}{exact}." * bool(missing)


def first_measure(comparison: Comparison) -> Measure:
    return Measure(comparison.outline.metrics[0])


def ranked(comparison: Comparison, rows: Iterable[Summary]) -> list[Summary]:
    """Those that have a score, best first."""
    merits = {row: merit for row in rows if (merit := comparison.merit(row)) is not None}
    return sorted(merits, key=lambda row: -merits[row])


def leading_fields(comparison: Comparison) -> Iterator[Field]:
    """For each data set, the first condition that has a score."""
    seen = set()
    for field in comparison.fields:
        if field.best and field.condition["data"] not in seen:
            seen.add(field.condition["data"])
            yield field


def place_of(comparison: Comparison, field: Field) -> str:
    """To end a title with."""
    where = wording.condition_text(field.condition, comparison.varying)
    return f" ({where})" if where else ""
