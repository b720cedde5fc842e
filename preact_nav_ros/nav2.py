"""The follower's link to Nav2's controller server: the FollowPath action, and its speed limit."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.action import ActionClient
from unique_identifier_msgs.msg import UUID

from preact_nav_core.control.nav2 import faults
from preact_nav_core.control.nav2.handover import Handover
from preact_nav_core.control.nav2.speed_limit import Limit, SharedLimit
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_ros import convert
from preact_nav_ros.managed import ManagedNode
from preact_nav_ros.nav2_cancel import Canceller
from preact_nav_ros.topics import advertise, subscribe

_OWN_LIMIT = "preact_nav"  # as a limit's frame, which Nav2 does not read


class Nav2Server:
    _handover: Handover

    def __init__(self, node: ManagedNode, odom_frame: Callable[[], str]) -> None:
        try:
            from nav2_msgs.action import FollowPath
            from nav2_msgs.msg import SpeedLimit
        except ImportError as error:
            raise PreactError(
                f"follower.controller=nav2 needs nav2_msgs, which cannot be imported ({error}). Install Nav2, source "
                "its ROS 2 and run `make setup` with a new .venv, or set follower.controller=own."
            ) from error
        settings = node.settings.follower
        self._node, self._odom_frame = node, odom_frame
        self._goal_kind, self._limit_kind = FollowPath.Goal, SpeedLimit
        self._ids = {
            "controller_id": settings.nav2_controller_id,
            "goal_checker_id": settings.nav2_goal_checker_id,
            "progress_checker_id": settings.nav2_progress_checker_id,
        }
        if hasattr(FollowPath.Goal, "path_handler_id"):
            self._ids["path_handler_id"] = settings.nav2_path_handler_id
        self.action: str = node.resolve_topic_name(settings.nav2_action)
        self._client = ActionClient(node, FollowPath, self.action)
        subscribe(node, FollowPath.Impl.FeedbackMessage, f"{self.action}/_action/feedback", self._on_feedback)
        self._canceller = Canceller(node, self.action)
        self._limit = SharedLimit(settings.max_speed_mps)
        self._limits = advertise(node, SpeedLimit, "speed_limit")
        subscribe(node, SpeedLimit, "speed_limit", self._on_limit)

    @property
    def is_ready(self) -> bool:
        return bool(self._client.server_is_ready())

    @property
    def may_be_driving(self) -> bool:
        return bool(self._canceller.goals)

    @property
    def problem(self) -> str:
        """For diagnostics, which show it before any goal."""
        if self._canceller.goals.is_overdue(time.monotonic()):
            return "Nav2's controller server does not confirm a cancel. If it still drives, use the hardware e-stop."
        return "" if self.is_ready else faults.absent(self.action).fault.reason

    def answer_to(self, handover: Handover) -> None:
        self._handover = handover

    def send(self, goal_id: bytes, poses: Sequence[Pose]) -> None:
        # A stamp of zero means the latest transform. Jazzy looks up the last pose by its stamp at every step.
        head = convert.header(self._node.now_s(), self._odom_frame())
        timeless = convert.header(0.0, head.frame_id)
        path = Path(header=head, poses=[PoseStamped(header=timeless, pose=convert.pose_to(each)) for each in poses])
        self._canceller.goals.opened(goal_id)
        goal = self._goal_kind(path=path, **self._ids)
        reply = self._client.send_goal_async(goal, goal_uuid=UUID(uuid=list(goal_id)))
        reply.add_done_callback(partial(self._on_reply, goal_id))

    def cancel(self) -> None:
        self._canceller.cancel()

    def limit_speed(self, share: float) -> None:
        if limit := self._limit.to_publish(share, time.monotonic()):
            head = convert.header(self._node.now_s(), _OWN_LIMIT)
            self._limits.publish(self._limit_kind(header=head, percentage=limit.is_percent, speed_limit=limit.value))

    def _on_limit(self, message: Any) -> None:
        if message.header.frame_id != _OWN_LIMIT:
            self._limit.heard(Limit(message.speed_limit, message.percentage))

    def _on_feedback(self, message: Any) -> None:
        self._handover.on_feedback(bytes(message.goal_id.uuid))

    def _on_reply(self, goal_id: bytes, reply: Any) -> None:
        handle = reply.result()
        if handle.accepted:
            handle.get_result_async().add_done_callback(partial(self._on_result, goal_id))
        else:
            self._canceller.goals.closed(goal_id)
            self._handover.on_end(goal_id, faults.REJECTED)

    def _on_result(self, goal_id: bytes, reply: Any) -> None:
        status, result = reply.result().status, reply.result().result
        troubles = {
            GoalStatus.STATUS_SUCCEEDED: None,
            GoalStatus.STATUS_CANCELED: faults.CANCELLED,
            GoalStatus.STATUS_ABORTED: faults.after_abort(result.error_code, result.error_msg),
        }
        self._canceller.goals.closed(goal_id)
        self._handover.on_end(goal_id, troubles.get(status, faults.SILENT))  # a restarted server knows no such goal
