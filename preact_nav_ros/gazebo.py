"""Moves a model in a running Gazebo.

This goes through the `gz` command, which every Gazebo has. A bridged service would need the world's name in advance.
"""

import math
import re
import shutil
import subprocess

from preact_nav_core.benchmark.goal_list import Start
from preact_nav_core.errors import PreactError

_ANSWER_S = 20
_DROP_M = 0.01  # wheels that start inside the ground throw the robot


def find_pose_service() -> str:
    services = re.findall(r"^/world/[^/\s]+/set_pose$", _gz_service("--list"), re.MULTILINE)
    if not services:
        raise PreactError(
            "No Gazebo world offers set_pose. Give the world the UserCommands system, and this shell Gazebo's "
            "GZ_PARTITION and GZ_IP."
        )
    if len(services) > 1:
        raise PreactError(f"Several Gazebo worlds run: {', '.join(services)}. Give each its own GZ_PARTITION.")
    return str(services[0])


def place(service: str, model: str, start: Start) -> None:
    """Gazebo agrees before it has looked for the model, so only the true pose shows that it has moved."""
    half_rad = start.pose.yaw_rad / 2
    request = (
        f'name: "{model}" position {{x: {start.x_m} y: {start.y_m} z: {start.z_m + _DROP_M}}} '
        f"orientation {{z: {math.sin(half_rad)} w: {math.cos(half_rad)}}}"
    )
    types = ("--reqtype", "gz.msgs.Pose", "--reptype", "gz.msgs.Boolean")
    answer = _gz_service("--service", service, *types, "--timeout", str(_ANSWER_S * 1000), "--req", request)
    if "data: true" not in answer:
        raise PreactError(f"Gazebo did not move '{model}' by {service}: {answer.strip()} Check that it still runs.")


def _gz_service(*arguments: str) -> str:
    program = shutil.which("gz")
    if program is None:
        raise PreactError("The referee moves the robot with `gz`, which is not on the PATH. Source your ROS 2 first.")
    try:
        done = subprocess.run(
            [program, "service", *arguments], capture_output=True, text=True, timeout=3 * _ANSWER_S, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise PreactError(
            f"`gz service` hung for {error.timeout:g} s. Check that `gz service --list` works."
        ) from error
    return done.stdout + done.stderr
