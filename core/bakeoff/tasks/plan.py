"""What every comparison offers, and the checks that they share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from bakeoff.data import Dataset
from bakeoff.errors import InputError
from bakeoff.picture import Picture
from bakeoff.registry.method import NONE, Method
from bakeoff.registry.stage import Chain
from bakeoff.report.comparison import Comparison
from bakeoff.report.outline import Measurement, Outline
from bakeoff.runner.runner import Runner

MOST_TRIALS = 1_000_000

Record = Callable[[Measurement], None]
T = TypeVar("T")


class Plan(Protocol):
    """A study with its data read and its methods found. Making one raises every error of usage."""

    outline: Outline
    methods: set[Method]

    def data_hashes(self) -> Mapping[str, str]: ...

    def carry_out(self, runner: Runner, record: Record) -> None: ...

    def pictures(self, comparison: Comparison, runner: Runner) -> list[Picture]: ...

    def files(self, comparison: Comparison) -> dict[str, bytes]:
        """What `--out` saves besides the report."""


def check_size(trials: int) -> None:
    if trials > MOST_TRIALS:
        raise InputError(
            f"This study has {trials:,} trials (combinations × conditions × splits); the limit is "
            f"{MOST_TRIALS:,}. List fewer values, or use fewer repeats."
        )


def without_none(chain: Chain) -> Chain:
    return tuple(stage for stage in chain if stage.method is not NONE)


def methods_in(chains: Iterable[Chain]) -> set[Method]:
    return {stage.method for chain in chains for stage in chain}


def distinctly_named(datasets: Sequence[Dataset], sources: Sequence[Any]) -> list[Dataset]:
    """Rows are told apart by their data's name, so two folders called `faces` go by their paths."""
    names = [dataset.name for dataset in datasets]
    paths = [str(s) if isinstance(s, str) or hasattr(s, "__fspath__") else None for s in sources]
    if repeated := [path for path in paths if path and paths.count(path) > 1]:
        raise InputError(f"{repeated[0]} is given twice.")
    return [
        replace(dataset, name=path or f"{dataset.name} {number}")
        if names.count(dataset.name) > 1
        else dataset
        for number, (dataset, path) in enumerate(zip(datasets, paths, strict=True), 1)
    ]


def spread_over(items: Sequence[T], most: int) -> list[T]:
    """At most `most` of the items, evenly spaced, the first and last among them."""
    if len(items) <= most:
        return list(items)
    return [items[round(i * (len(items) - 1) / (most - 1))] for i in range(most)]


def slug(text: str) -> str:
    """Text as part of a file's name."""
    return "".join(c if c.isalnum() or c in "+=.-" else "_" for c in text).strip("._")[:80] or "_"


def distinct_slugs(texts: Iterable[str]) -> list[str]:
    """Also on a disk that ignores case."""
    taken: dict[str, str] = {}
    for number, text in enumerate(texts, 1):
        name = slug(text)
        while name.lower() in taken:
            name += f"-{number}"
        taken[name.lower()] = name
    return list(taken.values())
