"""The checks of `bakeoff check`, for a plugin's own tests."""

from collections.abc import Iterator, Sequence
from typing import Any

from bakeoff.registry.checks.suite import Report, examine, examiner, unloadable
from bakeoff.registry.checks.targets import named
from bakeoff.registry.discovery import Registry
from bakeoff.registry.hooks import KINDS, Metric, check_kind
from bakeoff.registry.method import Method, likeliest_kind
from bakeoff.registry.specs import parse_specs
from bakeoff.registry.stage import Stage

__all__ = ["Report", "assert_conforms", "check"]


def assert_conforms(method: Any, kind: str | None = None, *, plugin: Any = ()) -> None:
    """Fail, saying what to change, unless the method passes every check.

    `method` is a name, a spec, a dotted name, a class, an estimator or a `Metric`. A transformer that no
    hook offers counts as a reducer, unless `kind` is "separator". `plugin` is a file, or a list of files.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    lines = [
        f"{report.title} fails {name}: {message}"
        for report in check(method, kind, plugin=plugin)
        for name, message in report.failures.items()
    ]
    if lines:
        raise AssertionError("\n".join(lines))


def check(method: Any, kind: str | None = None, *, plugin: Any = ()) -> list[Report]:
    """A report for each method that `method` names, with `passed` and `failures`. Runs in this process."""
    return list(_reports(method, [check_kind(kind)] if kind else KINDS, Registry(plugin)))


def _reports(method: Any, kinds: Sequence[str], registry: Registry) -> Iterator[Report]:
    if isinstance(method, str):
        for target in named(registry, kinds, method):
            if target.problem:
                yield unloadable(target.kind, target.spec, target.problem)
            else:
                yield _report(target.stage(registry))
    elif isinstance(method, Metric):
        name = getattr(method.function, "__name__", "score")
        yield _report(Stage(Method("metric", name, method), {}, name))
    else:
        (spec,) = parse_specs([method], [likeliest_kind(method, kinds)], registry)
        yield _report(next(spec.chains())[0])


def _report(stage: Stage) -> Report:
    return examine(stage.method.kind, stage.text, examiner(stage))
