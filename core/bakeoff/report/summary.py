"""One row's measurements, boiled down."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bakeoff.errors import counted
from bakeoff.report.outline import Measurement, Outline, Row

_MOST_MESSAGES = 3
_NUMBER = re.compile(r"\d+(\.\d+)?(e[+-]?\d+)?")


@dataclass(slots=True, eq=False)
class Summary:
    """A row of the results. It has scores only if all its splits finished: a partial mean is never shown."""

    index: int
    axes: Mapping[str, Any]
    status: str
    message: str
    splits: int
    means: Mapping[str, float | None]
    spreads: Mapping[str, float | None]  # standard deviations over the repeats
    facts: Mapping[str, Any]
    fit_s: float | None  # for one split
    predict_s: float | None
    p_value: float | None = None
    mark: str = ""  # "best", or "tied": not distinguishable from the best


def summarise(index: int, row: Row, measured: Sequence[Measurement], outline: Outline) -> Summary:
    statuses = {measurement.status for measurement in measured}
    splits = sum(measurement.splits for measurement in measured)
    unfinished = len(measured) < row.repeats or "running" in statuses
    status = next(
        (s for s in ("failed", "timeout", "skipped") if s in statuses), "failed" if unfinished else "ok"
    )

    # Reasons for failure come before warnings.
    messages = _distinct(sorted(measured, key=lambda m: m.status in ("ok", "running")), row.repeats)
    if unfinished:
        messages.insert(0, "the run has not finished")
    if status != "skipped" and splits < row.splits:
        messages.append(
            f"{splits:,} of {counted(row.splits, outline.counts, _plural(outline.counts))} finished"
        )

    means: dict[str, float | None] = {}
    spreads: dict[str, float | None] = {}
    for metric in outline.metrics:
        scores = [m.scores.get(metric.name) for m in measured] if splits == row.splits else [None]
        means[metric.name], spreads[metric.name] = _mean_and_spread(scores)
    names = dict.fromkeys(name for m in measured for name in m.facts)
    facts = {name: merge_facts([m.facts[name] for m in measured if name in m.facts]) for name in names}
    fit_s = sum(m.fit_s for m in measured) / splits if splits else None
    predict_s = sum(m.predict_s for m in measured) / splits if splits else None
    return Summary(
        index, row.axes, status, "; ".join(messages), splits, means, spreads, facts, fit_s, predict_s
    )


def _plural(noun: str) -> str:
    return noun + ("es" if noun.endswith(("s", "x")) else "s")


def _distinct(measured: Sequence[Measurement], repeats: int) -> list[str]:
    """Each message once, although its numbers may change from split to split."""
    first: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for measurement in measured:
        shapes = {_NUMBER.sub("0", message): message for message in reversed(measurement.messages)}
        seen.update(shapes.keys())
        for shape in reversed(shapes):
            first.setdefault(shape, shapes[shape].rstrip("."))
    fine = all(measurement.status == "ok" for measurement in measured)
    messages = [
        f"{message} ({seen[shape]} of {repeats} times)" if fine and seen[shape] < repeats else message
        for shape, message in first.items()
    ]
    if len(messages) > _MOST_MESSAGES:
        messages[_MOST_MESSAGES:] = [f"and {counted(len(messages) - _MOST_MESSAGES, 'other message')}"]
    return messages


def _mean_and_spread(scores: Sequence[float | None]) -> tuple[float | None, float | None]:
    values = [score for score in scores if score is not None]
    if len(values) < len(scores):
        return None, None
    if not all(map(math.isfinite, values)):
        return (None if math.isnan(total := sum(values)) else total), None
    mean = math.fsum(values) / len(values)
    if len(values) == 1:
        return mean, None
    return mean, math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1))


def merge_facts(values: Sequence[Any]) -> Any:
    """Flags must all hold, lists are joined and numbers averaged."""
    if isinstance(values[0], bool):
        return all(values)
    if isinstance(values[0], list):
        return [item for value in values for item in value]
    return values[0] if len(set(values)) == 1 else math.fsum(values) / len(values)
