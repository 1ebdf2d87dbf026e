"""Filling in the templates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bakeoff.report.page.sections import Section
from bakeoff.report.results import Results

if TYPE_CHECKING:
    from bakeoff.report.page.exhibits import Exhibit

_TITLES = {"classify": "Classification", "compress": "Compression", "separate": "Source separation"}


@dataclass(frozen=True, eq=False)
class Rendered:
    html: str
    exhibits: Sequence["Exhibit"]

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Every figure as `figures/NAME.pdf` and `.png`."""
        return {
            name: made for e in self.exhibits for name, made in e.drawing.files(f"figures/{e.name}").items()
        }


def render(results: Results) -> Rendered:
    from bakeoff.report.page.exhibits import galleries  # a notebook's table must not wait for matplotlib

    sections = [Section(comparison) for comparison in results.comparisons]
    shown = list(galleries(sections))
    html = _filled(
        "page.html.jinja", title=_title(results), sections=sections, galleries=shown, results=results
    )
    return Rendered(html, [exhibit for gallery in shown for exhibit in gallery.exhibits])


def fragment(results: Results) -> str:
    """The tables, for a notebook."""
    return _filled("fragment.html.jinja", sections=[Section(c) for c in results.comparisons])


def _title(results: Results) -> str:
    tasks = list(dict.fromkeys(_TITLES[comparison.outline.task] for comparison in results.comparisons))
    data = list(
        dict.fromkeys(name for comparison in results.comparisons for name in comparison.values("data"))
    )
    named = " and ".join(data)
    if len(data) > 2 or (len(data) == 2 and len(named) > 40):
        named = f"{len(data):,} data sets"
    return f"{tasks[0] if len(tasks) == 1 else 'A study'} of {named}"


def _filled(template: str, **values: Any) -> str:
    # A file's name may hold bytes that are not UTF-8.
    return _environment().get_template(template).render(values).encode(errors="backslashreplace").decode()


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
