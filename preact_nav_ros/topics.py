"""Names and quality of service, chosen in one place."""

from collections.abc import Callable, Iterable
from typing import Any

from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.exceptions import NameValidationException
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions
from rclpy.validate_namespace import validate_namespace
from rclpy.validate_topic_name import validate_topic_name

from preact_nav_core.errors import PreactError

# As a goal position's frame: the odometry's, whatever that is called. No real frame has such a name.
OWN_ODOMETRY = "@odom"

RELIABLE = QoSProfile(depth=10)
# A best-effort reader hears reliable publishers too.
SENSOR = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
LATEST = QoSProfile(depth=1)
STATE = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
HISTORY = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)


# Default event handlers are left out: rclpy's executor rebuilds its wait set for every message, and they double it.
def advertise(node: Any, kind: Any, topic: str, qos: Any = RELIABLE, *, overridable: bool = False) -> Any:
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(kind, topic, qos, event_callbacks=events, **_overriding(overridable))


def subscribe(
    node: Any,
    kind: Any,
    topic: str,
    callback: Callable[[Any], object] | Callable[[Any, Any], object],  # the second takes the message's info
    qos: Any = RELIABLE,
    *,
    raw: bool = False,
    overridable: bool = False,
) -> Any:
    events = SubscriptionEventCallbacks(use_default_callbacks=False)
    return node.create_subscription(
        kind, topic, callback, qos, raw=raw, event_callbacks=events, **_overriding(overridable)
    )


def _overriding(overridable: bool) -> dict[str, Any]:
    return {"qos_overriding_options": QoSOverridingOptions.with_default_policies()} if overridable else {}


def checked_namespace(namespace: str) -> str:
    absolute = f"/{namespace.strip('/')}"
    try:
        validate_namespace(absolute)
    except NameValidationException as error:
        raise PreactError(f"'{namespace}' is not a ROS namespace. Use letters, digits, '_' and '/'.") from error
    return absolute


def ros_arguments(namespace: str, remaps: Iterable[str], *, use_sim_time: bool) -> list[str]:
    """What follows `--ros-args`."""
    rules = [f"__ns:={checked_namespace(namespace)}"]
    for remap in remaps:
        old, _, new = (part.strip() for part in remap.partition(":="))
        try:
            validate_topic_name(old)
            validate_topic_name(new)
        except NameValidationException as error:
            raise PreactError(f"'{remap}' is not a remapping. Write it like odom:=/wheel/odom.") from error
        rules.append(f"{old}:={new}")
    return [word for rule in rules for word in ("-r", rule)] + ["-p", f"use_sim_time:={str(use_sim_time).lower()}"]


def velocity_mismatch(node: Any, stamped: bool) -> str:
    """A base that expects the other type hears nothing, and says nothing."""
    ours, other = ("TwistStamped", "Twist") if stamped else ("Twist", "TwistStamped")
    topic = node.resolve_topic_name("cmd_vel")
    taken = {each.topic_type.rpartition("/")[2] for each in node.get_subscriptions_info_by_topic(topic)}
    if other in taken and ours not in taken:
        return f"The base takes {other} on {topic}, not {ours}. Set enable_stamped_cmd_vel={str(not stamped).lower()}."
    return ""
