"""Figures as the page holds them: SVG, images and sounds, all inside the page itself."""

from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property

from bakeoff.data import Recording, encode_png, encode_signals
from bakeoff.report.comparison import Comparison
from bakeoff.report.figures import Drawing, Plot, choose_plots
from bakeoff.report.figures.sheets import is_blank, tile_size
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


def gallery(comparison: Comparison, folder: str) -> Gallery:
    plots, is_cut = choose_plots(comparison)
    words = ("".join(c if c.isalnum() or c in "=." else " " for c in plot.title).split() for plot in plots)
    # 60 characters of any script fit a file system's 255 bytes; LaTeX takes a dot for the start of a suffix.
    names = distinct_slugs("-".join(title).lower().replace(".", "_")[:60].strip("-") for title in words)
    return Gallery([Exhibit(plot, folder + name) for plot, name in zip(plots, names, strict=True)], is_cut)
