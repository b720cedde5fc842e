"""`preact-nav goal`."""

import signal
import sys
from typing import Annotated

import typer

from preact_nav_core.cli.options import GoalFrame, GoalImage, GoalPosition, read_goal
from preact_nav_core.cli.progress import ProgressBar
from preact_nav_core.cli.up import Namespace
from preact_nav_core.errors import PreactError


def goal(
    text: Annotated[str, typer.Argument(metavar="[TEXT]", help="The place to reach, in words.")] = "",
    position: GoalPosition = None,
    frame: GoalFrame = "",
    image: GoalImage = None,
    namespace: Namespace = "",
    wait: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the graph.")] = 120,
) -> None:
    """Send a goal to a running graph and follow it. Exits 0 on arrival; Ctrl-C cancels."""
    from preact_nav_ros import needs_ros

    if frame and position is None:
        raise PreactError(f"--frame {frame} is the frame of a position, but there is none. Add --position X Y.")
    wanted = read_goal(text, position, image)
    with needs_ros():
        from preact_nav_ros.client import Navigator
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
    print(f"Arrived after {result.decisions} decisions.")
