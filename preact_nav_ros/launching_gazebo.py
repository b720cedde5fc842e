"""Starts Gazebo and its bridge, through `ros_gz`, beside a robot's graph.

`ros2 launch` imports this under the system's Python, so it may use no library from the venv.
"""

import atexit
import math
import shlex
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from ament_index_python import PackageNotFoundError, get_package_share_path
from launch.actions import GroupAction, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch_ros.actions import Node, SetRemap

from launch import LaunchDescription
from preact_nav_ros import graphs
from preact_nav_ros.launching import Arguments, Values, describe, flag
from preact_nav_ros.middleware import loopback_environment

_FIRST_START_S = 1800.0  # the models may have to be downloaded
# Where gazebo/robot.sdf has its camera: 0.8 m up and 10 degrees down, in optical axes.
_CAMERA_MOUNT = {"z": 0.8, "roll": math.radians(-100), "yaw": math.radians(-90)}
_IN_THE_WORLD = "none"


def describe_gazebo() -> Any:
    for package in ("ros_gz_sim", "ros_gz_bridge"):
        try:
            get_package_share_path(package)
        except PackageNotFoundError:
            raise RuntimeError(f"{package} is not installed. Run: sudo apt install ros-$ROS_DISTRO-ros-gz") from None
    home = tempfile.mkdtemp(prefix="preact-nav-")  # so that a simulated e-stop ends with its launch
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    environment = loopback_environment() | {"ROS_HOME": home}
    simulator: list[Any] = []

    def graph(out: Path, values: Values) -> list[graphs.NodeSpec]:
        simulator.extend(_simulator(values, environment))  # here, so that a bad argument is found before any node runs
        # Whatever the profile says: a real robot's places must not be replaced by simulated ones.
        places = {"places.file": str(graphs.kept_files_folder() / "gazebo-places.json")}
        specs = graphs.robot(out, live=flag(values, "live"))
        return [*(replace(each, parameters={**each.parameters, **places}) for each in specs), *_referee(out, values)]

    # A namespace does not cover these, and a real robot on this computer has frames of the same names.
    own_transforms = [SetRemap("/tf", "tf"), SetRemap("/tf_static", "tf_static")]
    nodes = describe(graph, _arguments(), environment).entities
    return LaunchDescription([*own_transforms, *nodes, OpaqueFunction(function=lambda _: simulator)])


def _shipped(name: str) -> Path:
    return Path(get_package_share_path("preact_nav"), "gazebo", name)


def _arguments() -> Arguments:
    return {
        # Outside the root namespace, so that its cmd_vel cannot reach a real base on this computer.
        "namespace": ("sim", "The simulated robot's namespace."),
        "use_sim_time": ("true", "Take the time from /clock."),
        "world": (str(_shipped("street.sdf")), "An SDF world."),
        "robot": (str(_shipped("robot.sdf")), f"An SDF or URDF robot, or '{_IN_THE_WORLD}' if the world has one."),
        "bridge": (str(_shipped("bridge.yaml")), "The configuration of ros_gz_bridge."),
        "start": ("0 0 0.01 0", "Where the robot is put: x, y and z in metres, and its heading in degrees."),
        "headless": ("false", "Run Gazebo without its window. It then needs no display."),
        "remaps": ("", "Topics to rename for the nodes, such as 'odom:=/wheel/odom'."),
        "goals": ("", "A goals file for the referee. The launch then ends after its last goal."),
        "only": ("", "The ids of the goals to run, with commas between. Empty: all."),
    }


def _referee(out: Path, values: Values) -> list[graphs.NodeSpec]:
    if not values["goals"]:
        return []
    given = {"goals": str(_file(values, "goals")), "out": str(out), "only": values["only"], "wait_s": _FIRST_START_S}
    return [graphs.NodeSpec("referee", given)]


def _simulator(values: Values, environment: Values) -> list[Any]:
    placed = {"namespace": values["namespace"] or None, "additional_env": environment, "output": "screen"}
    options = ["-r", "-s", "--headless-rendering"] if flag(values, "headless") else ["-r"]
    arguments = {"gz_args": shlex.join([*options, str(_file(values, "world"))]), "on_exit_shutdown": "true"}
    source = str(get_package_share_path("ros_gz_sim") / "launch/gz_sim.launch.py")
    # ros_gz_sim starts Gazebo in a shell. Without `exec` the shell gets the launch's signals, and Gazebo outlives it.
    gazebo = GroupAction(
        [IncludeLaunchDescription(source, launch_arguments=arguments.items())],
        launch_configurations={"launch-prefix": "exec"},
    )
    bridge = Node(
        package="ros_gz_bridge",
        executable="parameter_bridge",
        parameters=[{"config_file": str(_file(values, "bridge"))}],
        on_exit=lambda _, context: None if context.is_shutdown else Shutdown(reason="the bridge ended"),
        **placed,
    )
    if values["robot"] == _IN_THE_WORLD:
        return [gazebo, bridge]
    robot = _file(values, "robot")
    spawn = {"file": str(robot), "name": "robot", **_start(values["start"])}
    actions = [gazebo, bridge, Node(package="ros_gz_sim", executable="create", parameters=[spawn], **placed)]
    if robot.samefile(_shipped("robot.sdf")):
        mount = {**_CAMERA_MOUNT, "frame-id": "base_link", "child-frame-id": "camera_optical_frame"}
        words = [word for key, value in mount.items() for word in (f"--{key}", str(value))]
        actions.append(Node(package="tf2_ros", executable="static_transform_publisher", arguments=words, **placed))
    return actions


def _file(values: Values, name: str) -> Path:
    path = Path(values[name]).expanduser().absolute()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file '{values[name]}'. Give {name}:= the path of one.")
    return path


def _start(text: str) -> dict[str, float]:
    try:
        x_m, y_m, z_m, yaw_deg = map(float, text.replace(",", " ").split())
    except ValueError:
        raise ValueError(f"start:='{text}' must be four numbers: x, y, z and the heading in degrees.") from None
    return {"x": x_m, "y": y_m, "z": z_m, "Y": math.radians(yaw_deg)}
