"""What `Sensors`, `doctor` and a replay make of live topics."""

import itertools
import math
from array import array
from contextlib import ExitStack
from dataclasses import replace

import cv2
import numpy as np
import pytest
import rclpy
from builders import frame
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from ros_rig import until
from sensor_msgs.msg import CompressedImage, Imu
from sensor_rows import EYE, ground_depth_m

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Mount, Pose
from preact_nav_core.observation import Cloud, Depth, Scan, Tilt
from preact_nav_core.settings import Settings
from preact_nav_ros import convert
from preact_nav_ros.doctor import RobotCheck
from preact_nav_ros.lockstep import ExactFrames
from preact_nav_ros.robot_setup import Setup
from preact_nav_ros.sensors import Sensors
from preact_nav_ros.topics import HISTORY, STATE
from preact_nav_ros.world_node import FRAME_TOPICS, message_of

HEAD = convert.header(100.0, "eye")
RGB = convert.image_to(np.zeros((48, 64, 3), np.uint8), head=HEAD)
DEPTH = convert.depth_to(ground_depth_m(EYE), HEAD)
CLOUD = Cloud(np.array([[1.0, 2.0, 0.25]], np.float32), np.array([0.1, 0.2, 0.5]), Tilt(0.02, -0.03))
_numbers = itertools.count()


