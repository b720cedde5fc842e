"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.errors import PreactError

if TYPE_CHECKING:
    from preact_nav_core.observation import Goal

Profile = Annotated[str, typer.Option("--profile", metavar="NAME_OR_FILE", help="cpu, server, paper, or a YAML file.")]
Pairs = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. Repeatable.")]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="Folder to write the run to.")]
GoalPosition = Annotated[
    tuple[float, float] | None, typer.Option("--position", metavar="X Y", help="Goal position in metres.")
]
GoalFrame = Annotated[
    str,
    typer.Option("--frame", metavar="F", help="Frame of the position: the odometry's (default) or the base's."),
]
GoalImage = Annotated[Path | None, typer.Option("--image", metavar="FILE", help="A picture of the goal.")]
Live = Annotated[bool, typer.Option("--live", help="Serve the views to Foxglove at ws://127.0.0.1:8765.")]
Namespace = Annotated[str, typer.Option("--namespace", metavar="NAME", help="The robot's ROS namespace.")]
Remaps = Annotated[list[str] | None, typer.Option("--remap", metavar="FROM:=TO", help="Rename a topic. Repeatable.")]
SimTime = Annotated[bool, typer.Option("--use-sim-time", help="Take the time from /clock.")]


def check_frame(frame: str, position_m: tuple[float, float] | None) -> None:
    if frame and position_m is None:
        raise PreactError(f"--frame {frame} is the frame of a position. Add --position X Y, or leave --frame out.")


def read_goal(text: str, position_m: tuple[float, float] | None, image: Path | None) -> "Goal":
    from preact_nav_core.observation import Goal
    from preact_nav_core.pictures import read_picture

    return Goal(text, position_m, read_picture(image, "The goal image") if image else None)
