"""The commands for those who write methods."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from bakeoff.cli.methods import PATIENCE_S, complete_kinds, plugin_files
from bakeoff.cli.options import complete_methods, options
from bakeoff.errors import counted
from bakeoff.registry.hooks import KINDS, check_kind
from bakeoff.study.model import Study
from bakeoff.study.option import Option
from bakeoff.study.values import seconds


@click.command()
@click.argument("kind", shell_complete=partial(complete_kinds, KINDS))
@click.argument("name")
def new(kind: str, name: str) -> None:
    """Start a plugin package, with a working method.

    KIND is reducer, separator, classifier or metric. The package goes in a new folder, bakeoff-NAME.
    """
    from bakeoff.registry.discovery import Registry
    from bakeoff.registry.scaffold.package import Package

    package = Package.named(check_kind(kind), name, Registry())
    package.write(Path())
    click.echo(package.render("next_steps.txt"), nl=False)


@click.command(params=[*options(Study, only=["plugin"])])
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=partial(complete_methods, KINDS))
@click.option(
    "--kind",
    metavar="KIND",
    shell_complete=partial(complete_kinds, KINDS),
    help="Check only this kind. A transformer named by its class counts as a reducer unless this says separator.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    default=str(PATIENCE_S),
    show_default=True,
    help="The limit for one check.",
)
def check(names: tuple[str, ...], kind: str | None, timeout: str, **values: Any) -> None:
    """Test that methods keep the plugin contract.

    A NAME may be a spec or a dotted class name. With no NAME, checks the methods of the --plugin files, or
    else everything installed. The exit status is 1 if any check fails.
    """
    from bakeoff.registry.checks.targets import isolated_reports
    from bakeoff.registry.isolation import Isolated
    from bakeoff.report.formats import paragraph

    limit, files = Option(seconds, "", "").parse("timeout", timeout), plugin_files(values)
    failed = []
    with Isolated(files, limit) as isolated:
        for report in isolated_reports(isolated, names, kind and check_kind(kind)):
            failed.append(bool(report.failures))
            if not report.failures:
                passed = ", ".join(report.passed) if names or files else counted(len(report.passed), "check")
                click.echo(paragraph(f"ok    {report.title}: {passed}", " " * 8))
                continue
            click.echo(paragraph(f"FAIL  {report.title}"))
            for name, message in report.failures.items():
                click.echo(paragraph(f"      {name}: {message}", " " * 8))
    click.echo(f"\n{failed.count(False)} passed, {failed.count(True)} failed.")
    if any(failed):
        click.get_current_context().exit(1)


COMMANDS = (new, check)
