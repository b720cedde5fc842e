"""`preact-nav name`."""

from typing import Annotated

import typer

from preact_nav_core.cli.options import Namespace


def name(
    words: Annotated[str, typer.Argument(metavar="NAME", help="Plain words, such as dock or 'loading bay 2'.")],
    forget: Annotated[bool, typer.Option("--forget", help="Forget the spot of this name instead.")] = False,
    namespace: Namespace = "",
    wait: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the harness.")] = 10,
) -> None:
    """Name the spot where the robot stands, so that `goal NAME` leads back to it. A map or GPS saves it."""
    from preact_nav_ros import needs_ros

    with needs_ros():
        from preact_nav_ros.client import Navigator
    with Navigator(namespace) as robot:
        print(robot.forget_spot(words, wait) if forget else robot.name_spot(words, wait))
