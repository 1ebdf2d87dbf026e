"""What a comparison returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff.errors import InputError, nearest
from bakeoff.report import formats, text
from bakeoff.report.comparison import Comparison
from bakeoff.study.model import Display
from bakeoff.study.option import parse_options

if TYPE_CHECKING:
    import pandas
    from sklearn.pipeline import Pipeline

Axes = str | Sequence[str] | None


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """The comparisons of one study. `results["name"]` picks one of several."""

    comparisons: Sequence[Comparison]
    study: str  # the TOML that repeats it
    provenance: Mapping[str, Any]  # `started`, `versions` of Python and libraries, `plugins`, `data` hashes
    refits: Mapping[str, Callable[[int], "Pipeline"]] = field(default_factory=dict)  # by comparison name

    @property
    def ok(self) -> bool:
        """Whether no combination failed or timed out."""
        return all(
            row.status in ("ok", "skipped") for comparison in self.comparisons for row in comparison.rows
        )

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One flat row for each combination, unrounded."""
        return [
            {"comparison": comparison.outline.name} | record if len(self.comparisons) > 1 else record
            for comparison in self.comparisons
            for record in comparison.records()
        ]

    def frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.rows)

    def table(self, format: str = "table", *, rows: Axes = None, columns: Axes = None) -> str:
        """As `table`, `markdown`, `latex`, `csv` or `json`. `rows` and `columns` pivot the first three."""
        display = parse_options(Display, {"format": format, "rows": rows or None, "columns": columns or None})
        if format in ("csv", "json"):
            return formats.as_csv(self.rows) if format == "csv" else formats.as_json(self.rows)
        return "\n\n\n".join(text.write(c, format, display.rows, display.columns) for c in self.comparisons)

    def report(self, path: str | PathLike[str]) -> Path:
        """Write the self-contained HTML page."""
        from bakeoff.report.page import render

        page, path = render(self).html, Path(path).expanduser()
        try:
            path.write_text(page, encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None
        return path

    def fit_best(self, **condition: Any) -> "Pipeline":
        """The best combination, fitted on all the data.

        Where data sets or conditions have different winners, say which: `fit_best(data="wine", noise=None)`.
        """
        if len(self.comparisons) > 1:
            raise InputError(f"Pick a comparison first, as in results[{self.comparisons[0].outline.name!r}].")
        comparison = self.comparisons[0]
        if comparison.outline.name not in self.refits:
            raise InputError(
                "fit_best() needs the data and methods of a classify run; a stored run holds neither."
            )
        fields = [f for f in comparison.fields if condition.items() <= f.condition.items()]
        if not fields:
            asked = ", ".join(f"{axis}={value!r}" for axis, value in condition.items())
            raise InputError(f"No condition has {asked}. The first is {comparison.fields[0].condition}.")
        winners = {
            tuple(f.best.axes[axis] for axis in ("data", *comparison.outline.method_axes)): f.best
            for f in fields
            if f.best
        }
        if len(winners) != 1:
            example = {a: v for a, v in comparison.fields[0].condition.items() if a in comparison.varying}
            choice = ", ".join(f"{axis}={value!r}" for axis, value in example.items())
            cause = "The winner depends on the condition" if winners else "No combination has a score"
            raise InputError(f"{cause}{f': say which, as in fit_best({choice})' if choice else ''}.")
        return self.refits[comparison.outline.name](winners.popitem()[1].index)

    def __getitem__(self, name: str) -> "Results":
        names = [comparison.outline.name for comparison in self.comparisons]
        if name not in names:
            raise InputError(f"There is no comparison {name!r}. {nearest(str(name), filter(None, names))}")
        return replace(self, comparisons=[self.comparisons[names.index(name)]])

    def __repr__(self) -> str:
        return self.table()

    def _repr_html_(self) -> str:
        from bakeoff.report.page import fragment

        return fragment(self)
