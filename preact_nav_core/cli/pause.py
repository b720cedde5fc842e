"""`preact-nav pause` and `preact-nav resume`."""

from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.cli.options import Namespace

if TYPE_CHECKING:
    from preact_nav_ros.client import Navigator

Wait = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the follower.")]


def pause(namespace: Namespace = "", wait: Wait = 10) -> None:
    """Hold the robot until `resume`, keeping its goal."""
    with _navigator(namespace) as robot:
        print(robot.pause(wait))


def resume(namespace: Namespace = "", wait: Wait = 10) -> None:
    """Go on after `pause`."""
    with _navigator(namespace) as robot:
        print(robot.resume(wait))


def _navigator(namespace: str) -> "Navigator":
    from preact_nav_ros import needs_ros

    with needs_ros():
        from preact_nav_ros.client import Navigator
    return Navigator(namespace)
