"""Files in: images, tables, arrays and sound become one Dataset or Recording."""

from bakeoff.data.alike import read_alike
from bakeoff.data.built_in import BUILT_IN
from bakeoff.data.datasets import read_dataset, read_images
from bakeoff.data.encoding import encode_png, encode_signals
from bakeoff.data.memory import check_memory
from bakeoff.data.model import Column, Dataset, Recording
from bakeoff.data.options import ReadOptions
from bakeoff.data.preparing import preparation
from bakeoff.data.recordings import read_recording
from bakeoff.data.split_files import read_split_files

__all__ = [
    "BUILT_IN",
    "Column",
    "Dataset",
    "ReadOptions",
    "Recording",
    "check_memory",
    "encode_png",
    "encode_signals",
    "preparation",
    "read_alike",
    "read_dataset",
    "read_images",
    "read_recording",
    "read_split_files",
]
