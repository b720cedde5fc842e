"""A robot that speaks only standard ROS messages, with a switch for every fault.

Its base has no command timeout: it keeps its last speed, as the worst real ones do.
"""

import math
import time
from array import array
from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan
from std_msgs.msg import Bool, Header

from preact_nav_core.geometry import Camera
from preact_nav_core.settings import Settings

STEP_S = 0.04
RED = (200, 30, 30)
# A wall that follows the robot, as a lidar with no near return at all would count as blinded.
BEHIND_M, BEHIND_RAD = 3.0, math.radians(30)


@dataclass
class Switches:
    silent: set = field(default_factory=set)  # of camera, odom, scan, depth
    late_s: dict = field(default_factory=dict)  # how old each one's stamps are
    frozen: bool = False
    stalled: bool = False
    blind_scan: bool = False
    backward_lidar: bool = False  # in a frame of its own, "laser"
    odom_frame: str = "odom"
    wall_x_m: float = math.inf  # across the odometry's x axis; only the scan sees it
    encoding: str = "rgb8"  # or jpeg or png, which go on the compressed topic


@dataclass(frozen=True)
class Sent:
    at_s: float  # time.monotonic() on arrival
    linear: float
    angular: float
    age_s: float = 0.0  # of a stamped command

    @property
    def is_zero(self):
        return self.linear == 0 and self.angular == 0


