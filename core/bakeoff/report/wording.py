"""The sentences around a table: verdicts, captions and remarks."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from bakeoff.errors import counted
from bakeoff.report.comparison import Comparison, Field
from bakeoff.report.outline import MetricInfo
from bakeoff.report.significance import LEVEL, MOST_ROWS_FOR_HOLM
from bakeoff.report.summary import Summary

_TESTS = {"t": "corrected resampled t-test", "mcnemar": "exact McNemar test"}
_MOST_NAMED = 4


def axis_text(axis: str, value: Any) -> str:
    if value is None:
        return "none" if axis in ("noise", "corrupt", "occlude") else "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return f"{text} dB" if axis == "noise" else text


def condition_text(condition: Mapping[str, Any], axes: Iterable[str]) -> str:
    named = (axis for axis in axes if axis in condition)
    return ", ".join(
        str(condition[axis]) if axis == "data" else f"{axis} {axis_text(axis, condition[axis])}"
        for axis in named
    )


def method_text(comparison: Comparison, row: Summary) -> str:
    """Such as `covpca (k=50) + svm`."""
    text = ""
    for axis in comparison.outline.method_axes:
        value = row.axes[axis]
        if axis in ("reducer", "separator", "classifier"):
            text += f" + {value}" if text else value
        elif value not in (None, "none") and len(set(comparison.values(axis)) - {None}) > 1:
            text += f" ({axis}={value})"
    return text


def metric_title(metric: MetricInfo) -> str:
    return f"{metric.name} ({metric.unit})" if metric.unit else metric.name


def decimals_for(metric: MetricInfo, values: Iterable[float | None]) -> int | None:
    """For all of a column. None asks for scientific notation."""
    if metric.unit in ("%", "dB"):
        return 2
    sizes = [abs(value) for value in values if value is not None and math.isfinite(value)]
    if all(size == round(size) for size in sizes) and (metric.best == "low" or max(sizes, default=0) != 1):
        return 0
    return 1 if max(sizes) > 2 else 4 if max(sizes) >= 0.01 else None


def score_text(metric: MetricInfo, value: float, decimals: int | None) -> str:
    shown = value * 100 if metric.unit == "%" else value
    return f"{shown:.2e}" if decimals is None else f"{shown:.{decimals}f}"


def p_text(p_value: float | None) -> str:
    return "" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def verdicts(comparison: Comparison) -> list[str]:
    """A sentence or two for each field that has a winner."""
    return [
        _verdict(comparison, field, field.best)
        for field in comparison.fields
        if field.best and field.best.mark
    ]


def _verdict(comparison: Comparison, field: Field, best: Summary) -> str:
    metric = comparison.outline.metrics[0]
    mean = best.means[metric.name]
    assert mean is not None
    unit = {"": "", "%": "%"}.get(metric.unit, f" {metric.unit}")
    score = score_text(metric, mean, decimals_for(metric, (row.means[metric.name] for row in field.rows)))
    where = condition_text(field.condition, comparison.varying)
    text = f"Best{f' for {where}' if where else ''}: {method_text(comparison, best)}, {metric.name} {score}{unit}."
    rivals = [row for row in field.rows if row is not best and comparison.merit(row) is not None]
    level = sum(bool(row.mark) for row in rivals)
    if not field.test:
        return text + (f" {counted(level, 'other')} scored as well." if level else "")
    if len(rivals) == 1:
        outcome = "cannot be told apart from it" if level else "is significantly worse"
        return f"{text} {method_text(comparison, rivals[0])} {outcome}."
    if not level:
        return f"{text} All {len(rivals):,} others are significantly worse."
    if level == len(rivals):
        return f"{text} None of the {len(rivals):,} others can be told apart from it."
    return f"{text} {level:,} of the {len(rivals):,} others cannot be told apart from it."


def cautions(comparison: Comparison) -> list[str]:
    """What a reader must know before trusting the verdicts."""
    tested = [field for field in comparison.fields if field.test]
    found = []
    if comparison.outline.picked_on_test and any(field.best for field in comparison.fields):
        found.append(
            "The winner's settings were picked on the test data, which flatters it; --tune is the fair way."
        )
    if "p_value" in comparison.outline.columns and any(
        not field.test and sum(comparison.merit(row) is not None for row in field.rows) > 1
        for field in comparison.fields
    ):
        needs = "a finite score on every split"
        if comparison.outline.rows[0].test != "t":
            needs = "accuracy as the first metric, or repeated splits"
        found.append(f"Where no test was made, the lead may be chance. A test needs {needs}.")
    if any(sum(bool(row.mark) for row in field.rows) > max(3, len(field.rows) / 3) for field in tested):
        more = "more --repeats" if tested[0].test == "t" else "repeated random splits"
        found.append(f"Many rows tie: {more} or fewer rows would tell more.")
    return found


def caption(comparison: Comparison, metrics: Iterable[MetricInfo], *, times: bool, marked: bool) -> str:
    """With {best} and {tied} where each format puts its marks."""
    outline = comparison.outline
    several = any(row.repeats > 1 for row in outline.rows)
    shown = ", ".join(map(metric_title, metrics))
    fixed = [
        axis
        for axis in comparison.axes
        if axis not in comparison.varying and comparison.rows[0].axes[axis] not in (None, "none")
    ]
    setting = condition_text(comparison.rows[0].axes, [axis for axis in fixed if axis != "train"])
    text = f"{shown}{', mean ± sd' if several else ''} over {outline.protocol}{f'; {setting}' if setting else ''}."
    text = text.replace("{", "{{").replace("}", "}}")
    if marked and any(row.mark for row in comparison.rows):
        text += " {best}: best" + (f" for each {' and '.join(each)}" if (each := _each(comparison)) else "")
        if test := next((field.test for field in comparison.fields if field.test), ""):
            largest = max(len(field.rows) for field in comparison.fields)
            correction = "Holm" if largest <= MOST_ROWS_FOR_HOLM else "Holm or Bonferroni"
            text += f"; {{tied}}: not distinguishable from it ({_TESTS[test]}, {correction} over all pairs, "
            text += f"p ≥ {LEVEL})"
        text += "."
    if times and outline.shared_times:
        text += " Times count shared stages in full."
    return text


def _each(comparison: Comparison) -> list[str]:
    conditions = ("data", *comparison.outline.condition_axes)
    return ["data set" if axis == "data" else axis for axis in conditions if axis in comparison.varying]


def remarks(comparison: Comparison) -> list[tuple[str, str, str]]:
    """(status, which rows, message) for each distinct message, failures first."""
    by_message = defaultdict(list)
    for row in sorted(comparison.rows, key=lambda row: row.status == "ok"):
        if row.message:
            by_message[row.status, row.message].append(row)
    return [(status, _rows_text(comparison, rows), message) for (status, message), rows in by_message.items()]


def _rows_text(comparison: Comparison, rows: list[Summary]) -> str:
    chosen = set(rows)
    for axis in comparison.varying:
        value = rows[0].axes[axis]
        if len(rows) > 1 and all((row.axes[axis] == value) == (row in chosen) for row in comparison.rows):
            return f"every row with {condition_text(rows[0].axes, [axis])}"
    names = []
    for row in rows[:_MOST_NAMED]:
        where = condition_text(
            row.axes, (a for a in comparison.varying if a not in comparison.outline.method_axes)
        )
        names.append(method_text(comparison, row) + (f" [{where}]" if where else ""))
    return ", ".join(names) + (f" and {len(rows) - _MOST_NAMED:,} more" if len(rows) > _MOST_NAMED else "")
