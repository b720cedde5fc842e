"""The robot's topics, as the follower, the harness and `doctor` all read them."""

import math
import struct
import threading
from collections import deque
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan

from preact_nav_core import messages
from preact_nav_core.geometry import Pose
from preact_nav_core.messages.frames import RANGE_SENSORS
from preact_nav_core.settings import Settings
from preact_nav_ros.topics import BEST_EFFORT, HISTORY, SENSOR, subscribe

try:
    from tf2_msgs.msg import TFMessage
except ImportError:  # the ROS wheels lack it
    TFMessage = None

HAS_TF = TFMessage is not None
TOPICS = {"camera": "camera/image_raw", "depth": "camera/depth", "scan": "scan", "odom": "odom"}
INFO_TOPICS = {"camera": "camera/camera_info", "depth": "camera/depth/camera_info"}
_KEPT = 4  # packets of each sensor, to pair an image with the range data of its moment
_STAMP_END = 12
_TRANSPORT_PERIOD_S = 0.5


class Packet(NamedTuple):
    """A message still in CDR form. Most are replaced unread, so only the stamp is decoded on arrival."""

    stamp_s: float
    data: bytes
    kind: Any

    @classmethod
    def of(cls, kind: Any, data: bytes) -> "Packet":
        seconds, nanoseconds = struct.unpack_from(f"{_byte_order(data)}iI", data, 4)
        return cls(seconds + nanoseconds / 1e9, data, kind)

    @property
    def frame_id(self) -> str:
        (size,) = struct.unpack_from(f"{_byte_order(self.data)}I", self.data, _STAMP_END)
        start = _STAMP_END + 4
        return self.data[start : start + size].rstrip(b"\0").decode(errors="replace")

    @property
    def content(self) -> memoryview:
        return memoryview(self.data)[_STAMP_END:]

    def read(self) -> Any:
        return deserialize_message(self.data, self.kind)


def _byte_order(data: bytes) -> str:
    return "<" if data[1] & 1 else ">"


class Sensors:
    """Callbacks run on the node's thread. Other threads may read."""

    def __init__(
        self,
        node: Any,
        settings: Settings,
        ranges: Collection[str],
        on_packet: Callable[[str, Packet], None],
        on_pose: Callable[[Pose, float], None],
    ) -> None:
        self._node, self._settings, self._on_packet, self._on_pose = node, settings, on_packet, on_pose
        self.extrinsics = messages.Extrinsics(settings)
        self.frames = messages.FrameBuilder(settings, self)
        self.odom_frame, self.base_frame = "odom", "base_link"
        self.pose: Pose | None = None
        self.pose_stamp_s = -math.inf
        self._poses, self._lock = messages.PoseHistory(keep_s=30.0), threading.Lock()
        self._packets: dict[str, deque[Packet]] = {name: deque(maxlen=_KEPT) for name in ("camera", "depth", "scan")}
        self._infos: dict[str, Packet] = {}

        # Remapping the raw topic moves the compressed one with it, as in image_transport.
        self.image_topic: str = node.resolve_topic_name(TOPICS["camera"])
        self._compressed, self._raw_heard = None, False
        if settings.ros.image_transport != "compressed":
            self._listen(Image, TOPICS["camera"], partial(self._on_packet_of, "camera"))
        if settings.ros.image_transport != "raw":
            self._choose_transport()
            node.create_timer(_TRANSPORT_PERIOD_S, self._choose_transport)
        for name in ranges:
            self._listen(Image if name == "depth" else LaserScan, TOPICS[name], partial(self._on_packet_of, name))
        for name in INFO_TOPICS if "depth" in ranges else ():  # a guard on a scan needs no calibration
            self._listen(CameraInfo, INFO_TOPICS[name], partial(self._infos.__setitem__, name))
        subscribe(node, Odometry, TOPICS["odom"], self._on_odometry, BEST_EFFORT, overridable=True)
        # tf2 publishes on the global topic, and Nav2 remaps that into the robot's namespace.
        for topic in {node.resolve_topic_name(name) for name in ("/tf_static", "tf_static")} if HAS_TF else ():
            subscribe(node, TFMessage, topic, self.extrinsics.add, HISTORY)

    def latest(self, name: str) -> Packet | None:
        with self._lock:
            return self._packets[name][-1] if self._packets[name] else None

    def info(self, name: str) -> Any | None:
        return self._infos[name].read() if name in self._infos else None

    def pose_at(self, stamp_s: float) -> Pose | None:
        with self._lock:
            return self._poses.at(stamp_s, self._settings.watchdog.odom_timeout_s)

    def to_odometry(self, frame: str) -> Pose | None:
        """Where a frame lies in the odometry frame. Only that one and the base's are known, by either name."""
        if frame.lstrip("/") in (self.odom_frame, "odom"):
            return Pose()
        return self.pose if frame.lstrip("/") in (self.base_frame, "base_link") else None

    @property
    def image_frame(self) -> str:
        packet = self.latest("camera")
        return packet.frame_id if packet else ""

    def extrinsics_at(self, stamp_s: float) -> messages.Extrinsics:
        return self.extrinsics

    def nearest(self, name: str, stamp_s: float) -> Packet | None:
        with self._lock:
            return min(reversed(self._packets[name]), key=lambda each: abs(each.stamp_s - stamp_s), default=None)

    def newest_picture(self) -> Packet | None:
        """The newest that has its range data, if that comes later than the pictures do."""
        picture = self.latest("camera")
        for name in RANGE_SENSORS:
            ranges = self.latest(name)
            if picture and ranges and ranges.stamp_s < picture.stamp_s:
                older = self.nearest("camera", ranges.stamp_s)
                if older and self.frames.are_paired(older, ranges):
                    picture = older
        return picture

    def _listen(self, kind: Any, topic: str, callback: Callable[[Packet], None]) -> Any:
        def unpack(data: bytes) -> None:
            callback(Packet.of(kind, data))

        return subscribe(self._node, kind, topic, unpack, SENSOR, raw=True, overridable=True)

    def _choose_transport(self) -> None:
        """Listen for compressed images only while no raw ones come: a listener makes the driver compress."""
        if not (self._raw_heard or self._compressed):
            topic = f"{self.image_topic}/compressed"
            self._compressed = self._listen(CompressedImage, topic, partial(self._on_packet_of, "camera"))
        self._raw_heard = False

    def _on_packet_of(self, name: str, packet: Packet) -> None:
        if name == "camera" and packet.kind is Image:
            self._raw_heard = True
            if self._compressed:
                self._node.destroy_subscription(self._compressed)
                self._compressed = None
        with self._lock:
            self._packets[name].append(packet)
        self._on_packet(name, packet)

    def _on_odometry(self, odometry: Any) -> None:
        pose, stamp_s = messages.pose_from(odometry), messages.stamp_of(odometry)
        self.odom_frame = odometry.header.frame_id.lstrip("/") or self.odom_frame
        self.base_frame = odometry.child_frame_id.lstrip("/") or self.base_frame
        with self._lock:
            if stamp_s <= self.pose_stamp_s:  # the clock went back
                self._poses.clear()
            self._poses.add(stamp_s, pose)
            if math.isfinite(pose.x_m + pose.y_m + pose.yaw_rad):
                self.pose, self.pose_stamp_s = pose, stamp_s
        self._on_pose(pose, stamp_s)
