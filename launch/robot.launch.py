"""The nodes that drive a robot. `--show-args` lists the arguments."""

from preact_nav_ros import graphs
from preact_nav_ros.launching import describe, flag


def generate_launch_description():
    return describe(
        lambda out, values: graphs.robot(out, graphs.names(values["nodes"]), live=flag(values, "live")),
        {
            "shadow": ("false", "Decide and record, but never drive."),
            "nodes": (",".join(graphs.ROBOT_NODES), "The nodes to run on this computer."),
            "remaps": ("", "Topics to rename, such as 'odom:=/wheel/odom scan:=/lidar'. `doctor` suggests them."),
        },
    )
