"""What `sim` and `bag_replay` share: they stand in for the robot, send the goal, and record how it truly ended."""

import signal
from collections.abc import Iterable
from typing import Any

from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import Odometry
from preact_nav.action import NavigateToGoal
from preact_nav.msg import Heartbeat, Record
from rclpy.action import ActionClient
from sensor_msgs.msg import CameraInfo, Image, LaserScan, PointCloud2

from preact_nav_core.harness.episode import BELIEVED, Ending, Outcome
from preact_nav_core.observation import Frame, Goal
from preact_nav_core.runs import EpisodeSnapshot
from preact_nav_ros import convert
from preact_nav_ros.calibrations import INFO_TOPICS
from preact_nav_ros.client import goal_request
from preact_nav_ros.managed import ManagedNode, linger
from preact_nav_ros.peer import Peer
from preact_nav_ros.sensors import TOPICS
from preact_nav_ros.topics import HISTORY, RELIABLE, advertise

# The topic of each field of a Frame message, and the cloud's two.
# The picture is last, so that the rest is there when it arrives.
FRAME_TOPICS = {
    "pose": (Odometry, TOPICS["odom"]),
    # A hand-held recording's mountings change with every frame, so they cannot go on tf_static.
    "camera_mount": (TransformStamped, "mounts/camera"),
    "depth_mount": (TransformStamped, "mounts/depth"),
    "scan_mount": (TransformStamped, "mounts/scan"),
    "camera_info": (CameraInfo, INFO_TOPICS["camera"]),
    "depth_info": (CameraInfo, INFO_TOPICS["depth"]),
    "depth": (Image, TOPICS["depth"]),
    "scan": (LaserScan, TOPICS["scan"]),
    "cloud_origin": (PoseStamped, "mounts/cloud"),
    "cloud": (PointCloud2, TOPICS["cloud"]),
    "image": (Image, TOPICS["camera"]),
}
CAMERA_FRAME = "camera_optical_frame"


class WorldNode(ManagedNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.method = self.settings.harness.method
        self.harness = Peer(self, Heartbeat, "harness/heartbeat", RELIABLE)
        self.feedback = NavigateToGoal.Feedback()
        self.frame_publishers: dict[str, Any] = {}
        self._client = ActionClient(self, NavigateToGoal, "navigate_to_goal")
        self._episodes = advertise(self, Record, "episode", HISTORY)
        self._handle: Any = None
        self._recorded = self.succeeded = False

    @property
    def harness_is_ready(self) -> bool:
        return bool(self.active and self.harness.last.ready and self._client.server_is_ready())

    def advertise_frame_topics(self, parts: Iterable[str], qos: Any) -> None:
        self.frame_publishers = {part: advertise(self, *FRAME_TOPICS[part], qos) for part in parts}

    def publish_frame(self, frame: Frame, parts: Iterable[str]) -> None:
        whole = convert.frame_to(frame, "odom")
        for part in parts:
            self.frame_publishers[part].publish(message_of(part, frame, whole))

    def send_goal(self, goal: Goal, episode: str, max_decisions: int) -> None:
        def ended(future: Any) -> None:
            result, self._handle = future.result().result, None
            outcome: Outcome = "error" if result.outcome == "refused" else result.outcome
            self.finish(Ending(outcome, result.error_msg or BELIEVED), result.decisions)

        def accepted(future: Any) -> None:
            self._handle = future.result()
            self._handle.get_result_async().add_done_callback(ended)

        request = goal_request(goal.text, goal.position_m, "odom", goal.image)
        request.episode, request.method, request.max_decisions = episode, self.method, max_decisions
        self.feedback = NavigateToGoal.Feedback()
        self._client.send_goal_async(request, self._on_feedback).add_done_callback(accepted)

    def cancel_goal(self) -> None:
        if self._handle:
            self._handle.cancel_goal_async()
            self._handle = None

    def record(self, episode: EpisodeSnapshot, decisions: int) -> None:
        episode.line["decisions"] = decisions  # the recorder waits for that many
        self._episodes.publish(convert.record_to(episode))
        self._recorded = True

    def finish(self, ending: Ending, decisions: int) -> None:
        """Record the episode under way, if there is one. After the last, set `succeeded` and `exit_status`."""
        raise NotImplementedError

    def halt(self, reason: str) -> None:
        self.cancel_goal()
        self.finish(Ending("cancelled", reason), self.feedback.decisions)
        if self.exit_status == 0 and not self.succeeded:  # ended by a signal
            self.exit_status = 128 + signal.SIGINT

    def unload(self) -> None:
        if self.exit_status is not None and self._recorded:
            linger(self, 0.3)  # for the last episode's line to reach the recorder

    def _on_feedback(self, message: Any) -> None:
        self.feedback = message.feedback


def message_of(part: str, frame: Frame, whole: Any) -> Any:
    """One of FRAME_TOPICS. `whole` is the frame's own message."""
    at_base = convert.header(frame.stamp_s, "base_link")
    if part == "pose":
        return convert.odometry_to(frame.pose, frame.stamp_s, frame.depth.tilt if frame.depth else None)
    if part == "cloud":
        return convert.cloud_to(frame.cloud, at_base)
    if part == "cloud_origin":
        return PoseStamped(header=at_base, pose=convert.cloud_origin_to(frame.cloud))
    message = getattr(whole, part)
    if part.endswith("mount"):
        return TransformStamped(header=at_base, child_frame_id=part.removesuffix("_mount"), transform=message)
    message.header = at_base if part == "scan" else convert.header(frame.stamp_s, CAMERA_FRAME)
    return message
