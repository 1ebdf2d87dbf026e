"""A figure is drawn and measured once, then written as SVG, PDF or PNG."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from bakeoff.picture import Picture
from bakeoff.report.figures.fonts import add_fallbacks
from bakeoff.report.figures.style import STYLE

_DPI = 200
_MARGIN = 0.06  # inches


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure that has not been drawn yet."""

    title: str
    note: str  # how to read it, and what it leaves out
    draw: Callable[[Figure], None]  # on a figure whose coordinates are inches, and which grows to fit
    picture: Picture | None = None  # the images or the sounds in it, which a page can do more with


@contextmanager
def _styled(**settings: Any) -> Iterator[None]:
    """The user's matplotlib settings neither reach the figure nor change."""
    with matplotlib.style.context(["default", STYLE, settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


class Drawing:
    def __init__(self, plot: Plot) -> None:
        # Sizes are fixed in inches because a layout engine would draw everything again for each format.
        with _styled():
            self.figure = Figure((1, 1), _DPI)
            plot.draw(self.figure)
            self._has_fallbacks = add_fallbacks(self.figure)
            self.box = self.figure.get_tightbbox(FigureCanvasAgg(self.figure).get_renderer()).padded(_MARGIN)

    def _save(self, format: str, **options: Any) -> bytes:
        content = BytesIO()
        # Publishers ask for TrueType (42), but only Type 3 can hold the outlines of every installed font.
        with _styled(**{"pdf.fonttype": 3 if self._has_fallbacks else 42}):
            self.figure.savefig(content, format=format, bbox_inches=self.box, **options)
        return content.getvalue()

    def svg(self) -> bytes:
        """Its text is text, so the reader's browser finds a font for any script."""
        return self._save("svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))

    def files(self, stem: str) -> dict[str, bytes]:
        return {
            f"{stem}.png": self._save("png", pil_kwargs={"compress_level": 2}),
            f"{stem}.pdf": self._save("pdf", metadata={"CreationDate": None}),
        }
