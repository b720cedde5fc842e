"""`shadow` on any node means that no node drives. Every node says how it is set, and the follower listens."""

from typing import Any

from std_msgs.msg import String

from preact_nav_ros.topics import HISTORY, STATE, advertise, subscribe

_ON, _OFF = "shadow/on", "shadow/off"


def announce_shadow(node: Any, shadow: bool) -> None:
    """Call it before the node advertises anything that could move the robot: they are discovered in that order."""
    advertise(node, String, _ON if shadow else _OFF, STATE).publish(String(data=node.get_name()))


class ShadowWatch:
    """A shadow node counts until one of its name starts without `shadow`, so that its restart frees nothing."""

    def __init__(self, node: Any, own: bool) -> None:
        self._node, self._topic = node, node.resolve_topic_name(_ON)
        self._own = {node.get_name()} if own else set()
        self._heard: set[str] = set()
        subscribe(node, String, _ON, lambda message: self._heard.add(message.data), HISTORY)
        subscribe(node, String, _OFF, lambda message: self._heard.discard(message.data), HISTORY)

    def reason(self) -> str:
        """Why no node drives, or ""."""
        names = ", ".join(sorted(self._own | self._heard))
        # A publisher is known before its message is, and so before any path from its node.
        if not (names or self._node.count_publishers(self._topic)):
            return ""
        return f"Nothing is driven, as shadow=true on: {names or 'another node'}. To drive, start each without it."
