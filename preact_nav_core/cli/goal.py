"""`preact-nav goal`."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from preact_nav_core.cli.options import GoalImage, GoalPosition, Namespace, check_frame, read_goal
from preact_nav_core.cli.progress import ProgressBar
from preact_nav_core.errors import PreactError


def goal(
    text: Annotated[str, typer.Argument(metavar="[TEXT]", help="The place to reach, in words.")] = "",
    position: GoalPosition = None,
    frame: Annotated[
        str, typer.Option(metavar="F", help="Frame of the position: the odometry's (default), or any on /tf, as map.")
    ] = "",
    gps: Annotated[
        tuple[str, str] | None, typer.Option(metavar="LAT LON", help="Goal position in decimal degrees, by WGS 84.")
    ] = None,
    image: GoalImage = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Save what was taken for the goal, as a JPEG.")
    ] = None,
    namespace: Namespace = "",
    wait: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the graph.")] = 120,
) -> None:
    """Send a goal to a running graph and follow it. Exits 0 on arrival; Ctrl-C cancels."""
    from preact_nav_core.pictures import jpeg
    from preact_nav_ros import needs_ros

    position, frame = _position_in_frame(position, frame, gps)
    if picture and not picture.parent.is_dir():
        raise PreactError(f"--picture {picture} is in a folder that does not exist. Make it, or name another file.")
    wanted = read_goal(text, position, image)
    with needs_ros():
        from preact_nav_ros.client import Navigator
        from preact_nav_ros.convert import optional_image_from
    # Whatever ends this command must cancel the goal, even where a shell has set SIGINT to be ignored.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with Navigator(namespace) as robot, ProgressBar("Decisions") as progress:
            robot.wait_until_ready(wait)
            robot.start(wanted.text, wanted.position_m, frame, wanted.image)
            counted, understood = 0, ""
            while (result := robot.result(timeout_s=0.5)) is None:
                if (feedback := robot.feedback).episode:
                    if feedback.understood != understood:
                        understood = feedback.understood
                        progress.say(f"Understood: {understood}")
                    note = f"{feedback.distance_travelled_m:.1f} m. {feedback.summary}"
                    progress.advance(note, feedback.decisions - counted)
                    counted = feedback.decisions
    except KeyboardInterrupt:
        print("preact-nav: The goal was cancelled.", file=sys.stderr)
        raise typer.Exit(128 + signal.SIGINT) from None
    if result.outcome != "stopped":
        raise PreactError(f"The goal was not reached ({result.outcome}). {result.error_msg}")
    print(f"The robot believes that it arrived, after {result.decisions} decisions.")
    at, frame = result.final_pose.pose.position, result.final_pose.header.frame_id
    print(f"The robot is at ({at.x:.1f}, {at.y:.1f}) in {frame}, with a confidence of {result.confidence:.2f}.")
    if picture and (rgb := optional_image_from(result.picture)) is not None:
        picture.write_bytes(jpeg(rgb))
    elif picture:
        print(f"No thing was taken for the goal, so {picture} was not written.")


def _position_in_frame(
    position: tuple[float, float] | None, frame: str, gps: tuple[str, str] | None
) -> tuple[tuple[float, float] | None, str]:
    from preact_nav_core.geometry.geodesy import WGS84, read_lat_lon

    if gps and (position or frame):
        raise PreactError("--gps is a position of its own. Leave out --position and --frame.")
    if gps:
        place = read_lat_lon(*gps)
        return (place.longitude_deg, place.latitude_deg), WGS84
    check_frame(frame, position)
    return position, frame
