"""Gazebo, a robot in it, the bridge and the nodes that drive it, on loopback. `--show-args` lists the arguments."""

from preact_nav_ros.launching_gazebo import describe_gazebo


def generate_launch_description():
    return describe_gazebo()
