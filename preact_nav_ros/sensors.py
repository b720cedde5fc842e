"""The robot's topics, as the follower, the harness and `doctor` all read them."""

import math
import struct
import threading
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Imu, LaserScan, NavSatFix, PointCloud2

from preact_nav_core import messages
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.messages.frames import RANGE_SENSORS
from preact_nav_core.messages.poses import matrix_from
from preact_nav_core.messages.tree import JOINT_LAG_S, TransformTree
from preact_nav_core.observation import EARLIER_S, RangeShot, Tilt
from preact_nav_core.settings import Settings
from preact_nav_ros.calibrations import Calibrations
from preact_nav_ros.topics import BEST_EFFORT, SENSOR, subscribe
from preact_nav_ros.transforms import TransformListener
from preact_nav_ros.transports import SUFFIXES, ImageReader

TOPICS = {
    "camera": "camera/image_raw",
    "depth": "camera/depth",
    "scan": "scan",
    "cloud": "points",
    "imu": "imu",
    "odom": "odom",
}
FIX_TOPIC = "gps/fix"  # as robot_localization names it
_KINDS = {"scan": LaserScan, "cloud": PointCloud2, "imu": Imu}
_KEPT = 4  # packets of each sensor, to pair an image with the range data of its moment
_IMU_KEPT = 200  # half a second of a fast one, which is as late as range data may be by default
_PAST_KEPT, _PAST_APART_S = 8, EARLIER_S / 4
_CLOCK_SLACK_S = 0.05  # as the watchdog allows: a stamp that is older by less only came out of order
_STAMP_END = 12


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

    def repeats(self, earlier: "Packet") -> bool:
        """In all but its stamp. This ends at the first difference, where a checksum of 1080p would take 4 ms."""
        return len(self.data) == len(earlier.data) and self.data.endswith(memoryview(earlier.data)[_STAMP_END:])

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
        self._tree = TransformTree(settings, self.pose_at)
        self._transforms = TransformListener(node, self._tree)
        self.frames = messages.FrameBuilder(settings, self)
        self.odometer = self._tree.odometer
        self.pose: Pose | None = None
        self.pose_stamp_s = -math.inf
        self._poses, self._lock = messages.PoseHistory(keep_s=30.0), threading.Lock()
        self._packets: dict[str, deque[Packet]] = {name: deque(maxlen=_KEPT) for name in ("camera", *RANGE_SENSORS)}
        self._packets["imu"] = deque(maxlen=_IMU_KEPT)
        self._past: deque[Packet] = deque(maxlen=_PAST_KEPT)  # of the guard's sensor

        self.image_topic: str = node.resolve_topic_name(TOPICS["camera"])
        wanted = {*ranges, "cloud"} if settings.guard.range_source == "cloud" else set(ranges)
        for name in ("camera", *sorted(wanted)):
            if name in SUFFIXES:
                on_image = partial(self._on_image, name)
                ImageReader(node, TOPICS[name], SUFFIXES[name], settings.ros.image_transport, on_image)
            else:
                self._listen(_KINDS[name], TOPICS[name], partial(self._on_packet_of, name))
        if wanted & {"depth", "cloud"} or settings.gps.heading == "imu":
            self._listen(Imu, TOPICS["imu"], partial(self._keep, "imu"))
        self.depth_topic: str = node.resolve_topic_name(TOPICS["depth"])
        needs_a_lens = "depth" in wanted or settings.guard.range_source == "camera"  # a guard on a lidar needs none
        self.calibrations = Calibrations(node, self.image_topic, self.depth_topic) if needs_a_lens else None
        subscribe(node, Odometry, TOPICS["odom"], self._on_odometry, BEST_EFFORT, overridable=True)

    @property
    def tree(self) -> TransformTree:
        """With all that has arrived."""
        self._transforms.catch_up()
        return self._tree

    @property
    def extrinsics(self) -> messages.Extrinsics:
        """With the joints as last heard."""
        return self.tree.mountings()

    @property
    def odom_frame(self) -> str:
        return self.odometer.frame

    @property
    def base_frame(self) -> str:
        return self.odometer.base_frame

    def listen_for_fixes(self, callback: Callable[[Any], None]) -> None:
        subscribe(self._node, NavSatFix, FIX_TOPIC, callback, SENSOR, overridable=True)

    def latest(self, name: str) -> Packet | None:
        with self._lock:
            return self._packets[name][-1] if self._packets[name] else None

    def info(self, name: str) -> Any | None:
        return self.calibrations.info(name) if self.calibrations else None

    @property
    def awaited_info(self) -> str:
        return self.calibrations.awaited if self.calibrations else ""

    def pose_at(self, stamp_s: float) -> Pose | None:
        with self._lock:
            return self._poses.at(stamp_s, self._settings.watchdog.odom_timeout_s)

    def odometry_tilt_at(self, stamp_s: float) -> Tilt | None:
        with self._lock:
            return self._poses.tilt_at(stamp_s, self._settings.replay.max_skew_s)

    @property
    def image_frame(self) -> str:
        packet = self.latest("camera")
        return packet.frame_id if packet else ""

    def extrinsics_at(self, stamp_s: float) -> messages.Extrinsics:
        return self.tree.mountings(stamp_s)

    def nearest(self, name: str, stamp_s: float) -> Packet | None:
        with self._lock:
            return min(reversed(self._packets[name]), key=lambda each: abs(each.stamp_s - stamp_s), default=None)

    def earlier(self, stamp_s: float) -> RangeShot | None:
        """What the guard's sensor measured a moment before, if that can be used."""
        wanted_s, source = stamp_s - EARLIER_S, self._settings.guard.range_source
        with self._lock:
            packet = min(self._past, key=lambda each: abs(each.stamp_s - wanted_s), default=None)
        if source == "camera" or packet is None or abs(packet.stamp_s - wanted_s) > EARLIER_S / 2:
            return None
        pose = self.pose_at(packet.stamp_s)
        with suppress(PreactError):  # building the frame has warned of it
            return RangeShot(packet.stamp_s, pose, self.frames.ranges(source, packet)) if pose else None
        return None

    def newest_placed(self, name: str) -> Packet | None:
        """While a joint moves the sensor, the newest that the joint's transform has caught up with, if any."""
        return self._newest_placed(name)[0]

    def newest_picture(self) -> Packet | None:
        """The newest that has its range data, if that comes later than the pictures do."""
        picture, lag_s = self._newest_placed("camera")
        if JOINT_LAG_S < lag_s < self._settings.watchdog.transform_timeout_s:
            return None  # a hiccup is waited out. Past that, building the frame names the joint.
        for name in RANGE_SENSORS:
            ranges = self.latest(name)
            if picture and ranges and ranges.stamp_s < picture.stamp_s:
                older = self.nearest("camera", ranges.stamp_s)
                if older and self.frames.are_paired(older, ranges):
                    picture = older
        return picture

    def _newest_placed(self, name: str) -> tuple[Packet | None, float]:
        """With how much newer it is than the last word from its joints."""
        with self._lock:
            packets = list(reversed(self._packets[name]))
        if not packets:
            return None, 0.0
        until_s = self.tree.placed_until_s(packets[0].frame_id)
        packet = next((each for each in packets if each.stamp_s <= until_s), packets[0])
        return packet, packet.stamp_s - until_s

    def _listen(self, kind: Any, topic: str, callback: Callable[[Packet], None]) -> Any:
        def unpack(data: bytes) -> None:
            callback(Packet.of(kind, data))

        return subscribe(self._node, kind, topic, unpack, SENSOR, raw=True, overridable=True)

    def _on_image(self, name: str, kind: Any, data: bytes) -> None:
        self._on_packet_of(name, Packet.of(kind, data))

    def _on_packet_of(self, name: str, packet: Packet) -> None:
        if self.calibrations and name in ("camera", "depth"):
            self.calibrations.look_for_publishers()
        self._keep(name, packet)
        self._on_packet(name, packet)

    def _keep(self, name: str, packet: Packet) -> None:
        with self._lock:
            self._packets[name].append(packet)
            is_due = not self._past or abs(packet.stamp_s - self._past[-1].stamp_s) >= _PAST_APART_S
            if is_due and name == self._settings.guard.range_source and name in RANGE_SENSORS:
                self._past.append(packet)

    def _on_odometry(self, odometry: Any) -> None:
        self._transforms.catch_up()  # or its queue would overflow while nothing is asked
        frames = self.odom_frame, self.base_frame
        self.odometer.follow(odometry.header.frame_id, odometry.child_frame_id or "base_link")
        pose, tilt = self.odometer.read(matrix_from(odometry.pose.pose))
        stamp_s = messages.stamp_of(odometry)
        with self._lock:
            # The clock went back, or the poses so far were of another frame.
            if stamp_s < self.pose_stamp_s - _CLOCK_SLACK_S or frames != (self.odom_frame, self.base_frame):
                self._poses.clear()
                self.pose_stamp_s = -math.inf
            self._poses.add(stamp_s, pose, tilt)
            if stamp_s >= self.pose_stamp_s and math.isfinite(pose.x_m + pose.y_m + pose.yaw_rad):
                self.pose, self.pose_stamp_s = pose, stamp_s
        self._on_pose(pose, stamp_s)
