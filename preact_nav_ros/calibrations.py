"""Finds each image's CameraInfo, wherever its topic was remapped to and however it is published."""

import math
import time
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo

from preact_nav_ros.topics import SENSOR, subscribe

INFO_TOPICS = {"camera": "camera/camera_info", "depth": "camera/depth/camera_info"}
_LOOK_PERIOD_S = 0.5
_PATIENCE_S = 2.0  # for a publisher's first message, which some drivers never send


class Calibrations:
    def __init__(self, node: Any, image_topic: str, depth_topic: str) -> None:
        self._node = node
        colour = _topics(node, "camera", [_beside(image_topic)])
        # camera/depth keeps its CameraInfo below it, and what lies beside it is the colour camera's.
        depth = [f"{depth_topic}/camera_info", *({_beside(depth_topic)} - set(colour))]
        self.topics = {"camera": colour, "depth": _topics(node, "depth", depth)}  # the best first
        self._heard: dict[str, bytes] = {}
        self._advertised_s: dict[str, float] = {}
        self._latched: set[str] = set()
        self._looked_s = -math.inf
        self._all = list(dict.fromkeys([*colour, *self.topics["depth"]]))
        for topic in self._all:
            subscribe(node, CameraInfo, topic, partial(self._hear, topic), SENSOR, raw=True, overridable=True)

    def info(self, name: str) -> Any | None:
        data = next((self._heard[topic] for topic in self.topics[name] if topic in self._heard), None)
        return None if data is None else deserialize_message(data, CameraInfo)

    @property
    def awaited(self) -> str:
        """A topic that was just advertised, and would give depth a better lens than any heard so far."""
        for topic in (*self.topics["depth"], *self.topics["camera"]):
            if topic in self._heard:
                break
            if time.monotonic() - self._advertised_s.get(topic, -math.inf) < _PATIENCE_S:
                return topic
        return ""

    def look_for_publishers(self) -> None:
        """Call as images arrive, on the node's thread.

        A CameraInfo that was published once needs a transient-local reader. One is made only then, as any other driver
        would log a QoS warning about it.
        """
        if time.monotonic() - self._looked_s < _LOOK_PERIOD_S:
            return
        self._looked_s = time.monotonic()
        for topic in self._all:
            if topic in self._heard or topic in self._latched:
                continue
            for publisher in self._node.get_publishers_info_by_topic(topic):
                self._advertised_s.setdefault(topic, self._looked_s)
                if publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                    self._listen_to_latched(topic, publisher.qos_profile.reliability)
                    break

    def _listen_to_latched(self, topic: str, reliability: ReliabilityPolicy) -> None:
        self._latched.add(topic)
        qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL, reliability=reliability)
        subscribe(self._node, CameraInfo, topic, partial(self._hear, topic), qos, raw=True)

    def _hear(self, topic: str, data: bytes) -> None:
        self._heard[topic] = data


def _topics(node: Any, name: str, by_image: list[str]) -> list[str]:
    """A topic that was itself remapped is the only choice. Else those by the image come before the usual name."""
    usual: str = node.resolve_topic_name(INFO_TOPICS[name])
    if usual != node.resolve_topic_name(INFO_TOPICS[name], only_expand=True):
        return [usual]
    return list(dict.fromkeys([*by_image, usual]))


def _beside(image_topic: str) -> str:
    """As image_transport has it."""
    return f"{image_topic.rpartition('/')[0]}/camera_info"
