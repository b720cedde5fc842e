"""Gives the graphs to `launch_ros`, under Nav2's argument names.

`ros2 launch` imports this under the system's Python, so it may use no library from the venv.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix, get_package_share_path
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from preact_nav_ros.graphs import NodeSpec, new_run_folder, remappings

Arguments = Mapping[str, tuple[str, str]]  # each one's default and description
Values = Mapping[str, str]

_COMMON: Arguments = {
    "namespace": ("", "The robot's namespace."),
    "use_sim_time": ("false", "Take the time from /clock."),
    "profile": ("cpu", "cpu, server, paper, or a YAML file of settings."),
    "params_file": ("", "A ROS parameter file, whose values replace the profile's."),
    "autostart": ("true", "Each node configures and activates itself."),
    "use_respawn": ("false", "Start a node again when it dies, instead of ending the launch."),
    "log_level": ("info", "Of every node."),
    "out": ("", "The run folder. Empty: a new one under runs/."),
    "rviz": ("false", "Open RViz 2 with the views."),
    "live": ("false", "Serve the views to Foxglove on loopback."),
}
_REPORT_S = "300"  # the recorder builds the report as it ends


def flag(values: Values, name: str) -> bool:
    """Anything unclear is refused: a mistyped `shadow` must not drive."""
    word = values.get(name, "false").strip().lower()
    if word not in ("true", "false", "1", "0"):
        raise ValueError(f"The launch argument {name}:={values[name]} must be true or false.")
    return word in ("true", "1")


def whole_number(values: Values, name: str) -> int:
    if not values[name].strip().isdecimal():
        raise ValueError(f"The launch argument {name}:={values[name]} must be a whole number, such as 3.")
    return int(values[name])


def describe(
    graph: Callable[[Path, Values], Sequence[NodeSpec]], own: Arguments, environment: Values | None = None
) -> Any:
    arguments = {**_COMMON, **own}

    def start(context: Any) -> list[Any]:
        values = {name: context.launch_configurations[name] for name in arguments}
        out = Path(values["out"]).expanduser() if values["out"] else new_run_folder()
        if values["params_file"] and not Path(values["params_file"]).expanduser().is_file():
            raise FileNotFoundError(f"There is no params_file '{values['params_file']}'.")  # launch_ros would only warn
        nodes = [_node(spec, values, environment) for spec in graph(out, values)]
        if flag(values, "rviz"):
            layout = ["-d", str(get_package_share_path("preact_nav") / "config/preact_nav.rviz")]
            # First: when a package is missing, launch leaves behind the nodes that it has begun to start.
            nodes.insert(0, Node(package="rviz2", executable="rviz2", arguments=layout, **_placed(values, environment)))
        return nodes

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _node(spec: NodeSpec, values: Values, environment: Values | None) -> Any:
    # Found now: launch would leave behind the nodes that it has begun to start.
    if not Path(get_package_prefix("preact_nav"), "lib/preact_nav", spec.name).is_file():
        raise FileNotFoundError(f"The {spec.name} node is not installed. Run `make setup` or `colcon build` again.")
    # An argument left at its default must not undo the profile or the parameter file.
    changed: dict[str, object] = {name: True for name in ("use_sim_time", "shadow") if flag(values, name)}
    changed |= {} if flag(values, "autostart") else {"ros.autostart": False}
    own = {
        key: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for key, value in spec.parameters.items()
        if value != ""
    }
    files = [str(Path(values["params_file"]).expanduser())] if values["params_file"] else []
    respawn = flag(values, "use_respawn") and spec.name in ("follower", "brake", "harness", "policy", "sandbox")
    given = remappings(values.get("remaps", "").replace(",", " ").split())
    # A parameter file's section for one node outranks any argument, and must not make a shadow run drive.
    rules = [("cmd_vel", "shadow/cmd_vel")] if flag(values, "shadow") else []
    rules += [*spec.remappings.items(), *given.items()]  # the first that fits is used

    def on_exit(event: Any, context: Any) -> Any:
        """Status 1 is a node's own refusal, of a bad setting or a used folder: that is for the user to fix."""
        ends_all = (spec.essential or event.returncode == 1) and not context.is_shutdown
        return Shutdown(reason=f"the {spec.name} node ended") if ends_all else None

    return Node(
        package="preact_nav",
        executable=spec.name,
        parameters=[{"profile": values["profile"]}, *files, changed | own],
        remappings=rules,
        ros_arguments=["--log-level", values["log_level"]],
        output="screen",
        respawn=respawn,
        respawn_delay=2.0,
        on_exit=None if respawn else on_exit,
        **({"sigterm_timeout": _REPORT_S} if spec.name == "recorder" else {}),
        **_placed(values, environment),
    )


def _placed(values: Values, environment: Values | None) -> dict[str, Any]:
    return {"namespace": values["namespace"] or None, "additional_env": environment}
