"""One simulated episode, on loopback. The launch ends with the episode."""

import atexit
import shutil
import tempfile

from preact_nav_ros import graphs
from preact_nav_ros.launching import describe, flag, whole_number
from preact_nav_ros.middleware import loopback_environment


def generate_launch_description():
    home = tempfile.mkdtemp(prefix="preact-nav-")  # so that a simulated e-stop ends with its launch
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    return describe(
        lambda out, values: graphs.sim(out, whole_number(values, "seed"), values["goal"], live=flag(values, "live")),
        {
            # Outside the root namespace, so that its cmd_vel cannot reach a real base on this computer.
            "namespace": ("sim", "The simulated robot's namespace."),
            "seed": (str(graphs.DEMO_SEED), "Which town and goal."),
            "goal": ("", "Other words for the goal."),
        },
        loopback_environment() | {"ROS_HOME": home},
    )
