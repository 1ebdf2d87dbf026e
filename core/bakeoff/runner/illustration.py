"""Asking a fitted method for its pictures, and turning its vectors back into images."""

import warnings
from dataclasses import replace

import numpy as np

from bakeoff.errors import describe
from bakeoff.picture import Picture
from bakeoff.registry.fingerprint import digest
from bakeoff.registry.stage import Stage
from bakeoff.runner.work import Flow

_DIMENSIONS = {"images": (3, 4)}


def method_pictures(flow: Flow, stage: Stage) -> dict[str, Picture]:
    """The pictures of the flow's last stage, by id. A fault in them costs no score."""
    if not hasattr(flow.fitted[-1], "pictures"):
        return {}
    try:
        drawn = [_in_pixels(picture, flow) for picture in flow.fitted[-1].pictures()]
        pictures = [_plain(picture, stage.text) for picture in drawn if picture]
    except Exception as error:
        warnings.warn(f"{stage.text} drew no pictures: {describe(error)}", stacklevel=1)
        return {}
    return {digest(picture.title, picture.values): picture for picture in pictures}


def _in_pixels(picture: Picture, flow: Flow) -> Picture | None:
    if picture.kind not in ("samples", "components"):
        return picture
    vectors = np.atleast_2d(np.asarray(picture.values, dtype=float))
    position = len(flow.fitted) - 1
    while (shape := flow.shapes[position]) is None:
        position -= 1
        if position < 0 or not hasattr(flow.fitted[position], "inverse_transform"):
            return None
        invert = flow.fitted[position].inverse_transform
        origin = invert(np.zeros_like(vectors[:1])) if picture.kind == "components" else 0
        vectors = invert(vectors) - origin
    return replace(picture, kind="images", values=vectors.reshape(len(vectors), *shape))


def _plain(picture: Picture, owner: str) -> Picture:
    values = np.array(picture.values, dtype=str if picture.kind == "labels" else np.float32)
    if values.ndim not in _DIMENSIONS.get(picture.kind, (2,)) or not values.size:
        raise ValueError(f"{picture.kind} cannot have the shape {values.shape}")
    rows, columns = tuple(map(str, picture.rows)), tuple(map(str, picture.columns))
    return replace(picture, title=f"{owner}: {picture.title}", values=values, rows=rows, columns=columns)
