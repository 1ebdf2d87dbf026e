"""The commands that run methods on data."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bakeoff.cli.options import given, options
from bakeoff.cli.output import stdout_to_stderr
from bakeoff.cli.start_up import FORK, prepare_to_compute
from bakeoff.errors import InputError
from bakeoff.study.model import (
    ClassifyStudy,
    CompressStudy,
    Display,
    Execution,
    PredictStudy,
    SeparateStudy,
    Study,
    UnmixStudy,
)
from bakeoff.study.option import parse_options

if TYPE_CHECKING:
    from bakeoff.report.listing import Listing
    from bakeoff.report.results import Results
    from bakeoff.study.request import Request

_ONE_METHOD = ("no_share", "scheduler", "rows", "columns")


def _command(study: type[Study], argument: str, without: Sequence[str] = ()) -> Callable[..., click.Command]:
    data = click.Argument(["data"], nargs=-1, required=True, metavar=f"{argument}...", type=click.Path())
    return click.command(
        study.task, params=[data, *options(study, Display, Execution, without=("data", *without))]
    )


def _request(study: type[Study], values: dict[str, Any]) -> "Request[Any]":
    from bakeoff.study.request import request

    return request(study, given(values))


def _print(text: str, format: str, summary: Sequence[str]) -> None:
    """Only the table for people holds the summary. For the other formats it goes to stderr."""
    from bakeoff.report.formats import paragraph

    for line in summary if format != "table" else ():
        click.echo(paragraph(line, "  "), err=True)
    try:
        click.echo(text)
    except BrokenPipeError:  # as after `| head`, which click ends quietly
        raise
    except OSError as error:
        sys.stdout = io.StringIO()  # or Python would try the same write again at exit
        raise InputError(f"Cannot write the results: {error.strerror}.") from None


def _finish(results: "Results", format: str, rows: Sequence[str] = (), columns: Sequence[str] = ()) -> None:
    summary = [line for comparison in results.comparisons for line in comparison.outline.summary]
    _print(results.table(format, rows=rows, columns=columns), format, summary)
    click.get_current_context().exit(0 if results.ok else 1)


@contextmanager
def _working() -> Iterator[None]:
    prepare_to_compute()
    with stdout_to_stderr():
        yield


def _compare(ask: Callable[[], Sequence["Request[Any]"]]) -> None:
    with _working():
        requests = ask()
        from bakeoff.session import compare

        results = compare(requests, fork=FORK, illustrate=False)
    _finish(results, requests[0].display.format)


@_command(ClassifyStudy, "DATA")
def classify(**values: Any) -> None:
    """Compare reducers and classifiers on labelled data.

    DATA is a folder or zip of images, a table, a .mat or .npz file, or one of digits, wine, iris and olivetti.
    A LIST is written with commas. -r, -c and -m may be repeated; `bakeoff list` shows the methods.
    """
    _compare(lambda: [_request(ClassifyStudy, values)])


@_command(CompressStudy, "DATA")
def compress(**values: Any) -> None:
    """Compare reducers by how well they rebuild images.

    DATA is a folder of images, a folder of such folders, or one image.
    """
    _compare(lambda: [_request(CompressStudy, values)])


@_command(SeparateStudy, "SOURCE")
def separate(**values: Any) -> None:
    """Mix known sources, and compare separators on the mixtures.

    SOURCE is images, sound files, a table with a source in each column, or the built-in waves.
    """
    _compare(lambda: [_request(SeparateStudy, values)])


def _use_one(study: type[Study], values: dict[str, Any], function: str) -> None:
    with _working():
        asked = _request(study, values)
        from bakeoff import session

        listing: Listing = getattr(session, function)(asked, fork=FORK)
    _print(listing.table(asked.display.format), asked.display.format, listing.summary)


@_command(UnmixStudy, "RECORDING", _ONE_METHOD)
def unmix(**values: Any) -> None:
    """Find the components of a real recording.

    RECORDING is a multichannel sound or EDF file, several mono files or images, or a table of channels.
    --out saves the components in the same form, with the mixing matrix and a plot.
    """
    _use_one(UnmixStudy, values, "unmix_recording")


@_command(PredictStudy, "NEW", _ONE_METHOD)
def predict(**values: Any) -> None:
    """Train one combination on all of --fit, and label new samples.

    NEW is image files, folders of them, or a table with the same columns.
    """
    _use_one(PredictStudy, values, "label_new")


@click.command(
    params=[
        click.Argument(["study"], metavar="STUDY.toml", type=click.Path(path_type=Path)),
        click.Option(
            ["--data"],
            multiple=True,
            type=click.Path(),
            help="Other data, or the folder that holds the study's.",
        ),
        *options(Study, only=["seed", "plugin"]),
        *options(Display, Execution),
    ]
)
def run(study: Path, **values: Any) -> None:
    """Run the comparisons of a study file. Options override the file's keys."""
    from bakeoff.study.files import read_study

    _compare(lambda: read_study(study, given(values)))


@click.command(params=[click.Argument(["folder"], type=click.Path(path_type=Path)), *options(Display)])
def report(folder: Path, **values: Any) -> None:
    """Print the latest study in a folder, finished or not, and write its report.html."""
    display = parse_options(Display, given(values))
    from bakeoff.publishing import report_stored

    _finish(report_stored(folder), display.format, display.rows, display.columns)


COMMANDS = (classify, compress, separate, unmix, predict, run, report)
