"""`preact-nav replay`."""

import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.cli.options import (
    GoalFrame,
    GoalImage,
    GoalPosition,
    Live,
    Out,
    Pairs,
    Profile,
    check_frame,
    read_goal,
)
from preact_nav_core.cli.progress import ProgressBar
from preact_nav_core.errors import PreactError

if TYPE_CHECKING:
    from preact_nav_core.harness.records import Decision
    from preact_nav_core.recordings.convert import Options


def replay(
    context: typer.Context,
    recording: Annotated[Path, typer.Argument(help="A bag with a camera and poses, or a video.")],
    out: Out,
    goal: Annotated[str, typer.Option(metavar="TEXT", help="The goal. Default: the bag's first label.")] = "",
    position: GoalPosition = None,
    frame: GoalFrame = "",
    image: GoalImage = None,
    max_decisions: Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: to the end.")] = None,
    fov: Annotated[float | None, typer.Option(metavar="DEG", help="A video's horizontal field of view.")] = None,
    height: Annotated[float | None, typer.Option(metavar="M", help="A video's height above the ground.")] = None,
    pitch: Annotated[float | None, typer.Option(metavar="DEG", help="A video's mean downward tilt.")] = None,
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

    from preact_nav_core.files import replacing, writing
    from preact_nav_core.recordings.convert import Options, is_video
    from preact_nav_core.recordings.recording import Recording
    from preact_nav_core.report.episodes import find_episodes
    from preact_nav_core.report.writer import RunWriter
    from preact_nav_core.runs import Run, snapshot
    from preact_nav_core.runs.folder import OPEN_LOOP
    from preact_nav_core.worlds.replay.open_loop import OpenLoop

    bag, camera = recording, Options(fov_deg=fov, height_m=height, pitch_deg=pitch)
    if not is_video(recording):
        camera.refuse("a bag", "fov_deg", "height_m", "pitch_deg")
    elif asked is None:
        raise PreactError(f"The video {recording} has no goal of its own. Give --goal, --position or --image.")
    else:
        bag = Path(context.with_resource(tempfile.TemporaryDirectory(prefix="preact_nav_")), "video.mcap")
        _convert_video(recording, bag, camera)

    with ProgressBar("Reading the recording") as progress:
        opened = Recording(bag, settings)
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
    written = Run(out)
    episodes = find_episodes(written)
    for episode in episodes:
        typer.echo(f"{episode.key[0]}: {episode.told(written)}" if len(episodes) > 1 else str(episode.told(written)))
    for name, errors in run.summary()["errors"].items():
        if errors:
            typer.echo(
                f"Open-loop error of the {name} action against the recorded route: "
                f"{errors['aoe_deg']:.1f} degrees, {errors['ade_m']:.2f} m (means over {errors['samples']} decisions)"
            )
    typer.echo(f"Report: {writer.report_path}")


def _convert_video(video: Path, bag: Path, camera: "Options") -> None:
    from preact_nav_core.recordings.convert import convert

    with ProgressBar("Estimating poses") as progress:
        convert(video, bag, camera, lambda text: progress.say(f"Warning: {text}"), progress.advance)
