"""What `preact-nav doctor` learns by listening to a robot. It never publishes."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image

from preact_nav_core.doctor import Finding, check_ranges, check_tilt
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.messages.frames import RANGE_SENSORS, with_ranges
from preact_nav_core.messages.mount_check import check_mount
from preact_nav_core.messages.sensors import is_calibrated
from preact_nav_core.observation import Depth, Frame
from preact_nav_core.settings import Settings
from preact_nav_ros.arrivals import Arrivals
from preact_nav_ros.calibrations import INFO_TOPICS
from preact_nav_ros.driver_topics import ROLES
from preact_nav_ros.middleware import about_discovery, about_lost_images, make_room_for_images
from preact_nav_ros.remaps import RobotTopics
from preact_nav_ros.robot_setup import Setup
from preact_nav_ros.sensors import TOPICS, Sensors
from preact_nav_ros.topics import ros_arguments, velocity_mismatch
from preact_nav_ros.transports import SUFFIXES, compressed_topic

_BLIND_M = 2.0


@contextmanager
def listen_to_robot(settings: Settings, setup: Setup, seconds: float, *, adopt: bool) -> Iterator["RobotCheck"]:
    """With `adopt`, the check is of what is suggested, in place of what was given."""
    with RobotCheck(settings, setup, seconds) as check:
        check.listen()
        if not adopt or check.suggested == setup:
            yield check
            return
    with RobotCheck(settings.changed(check.suggested.changes), check.suggested, seconds) as second:
        second.listen()
        yield second


class RobotCheck:
    """Listens for `seconds`, from when the inputs have been found. Use it in a `with` block."""

    def __init__(self, settings: Settings, setup: Setup, seconds: float) -> None:
        self._settings, self._setup, self._seconds, self._context = settings, setup, seconds, rclpy.Context()
        limits, source = settings.watchdog, settings.guard.range_source
        self._timeouts_s = {"camera": limits.camera_timeout_s, "odom": limits.odom_timeout_s}
        self._timeouts_s |= {} if source == "camera" else {source: limits.range_timeout_s}
        make_room_for_images()
        arguments = ["--ros-args", *ros_arguments(setup.namespace, setup.rules, use_sim_time=setup.use_sim_time)]
        rclpy.init(args=arguments, context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node(f"doctor_{os.getpid()}", context=self._context)
        self._arrivals, self._topics = Arrivals(self._node), RobotTopics({}, {})
        self._sensors = Sensors(
            self._node,
            settings,
            ("depth", "scan"),
            lambda name, packet: self._arrivals.hear(name, packet.stamp_s),
            lambda _, stamp_s: self._arrivals.hear("odom", stamp_s),
        )
        self.frame: Frame | None = None
        self.suggested = setup  # once it has listened
        self.measured: dict[str, float] = {}  # settings that place the camera as its depth does, after `findings`

    def __enter__(self) -> "RobotCheck":
        return self

    def __exit__(self, *_: object) -> None:
        self._node.destroy_node()
        self._context.try_shutdown()

    def listen(self) -> None:
        executor = SingleThreadedExecutor(context=self._context)
        executor.add_node(self._node)
        self._arrivals.listen(executor, self._timeouts_s, self._seconds, lambda: self._sensors.awaited_info)
        executor.shutdown()
        plain = rclpy.create_node(f"doctor_{os.getpid()}_topics", context=self._context, use_global_arguments=False)
        self._topics = RobotTopics.around(plain)
        plain.destroy_node()
        is_simulated = self._arrivals.wants_sim_time(bool(self._topics.choices("/clock", self._setup)))
        self.suggested = self._topics.suggest(replace(self._setup, use_sim_time=is_simulated), self._settings)

    @property
    def has_robot(self) -> bool:
        return self._arrivals.has("camera") and self._arrivals.has("odom")

    def findings(self) -> Iterator[Finding]:
        """After `listen`."""
        yield from self._arrivals.check_clock(self._topics.choices("/clock", self._setup))
        for name, timeout_s in self._timeouts_s.items():
            yield self._stream(name, timeout_s) if self._arrivals.has(name) else self._missing(name)
        if not any(map(self._arrivals.has, self._timeouts_s)) and not self._topics.choices("odom", self._setup):
            yield Finding("warn", "network", about_discovery(rclpy.get_rmw_implementation_identifier()))
        yield self._nav2() if self._settings.follower.controller == "nav2" else self._velocity()
        if not self._node.count_publishers(self._node.resolve_topic_name("e_stop")):
            yield Finding("warn", "e_stop", "Nothing publishes it. Wire a button to it, besides the robot's own.")
        yield from (Finding("warn", "odom frames", doubt) for doubt in self._sensors.odometer.doubts())
        yield from self._camera()
        yield from self._ranges()
        yield from self._tilt()

    def _topic(self, name: str) -> str:
        if name in SUFFIXES:
            packet = self._sensors.latest(name)
            is_compressed = packet.kind is not Image if packet else self._settings.ros.image_transport == "compressed"
            if is_compressed:
                return compressed_topic(self._node, TOPICS[name], SUFFIXES[name])
        return str(self._node.resolve_topic_name(TOPICS[name]))

    def _stream(self, name: str, timeout_s: float) -> Finding:
        (rate_hz, age_s, gap_s), topic = self._arrivals.stream(name), self._topic(name)
        kinds = {each.qos_profile.reliability.name for each in self._node.get_publishers_info_by_topic(topic)}
        qos = " and ".join(sorted(kinds)).lower().replace("_", "-")
        if age_s is None:
            return Finding("warn", name, f"{topic}: {qos}. Its rate and age cannot be judged without the clock.")
        facts = f"{topic}: {rate_hz:.0f} Hz, {age_s:z.2f} s old, {qos}."
        if abs(age_s) > timeout_s:
            fix = "Synchronise the clocks, shorten the driver's queue, or in a simulator give --use-sim-time."
            if self._setup.use_sim_time:
                fix = "Set use_sim_time on its publisher too, or shorten its queue."
            return Finding("fail", name, f"{facts} The robot stands still when stamps are {timeout_s:g} s off. {fix}")
        if gap_s + age_s > timeout_s:
            fix = about_lost_images(rclpy.get_rmw_implementation_identifier()) if name in SUFFIXES else ""
            facts += f" A gap of {gap_s:.2f} s would have paused the robot. Publish it faster."
            return Finding("warn", name, f"{facts} {fix}".strip())
        if (
            name == "depth"
            and self._settings.ros.image_transport == "compressed"
            and topic == self._sensors.depth_topic
        ):
            fix = "Install compressed_depth_image_transport beside the camera's driver."
            return Finding("warn", name, f"{facts} It is read raw, as nothing publishes it compressed. {fix}")
        return Finding("ok", name, facts)

    def _missing(self, name: str) -> Finding:
        topic, wanted = self._topic(name), ROLES[TOPICS[name]].kinds
        publishers = self._node.get_publishers_info_by_topic(topic)
        if publishers and publishers[0].topic_type.rpartition("/")[2] not in wanted:
            fix = f"It is advertised as {publishers[0].topic_type}; it must be {wanted[0]}. Check its driver."
        elif publishers:
            fix = "It is advertised, but silent. Check its driver."
            fix += f" {about_lost_images(rclpy.get_rmw_implementation_identifier())}" if name in SUFFIXES else ""
        else:
            fix = self._remedy(TOPICS[name]) or "Start its driver, and check that it is in this namespace."
            if name in SUFFIXES and topic != self._node.resolve_topic_name(TOPICS[name]):
                fix += " A driver compresses only with image_transport_plugins installed."
        if name in RANGE_SENSORS:
            fix += " If the robot has no such sensor, set guard.range_source to scan, depth, cloud or camera."
        return Finding("fail", name, f"Nothing arrives on {topic}. {fix}")

    def _remedy(self, name: str) -> str:
        tried, chosen = self._setup.resolved(name), self.suggested.resolved(name)
        choices = sorted(self._topics.choices(name, self.suggested), key=lambda each: each != chosen)
        first, *others = [each for each in choices if each != tried] or [""]
        if not first:
            return ""
        return f"Try --remap {name}:={first}" + (f" (or one of {', '.join(others)})." if others else " for it.")

    def _velocity(self) -> Finding:
        topic, stamped = self._node.resolve_topic_name("cmd_vel"), self._settings.enable_stamped_cmd_vel
        if mismatch := velocity_mismatch(self._node, stamped):
            return Finding("fail", "cmd_vel", mismatch)
        if not self._node.count_subscribers(topic):
            level: Any = "warn" if self._settings.shadow else "fail"
            fix = self._remedy("cmd_vel") or "Start the base, or --remap cmd_vel:=TOPIC."
            return Finding(level, "cmd_vel", f"Nothing listens on {topic}. {fix}")
        facts = f"{topic} takes {'TwistStamped' if stamped else 'Twist'}."
        if (before := self.suggested.resolved("cmd_vel")) != topic:
            fix = f"Try --remap cmd_vel:={before} to go through them."
            return Finding("warn", "cmd_vel", f"{facts} It skips Nav2's smoother and collision monitor. {fix}")
        return Finding("ok", "cmd_vel", f"{facts} Make sure that the base stops when commands cease.")

    def _nav2(self) -> Finding:
        action = self._node.resolve_topic_name(self._settings.follower.nav2_action)
        if self._node.count_publishers(f"{action}/_action/status"):
            return Finding("ok", "Nav2", f"{action} is served.")
        fix = "Start Nav2's controller server, or set follower.nav2_action."
        return Finding("fail", "Nav2", f"Nothing serves {action}. {fix}")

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
        self.measured = check.changes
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
