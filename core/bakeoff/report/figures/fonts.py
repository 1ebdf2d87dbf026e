"""Installed fonts for the characters that matplotlib's own lacks, such as Chinese."""

from contextlib import suppress
from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager, get_font
from matplotlib.text import Text

from bakeoff.report.figures.style import FONT


def add_fallbacks(figure: Figure) -> bool:
    """Returns whether any text needed one."""
    needed = False
    # Looking inside a hidden axis would make its ticks.
    parts = [part for axes in figure.axes for part in ([axes] if axes.axison else axes.texts)]
    for text in (text for part in (*parts, *figure.texts, *figure.legends) for text in part.findobj(Text)):
        families = {_family_with(c) for c in text.get_text() if not c.isascii()} - {FONT, ""}
        if families:
            text.set_fontfamily([FONT, *sorted(families), "sans-serif"])
            needed = True
    return needed


@cache
def _candidates() -> list[FontEntry]:
    """Plain sans-serif faces first. Last Resort has every character, but only as a box."""
    upright = (font for font in fontManager.ttflist if font.style == "normal" and font.weight in (400, 500))
    usable = (font for font in upright if not font.name.startswith("Last Resort"))
    return sorted(usable, key=lambda f: (f.name != FONT, "Sans" not in f.name, "Mono" in f.name, f.name))


@cache
def _family_with(character: str) -> str:
    for font in _candidates():
        # matplotlib's list outlives a font that has been removed, and holds some that FreeType cannot scale.
        with suppress(OSError, RuntimeError):
            if get_font(font.fname).get_char_index(ord(character)):
                return font.name
    return ""
