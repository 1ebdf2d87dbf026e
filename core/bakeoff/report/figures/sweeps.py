"""What a comparison swept: a numeric axis, or a parameter inside its methods' names."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bakeoff.registry.specs import read_value
from bakeoff.report.comparison import Comparison
from bakeoff.report.summary import Summary

_SETTING = re.compile(r":(\w+)=(.+?)(?=:|\+[^\W\d]|$)")
DAMAGE = ("noise", "corrupt", "occlude")

# A curve's place: the value of every varying axis, less what is swept.
Place = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Sweep:
    axis: str
    name: str  # the axis, or the parameter
    curves: dict[Place, dict[Any, Summary]]  # each curve's rows, by the swept value
    levels: dict[Place, Summary]  # methods that the sweep does not apply to, such as those without k


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def sweeps(comparison: Comparison) -> Iterator[Sweep]:
    for axis in comparison.varying:
        values = comparison.values(axis)
        readings: Iterable[tuple[str, Mapping[Any, tuple[Any, Any]]]] = []
        if any(map(is_number, values)):
            readings = [(axis, _numbers(axis, values))]
        elif axis in comparison.outline.method_axes:
            readings = _parameters([value for value in values if isinstance(value, str)]).items()
        for name, reading in readings:
            sweep = _sweep(comparison, axis, name, reading)
            if any(len(rows) > 1 for rows in sweep.curves.values()):
                yield sweep


def _sweep(comparison: Comparison, axis: str, name: str, reading: Mapping[Any, tuple[Any, Any]]) -> Sweep:
    """`reading` splits each value of the axis into what stays along a curve and what is swept."""
    curves: dict[Place, dict[Any, Summary]] = defaultdict(dict)
    levels = {}
    for row in comparison.rows:
        rest, swept = reading.get(row.axes[axis], (None, None))
        place = tuple((other, rest if other == axis else row.axes[other]) for other in comparison.varying)
        if row.axes[axis] in reading:
            curves[place][swept] = row
        elif name == axis:
            levels[place] = row
    return Sweep(axis, name, dict(curves), levels)


def _numbers(axis: str, values: Sequence[Any]) -> dict[Any, tuple[Any, Any]]:
    if axis in DAMAGE:  # no noise is the highest ratio, but no occlusion is 0
        return {value: (None, value if axis == "noise" else value or 0) for value in values}
    numbers = list(filter(is_number, values))
    # k and train are counts, or shares below 1: no line may join the two.
    has_counts = axis in ("k", "train") and max(numbers) >= 1
    return {value: ("as a share" if has_counts and value < 1 else None, value) for value in numbers}


def _parameters(specs: Sequence[str]) -> dict[str, dict[str, tuple[str, Any]]]:
    """For each swept parameter, and each spec that has it: the spec without it, and its value."""
    families = defaultdict(list)
    for spec in specs:
        families[_SETTING.sub(r":\1", spec)].append(spec)
    found: dict[str, dict[str, tuple[str, Any]]] = defaultdict(dict)
    for family in families.values():
        settings = [list(_SETTING.finditer(spec)) for spec in family]
        for linked in _linked(
            [[read_value(s[2]) for s in column] for column in zip(*settings, strict=False)]
        ):
            name = " × ".join(settings[0][i][1] for i in linked)
            for spec, matches in zip(family, settings, strict=True):
                rest = spec
                for i in reversed(linked):
                    rest = rest[: matches[i].start()] + rest[matches[i].end() :]
                values = tuple(read_value(matches[i][2]) for i in linked)
                found[name][spec] = rest, values if len(values) > 1 else values[0]
    return found


def _linked(columns: Sequence[Sequence[Any]]) -> list[list[int]]:
    """The numeric parameters that vary. Those that only change together, as a width and a height, are one."""
    together = defaultdict(list)
    for position, values in enumerate(columns):
        if sum(is_number(value) or isinstance(value, tuple) for value in set(values)) > 1:
            first_seen: dict[Any, int] = {}
            together[tuple(first_seen.setdefault(value, len(first_seen)) for value in values)].append(
                position
            )
    return list(together.values())
