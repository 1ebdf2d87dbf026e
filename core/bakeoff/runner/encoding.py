"""Outcomes and pictures as text and bytes. Never a pickle: a stored run is safe to open and outlives the code."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.picture import Picture
from bakeoff.runner.work import Outcome

Encoded = tuple[str, bytes]


def encode(values: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Encoded:
    """JSON that holds the values and each array's type and shape, and the arrays' bytes end to end."""
    layout = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    return json.dumps({**values, "arrays": layout}), b"".join(array.tobytes() for array in arrays.values())


def decode(text: str, content: bytes) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    values = json.loads(text)
    arrays, offset = {}, 0
    for name, dtype, shape in values.pop("arrays"):
        arrays[name] = np.frombuffer(content, dtype, math.prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}, arrays


def plain_fields(record: Any, *without: str) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record) if field.name not in without}


def encode_outcome(outcome: Outcome) -> Encoded:
    return encode(plain_fields(outcome, "arrays"), outcome.arrays)


def decode_outcome(text: str, content: bytes) -> Outcome:
    values, arrays = decode(text, content)
    return Outcome(**values, arrays=arrays)


def encode_picture(picture: Picture) -> Encoded:
    return encode(plain_fields(picture, "values"), {"values": picture.values})


def decode_picture(text: str, content: bytes) -> Picture:
    values, arrays = decode(text, content)
    return Picture(**values, values=arrays["values"])
