"""`preact-nav replay`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.cli.options import GoalFrame, GoalImage, GoalPosition, Out, Pairs, Profile, check_frame, read_goal
from preact_nav_core.cli.progress import Live, ProgressBar
from preact_nav_core.errors import PreactError

if TYPE_CHECKING:
    from preact_nav_core.harness.records import Decision


def replay(
    recording: Annotated[Path, typer.Argument(help="A bag with a camera and poses.")],
    out: Out,
    goal: Annotated[str, typer.Option(metavar="TEXT", help="The goal. Default: the bag's first label.")] = "",
    position: GoalPosition = None,
    frame: GoalFrame = "",
    image: GoalImage = None,
    max_decisions: Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: to the end.")] = None,
    profile: Profile = "cpu",
    pairs: Pairs = None,
    live: Live = False,
) -> None:
    """Show what would be decided along a recording. Nothing is driven."""
    from preact_nav_core.runs import check_unused
    from preact_nav_core.settings import load_settings

    settings = load_settings(profile, pairs or ())
    check_frame(frame, position)
    asked = read_goal(goal, position, image) if goal or position or image else None
    check_unused(out)
    if out.is_dir() and out.resolve() == recording.resolve():
        raise PreactError(f"{out} is the recording, which the run's bag would become part of. Give --out a new folder.")

    from preact_nav_core.recordings.recording import Recording
    from preact_nav_core.recordings.write_errors import writing
    from preact_nav_core.report.writer import RunWriter
    from preact_nav_core.runs import snapshot
    from preact_nav_core.runs.folder import OPEN_LOOP, replacing
    from preact_nav_core.worlds.replay.open_loop import OpenLoop

    with ProgressBar("Reading the recording") as progress:
        opened = Recording(recording, settings)
        run = OpenLoop(opened, settings, asked, frame, max_decisions)
        for line in (
            *(f"Assumed {each}" for each in opened.notes.assumptions),
            *(f"Warning: {each}" for each in opened.warnings),
        ):
            progress.say(line)
    about = {"recording": str(recording), "assumptions": opened.notes.assumptions, "warnings": opened.warnings}
    with RunWriter(out, settings, "replay", about, live=live) as writer:
        with ProgressBar("Loading models"):
            from preact_nav_core.assembly import load_parts

            parts = load_parts(settings)
        try:
            with ProgressBar("Deciding", run.total) as progress:

                def record(decision: "Decision", episode: str) -> None:
                    kept = snapshot(decision, episode)
                    writer.add_decision(kept)
                    progress.decided(kept)

                run.run(parts, record, lambda text: progress.say(f"Warning: {text}"))
        finally:
            if run.decided:
                with writing(out / OPEN_LOOP), replacing(out / OPEN_LOOP) as partial:
                    partial.write_text(json.dumps({"recording": str(recording), **run.summary()}))
    typer.echo(f"{run.decided} decisions, {run.stops} of them to stop.")
    for name, errors in run.summary()["errors"].items():
        if errors:
            typer.echo(
                f"Open-loop error of the {name} action against the recorded route: "
                f"{errors['aoe_deg']:.1f} degrees, {errors['ade_m']:.2f} m (means over {errors['samples']} decisions)"
            )
    typer.echo(f"Report: {writer.report_path}")
