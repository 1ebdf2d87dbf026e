"""The `bakeoff` command: parse, call the Python API, print."""

import gc
from typing import Any

import click

from bakeoff.cli import authoring, comparisons, methods
from bakeoff.cli.output import prepare_streams
from bakeoff.errors import InputError, MethodFailed


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, MethodFailed) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except MemoryError:
            click.echo("Error: out of memory. Use less data, or --resize for images.", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo(
                "\nStopped. With --out, finished trials are kept and the same command resumes.", err=True
            )
            ctx.exit(130)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="bakeoff", prog_name="bakeoff")
def bakeoff() -> None:
    """Which classical pattern-recognition method works best on your data, and is the difference real?

    Try: bakeoff classify digits
    """


for command in (*comparisons.COMMANDS, *methods.COMMANDS, *authoring.COMMANDS):
    bakeoff.add_command(command)


def main() -> None:
    # Importing scikit-learn makes a million objects and no garbage; looking for some costs a tenth of a second.
    gc.set_threshold(200_000)
    prepare_streams()
    try:
        bakeoff(prog_name="bakeoff")
    finally:
        gc.freeze()  # spares the collections at exit
