"""A ROS 2 parameter file as one set of settings."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from preact_nav_core.errors import PreactError
from preact_nav_core.settings.tree import Settings, flatten

_MARKER = "ros__parameters"
_MAX_DEPTH = 8  # of namespaces; also ends the walk of an alias that holds itself
_OUR_NODES = ("*", "**", "bag_replay", "follower", "harness", "policy", "recorder", "sandbox", "sim")
_ROS_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")  # rclpy declares these
_NODE_ARGUMENTS = ("about", "command", "goal", "live", "out", "seed", "suite")
_COMMON_NAMES = {"device", "enable_stamped_cmd_vel"}  # drivers and Nav2 have parameters of these names too


def is_parameter_file(tree: Mapping[Any, Any]) -> bool:
    return any(key == _MARKER or node.startswith("/") for node, key, _ in _entries(tree))


def settings_in(tree: Mapping[Any, Any], path: Path) -> dict[str, Any]:
    """The values of every section that is for our nodes, and their `profile` if they name one."""
    values: dict[str, Any] = {}
    given_by: dict[str, str] = {}
    for node, parameters in _our_sections(tree, path):
        for key, value in _without_ros_parameters(parameters).items():
            if key in _NODE_ARGUMENTS:
                raise PreactError(
                    f"{path}: '{key}' in {node} is an argument of one node, not a setting. "
                    "Remove it, and give it on the command line."
                )
            if values.setdefault(key, value) != value and key in given_by:
                raise PreactError(
                    f"{path}: {key} is {values[key]!r} in {given_by[key]} and {value!r} in {node}. "
                    "All nodes share one set of settings, so give it once, under /**."
                )
            given_by.setdefault(key, node)
    return values


def _entries(tree: Mapping[Any, Any], names: tuple[str, ...] = ()) -> Iterator[tuple[str, str, Any]]:
    """Node, key and value. A namespace may be written as /robot/follower or as nested keys."""
    for key, value in tree.items():
        if key != _MARKER and isinstance(value, Mapping) and len(names) < _MAX_DEPTH:
            yield from _entries(value, (*names, str(key)))
        else:
            yield "/".join(names).replace("//", "/"), str(key), value


def _our_sections(tree: Mapping[Any, Any], path: Path) -> list[tuple[str, Mapping[Any, Any]]]:
    """A robot's one file also holds other packages' nodes. One of ours under a new name shows by its keys."""
    telling = Settings.definitions().keys() - _COMMON_NAMES
    sections: list[tuple[str, Mapping[Any, Any]]] = []
    for node, key, value in _entries(tree):
        if key != _MARKER and value is None:  # its lines are all commented out
            continue
        if key != _MARKER or not node or not isinstance(value, Mapping | None):
            raise PreactError(
                f"{path}: '{key}' in {node or 'the top level'} is out of place. A ROS parameter file has a node's "
                f"name or /**, then {_MARKER} (with two underscores), then 'key: value' lines."
            )
        parameters = value or {}
        keys = {".".join([*filter(None, [group]), name]) for group, name, _ in _entries(parameters)}
        if node.rpartition("/")[2] in _OUR_NODES or keys & telling:
            sections.append((node, parameters))
    if not sections:
        raise PreactError(f"{path} has parameters for no node of preact_nav. Put the settings under /**.")
    return sections


def _without_ros_parameters(parameters: Mapping[Any, Any]) -> dict[str, Any]:
    return flatten({key: each for key, each in parameters.items() if str(key).split(".")[0] not in _ROS_PARAMETERS})
