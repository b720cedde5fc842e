"""`preact-nav doctor`."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.cli.options import Namespace, Pairs, Profile, Remaps, SimTime
from preact_nav_core.errors import PreactError
from preact_nav_core.text import printable

if TYPE_CHECKING:
    from preact_nav_core.doctor import Finding
    from preact_nav_core.observation import Frame
    from preact_nav_core.settings import Settings
    from preact_nav_ros.robot_setup import Setup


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
    new_profile: Annotated[
        Path | None,
        typer.Option("--write-profile", metavar="FILE", help="Check the robot as it is found, and save its profile."),
    ] = None,
    robot: Annotated[bool, typer.Option(help="Check the robot's topics.")] = True,
    models: Annotated[bool, typer.Option(help="Load and try the models.")] = True,
) -> None:
    """Check a set-up before the first goal, and say how to fix each finding. It never moves the robot."""
    from preact_nav_core.doctor import PICTURES, Finding, check_models, save_pictures
    from preact_nav_core.settings import load_settings
    from preact_nav_ros.graphs import new_run_folder, remappings
    from preact_nav_ros.robot_setup import Setup, write_profile

    settings, folder = load_settings(profile, pairs or ()), out or new_run_folder()
    if taken := [name for name in PICTURES if (folder / name).exists()]:
        raise PreactError(f"{folder} already holds {taken[0]}. Give --out a new folder.")
    if new_profile:
        _check_new(new_profile, robot=robot)
    given = Setup(namespace, remappings(remaps or ()), use_sim_time)
    failed: list[str] = []
    frame, command = None, ""

    def show(findings: Iterable[Finding]) -> None:
        failed.extend(_printed_failures(findings))

    if robot:
        frame, found = _check_robot(settings, given, seconds, show, adopt=bool(new_profile))
        if new_profile and found:
            command = write_profile(new_profile.expanduser(), settings, found)
            show([Finding("ok", "profile", f"{new_profile} is written. Put the robot's own size in it.")])
        elif new_profile:
            show([Finding("fail", "profile", f"{new_profile} is not written without a camera and odometry.")])
        elif found and found != given:
            command = found.command(profile, tuple(pairs or ()))
    if frame:
        show([save_pictures(frame, settings, folder)])
    if models:
        show(check_models(settings, frame))
    if command:
        print(f"\nTo use the robot as it was found (`doctor` takes the same options):\n{printable(command)}")
    if failed:
        raise PreactError(f"These checks failed: {', '.join(failed)}. Each line above gives its fix.")


def _check_robot(
    settings: "Settings", given: "Setup", seconds: float, show: Callable[[Iterable["Finding"]], None], *, adopt: bool
) -> tuple["Frame | None", "Setup | None"]:
    """The camera's picture, and the set-up to suggest. One to `adopt` is given only if the robot was heard by it."""
    from preact_nav_core.doctor import Finding
    from preact_nav_ros import needs_ros

    try:
        with needs_ros():
            from preact_nav_ros.doctor import listen_to_robot
    except PreactError as error:
        show([Finding("fail", "ROS", str(error))])
        return None, None
    with listen_to_robot(settings, given, seconds, adopt=adopt) as check:
        show(check.findings())
    if not adopt:
        return check.frame, check.suggested
    return check.frame, check.suggested.changed(check.measured) if check.has_robot else None


def _check_new(profile: Path, *, robot: bool) -> None:
    if not robot:
        raise PreactError("--write-profile describes the robot that is found. Leave out --no-robot.")
    if profile.expanduser().exists():
        raise PreactError(f"{profile} already exists. Give --write-profile a new name, or remove that file.")


def _printed_failures(findings: Iterable["Finding"]) -> Iterator[str]:
    """Prints each finding as it comes."""
    for level, subject, text in findings:
        print(f"{level.upper():5}{subject:17}{printable(text)}", flush=True)
        if level == "fail":
            yield subject
