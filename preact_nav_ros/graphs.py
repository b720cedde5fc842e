"""The node graphs, described once. `preact-nav up` and the launch files both start these.

`ros2 launch` imports this under the system's Python, so it may use no library from the venv.
"""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from preact_nav_core.errors import PreactError

ROBOT_NODES = ("follower", "harness", "policy", "sandbox", "recorder")
DEMO_SEED = 0

_TOPIC = r"(?:~?/)?[A-Za-z_]\w*(?:/[A-Za-z_]\w*)*"
# Where a world scores the episode, its line takes the place of the harness's.
_SCORED = {"episode": "episode_unscored"}


@dataclass(frozen=True)
class NodeSpec:
    name: str  # of the node and of its executable
    parameters: Mapping[str, object] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    essential: bool = True  # the graph ends when this node does


def robot(out: Path, nodes: Sequence[str] = ROBOT_NODES, *, live: bool = False) -> list[NodeSpec]:
    """`nodes` are those that run on this computer. A follower without a harness beside it gets a brake."""
    if not nodes or set(nodes) - set(ROBOT_NODES):
        raise PreactError(f"'{','.join(nodes)}' is not a list of nodes. Choose among: {','.join(ROBOT_NODES)}.")
    specs = [NodeSpec("follower", {"await_brake": True}), NodeSpec("harness"), *_helpers(out, "up robot", live)]
    chosen = [spec for spec in specs if spec.name in nodes]
    if "follower" in nodes and "harness" not in nodes:
        chosen.append(NodeSpec("brake", essential=False))
    return chosen


def sim(out: Path, seed: int = DEMO_SEED, goal: str = "", *, live: bool = False) -> list[NodeSpec]:
    return _with_own_transforms(
        NodeSpec("sim", {"seed": seed, "goal": goal}),
        NodeSpec("follower"),
        NodeSpec("harness", {"harness.waits_at_roads": False}, _SCORED),
        *_helpers(out, "up sim", live, seed=seed),
    )


def replay(out: Path, suite: str, *, live: bool = False) -> list[NodeSpec]:
    """A recording has no wheels, so `bag_replay` takes the follower's place as well as the robot's."""
    if not suite:
        raise PreactError("There is nothing to replay. Name a recording or a suite, as in suite:=my_bag.")
    return _with_own_transforms(
        NodeSpec("bag_replay", {"suite": suite}),
        NodeSpec("harness", {"ros.offline": True}, _SCORED),
        *_helpers(out, "up replay", live, suite=suite),
    )


def _with_own_transforms(*specs: NodeSpec) -> list[NodeSpec]:
    """A namespace does not cover /tf, where a real robot on this computer would place the camera and the map."""
    own = {"/tf": "tf", "/tf_static": "tf_static"}
    return [replace(spec, remappings={**spec.remappings, **own}) for spec in specs]


def _helpers(out: Path, command: str, live: bool, **about: object) -> list[NodeSpec]:
    recording = {"out": str(out.expanduser().absolute()), "command": command, "about": json.dumps(about), "live": live}
    return [NodeSpec("policy"), NodeSpec("sandbox", essential=False), NodeSpec("recorder", recording, essential=False)]


def names(text: str) -> list[str]:
    """Node names as people type them."""
    return text.lower().replace(",", " ").split()


def remappings(rules: Iterable[str]) -> dict[str, str]:
    """Of two rules for one name, ROS uses the first."""
    found: dict[str, str] = {}
    for rule in rules:
        if not (sides := re.fullmatch(rf"\s*({_TOPIC})\s*:=\s*({_TOPIC})\s*", rule, re.ASCII)):
            raise PreactError(f"'{rule}' is not a remapping. Write it like odom:=/wheel/odom.")
        found.setdefault(sides[1], sides[2])
    return found


def new_run_folder() -> Path:
    return Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}")


def kept_files_folder() -> Path:
    """For what outlasts a restart."""
    return Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser().absolute() / "preact_nav"
