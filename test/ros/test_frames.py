"""The same messages give the same frame, live and from a bag."""

from dataclasses import astuple, replace

import numpy as np
import pytest
import rclpy
from builders import CAMERA
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions
from ros_rig import until

from preact_nav_core.geometry import Pose
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.recordings.writer import BagWriter
from preact_nav_core.settings import Settings
from preact_nav_ros import convert
from preact_nav_ros.sensors import Sensors

LENS = replace(CAMERA, distortion=(-0.2, 0.0, 0.0, 0.0, 0.0))


def heard_live(messages, image_topic):
    context = rclpy.Context()
    remap = ["--ros-args", "-r", f"camera/image_raw:={image_topic}"]
    rclpy.init(args=remap, context=context, signal_handler_options=SignalHandlerOptions.NO)
    node, executor = (
        rclpy.create_node("reader", context=context),
        rclpy.executors.SingleThreadedExecutor(context=context),
    )
    try:
        sensors = Sensors(node, Settings(), ("depth", "scan"), lambda *_: None, lambda *_: None)
        publishers = {topic: node.create_publisher(type(each), topic, 10) for topic, each in messages.items()}

        def all_heard():
            for topic, message in messages.items():
                publishers[topic].publish(message)
                rclpy.spin_once(node, executor=executor, timeout_sec=0.01)
            return sensors.latest("camera") and sensors.latest("depth") and sensors.info("camera") and sensors.pose

        until(all_heard)
        return sensors.frames.frame(sensors.newest_picture(), sensors.pose, lambda _: None)
    finally:
        executor.shutdown()
        node.destroy_node()
        context.shutdown()


@pytest.mark.parametrize(
    ("image_topic", "skew_s", "rectified", "paired"),
    [
        ("/camera/image_raw", 0.1, False, True),
        ("/direct/image_raw", 0.2, False, False),
        ("/camera/image_rect_color", 0.0, True, True),
        ("/zed/rect/image", 0.0, True, True),
    ],
)
def test_a_robot_and_its_bag_agree(tmp_path, image_topic, skew_s, rectified, paired):
    head = convert.header(100.0, "colour")
    messages = {
        "/odom": convert.odometry_to(Pose(1, 2, 0.5), 100.0),
        "/camera/camera_info": convert.camera_to(LENS, head),
        "/camera/depth": convert.depth_to(np.full((90, 160), 3.0), convert.header(100.0 - skew_s, "depth")),
        image_topic: convert.image_to(np.full((90, 160, 3), 7, np.uint8), head=head),
    }
    with BagWriter(tmp_path / "robot.mcap") as bag:
        for topic, message in messages.items():
            kind = f"{type(message).__module__.partition('.')[0]}/msg/{type(message).__name__}"
            bag.write(topic, kind, 100.0, serialize_message(message))

    live, recorded = heard_live(messages, image_topic), Recording(tmp_path / "robot.mcap", Settings()).frame(0)
    assert live.camera == recorded.camera
    assert astuple(live.pose) == pytest.approx(astuple(recorded.pose))
    assert any(live.camera.distortion) != rectified
    assert [frame.depth is not None for frame in (live, recorded)] == [paired] * 2
    if paired:
        assert live.depth.camera == recorded.depth.camera
