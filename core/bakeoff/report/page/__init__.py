"""The HTML report: one page that opens offline."""

from dataclasses import dataclass, field
from html import escape

from bakeoff.report.results import Results


@dataclass(frozen=True)
class Rendered:
    html: str
    files: dict[str, bytes] = field(default_factory=dict)


def fragment(results: Results) -> str:
    return f"<pre>{escape(results.table())}</pre>"


def render(results: Results) -> Rendered:
    return Rendered(f'<!doctype html><meta charset="utf-8"><title>bakeoff</title>{fragment(results)}')
