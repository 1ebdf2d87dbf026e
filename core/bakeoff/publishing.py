"""Writing results into the `--out` folder, and saying so."""

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from bakeoff.errors import InputError
from bakeoff.registry.fingerprint import digest
from bakeoff.report import formats
from bakeoff.report.archive import read_latest
from bakeoff.report.results import Results
from bakeoff.runner.folder import destination, is_current, save
from bakeoff.runner.store import Store
from bakeoff.tasks.plan import Plan, distinct_slugs


def note(text: str) -> None:
    print(formats.paragraph(text, "  "), file=sys.stderr)


def publish(results: Results, store: Store, plans: Sequence[Plan] = ()) -> None:
    """Write the page and the files beside it, unless the page that is there shows these very results."""
    about = {key: value for key, value in results.provenance.items() if key != "started"}
    shown = [(len(comparison.pictures), comparison.outline.pivot) for comparison in results.comparisons]
    made_from = digest(results.study, about, formats.as_json(results.rows), shown)
    with_signals = f"{made_from} and signals"  # only a run has those, not the store
    if not (is_current(store, with_signals) or (not plans and is_current(store, made_from))):
        from bakeoff.report.page import render

        rendered = render(results)
        files = {
            "study.toml": results.study.encode(),
            "results.csv": formats.csv_file(results.rows),
            **rendered.files,
        }
        folders = distinct_slugs(comparison.outline.name for comparison in results.comparisons)
        for plan, comparison, folder in zip(plans, results.comparisons, folders, strict=False):
            files |= {
                f"{folder}/" * (len(plans) > 1) + name: made for name, made in plan.files(comparison).items()
            }
        save(store, {**files, "report.html": rendered.html.encode()}, with_signals if plans else made_from)
    note(f"Report: {destination(store, 'report.html')}")


def report_stored(folder: Path) -> Results:
    with Store(folder, create=False) as store:
        results = read_latest(store)
        try:
            publish(results, store)
        except InputError as error:  # a read-only or full folder can still be read
            store.abandon()
            note(f"No page was written. {error}")
    return results


def keep(folder: Path | None, files: Callable[[], Mapping[str, bytes]]) -> None:
    """For the commands that have files to save and no trials."""
    if folder:
        with Store(folder, create=True) as store:
            saved = [path.name for path in save(store, files())]
        note(f"Saved in {folder}: {', '.join(saved)}.")
