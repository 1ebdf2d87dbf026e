"""Plain rows that are not a comparison, in the same five formats."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bakeoff.report import formats
from bakeoff.report.tables import Cell, Table
from bakeoff.report.wording import axis_text
from bakeoff.study.model import Display
from bakeoff.study.option import parse_options

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class Listing:
    rows: Sequence[Mapping[str, Any]]
    summary: Sequence[str]

    def frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.rows)

    def table(self, format: str = "table") -> str:
        """As `table`, `markdown`, `latex`, `csv` or `json`."""
        parse_options(Display, {"format": format})
        if format in ("csv", "json"):
            return formats.as_csv(self.rows) if format == "csv" else formats.as_json(self.rows)
        body = [[Cell(axis_text("", value)) for value in row.values()] for row in self.rows]
        table = Table([name.replace("_", " ") for name in self.rows[0]], body, 1, "")
        if format == "table":
            return "\n".join(
                [*(formats.paragraph(line, "  ") for line in self.summary), "", formats.as_text(table)]
            )
        return (
            formats.as_markdown(table) if format == "markdown" else formats.as_latex(table, self.summary[0])
        )

    def __repr__(self) -> str:
        return self.table()
