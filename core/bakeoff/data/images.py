"""Image files to pixels, on a scale where white is 1."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from bakeoff.data.files import File
from bakeoff.data.memory import check_memory
from bakeoff.data.sources import IMAGE_SUFFIXES
from bakeoff.data.wording import listed, reading, width_by_height
from bakeoff.errors import InputError, counted

# Pillow knows many more, but some of them start other programs and some claim files that are not pictures.
_FORMATS = ("PPM", "PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP")
_EXCLUDE = "Replace it, or leave it out with --exclude GLOB."

_COLOUR = "Colour became grey; --color keeps it."
_ALPHA = "Transparency is ignored in {}."
_STENCIL = "The picture is in the transparency alone, so it was drawn on a plain ground, in {}."
_FRAMES = "Only the first frame was read in {}."


def is_image(file: File) -> bool:
    """By its extension, so that a damaged image is not passed over, or else by its content."""
    if file.suffix in IMAGE_SUFFIXES:
        return True
    if file.suffix in (".txt", ".md", ".csv", ".json") or file.parts[-1] in ("README", "LICENSE"):
        return False  # before Pillow gives up on a file, it loads every plugin that it has
    with reading(file.name, "an image", _EXCLUDE), _within_reason(), file.open() as stream:
        try:
            Image.open(stream, formats=_FORMATS)
        except UnidentifiedImageError:
            return False
        except (Image.DecompressionBombError, Image.DecompressionBombWarning):
            pass  # refused, with its size, when it is read
    return True


def read_pixels(
    files: Sequence[File], *, color: bool, resize: tuple[int, int] | None
) -> tuple[NDArray[np.float64], list[str]]:
    """The images, shaped (count, height, width) or (count, height, width, 3), and notes."""
    remarks: Counter[str] = Counter()
    shapes: list[tuple[int, ...]] = []
    if resize:
        check_room(len(files), (resize[1], resize[0], 3 if color else 1))
    with _within_reason():
        for index, file in enumerate(files):
            with reading(file.name, "an image", _EXCLUDE), file.open() as stream:
                pixels, white = _decode(_open(stream, file.name, resize), color, remarks)
            if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
                raise InputError(f"{file.name} has pixels that are NaN or infinite. {_EXCLUDE}")
            if resize and pixels.shape[1::-1] != tuple(resize):
                pixels, white = resized(np.divide(pixels, white, dtype=np.float32), resize), 1
            if index == 0:
                check_room(len(files), pixels.shape)
                stack = np.empty((len(files), *pixels.shape))
            shapes.append(pixels.shape)
            if pixels.shape == shapes[0]:
                np.divide(pixels, white, out=stack[index], dtype=np.float64)
            elif index > 100:  # enough to tell which size is the usual one
                break
    _check_sizes(files, shapes)
    return stack, [remark.format(counted(count, "image")) for remark, count in remarks.items()]


def check_room(count: int, shape: Sequence[int]) -> None:
    what = f"{counted(count, 'image')} of {width_by_height(shape)}"
    check_memory(8.0 * count * np.prod(shape, dtype=float), what, "Shrink them with --resize WxH.")


def resized(pixels: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    """One image at (width, height). The bilinear filter averages as it shrinks, and never overshoots."""
    if pixels.ndim == 3:
        return np.stack([resized(plane, size) for plane in np.moveaxis(pixels, 2, 0)], axis=2)
    image = Image.fromarray(np.ascontiguousarray(pixels, dtype=np.float32))
    return np.asarray(image.resize(size, Image.Resampling.BILINEAR))


@contextmanager
def _within_reason() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about metadata, which is not used
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        yield


def _open(stream: Any, name: str, resize: tuple[int, int] | None) -> Image.Image:
    try:
        image = Image.open(stream, formats=_FORMATS)
    except UnidentifiedImageError:
        raise InputError(f"{name} is damaged, empty or not an image. {_EXCLUDE}") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        size = str(error).partition("(")[2].partition(")")[0]
        raise InputError(
            f"{name} is too large: it would expand to {size}, and the limit is {Image.MAX_IMAGE_PIXELS:,}. "
            "Shrink it in an image editor, or leave it out with --exclude GLOB."
        ) from None
    if resize:  # a large JPEG decodes several times faster at a fraction of its size
        image.draft(None, (4 * max(resize),) * 2)
    return image


def _decode(image: Image.Image, color: bool, remarks: Counter[str]) -> tuple[NDArray[Any], int]:
    """Upright pixels, and their value of white."""
    if getattr(image, "is_animated", False):
        remarks[_FRAMES] += 1
    image.load()
    if image.info.keys() & {"exif", "xmp"}:  # Pillow turns a TIFF itself
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):  # convert() would clip these at 255
        pixels = np.asarray(image)
        return np.dstack([pixels] * 3) if color else pixels, 1 if image.mode == "F" else 65535
    if image.has_transparency_data:
        image = _flattened(image.convert("RGBA"), remarks)
    if not color and image.mode not in ("L", "1") and _COLOUR not in remarks and _has_colour(image):
        remarks[_COLOUR] += 1
    mode = "RGB" if color else "L"
    return np.asarray(image if image.mode == mode else image.convert(mode)), 255


def _has_colour(image: Image.Image) -> bool:
    red, green, blue = (band.tobytes() for band in image.convert("RGB").split())
    return not red == green == blue


def _flattened(image: Image.Image, remarks: Counter[str]) -> Image.Image:
    if image.getchannel("A").getextrema() == (255, 255):
        return image
    darkest, lightest = image.convert("L").getextrema()
    if darkest != lightest:
        remarks[_ALPHA] += 1
        return image
    # Drawing programs save strokes as one colour under a mask, which would otherwise read as a blank.
    remarks[_STENCIL] += 1
    ground = "white" if np.less(lightest, 128) else "black"
    return Image.alpha_composite(Image.new("RGBA", image.size, ground), image)


def _check_sizes(files: Sequence[File], shapes: list[tuple[int, ...]]) -> None:
    usual = Counter(shapes).most_common(1)[0][0]
    odd = [
        f"{file.name} is {width_by_height(shape)}"
        for file, shape in zip(files, shapes, strict=False)
        if shape != usual
    ]
    if odd:
        size = width_by_height(usual)
        raise InputError(
            f"The images differ in size: {files[shapes.index(usual)].name} is {size}, but {listed(odd, 2)}. "
            f"Bring them to one size with --resize {size}, or leave some out with --exclude GLOB."
        )
