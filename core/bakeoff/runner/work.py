"""What passes between a task, the runner and its workers."""

import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bakeoff.picture import Picture
from bakeoff.registry.method import Method
from bakeoff.registry.stage import Chain

Status = Literal["ok", "failed", "timeout", "skipped"]

# Each call gives a new array, so a method that writes into its input changes nobody else's.
Supply = Callable[[], NDArray[Any]]


def derive_seed(*parts: object) -> int:
    """A seed from names and numbers, the same in every process and whatever else is in the run."""
    return zlib.crc32(ascii(parts).encode()) >> 1


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows of a matrix that is the same in every case. A stateless stage transforms that matrix once.

    Within one flow, all `Rows` are of the same matrix.
    """

    matrix: NDArray[Any]
    index: NDArray[np.intp]
    origin: Hashable

    def __call__(self) -> NDArray[Any]:
        return self.matrix[self.index]


class Trial(NamedTuple):
    """One chain, fitted on one case (such as a split) and applied to one of its probes (a test set)."""

    case: int
    chain: int
    probe: int = 0


@dataclass(frozen=True, eq=False)
class Flow:
    """The data at one node of the tree, and what it took to get there."""

    train: Supply
    probes: Mapping[int, Supply]
    width: int
    seed: int
    labels: NDArray[Any] | None = None
    image_shape: tuple[int, ...] | None = None
    fitted: tuple[Any, ...] = ()
    shapes: tuple[tuple[int, ...] | None, ...] = ()  # the image shape that each fitted stage took in
    fit_s: float = 0.0
    apply_s: Mapping[int, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    pictures: tuple[str, ...] = ()  # ids
    illustrated: bool = False  # whether methods are asked for their pictures


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    """How a trial ended. Plain values and numeric arrays only, since it is stored."""

    status: Status = "ok"
    messages: tuple[str, ...] = ()
    fit_s: float = 0.0
    apply_s: float = 0.0
    facts: Mapping[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    pictures: tuple[str, ...] = ()


class Setting(NamedTuple):
    """What a case contributes to a trial's identity."""

    place: str  # names the case to a person; equal from run to run, also when the data changes
    data: str  # hash
    split: str  # hash


class BadOutput(Exception):
    """A method returned something unusable. The text completes a sentence that starts with its name."""


class Task(Protocol):
    """The part of a task that travels to the workers."""

    seed: int
    nests: bool  # whether a nested reducer may stand in for its narrower selves

    @property
    def plugins(self) -> Sequence[Method]:
        """What `conclude` calls, besides the chain."""

    def open(self, case: int, probes: Sequence[int]) -> Flow:
        """The root of a case's tree."""

    def conclude(self, flow: Flow, trial: Trial) -> Outcome:
        """What the end of a chain gives. The runner adds the times, warnings and pictures of its stages."""

    def setting(self, case: int) -> Setting: ...

    def probe_name(self, probe: int) -> str: ...

    def wants(self, case: int) -> frozenset[str]:
        """Names for the extras that `conclude` puts in an outcome. A stored one must hold them to be reused."""


@dataclass(frozen=True, eq=False)
class Work:
    task: Task
    chains: Sequence[Chain]
    share: bool = True
    illustrate: bool = False


class Began(NamedTuple):
    """A worker is about to call a method. If it dies or overruns there, these trials are lost."""

    what: str
    trials: Sequence[Trial]
    limited: bool = True  # by --timeout


class Compiling(NamedTuple):
    """The time limit rests while numba compiles."""

    started: bool


class Ended(NamedTuple):
    trials: Sequence[Trial]
    outcome: Outcome


class Drew(NamedTuple):
    id: str
    picture: Picture


Job = Sequence[Trial]


class Node(NamedTuple):
    """A fitted stage's output, from which any worker can go on."""

    flow: bytes
    depth: int
    width: int  # the stage's count of components


class Branched(NamedTuple):
    """These parts of the job are handed back, to run side by side."""

    jobs: Sequence[Job]
    node: Node


Event = Began | Compiling | Ended | Drew | Branched
