"""One comparison's words and tables, cut to a size that a browser can hold."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from bakeoff.errors import counted
from bakeoff.report import wording
from bakeoff.report.comparison import Comparison
from bakeoff.report.ranking import Ranking, rankings
from bakeoff.report.significance import LEVEL
from bakeoff.report.tables import Cell, Table, flat_table, tables

_MOST_LINES = 500
_MOST_COLUMNS = 40
_MOST_TABLES = 12
_MOST_VERDICTS = 4
_MOST_REMARKS = 50


@dataclass(frozen=True)
class ShownTable:
    header: list[str]
    body: list[list[Cell]]
    stubs: int
    caption: str


def _shown(table: Table) -> ShownTable:
    caption = table.caption.format(best="Bold", tied="†")
    lines = table.body
    if len(lines) > _MOST_LINES:
        # The winners, then their equals, must survive the cut.
        def urgency(number: int) -> int:
            return min({"best": 0, "tied": 1, "": 2}[cell.mark] for cell in table.body[number])

        lines = [lines[number] for number in sorted(sorted(range(len(lines)), key=urgency)[:_MOST_LINES])]
        caption += (
            f" Only {_MOST_LINES} of {len(table.body):,} lines are shown, the marked ones before others."
        )
    if len(table.header) > _MOST_COLUMNS:
        caption += f" Only the first {_MOST_COLUMNS} of {len(table.header):,} columns are shown."
    body = [list(line[:_MOST_COLUMNS]) for line in lines]
    return ShownTable(list(table.header[:_MOST_COLUMNS]), body, table.stubs, caption)


class Section:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.outline = comparison.outline
        made = tables(comparison)
        self.tables = [_shown(table) for table in made[:_MOST_TABLES]]
        self.tables_left_out = len(made) - len(self.tables)
        remarks = wording.remarks(comparison)
        self.remarks, self.remarks_left_out = remarks[:_MOST_REMARKS], len(remarks[_MOST_REMARKS:])
        self.rankings = rankings(comparison)
        self.cautions = wording.cautions(comparison)
        self._verdicts = wording.verdicts(comparison)

    @cached_property
    def every_row(self) -> ShownTable | None:
        """The flat table with its p-values and times, unless that is the first table already."""
        return None if "fit (s)" in self.tables[0].header else _shown(flat_table(self.comparison))

    @property
    def headlines(self) -> list[str]:
        overall = [self._overall(ranking) for ranking in self.rankings if len(self.rankings) == 1]
        if self._verdicts:
            return overall + ([self._tally()] if self.further_verdicts else self._verdicts)
        return self._unrivalled()[:_MOST_VERDICTS] or ["No combination has a score."]

    def _unrivalled(self) -> list[str]:
        metric, means = self.outline.metrics[0], defaultdict(list)
        for row in self.comparison.rows:
            if (mean := row.means[metric.name]) is not None:
                means[wording.method_text(self.comparison, row)].append(mean)
        sentences = []
        for name, found in means.items():
            ends = sorted({min(found), max(found)})
            scores = " to ".join(
                wording.score_text(metric, end, wording.decimals_for(metric, ends)) for end in ends
            )
            sentences.append(f"{name} had no rival: {wording.metric_title(metric)} {scores}.")
        return sentences

    @property
    def further_verdicts(self) -> list[str]:
        return self._verdicts[:_MOST_LINES] if len(self._verdicts) > _MOST_VERDICTS else []

    def _overall(self, ranking: Ranking) -> str:
        name = wording.method_text(self.comparison, ranking.methods[0])
        text = f"Best mean rank over {ranking.data_sets} data sets: {name}, at {ranking.mean_ranks[0]:.2f}."
        if ranking.pairs is None:
            return text
        worse = int((ranking.pairs[0] < LEVEL).sum())
        return (
            f"{text} Significantly worse: {worse or 'none'} of {counted(len(ranking.methods) - 1, 'other')}."
        )

    @property
    def summaries(self) -> list[str]:
        """A paragraph for each data set."""
        starts = tuple(f"{name}: " for name in self.comparison.values("data"))
        paragraphs: list[str] = []
        for line in self.outline.summary:
            paragraphs.append(
                f"{paragraphs.pop()} {line}" if paragraphs and not line.startswith(starts) else line
            )
        return paragraphs

    def _tally(self) -> str:
        comparison = self.comparison
        fields = [field for field in comparison.fields if field.best and field.best.mark]
        marked = [row for field in fields for row in field.rows if row.mark]
        names = {row: wording.method_text(comparison, row) for row in marked}
        wins = Counter(names[row] for row in marked if row.mark == "best")
        level = Counter(names[row] for row in marked if row.mark == "tied")
        leader, *others = sorted(wins, key=lambda name: (-wins[name], -level[name]))
        noun = (
            "data sets" if set(comparison.varying).isdisjoint(self.outline.condition_axes) else "conditions"
        )
        text = f"Best most often: {leader}, in {wins[leader]:,} of {len(fields):,} {noun}"
        text += f", and tied with the best in {level[leader]:,} more." if level[leader] else "."
        if any(field.test for field in fields):
            alone = sum([names[row] for row in field.rows if row.mark] == [leader] for field in fields)
            text += f" It is significantly better than every rival in {alone or 'none'} of them."
        if others:
            text += f" Next: {', '.join(f'{name} in {wins[name]:,}' for name in others[:2])}."
        return text + " Equal scores each count as best." * (wins.total() > len(fields))

    @property
    def losses(self) -> str:
        lost = sum(row.status in ("failed", "timeout") for row in self.comparison.rows)
        total = counted(len(self.comparison.rows), "row")
        return f"{lost:,} of {total} failed or did not finish." if lost else ""
