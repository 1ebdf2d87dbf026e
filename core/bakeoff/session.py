"""Carrying out requests: plan everything, then run it."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bakeoff.publishing import keep, note, publish
from bakeoff.registry.fingerprint import Fingerprints, library_versions
from bakeoff.report import formats
from bakeoff.report.archive import Archive
from bakeoff.report.comparison import Comparison
from bakeoff.report.outline import Measurement
from bakeoff.report.results import Results
from bakeoff.report.tables import check_pivot
from bakeoff.runner.runner import Runner
from bakeoff.runner.store import Store
from bakeoff.study.files import write_study
from bakeoff.study.model import Compared, PredictStudy, UnmixStudy
from bakeoff.study.request import Request
from bakeoff.tasks.classify.plan import ClassifyPlan
from bakeoff.tasks.classify.predict import Predictions, predict
from bakeoff.tasks.compress.plan import CompressPlan
from bakeoff.tasks.plan import Plan
from bakeoff.tasks.separate.plan import SeparatePlan
from bakeoff.tasks.separate.unmix import Unmixing, unmix

_PLANS: dict[str, Any] = {"classify": ClassifyPlan, "compress": CompressPlan, "separate": SeparatePlan}


def compare(requests: Sequence[Request[Compared]], *, fork: bool, illustrate: bool) -> Results:
    """`fork` is for a process that has computed nothing. `illustrate` keeps pictures even without `--out`."""
    plans = [_plan(request) for request in requests]
    folder = requests[0].execution.out
    study, code = write_study(requests, folder or Path()), Fingerprints()
    illustrate = illustrate or bool(folder)
    provenance = _provenance(plans, code) if illustrate else {}
    with Store(folder, create=True) if folder else nullcontext() as store:
        archive = Archive(store, study, provenance, [plan.outline for plan in plans]) if store else None
        comparisons = []
        for number, (request, plan) in enumerate(zip(requests, plans, strict=True)):
            runner = Runner(request.execution, code, fork=fork, store=store, illustrate=illustrate)
            comparisons.append(_carry_out(plan, runner, archive, number))
            if store:
                note(f"{request.name}: {runner.tally}" if request.name else str(runner.tally))
        refits = {plan.outline.name: plan.refit for plan in plans if isinstance(plan, ClassifyPlan)}
        results = Results(comparisons, study, provenance, refits)
        if store:
            store.commit()
            publish(results, store, plans)
    return results


def _plan(request: Request[Compared]) -> Plan:
    _mention_files(request)
    plan: Plan = _PLANS[request.study.task](request)
    check_pivot(plan.outline, request.display.rows, request.display.columns)
    plan.outline = replace(plan.outline, pivot=(request.display.rows, request.display.columns))
    return plan


def _mention_files(request: Request) -> None:
    """A plugin file that the run cannot use as its author meant must not pass in silence."""
    for entry in request.registry.entries:
        if entry.origin.file and entry.problem:
            note(f"{entry.name} is broken: {entry.problem}")
        elif entry.origin.file and request.registry.name_of(entry) != entry.name:
            note(f"Another {entry.kind} is called {entry.name}; write {entry.full_name} for yours.")


def _carry_out(plan: Plan, runner: Runner, archive: Archive | None, number: int) -> Comparison:
    measurements: dict[tuple[int, int], Measurement] = {}

    def record(measurement: Measurement) -> None:
        measurements[measurement.row, measurement.repeat] = measurement
        if archive:
            archive.record(number, measurement)

    plan.carry_out(runner, record)
    comparison = Comparison(plan.outline, measurements.values())
    if runner.illustrate:
        comparison.pictures = plan.pictures(comparison, runner)
    if archive:
        archive.exhibit(number, comparison.pictures)
    return comparison


def _provenance(plans: Sequence[Plan], code: Fingerprints) -> dict[str, Any]:
    plugins = {}
    for method in sorted({m for plan in plans for m in plan.methods}, key=lambda m: (m.kind, m.name)):
        origin = method.origin
        source = f"{origin.file.name if origin.file else origin.package} {origin.version}" if origin else ""
        plugins[f"{method.kind} {method.name}"] = {
            "from": source.strip() or "a Python object",
            "code": code.of(method) if origin else None,
        }
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": library_versions(),
        "plugins": plugins,
        "data": {name: state for plan in plans for name, state in plan.data_hashes().items()},
    }


def label_new(request: Request[PredictStudy], *, fork: bool) -> Predictions:
    _mention_files(request)
    predictions = predict(request, _plain_runner(request, fork))
    keep(request.execution.out, lambda: {"predictions.csv": formats.csv_file(predictions.rows)})
    return predictions


def unmix_recording(request: Request[UnmixStudy], *, fork: bool) -> Unmixing:
    _mention_files(request)
    unmixing = unmix(request, _plain_runner(request, fork))
    keep(request.execution.out, unmixing.files)
    return unmixing


def _plain_runner(request: Request, fork: bool) -> Runner:
    return Runner(request.execution, Fingerprints(), fork=fork, store=None, illustrate=False)
