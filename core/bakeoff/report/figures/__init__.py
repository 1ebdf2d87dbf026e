"""Figures of a comparison, and of the pictures that its methods offer."""

from bakeoff.report.figures.choice import choose_plots, picture_files
from bakeoff.report.figures.drawing import Drawing, Plot

__all__ = ["Drawing", "Plot", "choose_plots", "picture_files"]
