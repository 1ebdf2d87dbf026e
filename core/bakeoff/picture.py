"""What a method or a task has to show, as plain arrays. The report decides how to draw it."""

from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

PictureKind = Literal["samples", "components", "images", "heatmap", "labels", "signals"]


@dataclass(frozen=True, eq=False)
class Picture:
    """One figure's content. A fitted method may return a list of these from `pictures()`.

    `kind` says what `values` holds:

    - `samples`, `components`: (count, features), points or directions in the method's input space.
      Where the data are images, bakeoff turns them into `images`; otherwise they are left out.
    - `images`: (count, height, width) or (count, height, width, 3), with one name each in `rows`.
    - `heatmap`: a matrix of numbers, with optional `rows` and `columns` names.
    - `labels`: a matrix of class labels.
    - `signals`: (count, time), with one name each in `rows`, at `rate` samples a second if that is known.
    """

    title: str
    values: NDArray[Any]
    kind: PictureKind = "heatmap"
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    rate: float | None = None
    audible: bool = False  # signals that are sound
    full_scale: float | None = None  # images to draw on 0..full_scale; None stretches each to its own range
    per_line: int | None = None  # images to draw on each line, where their arrangement has meaning
    axes: tuple[str, ...] = ()  # what a heat map's rows and its columns are
