"""`preact-nav referee`."""

from pathlib import Path
from typing import Annotated

import typer

from preact_nav_core.cli.options import Namespace, Remaps
from preact_nav_core.cli.up import run_graph


def referee(
    goals: Annotated[Path, typer.Argument(metavar="GOALS", help="A YAML file, such as gazebo/street_goals.yaml.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Folder to write scores.jsonl to.")] = None,
    only: Annotated[str, typer.Option(metavar="A,B", help="The ids of the goals to run. Default: all.")] = "",
    namespace: Namespace = "",
    remaps: Remaps = None,
    wait: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the graph.")] = 120,
    check: Annotated[bool, typer.Option("--check", help="Only read the file, and list its goals.")] = False,
) -> None:
    """Score goals in Gazebo by the true pose. Exits 0 if a running graph reaches them all unharmed."""
    from preact_nav_core.benchmark.goal_list import read_goal_list
    from preact_nav_core.errors import PreactError
    from preact_nav_core.settings import Settings
    from preact_nav_ros import needs_ros
    from preact_nav_ros.graphs import NodeSpec

    listed = read_goal_list(goals, only.replace(",", " ").split())
    if check:
        for goal in listed.goals:
            distance_m = goal.distance_m(goal.start.pose.position_m)
            where = "absent" if distance_m is None else f"{distance_m:.1f} m from its start"
            print(f'{goal.id}: "{goal.text}", {where}')
        return
    if out is None:
        raise PreactError("The referee needs a folder for its scores. Add --out DIR.")
    with needs_ros():
        from preact_nav_ros.topics import ros_arguments
    spec = NodeSpec("referee", {"goals": str(goals), "out": str(out), "only": only, "wait_s": float(wait)})
    run_graph([spec], Settings(), {}, ros_arguments(namespace, remaps or (), use_sim_time=False), world=spec.name)
