"""Figures of a comparison, and of the pictures that its methods offer."""

import io

from bakeoff.picture import Picture


def picture_files(picture: Picture, stem: str) -> dict[str, bytes]:
    from matplotlib.figure import Figure

    figure = Figure()
    for axes, values in zip(
        figure.subplots(len(picture.values), squeeze=False)[:, 0], picture.values, strict=True
    ):
        (axes.plot if values.ndim == 1 else axes.imshow)(values)
    files = {}
    for format in ("png", "pdf"):
        figure.savefig(buffer := io.BytesIO(), format=format)
        files[f"{stem}.{format}"] = buffer.getvalue()
    return files
