"""The HTML report: one page that opens offline."""

from bakeoff.report.page.rendering import Rendered, fragment, render

__all__ = ["Rendered", "fragment", "render"]