class Robot:
    """One node, in a namespace of its own, that both publishes and listens."""

    def __init__(self, stack, *remaps):
        context, self.namespace = rclpy.Context(), f"/sensors_{next(_numbers)}"
        arguments = ["--ros-args", *(word for remap in remaps for word in ("-r", remap))]
        rclpy.init(args=arguments, context=context, signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(context.shutdown)
        self.node = rclpy.create_node("robot", namespace=self.namespace, context=context)
        stack.callback(self.node.destroy_node)
        self._executor, self._publishers = SingleThreadedExecutor(context=context), {}
        self._executor.add_node(self.node)
        stack.callback(self._executor.shutdown)

    def sensors(self, ranges, settings=None):
        return Sensors(self.node, Settings().changed(settings or {}), ranges, lambda *_: None, lambda *_: None)

    def publish(self, messages, qos=10):
        for topic, message in messages.items():
            if topic not in self._publishers:
                self._publishers[topic] = self.node.create_publisher(type(message), topic, qos)
            self._publishers[topic].publish(message)

    def repeat(self, messages, condition):
        def heard():
            self.publish(messages)
            for _ in range(2 * len(messages) + 2):
                self._executor.spin_once(timeout_sec=0.001)
            return condition()

        return until(heard, timeout_s=20)


@pytest.fixture
def robots():
    with ExitStack() as stack:
        yield lambda *remaps: Robot(stack, *remaps)


def test_a_calibration_that_was_published_once_is_found(robots):
    robot = robots()
    robot.publish({"camera/camera_info": convert.camera_to(EYE, HEAD)}, STATE)
    sensors = robot.sensors(["depth"])
    robot.repeat({"camera/depth": DEPTH}, lambda: sensors.info("camera") and sensors.latest("depth"))
    assert sensors.frames.ranges("depth", sensors.latest("depth")).camera.fy == EYE.fy


def test_a_guard_on_the_camera_alone_has_its_calibration(robots):
    robot, narrow = robots(), replace(EYE, fx=100.0)
    sensors = robot.sensors([], {"guard.range_source": "camera"})
    messages = {"camera/image_raw": RGB, "camera/camera_info": convert.camera_to(narrow, HEAD)}
    robot.repeat(messages, lambda: sensors.info("camera") and sensors.latest("camera"))
    assert sensors.frames.picture(sensors.latest("camera"), Pose()).camera.fx == narrow.fx


def test_each_calibration_is_taken_from_beside_its_remapped_image(robots):
    robot = robots("camera/image_raw:=rs/color/image_raw", "camera/depth:=rs/depth/image_rect_raw")
    sensors, wide = robot.sensors(["depth"]), replace(EYE, fx=25.0)
    messages = {
        "rs/color/image_raw": RGB,
        "rs/color/camera_info": convert.camera_to(EYE, HEAD),
        "rs/depth/image_rect_raw": DEPTH,
        "rs/depth/camera_info": convert.camera_to(wide, HEAD),
    }
    robot.repeat(messages, lambda: all(sensors.latest(name) and sensors.info(name) for name in ("camera", "depth")))
    seen = sensors.frames.frame(sensors.latest("camera"), Pose(), pytest.fail)
    assert (seen.camera.fx, seen.depth.camera.fx) == (EYE.fx, wide.fx)


def compressed_depth():
    png = cv2.imencode(".png", np.full((48, 64), 1500, np.uint16))[1].tobytes()
    return CompressedImage(header=HEAD, format="16UC1; compressedDepth png", data=array("B", bytes(12) + png))


@pytest.mark.parametrize(("transport", "raw_readers"), [("auto", 1), ("compressed", 0)])
def test_compressed_depth_moves_with_the_remap_and_spares_the_link(robots, transport, raw_readers):
    robot = robots("camera/depth:=rs/depth/image_rect_raw")
    sensors = robot.sensors(["depth"], {"ros.image_transport": transport})
    messages = {
        "rs/depth/image_rect_raw/compressedDepth": compressed_depth(),
        "rs/depth/camera_info": convert.camera_to(EYE, HEAD),
    }
    robot.repeat(messages, lambda: sensors.latest("depth") and sensors.info("depth"))
    assert (sensors.frames.ranges("depth", sensors.latest("depth")).metres == 1.5).all()
    assert robot.node.count_subscribers(sensors.depth_topic) == raw_readers


def test_raw_depth_is_read_only_until_a_compressed_one_comes(robots):
    robot = robots()
    sensors = robot.sensors(["depth"], {"ros.image_transport": "compressed"})
    robot.repeat({"camera/depth": DEPTH}, lambda: sensors.latest("depth"))
    both = {"camera/depth": DEPTH, "camera/depth/compressedDepth": compressed_depth()}
    robot.repeat(both, lambda: not robot.node.count_subscribers(sensors.depth_topic))
    robot.repeat(both, lambda: sensors.latest("depth").kind is CompressedImage)


def test_the_guard_gets_no_depth_through_a_lens_of_another_shape(robots):
    robot = robots()
    sensors = robot.sensors(["depth"])
    messages = {"camera/depth": DEPTH, "camera/camera_info": convert.camera_to(EYE.resized(64, 36), HEAD)}
    robot.repeat(messages, lambda: sensors.latest("depth") and sensors.info("camera"))
    with pytest.raises(PreactError, match="not the shape of the 64x48 image"):
        sensors.frames.ranges("depth", sensors.latest("depth"))


def test_only_a_clock_that_goes_back_clears_the_poses(robots):
    robot = robots()
    sensors = robot.sensors([])
    for x_m, stamp_s in ((0.0, 10.0), (0.9, 10.2), (1.0, 10.2)):
        robot.repeat({"odom": convert.odometry_to(Pose(x_m), stamp_s)}, lambda x_m=x_m: sensors.pose == Pose(x_m))
    assert sensors.pose_at(10.1).x_m == pytest.approx(0.5)
    robot.repeat({"odom": convert.odometry_to(Pose(5), 3.0)}, lambda: sensors.pose == Pose(5))
    assert sensors.pose_at(10.1) is None


def test_only_the_real_names_of_frames_are_placed(robots):
    robot = robots()
    sensors, odometry = robot.sensors([]), convert.odometry_to(Pose(1, 2), 10.0)
    odometry.header.frame_id, odometry.child_frame_id = "map", "chassis"
    robot.repeat({"odom": odometry}, lambda: sensors.pose)
    placed = [sensors.tree.origin_of(name, sensors.pose_stamp_s) for name in ("map", "chassis", "base_link")]
    assert placed == [Pose(), Pose(1, 2), Pose(1, 2)]
    assert not sensors.tree.has("odom")


def test_a_guard_on_a_cloud_gets_it_with_the_imus_tilt(robots):
    robot = robots()
    declared = {"guard.range_source": "cloud", "robot.scan_mounted": True, "robot.scan_height_m": 0.5}
    sensors = robot.sensors(["scan"], declared)
    imu = Imu(header=convert.header(100.0, "base_link"), orientation=convert.pose_to(Pose(), CLOUD.tilt).orientation)
    messages = {"points": convert.cloud_to(CLOUD, convert.header(100.0, "lidar")), "imu": imu}
    robot.repeat(messages, lambda: sensors.latest("cloud") and sensors.latest("imu"))
    found = sensors.frames.ranges("cloud", sensors.latest("cloud"))
    np.testing.assert_allclose(found.points_m, [[1, 2, 0.75]])
    assert found.tilt == pytest.approx(CLOUD.tilt)


@pytest.mark.parametrize(("tilt", "cloud"), [(None, None), (Tilt(0.0, 0.0), None), (Tilt(-0.1, 0.2), CLOUD)])
def test_a_replay_carries_the_tilt_and_the_cloud(robots, tilt, cloud):
    robot = robots()
    joined = ExactFrames(robot.node)
    sent = frame(100.0, Pose(1, 2, 3), depth=Depth(ground_depth_m(EYE), EYE, tilt), cloud=cloud)
    whole = convert.frame_to(sent, "odom")
    robot.publish({topic: message_of(part, sent, whole) for part, (_, topic) in FRAME_TOPICS.items()}, HISTORY)
    (got,) = robot.repeat({}, lambda: joined.up_to(100.0))
    assert (got.pose.yaw_rad, got.depth.tilt) == (pytest.approx(3), tilt and pytest.approx(tilt, abs=1e-9))
    assert (got.cloud is None) == (cloud is None)
    if cloud:
        np.testing.assert_array_equal(got.cloud.points_m, cloud.points_m)
        assert [*got.cloud.origin_m, *got.cloud.tilt] == pytest.approx([*cloud.origin_m, *cloud.tilt])


def test_doctor_names_the_setting_for_each_fault_of_geometry(robots):
    robot, at_base = robots(), convert.header(100.0, "base_link")
    ranges_m = np.array([0.2] * 4 + [0.0] * 16 + [3.0] * 20)
    messages = {
        "odom": convert.odometry_to(Pose(), 100.0, Tilt(0.0, 0.2)),
        "camera/image_raw": RGB,
        "camera/camera_info": convert.camera_to(EYE, HEAD),
        "camera/depth": DEPTH,
        "scan": convert.scan_to(Scan(ranges_m, np.linspace(-math.pi, 3, 40), 10.0, Mount()), at_base),
        "points": convert.cloud_to(CLOUD, at_base),
    }
    settings = Settings().changed({"guard.range_source": "cloud"})
    with RobotCheck(settings, Setup(robot.namespace), 1.0) as check:
        check._node.create_timer(0.05, lambda: robot.publish(messages))
        check.listen()
        said = {subject: f"{level} {text}" for level, subject, text in check.findings()}
    assert "set camera.height_m=0.60 and set camera.pitch_deg=14.3" in said["measured mount"]
    assert said["scan data"].startswith("warn 60% of its readings are valid. 40% are 0.")
    assert "robot.scan_zero_is_clear=true" in said["scan data"]
    assert said["scan outline"].startswith("warn 4 returns lie inside")
    assert said["cloud data"].startswith("ok 1 points")
    assert said["tilt"].startswith("warn")
    assert "11.5 of pitch" in said["tilt"]
