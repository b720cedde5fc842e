"""`preact-nav report`."""

from pathlib import Path
from typing import Annotated

import typer

from preact_nav_core.cli.progress import ProgressBar


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder, finished or not.")],
    episode: Annotated[str | None, typer.Option(metavar="ID", help="Only the episodes with this id.")] = None,
    video: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a .mp4 or .webm video instead.")] = None,
    fps: Annotated[float, typer.Option(min=0.1, max=60, help="Decisions per second of video.")] = 2.0,
) -> None:
    """Rebuild a run's report page, or export the run as a video."""
    from preact_nav_core.report.episodes import find_episodes
    from preact_nav_core.report.page import write_report
    from preact_nav_core.report.video import write_video
    from preact_nav_core.runs import Run

    run = Run(folder)
    if video is None:
        with ProgressBar("Building the report"):
            page = write_report(run, episode)
        print(f"Report: {page}")
        return
    episodes = find_episodes(run, episode)
    with ProgressBar("Drawing decisions", sum(len(each.offsets) for each in episodes)) as progress:
        write_video(run, episodes, video, fps, progress.advance)
    print(f"Video: {video}")