class StandInRobot:
    def __init__(self, node, *, stamped=False, sim_time=False, reliable=False, size=(160, 90)):
        self.node, self.switches = node, Switches()
        self.x = self.y = self.yaw = 0.0
        self.commands = deque([Sent(0.0, 0.0, 0.0)], maxlen=5000)
        self.clock_shift_s = 1000 - time.time() if sim_time else 0.0
        self.clock_rate = 1.0  # with `sim_time`; 0 pauses the world
        self._due_s = 0.0
        self._stepped_s, self._steps = time.monotonic(), 0
        self._camera = Camera.from_fov(*size, 90, Settings().camera.mount)
        self._rgb = np.full((size[1], size[0], 3), RED, np.uint8)
        down = -self._camera.rays(self._camera.pixels)[..., 2]
        self._depth_mm = np.where(down > 0.03, 1000 * self._camera.mount.height_m / down.clip(0.03), 0).astype("<u2")

        sensor = 10 if reliable else qos_profile_sensor_data
        self._out = {
            "raw": node.create_publisher(Image, "camera/image_raw", sensor),
            "compressed": node.create_publisher(CompressedImage, "camera/image_raw/compressed", sensor),
            "info": node.create_publisher(CameraInfo, "camera/camera_info", sensor),
            "depth": node.create_publisher(Image, "camera/depth", sensor),
            "scan": node.create_publisher(LaserScan, "scan", sensor),
            "odom": node.create_publisher(Odometry, "odom", sensor),
            "e_stop": node.create_publisher(Bool, "e_stop", 10),
            "waypoints": node.create_publisher(Path, "waypoints", 10),
        }
        self._clock = node.create_publisher(Clock, "/clock", 10) if sim_time else None
        node.create_subscription(TwistStamped if stamped else Twist, "cmd_vel", self._on_command, 100)
        node.create_timer(STEP_S, self._step)

    @property
    def last(self):
        return self.commands[-1]

    def since(self, moment_s):
        return [command for command in list(self.commands) if command.at_s >= moment_s]

    def e_stop(self, engaged):
        self._out["e_stop"].publish(Bool(data=engaged))

    def send_path(self, ahead_left_m, *, age_s=0.0, frame="odom"):
        """Points are given from where the robot stands."""
        path = Path(header=self._header(frame, age_s))
        x, y, yaw = (self.x, self.y, self.yaw) if frame == "odom" else (0.0, 0.0, 0.0)
        for ahead, left in ahead_left_m:
            path.poses.append(pose := PoseStamped())
            pose.pose.position.x = x + ahead * math.cos(yaw) - left * math.sin(yaw)
            pose.pose.position.y = y + ahead * math.sin(yaw) + left * math.cos(yaw)
        self._out["waypoints"].publish(path)
        return path

    def _header(self, frame, age_s=0.0):
        seconds, fraction = divmod(time.time() + self.clock_shift_s - age_s, 1)
        return Header(stamp=Time(sec=int(seconds), nanosec=int(fraction * 1e9)), frame_id=frame)

    def _on_command(self, message):
        twist, age_s = getattr(message, "twist", message), 0.0
        if twist is not message:
            age_s = time.time() + self.clock_shift_s - message.header.stamp.sec - message.header.stamp.nanosec / 1e9
        self.commands.append(Sent(time.monotonic(), twist.linear.x, twist.angular.z, age_s))

    def _step(self):
        step_s, self._stepped_s = time.monotonic() - self._stepped_s, time.monotonic()
        self.clock_shift_s -= step_s * (1 - self.clock_rate)
        step_s *= self.clock_rate
        if not self.switches.stalled:
            self.yaw += self.last.angular * step_s
            self.x += self.last.linear * step_s * math.cos(self.yaw)
            self.y += self.last.linear * step_s * math.sin(self.yaw)
        self._due_s += STEP_S * self.clock_rate
        if self._due_s < 0.99 * STEP_S:
            return
        self._due_s = 0.0
        if self._clock:
            self._clock.publish(Clock(clock=self._header("").stamp))
        self._steps += 1
        due = {"odom": self._odom} | (
            {} if self._steps % 2 else {"depth": self._depth, "scan": self._scan, "camera": self._image}
        )
        for name, publish in due.items():
            if name not in self.switches.silent:
                publish(self.switches.late_s.get(name, 0.0))

    def _odom(self, age_s):
        odometry = Odometry(header=self._header(self.switches.odom_frame, age_s), child_frame_id="base_link")
        pose = odometry.pose.pose
        pose.position.x, pose.position.y = float(self.x), float(self.y)
        pose.orientation.z, pose.orientation.w = math.sin(self.yaw / 2), math.cos(self.yaw / 2)
        self._out["odom"].publish(odometry)

    def _scan(self, age_s):
        angles = np.linspace(-math.pi, math.pi, 180, endpoint=False)
        towards = np.cos(angles + self.yaw + math.pi * self.switches.backward_lidar)
        ranges = np.where(towards > 1e-3, (self.switches.wall_x_m - self.x) / towards.clip(1e-3), np.inf)
        backwards = -np.cos(angles + math.pi * self.switches.backward_lidar)
        ranges = np.minimum(ranges, np.where(backwards > math.cos(BEHIND_RAD), BEHIND_M / backwards.clip(0.5), np.inf))
        scan = LaserScan(header=self._header("base_link", age_s), angle_min=-math.pi, range_min=0.05, range_max=12.0)
        scan.header.frame_id = "laser" if self.switches.backward_lidar else "base_link"
        scan.angle_increment = math.tau / 180
        scan.ranges = array("f", ranges * math.nan if self.switches.blind_scan else ranges)
        self._out["scan"].publish(scan)

    def _depth(self, age_s):
        self._out["depth"].publish(self._raw(self._depth_mm, "16UC1", age_s))

    def _image(self, age_s):
        if not self.switches.frozen:
            self._rgb[:8, :16] = np.random.default_rng(self._steps).integers(0, 255, (8, 16, 3))
        camera, encoding, header = self._camera, self.switches.encoding, self._header("camera", age_s)
        self._out["info"].publish(
            CameraInfo(header=header, width=camera.width, height=camera.height, k=camera.matrix.ravel())
        )
        if encoding in ("jpeg", "png"):
            data = array("B", cv2.imencode(f".{encoding}", self._rgb[..., ::-1])[1].tobytes())
            self._out["compressed"].publish(CompressedImage(header=header, format=encoding, data=data))
            return
        pixels = self._rgb[..., ::-1] if encoding.startswith("bgr") else self._rgb
        if "a" in encoding:
            pixels = np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])
        self._out["raw"].publish(self._raw(pixels, encoding, age_s))

    def _raw(self, pixels, encoding, age_s):
        height, width = pixels.shape[:2]
        rows = np.pad(np.frombuffer(pixels.tobytes(), np.uint8).reshape(height, -1), ((0, 0), (0, 4)))  # padded
        image = Image(header=self._header("camera", age_s), height=height, width=width, encoding=encoding)
        image.step, image.data = rows.shape[1], array("B", rows.tobytes())
        return image
