"""A FollowPath server as a process of its own, on the real nav2_msgs. It is not Nav2, but treats goals as Nav2 does.

A new goal waits for the next control step, where it aborts the current one with no code. A cancel ends both. The
parameter `fail_with` aborts each goal with that code, and `is_active` false rejects goals.
"""

import math
import subprocess
import sys
from contextlib import contextmanager

import rclpy
from geometry_msgs.msg import Twist
from nav2_msgs.action import FollowPath
from nav2_msgs.msg import SpeedLimit
from nav_msgs.msg import Odometry
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future

from preact_nav_core.geometry import Pose, wrap_angle
from preact_nav_core.messages import pose_from

TOP_MPS = 0.5


@contextmanager
def scripted_nav2(namespace):
    arguments = ["--ros-args", "-r", f"__ns:=/{namespace}", "--disable-external-lib-logs"]
    with subprocess.Popen([sys.executable, __file__, *arguments]) as process:
        try:
            yield process
        finally:
            process.kill()


class ControllerServer(Node):
    def __init__(self):
        super().__init__("controller_server")
        self.declare_parameter("fail_with", 0)
        self.declare_parameter("is_active", True)
        self._pose, self._speed_mps, self._goals = Pose(), TOP_MPS, []
        self._cmd_vel = self.create_publisher(Twist, "cmd_vel", 10)
        self.create_subscription(Odometry, "odom", self._on_odometry, qos_profile_sensor_data)
        self.create_subscription(SpeedLimit, "speed_limit", self._on_limit, 10)
        self.create_timer(0.05, self._control)
        ActionServer(
            self,
            FollowPath,
            "follow_path",
            self._serve,
            goal_callback=lambda _: GoalResponse.ACCEPT if self._given("is_active") else GoalResponse.REJECT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def _given(self, name):
        return self.get_parameter(name).value

    def _on_odometry(self, message):
        self._pose = pose_from(message)

    def _on_limit(self, limit):
        self._speed_mps = limit.speed_limit * (TOP_MPS / 100 if limit.percentage else 1) or TOP_MPS

    async def _serve(self, handle):
        self._goals.append((handle, ended := Future()))
        code = await ended
        (handle.succeed if code is None else handle.canceled if handle.is_cancel_requested else handle.abort)()
        return FollowPath.Result(error_code=code or 0)

    def _end(self, count, code):
        for _ in range(count):
            self._goals.pop(0)[1].set_result(code)
        if not self._goals:
            self._cmd_vel.publish(Twist())
        self.executor.wake()

    def _control(self):
        if not self._goals:
            return None
        handle = self._goals[-1][0]
        if handle.is_cancel_requested:
            return self._end(len(self._goals), 0)
        self._end(len(self._goals) - 1, 0)
        if code := self._given("fail_with"):
            return self._end(1, code)
        if handle.request.path.header.frame_id != "odom":
            return self._end(1, FollowPath.Result.TF_ERROR)
        poses, command = [pose_from(each) for each in handle.request.path.poses], Twist()
        gaps_m = [self._pose.distance_to(each.position_m) for each in poses]
        left_rad = wrap_angle(poses[-1].yaw_rad - self._pose.yaw_rad)
        if gaps_m[-1] > 0.15:
            target = poses[min(gaps_m.index(min(gaps_m)) + 10, len(poses) - 1)]
            left_rad = -self._pose.bearing_to(target.position_m)
            command.linear.x = self._speed_mps * (abs(left_rad) < 0.8)
        elif abs(left_rad) < 0.15:
            return self._end(1, None)
        command.angular.z = math.copysign(min(2 * abs(left_rad), 1.0), left_rad)
        self._cmd_vel.publish(command)
        return handle.publish_feedback(FollowPath.Feedback())


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(ControllerServer())
