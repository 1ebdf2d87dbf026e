"""Large arrays down a pipe, from their own memory into the receiver's. A pickle would copy them four times."""

from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from pickle import PickleBuffer
from typing import Any

PIECE = 2**20  # bytes; a connection holds each message twice


class Bulk:
    """Pickle's `buffer_callback`: keeps the large buffers out of the pickle."""

    def __init__(self) -> None:
        self.views: list[memoryview] = []

    def __call__(self, buffer: PickleBuffer) -> bool:
        if (view := buffer.raw()).nbytes < PIECE:
            return True
        self.views.append(view)
        return False

    @property
    def sizes(self) -> list[int]:
        return [view.nbytes for view in self.views]

    def send(self, connection: Connection) -> None:
        for piece in _pieces(self.views):
            connection.send_bytes(piece)


def receive(connection: Connection, sizes: Sequence[int]) -> list[Any]:
    """The `buffers` for `pickle.loads`."""
    import numpy as np  # asks for large pages, unlike bytearray

    buffers = [np.empty(size, np.uint8) for size in sizes]
    for piece in _pieces([buffer.data for buffer in buffers]):
        connection.recv_bytes_into(piece)
    return buffers


def _pieces(views: Sequence[memoryview]) -> Iterator[memoryview]:
    return (view[start : start + PIECE] for view in views for start in range(0, view.nbytes, PIECE))
