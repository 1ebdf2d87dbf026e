"""A comparison in full, as terminal text, Markdown or LaTeX."""

from collections.abc import Sequence

from bakeoff.report import formats, wording
from bakeoff.report.comparison import Comparison
from bakeoff.report.tables import tables

_MOST_VERDICTS = 6  # beyond this, the marks in the table say it better


def write(comparison: Comparison, format: str, rows: Sequence[str], columns: Sequence[str]) -> str:
    outline = comparison.outline
    shown = tables(comparison, rows, columns)
    cautions = wording.cautions(comparison)
    if format == "latex":
        # A published table must carry its cautions, but not the advice on options.
        picked = "Settings were picked on the test data." * outline.picked_on_test
        return "\n\n".join([formats.as_latex(shown[0], picked), *map(formats.as_latex, shown[1:])])

    verdicts = wording.verdicts(comparison)
    closing = [*(verdicts if len(verdicts) <= _MOST_VERDICTS else ()), *cautions]
    remarks = [
        f"{'note' if status == 'ok' else status}: {which}: {message}"
        for status, which, message in wording.remarks(comparison)
    ]
    if format == "markdown":
        parts = [
            f"## {formats.markdown_text(outline.name)}" if outline.name else "",
            *map(formats.as_markdown, shown),
            *map(formats.markdown_text, closing),
            "\n".join(f"- {formats.markdown_text(remark)}" for remark in remarks),
        ]
    else:
        parts = [
            formats.paragraph(f"== {outline.name} ==") if outline.name else "",
            "\n".join(formats.paragraph(line, "  ") for line in outline.summary),
            *map(formats.as_text, shown),
            "\n".join(formats.paragraph(line, "  ") for line in closing),
            "\n".join(formats.paragraph(remark, "  ") for remark in remarks),
        ]
    return "\n\n".join(filter(None, parts))
