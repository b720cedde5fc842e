"""A recorded suite through the robot's topics, on loopback. The launch ends with the last episode."""

from preact_nav_ros import graphs
from preact_nav_ros.launching import describe, flag
from preact_nav_ros.middleware import loopback_environment


def generate_launch_description():
    return describe(
        lambda out, values: graphs.replay(out, values["suite"], live=flag(values, "live")),
        {
            # Outside the root namespace, so that its paths cannot reach a real follower on this computer.
            "namespace": ("replay", "The replayed robot's namespace."),
            "suite": ("", "A recording or a suite, as for `preact-nav bench`."),
        },
        loopback_environment(),
    )
