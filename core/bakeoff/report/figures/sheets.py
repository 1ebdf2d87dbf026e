"""Sheets of images, each with its caption."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from bakeoff.picture import Picture
from bakeoff.report.figures.drawing import Plot
from bakeoff.report.figures.style import bare_axes, short, width_of

_MOST_IMAGES = 64
_LONGEST_SIDE = 512  # pixels
_GAP, _LINE, _TYPE = 0.06, 0.125, 7.0


def sheet_plot(picture: Picture) -> Plot:
    """Its picture is ready to show: of a bounded size, from 0 to 1, with a caption each."""
    count = min(len(picture.values), _MOST_IMAGES)
    images = np.array([_levels(image, picture.full_scale) for image in picture.values[:count]])
    captions = (*picture.rows, *[""] * count)[:count]

    sheet = replace(picture, values=images, rows=captions, full_scale=1.0)
    note = f"The first {count} of {len(picture.values):,}." * (count < len(picture.values))
    return Plot(picture.title, note, partial(_draw, sheet), sheet)


def per_line(sheet: Picture) -> int:
    count, most = len(sheet.values), 4 if _is_large(sheet.values) else 8
    return max(1, min(sheet.per_line or math.ceil(count / math.ceil(count / most)), count))


def _is_large(images: NDArray[Any]) -> bool:
    return images.shape[2] >= 200


def tile_size(images: NDArray[Any]) -> tuple[float, float]:
    """An image's width and height in a sheet, in inches."""
    height, width = images.shape[1:3]
    scale = (2.0 if _is_large(images) else 0.95) / max(height, width)
    return max(width * scale, 0.3), max(height * scale, 0.1)


def is_blank(image: NDArray[Any]) -> bool:
    return bool(np.isnan(image).all())


def _levels(image: NDArray[Any], full_scale: float | None) -> NDArray[Any]:
    values = np.asarray(image, np.float32)
    finite = values[np.isfinite(values)]
    low, span = (0, full_scale) if full_scale or not finite.size else (finite.min(), np.ptp(finite))
    levels = np.clip((values - low) / (span or 1), 0, 1)
    if (factor := math.ceil(max(levels.shape[:2]) / _LONGEST_SIDE)) > 1:
        planes = np.moveaxis(np.atleast_3d(levels), 2, 0)
        levels = np.dstack([np.asarray(Image.fromarray(plane).reduce(factor)) for plane in planes])
    return levels[..., :3] if levels.ndim == 3 and levels.shape[2] >= 3 else np.atleast_3d(levels)[..., 0]


def _draw(sheet: Picture, figure: Figure) -> None:
    across = per_line(sheet)
    width, height = tile_size(sheet.values)
    captions = [[short(line, 28) for line in caption.split("\n")[:3]] for caption in sheet.rows]
    step_x = max(width, width_of([line for lines in captions for line in lines]) * _TYPE / 9) + _GAP
    step_y = height + _GAP + (_LINE * max(map(len, captions)) + 0.05) * any(sheet.rows)
    right, bottom = step_x * across, step_y * math.ceil(len(captions) / across)
    axes = bare_axes(figure, right, bottom)
    for number, (image, lines) in enumerate(zip(sheet.values, captions, strict=True)):
        if not is_blank(image):
            line, place = divmod(number, across)
            x, y = (place + 0.5) * step_x, line * step_y
            pixels = np.rint(255 * np.nan_to_num(np.atleast_3d(image))).astype(np.uint8)
            extent = (x - width / 2, x + width / 2, y + height, y)
            axes.imshow(np.broadcast_to(pixels, (*image.shape[:2], 3)), extent=extent, aspect="auto")
            axes.text(x, y + height + 0.04, "\n".join(lines), ha="center", va="top", size=_TYPE)
    axes.set(xlim=(0, right), ylim=(bottom, 0))
