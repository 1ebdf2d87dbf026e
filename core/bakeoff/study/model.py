"""Every option of every command."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from bakeoff.study import values as v
from bakeoff.study.option import Option

if TYPE_CHECKING:
    from bakeoff.data import ReadOptions

FORMATS = ("table", "markdown", "latex", "csv", "json")
TRANSFORMERS = ("reducer", "separator")

Many = tuple[Any, ...]
Levels = tuple[float | None, ...]


def _methods(kind: str, offers: tuple[str, ...], example: str) -> Option:
    return Option(v.as_given, "SPEC", f"A {kind}, such as {example}.", "repeat", f"-{kind[0]}", offers=offers)


def _choice(help: str, *choices: str, many: Any = "") -> Option:
    return Option(v.text, ("," if many else "|").join(choices), help, many, choices=choices)


def _flag(help: str) -> Option:
    return Option(v.flag, "", help)


Reducers = Annotated[Many, _methods("reducer", TRANSFORMERS, "covpca, covpca+lda or none")]
Separators = Annotated[Many, _methods("separator", TRANSFORMERS, "fastica:contrast=exp")]
Classifiers = Annotated[Many, _methods("classifier", ("classifier",), "svm:C=1,10,100")]
Widths = Annotated[
    Many, Option(v.count_or_share, "LIST", "Components to keep; below 1, a share of variance.", "list", "-k")
]
Noise = Annotated[
    Levels, Option(v.decibels_or_none, "LIST", "White noise, in dB below the data's power.", "list")
]
Prefilters = Annotated[
    Many, _choice("Fit on the signals or on their differences.", "none", "diff", many="list")
]


@dataclass(frozen=True, kw_only=True)
class Execution:
    """How a study runs. None of this changes a score."""

    out: Annotated[
        Path | None, Option(v.path, "FOLDER", "Keep the results here, and reuse what it holds.", is_path=True)
    ] = None
    jobs: Annotated[int | None, Option(v.whole(1), "N", "Cores to use. [default: all]")] = None
    timeout: Annotated[
        float | None, Option(v.seconds, "SECONDS", "Stop any one fit or predict after this.")
    ] = None
    scheduler: Annotated[str | None, Option(v.text, "ADDRESS", "Run on this Dask cluster.")] = None
    no_share: Annotated[bool, _flag("Fit every combination separately, for timing studies.")] = False
    debug: Annotated[bool, _flag("Run in one process, and let a method's traceback through.")] = False


@dataclass(frozen=True, kw_only=True)
class Display:
    """How results are printed."""

    format: Annotated[str, _choice("How to print the results. [default: table]", *FORMATS)] = "table"
    rows: Annotated[Many, Option(v.text, "AXES", "Axes down the side of the table, such as k.", "list")] = ()
    columns: Annotated[Many, Option(v.text, "AXES", "Axes across the top, or none.", "list")] = ()


@dataclass(frozen=True, kw_only=True)
class Study:
    task: ClassVar[str]

    data: Annotated[Many, Option(v.as_given, "DATA", "The data.", "sources", is_path=True)] = ()
    plugin: Annotated[
        Many, Option(v.path, "FILE.py", "A file of methods, with nothing to install.", "repeat", is_path=True)
    ] = ()
    seed: Annotated[int, Option(v.whole(0), "N", "Seed of everything random. [default: 0]")] = 0
    drop: Annotated[Many, Option(v.text, "COLUMNS", "Columns to leave out, by name or number.", "list")] = ()
    exclude: Annotated[Many, Option(v.text, "GLOB", "Files to leave out.", "repeat")] = ()
    resize: Annotated[tuple[int, int] | None, Option(v.size, "WxH", "Bring images to this size.")] = None

    def reading(self) -> "ReadOptions":
        from bakeoff.data import ReadOptions

        return ReadOptions(
            **{f.name: getattr(self, f.name) for f in fields(ReadOptions) if hasattr(self, f.name)}
        )


@dataclass(frozen=True, kw_only=True)
class _Labelled(Study):
    label: Annotated[str | None, Option(v.text, "COLUMN", "The label column, by name or number.")] = None
    label_pattern: Annotated[
        str | None, Option(v.text, "REGEX", "Finds the label in a file's name, as its first group.")
    ] = None
    image_size: Annotated[tuple[int, int] | None, Option(v.size, "WxH", "Rows are images of this size.")] = (
        None
    )
    color: Annotated[bool, _flag("Keep the colours of images.")] = False


@dataclass(frozen=True, kw_only=True)
class Compared(Study):
    metric: Annotated[
        Many,
        Option(v.as_given, "NAME", "A metric. The first ranks the rows.", "list", "-m", offers=("metric",)),
    ] = ()
    preset: Annotated[str | None, Option(v.text, "NAME", "A ready field: faces, tables or signals.")] = None


@dataclass(frozen=True, kw_only=True)
class Learning(_Labelled):
    reducer: Reducers = ()
    classifier: Classifiers = ()
    k: Widths = ()
    scale: Annotated[
        str | None, _choice("Scaling of numeric columns. [default: standard for tables]", "standard", "none")
    ] = None


@dataclass(frozen=True, kw_only=True)
class ClassifyStudy(Compared, Learning):
    task = "classify"

    tune: Annotated[bool, _flag("Choose among listed values by cross-validation in each training part.")] = (
        False
    )
    split: Annotated[
        str | None, _choice("How to split. [default: random]", "random", "first", "alternate", "kfold", "loo")
    ] = None
    train: Annotated[
        Many, Option(v.count_or_share, "LIST", "Training samples a class, or a share. [default: 0.5]", "list")
    ] = ()
    repeats: Annotated[int | None, Option(v.whole(1), "N", "Repeats. [default: 10 random, 1 kfold]")] = None
    folds: Annotated[int | None, Option(v.whole(2), "N", "Folds of kfold and of --tune. [default: 5]")] = None
    test: Annotated[Any, Option(v.as_given, "DATA", "A separate test set.", is_path=True)] = None
    split_files: Annotated[
        Path | None, Option(v.path, "FOLDER", "Files that hold trainIdx and testIdx.", is_path=True)
    ] = None
    groups: Annotated[str | None, Option(v.text, "COLUMN", "A group never straddles a split.")] = None
    noise: Noise = (None,)
    corrupt: Annotated[Levels, Option(v.share_or_none, "LIST", "Share of pixels made random.", "list")] = (
        None,
    )
    occlude: Annotated[Levels, Option(v.share_or_none, "LIST", "Share hidden by a square.", "list")] = (None,)
    damage: Annotated[str, _choice("Which samples are damaged. [default: test]", "test", "all")] = "test"


@dataclass(frozen=True, kw_only=True)
class PredictStudy(Learning):
    task = "predict"

    fit: Annotated[Any, Option(v.as_given, "DATA", "The labelled data to train on.", is_path=True)] = None


@dataclass(frozen=True, kw_only=True)
class CompressStudy(Compared, _Labelled):
    task = "compress"

    reducer: Reducers = ()
    ratio: Annotated[
        Many, Option(v.ratio, "LIST", "Share of the numbers to keep. [default: 0.5 to 0.95]", "list")
    ] = ()
    k: Widths = ()
    unit: Annotated[
        Many, _choice("What one vector is. [default: image]", "image", "row", "column", "pixel", many="list")
    ] = ()


@dataclass(frozen=True, kw_only=True)
class SeparateStudy(Compared):
    task = "separate"

    separator: Separators = ()
    mixtures: Annotated[
        Many, Option(v.whole(1), "LIST", "Channels to mix into. [default: one a source]", "list")
    ] = ()
    noise: Noise = (None,)
    prefilter: Prefilters = ()
    repeats: Annotated[int, Option(v.whole(1), "N", "Mixing matrices. [default: 10]")] = 10


@dataclass(frozen=True, kw_only=True)
class UnmixStudy(Study):
    task = "unmix"

    separator: Separators = ()
    k: Widths = ()
    prefilter: Prefilters = ()


COMPARISONS: dict[str, type[Compared]] = {s.task: s for s in (ClassifyStudy, CompressStudy, SeparateStudy)}
