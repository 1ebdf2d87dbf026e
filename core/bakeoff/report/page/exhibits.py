"""Figures as the page holds them: SVG, images and sounds, all inside the page itself."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import wrap

from bakeoff.data import Recording, encode_png, encode_signals
from bakeoff.registry.fingerprint import digest
from bakeoff.report.figures import Drawing, Plot, choose_plots
from bakeoff.report.figures.sheets import is_blank, per_line, tile_size
from bakeoff.report.page.sections import Section
from bakeoff.tasks.plan import distinct_slugs

_PIXELS_AN_INCH = 104  # the figures' type then comes out a little smaller than the page's
_MOST_PLAYERS = 8
_MOST_SAMPLES = 600_000  # in all the players of one figure


@dataclass(frozen=True)
class Item:
    """An image or a sound. A blank place has no source."""

    caption: str
    source: str


def _uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


class Exhibit:
    def __init__(self, plot: Plot, name: str) -> None:
        self.plot, self.name = plot, name
        self.sheet = plot.picture if plot.picture and plot.picture.kind == "images" else None

    @property
    def across(self) -> int:
        return per_line(self.sheet) if self.sheet else 1

    @cached_property
    def drawing(self) -> Drawing:
        return Drawing(self.plot)

    @property
    def svg(self) -> str:
        return _uri("image/svg+xml", self.drawing.svg())

    @property
    def size(self) -> tuple[int, int]:
        """In pixels: of the figure, or of one image in a sheet."""
        width, height = tile_size(self.sheet.values) if self.sheet else self.drawing.box.size
        return round(width * _PIXELS_AN_INCH), round(height * _PIXELS_AN_INCH)

    @property
    def tiles(self) -> list[Item]:
        assert self.sheet
        return [
            Item(caption, "" if is_blank(image) else _uri("image/png", encode_png(image, 1)))
            for image, caption in zip(self.sheet.values, self.sheet.rows, strict=True)
        ]

    @property
    def sounds(self) -> list[Item]:
        picture = self.plot.picture
        if not picture or picture.kind != "signals":
            return []
        signals = picture.values[:_MOST_PLAYERS]
        signals = signals[:, : _MOST_SAMPLES // len(signals)]
        files = encode_signals(Recording("", "sound", signals, (), rate=picture.rate), signals, "")
        part = " (the start)" * (signals.shape[1] < picture.values.shape[1])
        names = picture.rows or [str(number) for number in range(1, len(signals) + 1)]
        return [
            Item(name + part, _uri("audio/wav", wav))
            for name, wav in zip(names, files.values(), strict=False)
        ]


@dataclass(frozen=True)
class Gallery:
    exhibits: list[Exhibit]
    is_cut: bool


def galleries(sections: Sequence[Section]) -> Iterator[Gallery]:
    """Each comparison's figures. A picture that several of them hold is shown in the first."""
    seen: set[str] = set()
    for section, folder in zip(
        sections, distinct_slugs(_name(s.outline.name) for s in sections), strict=True
    ):
        pictures = {digest(p.title, p.values): p for p in section.comparison.pictures}
        fresh = [picture for id, picture in pictures.items() if id not in seen]
        seen.update(pictures)
        plots, is_cut = choose_plots(section.comparison, section.rankings, fresh)
        names = (
            f"{folder}/" * (len(sections) > 1) + name
            for name in distinct_slugs(_name(p.title) for p in plots)
        )
        yield Gallery(list(map(Exhibit, plots, names)), is_cut)


def _name(title: str) -> str:
    """60 characters of any script fit a file system's 255 bytes. Older LaTeX trips over a second dot."""
    words = " ".join(re.findall(r"[\w=]+", title.replace(".", "_").lower()))
    return "".join(wrap(words, 60)[:1]).replace(" ", "-").strip("-_")
