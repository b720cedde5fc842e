"""What `preact-nav doctor` learns by listening to a robot. It never publishes."""

import math
import os
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from preact_nav_core.doctor import Finding, check_ranges, check_tilt
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.messages.frames import RANGE_SENSORS, with_ranges
from preact_nav_core.messages.mount_check import check_mount
from preact_nav_core.messages.sensors import is_calibrated
from preact_nav_core.observation import Depth, Frame
from preact_nav_core.settings import Settings
from preact_nav_ros.calibrations import INFO_TOPICS
from preact_nav_ros.middleware import make_room_for_images
from preact_nav_ros.sensors import TOPICS, Sensors
from preact_nav_ros.topics import velocity_mismatch

_TYPES = {
    "camera": ("Image", "CompressedImage"),
    "depth": ("Image",),
    "scan": ("LaserScan",),
    "cloud": ("PointCloud2",),
    "odom": ("Odometry",),
}
_DISCOVERY_S = 6.0
_BLIND_M = 2.0


class RobotCheck:
    """Listens for `seconds`, from when the inputs have been found. Use it in a `with` block."""

    def __init__(self, settings: Settings, ros_arguments: Sequence[str], seconds: float) -> None:
        self._settings, self._seconds, self._context = settings, seconds, rclpy.Context()
        limits, source = settings.watchdog, settings.guard.range_source
        self._timeouts_s = {"camera": limits.camera_timeout_s, "odom": limits.odom_timeout_s}
        self._timeouts_s |= {} if source == "camera" else {source: limits.range_timeout_s}
        self._heard: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)  # arrival, and age
        make_room_for_images()
        arguments = ["--ros-args", *ros_arguments]
        rclpy.init(args=arguments, context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node(f"doctor_{os.getpid()}", context=self._context)
        self._sensors = Sensors(
            self._node,
            settings,
            ("depth", "scan"),
            lambda name, packet: self._hear(name, packet.stamp_s),
            lambda _, stamp_s: self._hear("odom", stamp_s),
        )
        self.frame: Frame | None = None

    def __enter__(self) -> "RobotCheck":
        return self

    def __exit__(self, *_: object) -> None:
        self._node.destroy_node()
        self._context.try_shutdown()

    def findings(self) -> Iterator[Finding]:
        self._listen()
        for name, timeout_s in self._timeouts_s.items():
            yield self._stream(name, timeout_s) if self._heard[name] else self._missing(name)
        yield self._velocity()
        if not self._node.count_publishers(self._node.resolve_topic_name("e_stop")):
            yield Finding("warn", "e_stop", "Nothing publishes it. Wire a button to it, besides the robot's own.")
        yield from (Finding("warn", "odom frames", doubt) for doubt in self._sensors.odometer.doubts())
        yield from self._camera()
        yield from self._ranges()
        yield from self._tilt()

    def _hear(self, name: str, stamp_s: float) -> None:
        self._heard[name].append((time.monotonic(), self._node.get_clock().now().nanoseconds / 1e9 - stamp_s))

    def _listen(self) -> None:
        executor = SingleThreadedExecutor(context=self._context)
        executor.add_node(self._node)
        until_s = time.monotonic() + max(_DISCOVERY_S, self._seconds)
        while time.monotonic() < until_s and not all(self._heard[name] for name in self._timeouts_s):
            executor.spin_once(timeout_sec=0.1)
        until_s = time.monotonic() + self._seconds * any(self._heard.values())
        while time.monotonic() < until_s or self._sensors.awaited_info:
            executor.spin_once(timeout_sec=0.1)
        self._ended_s = time.monotonic()
        executor.shutdown()

    def _topic(self, name: str) -> str:
        packet = self._sensors.latest("camera") if name == "camera" else None
        compressed = packet and packet.kind.__name__ == "CompressedImage"
        return str(self._node.resolve_topic_name(TOPICS[name])) + ("/compressed" if compressed else "")

    def _stream(self, name: str, timeout_s: float) -> Finding:
        arrivals_s, ages_s = zip(*self._heard[name], strict=True)
        gap_s, age_s = float(np.diff([*arrivals_s, self._ended_s]).max()), statistics.median(ages_s)
        rate_hz, topic = (len(arrivals_s) - 1) / max(self._ended_s - arrivals_s[0], 1e-3), self._topic(name)
        kinds = {each.qos_profile.reliability.name for each in self._node.get_publishers_info_by_topic(topic)}
        qos = " and ".join(sorted(kinds)).lower().replace("_", "-")
        facts = f"{topic}: {rate_hz:.0f} Hz, {age_s:.2f} s old, {qos}."
        if abs(age_s) > timeout_s:
            fix = "Synchronise the clocks, shorten the driver's queue, or in a simulator give --use-sim-time."
            return Finding("fail", name, f"{facts} The robot stands still when stamps are {timeout_s:g} s off. {fix}")
        if gap_s + age_s > timeout_s:
            fix = "Publish it faster. Large best-effort images get lost: use smaller or compressed ones."
            return Finding("warn", name, f"{facts} A gap of {gap_s:.2f} s would have paused the robot. {fix}")
        return Finding("ok", name, facts)

    def _missing(self, name: str) -> Finding:
        topic, wanted = self._topic(name), _TYPES[name]
        types = {each: kinds[0].rpartition("/")[2] for each, kinds in self._node.get_topic_names_and_types()}
        published = {each: kind for each, kind in types.items() if self._node.count_publishers(each)}
        others = [each for each, kind in published.items() if kind in wanted and not each.startswith(topic)]
        others = [
            each
            for each in others
            if "/views/" not in each and (name == "cloud" or ("depth" in each) == (name == "depth"))
        ]
        if publishers := self._node.get_publishers_info_by_topic(topic):
            fix = f"It is advertised as {publishers[0].topic_type}; it must be {wanted[0]}. Check its driver."
        elif others:
            fix = f"Try --remap {TOPICS[name]}:={others[0].removesuffix('/compressed')}"
            fix += f" (or one of {', '.join(others[1:])})" if others[1:] else ""
        else:
            domain = os.environ.get("ROS_DOMAIN_ID", "0")
            fix = f"Start its driver, and check that it is in ROS domain {domain} and in this namespace."
        if name in RANGE_SENSORS:
            fix += " If the robot has no such sensor, set guard.range_source to scan, depth, cloud or camera."
        return Finding("fail", name, f"Nothing arrives on {topic}. {fix}")

    def _velocity(self) -> Finding:
        topic, stamped = self._node.resolve_topic_name("cmd_vel"), self._settings.enable_stamped_cmd_vel
        if mismatch := velocity_mismatch(self._node, stamped):
            return Finding("fail", "cmd_vel", mismatch)
        if not self._node.count_subscribers(topic):
            level: Any = "warn" if self._settings.shadow else "fail"
            return Finding(level, "cmd_vel", f"Nothing listens on {topic}. Start the base, or --remap cmd_vel:=TOPIC.")
        kind = "TwistStamped" if stamped else "Twist"
        return Finding("ok", "cmd_vel", f"{topic} takes {kind}. Make sure that the base stops when commands cease.")

    def _camera(self) -> Iterator[Finding]:
        sensors, packet = self._sensors, self._sensors.latest("camera")
        if packet is None:
            return
        doubts: list[str] = []
        try:
            self.frame = sensors.frames.picture(packet, sensors.pose or Pose(), doubts.append)
        except PreactError as error:
            yield Finding("fail", "image", str(error))
            return
        camera, info = self.frame.camera, sensors.info("camera")
        lens = f"{camera.width}x{camera.height}, {math.degrees(camera.horizontal_fov_rad):.0f} degrees wide"
        if doubts:
            yield Finding("warn", "calibration", f"{lens}. {' '.join(doubts)}")
        elif info and is_calibrated(info):
            yield Finding("ok", "calibration", f"{lens}, {camera.model}.")
        else:
            topic = sensors.calibrations.topics["camera"][0] if sensors.calibrations else INFO_TOPICS["camera"]
            fix = f"Calibrate the camera and publish {topic}, or set camera.horizontal_fov_deg."
            yield Finding("warn", "calibration", f"There is none, so the camera is taken as {lens}. {fix}")

        mount = camera.mount
        place = f"The camera is {mount.height_m:.2f} m high and looks {math.degrees(mount.pitch_rad):.0f} degrees down"
        if sensors.extrinsics.camera_in_tree(sensors.base_frame, packet.frame_id):
            yield Finding("ok", "mounting", f"{place}, by tf_static.")
        else:
            fix = "Make sure that camera.height_m and camera.pitch_deg are as measured."
            yield Finding("warn", "mounting", f"{place}, by the settings, because no transform places it. {fix}")
        nearest_m = float(camera.ground_points([camera.cx, camera.height - 1])[1])
        if not nearest_m < _BLIND_M:
            yield Finding("warn", "ground", f"The camera sees no ground within {_BLIND_M:g} m. Tilt it down.")

    def _ranges(self) -> Iterator[Finding]:
        for name in RANGE_SENSORS:
            if (packet := self._sensors.latest(name)) is None:
                continue
            doubts: list[str] = []
            try:
                measured = self._sensors.frames.ranges(name, packet, doubts.append)
            except PreactError as error:
                level: Any = "fail" if name == self._settings.guard.range_source else "warn"
                yield Finding(level, f"{name} data", str(error))
                continue
            yield from check_ranges(name, measured, packet.read(), self._settings)
            yield from (Finding("warn", f"{name} lens", doubt) for doubt in doubts)
            if isinstance(measured, Depth):
                yield self._measured_mount(measured, packet.frame_id)
            elif self._sensors.extrinsics.from_ground(self._sensors.base_frame, packet.frame_id) is None:
                fix = "If it hangs upside down, left and right are swapped: place it with tf_static."
                yield Finding("warn", f"{name} mounting", f"The robot.scan_ settings place it, as upright. {fix}")
            if self.frame:
                self.frame = with_ranges(self.frame, measured)

    def _measured_mount(self, depth: Depth, frame: str) -> Finding:
        sensors = self._sensors
        frames = (frame, sensors.image_frame)
        check = check_mount([depth], sensors.extrinsics, sensors.base_frame, frames, self._settings)
        if check is None:
            fix = "Face open, flat ground. If it does, check which way up the camera is, and the depth's units."
            return Finding("warn", "measured mount", f"The depth shows too little ground to measure from. {fix}")
        return Finding("warn" if check.fixes else "ok", "measured mount", str(check))

    def _tilt(self) -> Iterator[Finding]:
        sensors = self._sensors
        if imu := sensors.latest("imu"):
            try:
                tilt = sensors.frames.imu_tilt(imu)
            except PreactError as error:
                yield Finding("warn", "imu", f"{self._topic('imu')} is not used. {error}")
            else:
                if abs(late_s := sensors.pose_stamp_s - imu.stamp_s) <= self._settings.watchdog.odom_timeout_s:
                    yield check_tilt(tilt, self._topic("imu"), self._settings)
                    return
                if sensors.pose:
                    facts = f"{self._topic('imu')} is not used: its stamps are {abs(late_s):.1f} s off the odometry's."
                    yield Finding("warn", "imu", f"{facts} Synchronise their clocks.")
        if by_odometry := sensors.odometry_tilt_at(sensors.pose_stamp_s):
            yield check_tilt(by_odometry, self._topic("odom"), self._settings)
