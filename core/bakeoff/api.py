"""The Python API. Keywords are the command's long options, with `_` for `-`; most take one value or a list."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff.errors import InputError, nearest
from bakeoff.study.model import (
    TRANSFORMERS,
    ClassifyStudy,
    CompressStudy,
    PredictStudy,
    SeparateStudy,
    UnmixStudy,
)
from bakeoff.study.request import Request, request

if TYPE_CHECKING:
    from bakeoff.report.results import Results
    from bakeoff.tasks.classify.predict import Predictions
    from bakeoff.tasks.separate.unmix import Unmixing


def classify(data: Any, **options: Any) -> "Results":
    """Compare reducers and classifiers.

    `data` is a path, a built-in name, `(X, y)`, a DataFrame, or a list of these. `reducer` and `classifier`
    take specs, estimators, or `{label: estimator}`. The other keywords are those of `bakeoff classify --help`:

        bakeoff.classify("faces/", reducer=["covpca", "lda"], classifier=["svm", MyModel()], k=[20, 50])
    """
    return _compare([request(ClassifyStudy, {"data": data, **options})])


def compress(data: Any, **options: Any) -> "Results":
    """Compare reducers by how well they rebuild images. Keywords: `reducer`, `ratio` or `k`, `unit`, ..."""
    return _compare([request(CompressStudy, {"data": data, **options})])


def separate(data: Any, **options: Any) -> "Results":
    """Mix known sources and compare separators. An array is (samples, sources). Keywords: `separator`, ..."""
    return _compare([request(SeparateStudy, {"data": data, **options})])


def run(study: str | PathLike[str], **options: Any) -> "Results":
    """Run the comparisons of a TOML file. Keywords, such as `data` and `out`, override the file's."""
    from bakeoff.study.files import read_study

    return _compare(read_study(Path(study).expanduser(), options))


def unmix(data: Any, **options: Any) -> "Unmixing":
    """Find the components of a recording. An array is (samples, channels). Keywords: `separator`, `k`, `out`."""
    asked = request(UnmixStudy, {"data": data, **options})
    _start_workers(asked, 1)
    from bakeoff.session import unmix_recording

    return unmix_recording(asked, fork=False)


def predict(data: Any, **options: Any) -> "Predictions":
    """Train one combination on `fit`, and label `data`."""
    asked = request(PredictStudy, {"data": data, **options})
    _start_workers(asked, 1)
    from bakeoff.session import label_new

    return label_new(asked, fork=False)


def load(folder: str | PathLike[str]) -> "Results":
    """The latest study in a folder that `out` wrote, finished or not. Needs neither the data nor the plugins."""
    from bakeoff.report import archive

    return archive.load(Path(folder).expanduser())


def create(kind: str, spec: str, *, plugin: Any = ()) -> Any:
    """A plain estimator from its spec (a Pipeline for a chain), or a `Metric` from its name."""
    from bakeoff.registry.discovery import Registry
    from bakeoff.registry.hooks import KINDS
    from bakeoff.registry.specs import only_chain, parse_spec

    if kind not in KINDS:
        raise InputError(f"There is no kind of method called {kind!r}. {nearest(kind, KINDS)}")
    registry = Registry([Path(file) for file in ([plugin] if isinstance(plugin, str | PathLike) else plugin)])
    if kind == "metric":
        return registry.find([kind], spec).target
    kinds = dict.fromkeys((kind, *TRANSFORMERS) if kind in TRANSFORMERS else (kind,))
    steps = [stage.create() for stage in only_chain([parse_spec(spec, list(kinds), registry)], kind)]
    if len(steps) == 1:
        return steps[0]
    from sklearn.pipeline import make_pipeline

    return make_pipeline(*steps)


def _compare(requests: list[Request[Any]]) -> "Results":
    _start_workers(requests[0])
    from bakeoff.session import compare

    return compare(requests, fork=False, illustrate=True)


def _start_workers(asked: Request[Any], most: int | None = None) -> None:
    """Before the heavy imports, so that the workers do theirs at the same time."""
    from bakeoff.runner.cores import cores_for
    from bakeoff.runner.processes import warm_up

    if not (asked.execution.debug or asked.execution.scheduler):
        warm_up(cores_for(most or asked.execution.jobs))
