"""`preact-nav up`: the ROS graphs."""

import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.cli.options import Live, Namespace, Out, Pairs, Profile, Remaps, SimTime
from preact_nav_core.errors import PreactError

if TYPE_CHECKING:
    from preact_nav_core.settings import Settings
    from preact_nav_ros.graphs import NodeSpec

up = typer.Typer(help="Start a ROS 2 graph.", no_args_is_help=True, rich_markup_mode=None)

NewOut = Annotated[Path | None, typer.Option("--out", metavar="DIR", help="The run folder. Default: new, in runs/.")]


@up.command()
def sim(
    out: NewOut = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**31, metavar="N", help="Which town and goal.")] = None,
    goal: Annotated[str, typer.Option(metavar="TEXT", help="Other words for the goal.")] = "",
    profile: Profile = "cpu",
    pairs: Pairs = None,
    live: Live = False,
) -> None:
    """One simulated episode over the nodes that drive a real robot. Exits 0 on true arrival."""
    from preact_nav_core.settings import load_settings
    from preact_nav_core.worlds.sim.simulator import with_simulated_sensors
    from preact_nav_ros import graphs

    settings, folder = with_simulated_sensors(load_settings(profile, pairs or ())), _unused(out)
    _run_privately(graphs.sim(folder, graphs.DEMO_SEED if seed is None else seed, goal, live=live), settings)


@up.command()
def robot(
    out: NewOut = None,
    profile: Profile = "cpu",
    pairs: Pairs = None,
    nodes: Annotated[str, typer.Option(metavar="A,B", help="The nodes to run on this computer.")] = "",
    namespace: Namespace = "",
    remaps: Remaps = None,
    use_sim_time: SimTime = False,
    live: Live = False,
) -> None:
    """Drive a robot, in your own ROS environment, until Ctrl-C. Send goals with `preact-nav goal`."""
    from preact_nav_core.settings import load_settings
    from preact_nav_ros import graphs, needs_ros

    settings = load_settings(profile, pairs or ())
    specs = graphs.robot(_unused(out), graphs.names(nodes) or graphs.ROBOT_NODES, live=live)
    with needs_ros():
        from preact_nav_ros.topics import ros_arguments
    run_graph(specs, settings, {}, ros_arguments(namespace, remaps or (), use_sim_time=use_sim_time))


@up.command()
def replay(
    suite: Annotated[Path, typer.Argument(metavar="SUITE", help="A recording or a suite, as for `bench`.")],
    out: Out,
    profile: Profile = "cpu",
    pairs: Pairs = None,
    live: Live = False,
) -> None:
    """Run a recorded suite through the robot's topics and nodes."""
    from preact_nav_core.settings import load_settings
    from preact_nav_ros import graphs

    settings = load_settings(profile, pairs or ())
    _run_privately(graphs.replay(_unused(out), str(suite.absolute()), live=live), settings)


def _unused(out: Path | None) -> Path:
    from preact_nav_core.runs import check_unused
    from preact_nav_ros.graphs import new_run_folder

    folder = out or new_run_folder()
    check_unused(folder)
    return folder


def _run_privately(specs: Sequence["NodeSpec"], settings: "Settings") -> None:
    from preact_nav_ros.processes import private_network

    with private_network() as environment:
        print(f"Starting the nodes on loopback, in ROS domain {environment['ROS_DOMAIN_ID']}.", file=sys.stderr)
        run_graph(specs, settings, environment, ["--log-level", "warn"], world=specs[0].name)


def run_graph(
    specs: Sequence["NodeSpec"],
    settings: "Settings",
    environment: Mapping[str, str],
    arguments: Sequence[str],
    world: str = "",
) -> None:
    """A graph with a `world` node succeeds when that does. One without is meant to be ended by a signal."""
    from preact_nav_ros import needs_ros
    from preact_nav_ros.processes import Graph, describe_exit

    with needs_ros():
        import preact_nav.msg  # noqa: F401 - one message now is better than one from each node
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    graph = Graph(specs, settings, environment, arguments)
    name, status = "", None
    with suppress(KeyboardInterrupt), graph:
        name, status = graph.wait()

    recorder = graph.processes.get("recorder")
    if status == 1 or (recorder and recorder.returncode == 1):  # the node has said why
        raise typer.Exit(1)
    if status is None:
        raise typer.Exit(128 + signal.SIGINT if world else 0)
    if name != world or status:
        raise PreactError(f"The {name} node {describe_exit(status)}, so the others were stopped.")
