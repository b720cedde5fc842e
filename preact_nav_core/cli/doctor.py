"""`preact-nav doctor`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from preact_nav_core.cli.options import Pairs, Profile
from preact_nav_core.cli.progress import printable
from preact_nav_core.cli.up import Namespace, Remaps, SimTime
from preact_nav_core.errors import PreactError


def doctor(
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Folder for the pictures. Default: new, in runs/.")
    ] = None,
    profile: Profile = "cpu",
    pairs: Pairs = None,
    namespace: Namespace = "",
    remaps: Remaps = None,
    use_sim_time: SimTime = False,
    seconds: Annotated[float, typer.Option(min=1, max=600, metavar="S", help="How long to listen.")] = 3,
    robot: Annotated[bool, typer.Option(help="Check the robot's topics.")] = True,
    models: Annotated[bool, typer.Option(help="Load and try the models.")] = True,
) -> None:
    """Check a set-up before the first goal, and say how to fix each finding. It never moves the robot."""
    from preact_nav_core.doctor import PICTURES, Finding, check_models, save_pictures
    from preact_nav_core.settings import load_settings
    from preact_nav_ros import needs_ros
    from preact_nav_ros.graphs import new_run_folder

    settings, folder = load_settings(profile, pairs or ()), out or new_run_folder()
    if taken := [name for name in PICTURES if (folder / name).exists()]:
        raise PreactError(f"{folder} already holds {taken[0]}. Give --out a new folder.")
    failed, frame = [], None

    def show(findings: Iterable[Finding]) -> None:
        for level, subject, text in findings:
            print(f"{level.upper():5}{subject:17}{printable(text)}", flush=True)
            if level == "fail":
                failed.append(subject)

    if robot:
        try:
            with needs_ros():
                from preact_nav_ros.doctor import RobotCheck
                from preact_nav_ros.topics import ros_arguments
        except PreactError as error:
            show([Finding("fail", "ROS", str(error))])
        else:
            arguments = ros_arguments(namespace, remaps or (), use_sim_time=use_sim_time)
            with RobotCheck(settings, arguments, seconds) as check:
                show(check.findings())
                frame = check.frame
    if frame:
        show([save_pictures(frame, settings, folder)])
    if models:
        show(check_models(settings, frame))
    if failed:
        raise PreactError(f"These checks failed: {', '.join(failed)}. Each line above gives its fix.")
