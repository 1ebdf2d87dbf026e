"""Tables for people: what goes in which cell, whatever the format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bakeoff.errors import InputError, nearest
from bakeoff.report import wording
from bakeoff.report.comparison import Comparison
from bakeoff.report.outline import MetricInfo, Outline
from bakeoff.report.ranking import Ranking, rankings
from bakeoff.report.summary import Summary

_MOST_LINES_UNPIVOTED = 40
_MOST_COLUMNS = 12
_MOST_CHARACTERS = 84  # of scores on a line; beyond it, another axis goes across if one can


@dataclass(frozen=True)
class Cell:
    text: str
    number: float | None = None  # to sort by
    mark: str = ""  # "best" or "tied"


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    body: Sequence[Sequence[Cell]]
    stubs: int  # the leading columns, which name the line
    caption: str  # a format string, with {best} and {tied} for the marks


def check_pivot(outline: Outline, rows: Sequence[str], columns: Sequence[str]) -> None:
    axes = ("data", *outline.method_axes, *outline.condition_axes)
    for axis in (*rows, *columns):
        if axis not in (*axes, "none"):
            raise InputError(
                f"{outline.task} has no axis {axis!r} for --rows or --columns. {nearest(axis, axes)}"
            )
        if axis in rows and axis in columns:
            raise InputError(f"{axis} cannot be in both --rows and --columns.")


def tables(comparison: Comparison, rows: Sequence[str] = (), columns: Sequence[str] = ()) -> list[Table]:
    """The scores, then what tuning chose and the ranks over data sets."""
    outline = comparison.outline
    if not (rows or columns):
        rows, columns = outline.pivot
    check_pivot(outline, rows, columns)
    across = [axis for axis in columns or _default_columns(comparison, rows) if axis != "none"]
    down = [axis for axis in dict.fromkeys((*rows, *comparison.varying)) if axis not in (*across, "none")]
    if across:
        down = down or [next(axis for axis in (*outline.method_axes, "data") if axis not in across)]
        scores = [_grid(comparison, metric, down, across) for metric in outline.metrics if metric.in_grid]
    else:
        scores = [flat_table(comparison, down)]
    return [
        *scores,
        *_choices(comparison),
        *(_ranks(comparison, ranking) for ranking in rankings(comparison)),
    ]


def _default_columns(comparison: Comparison, rows: Sequence[str]) -> list[str]:
    """The axis that makes a full grid, if a grid reads better than a list."""
    outline = comparison.outline
    if not rows and "classifier" not in outline.method_axes and len(comparison.rows) <= _MOST_LINES_UNPIVOTED:
        return []
    full: list[tuple[bool, int, str]] = []
    for axis in dict.fromkeys((outline.method_axes[-1], *outline.condition_axes[::-1], *comparison.axes)):
        if axis in comparison.varying and axis not in rows:
            others = [other for other in comparison.varying if other != axis]
            lines = len({_key(row, others) for row in comparison.rows})
            width = len(comparison.values(axis))
            if lines > 1 and width <= _MOST_COLUMNS and len(comparison.rows) >= 0.75 * lines * width:
                characters = sum(2 + max(11, len(str(value))) for value in comparison.values(axis))
                full.append((characters > _MOST_CHARACTERS, len(full), axis))
    return [min(full)[2]] if full else []


def _key(row: Summary, axes: Sequence[str]) -> tuple[Any, ...]:
    return tuple(row.axes[axis] for axis in axes)


def _value_cell(axis: str, value: Any) -> Cell:
    return Cell(wording.axis_text(axis, value), value if isinstance(value, int | float) else None)


def _score_cells(
    comparison: Comparison, metric: MetricInfo, *, spread: bool, brief: bool = False
) -> list[Cell]:
    decimals = wording.decimals_for(metric, (row.means[metric.name] for row in comparison.rows))
    if brief and metric.unit == "%":
        decimals = 1
    is_first = metric is comparison.outline.metrics[0]
    cells = []
    for row in comparison.rows:
        mean, sd = row.means[metric.name], row.spreads[metric.name]
        if mean is None:
            cells.append(Cell(row.status if row.status != "ok" and (is_first or brief) else "-"))
            continue
        text = wording.score_text(metric, mean, decimals)
        if spread and sd is not None:
            text += f" ± {wording.score_text(metric, sd, decimals)}"
        cells.append(Cell(text, mean, row.mark if is_first else ""))
    return cells


def _grid(comparison: Comparison, metric: MetricInfo, down: Sequence[str], across: Sequence[str]) -> Table:
    tops = list(dict.fromkeys(_key(row, across) for row in comparison.rows))
    lines: dict[tuple, dict[tuple, Cell]] = {}
    for row, cell in zip(
        comparison.rows, _score_cells(comparison, metric, spread=True, brief=True), strict=True
    ):
        lines.setdefault(_key(row, down), {})[_key(row, across)] = cell

    def title(axis: str, value: Any) -> str:
        return value if isinstance(value, str) else f"{axis}={wording.axis_text(axis, value)}"

    header = [*down, *(", ".join(map(title, across, top)) for top in tops)]
    body = [
        [*map(_value_cell, down, stub), *(cells.get(top, Cell("")) for top in tops)]
        for stub, cells in lines.items()
    ]
    marked = metric is comparison.outline.metrics[0]
    return Table(header, body, len(down), wording.caption(comparison, [metric], times=False, marked=marked))


def flat_table(comparison: Comparison, down: Sequence[str] = ()) -> Table:
    """A line for each row, with every metric and the times."""
    outline, rows = comparison.outline, comparison.rows
    down = down or comparison.varying or [a for a in outline.method_axes if rows[0].axes[a] is not None]
    columns = {axis: [_value_cell(axis, row.axes[axis]) for row in rows] for axis in down}
    for fact in outline.columns:
        values = [row.facts.get(fact) for row in rows]
        if (
            fact != "chosen"
            and len(set(values) - {None}) > (len(rows) > 1)
            and values != [r.axes.get("k") for r in rows]
        ):
            columns[fact] = [_value_cell(fact, value) for value in values]
    for metric in outline.metrics:
        columns[wording.metric_title(metric)] = _score_cells(
            comparison, metric, spread=metric is outline.metrics[0]
        )
    if any(row.p_value is not None for row in rows):
        columns["p"] = [Cell(wording.p_text(row.p_value), row.p_value) for row in rows]
    columns["fit (s)"] = [Cell("-" if row.fit_s is None else f"{row.fit_s:.3f}", row.fit_s) for row in rows]
    caption = wording.caption(comparison, outline.metrics[:1], times=True, marked=True)
    return Table(list(columns), list(zip(*columns.values(), strict=True)), len(down), caption)


def _choices(comparison: Comparison) -> list[Table]:
    down = comparison.varying or comparison.outline.method_axes[:1]
    body = []
    for row in comparison.rows:
        if chosen := row.facts.get("chosen"):
            for setting, count in Counter(chosen).most_common():
                splits = [str(number) for number, choice in enumerate(chosen, 1) if choice == setting]
                listed = ", ".join(splits) if count <= 10 else f"{count:,} of {len(chosen):,}"
                body.append([*map(_value_cell, down, _key(row, down)), Cell(setting), Cell(listed, count)])
    caption = "Settings chosen by cross-validation inside each training part."
    return [Table([*down, "chosen", "on splits"], body, len(down) + 2, caption)] if body else []


def _ranks(comparison: Comparison, ranking: Ranking) -> Table:
    body = []
    for place, (row, rank) in enumerate(zip(ranking.methods, ranking.mean_ranks, strict=True)):
        p_value = float(ranking.pairs[0, place]) if place and ranking.pairs is not None else None
        cells = [Cell(f"{rank:.2f}", float(rank)), Cell(wording.p_text(p_value), p_value)]
        body.append([Cell(wording.method_text(comparison, row)), *cells])
    where = wording.condition_text(ranking.condition, comparison.varying)
    caption = f"Mean rank over {ranking.data_sets} data sets{f' at {where}' if where else ''}."
    if ranking.friedman is not None:
        caption += (
            f" Friedman's test: p {'= ' * (ranking.friedman >= 0.001)}{wording.p_text(ranking.friedman)}."
        )
    caption += " p: Wilcoxon's signed-rank test against the first, Holm over all pairs."
    pairs = len(body) * (len(body) - 1) / 2
    if 2.0 ** (1 - ranking.data_sets) * pairs > 0.05:
        caption += " With so few data sets it cannot find a difference."
    return Table(["method", "mean rank", "p"], body, 1, caption)
