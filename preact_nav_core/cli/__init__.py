"""The `preact-nav` command. Commands import what they need when they run, so that `--help` is quick."""

import io
import sys

import typer

from preact_nav_core.cli import (
    bench,
    convert,
    doctor,
    goal,
    inspect,
    look,
    name,
    pause,
    probe,
    referee,
    replay,
    report,
    score,
    sim,
    understand,
    up,
)
from preact_nav_core.errors import PreactError

app = typer.Typer(
    help="Take a wheeled robot to a place described in words.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(up.up, name="up")
for _command in (
    sim.sim,
    goal.goal,
    understand.understand,
    look.look,
    name.name,
    pause.pause,
    pause.resume,
    replay.replay,
    inspect.inspect,
    convert.convert,
    bench.bench,
    score.score,
    referee.referee,
    report.report,
    doctor.doctor,
    probe.probe,
):
    app.command()(_command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a goal's words may have letters that the locale lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (PreactError, OSError) as error:
        print(f"preact-nav: {error}", file=sys.stderr)
        sys.exit(1)
