"""The policy and the sandbox as ROS clients. The loop calls them from the worker thread like any other part."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from preact_nav.action import Predict
from preact_nav.msg import Heartbeat
from preact_nav.srv import Propose
from rclpy.action import ActionClient

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action
from preact_nav_core.harness.records import Proposal, Rollout
from preact_nav_core.harness.seams import Progress
from preact_nav_core.messages import decode_rgb
from preact_nav_core.observation import Frame, Goal, GoalKind, Observation
from preact_nav_ros import convert
from preact_nav_ros.managed import ManagedNode
from preact_nav_ros.peer import Peer
from preact_nav_ros.sensors import Sensors

_POLL_S = 0.05
_BLANK_COLUMNS = 16
_SANDBOX_SILENT_S = 3.0


class _Request:
    """A request made on the node's thread, where rclpy's futures are safe, and awaited on the worker's."""

    def __init__(self, node: ManagedNode, send: Callable[[], Any]) -> None:
        self.future: Any = None
        self._send, self._done = send, threading.Event()
        node.soon(self._start)

    def result(self, keep_waiting: Callable[[], None]) -> Any:
        """`keep_waiting` raises to give up."""
        while not self._done.wait(_POLL_S):
            keep_waiting()
        return self.future.result()

    def _start(self) -> None:
        self.future = self._send()
        self.future.add_done_callback(lambda _: self._done.set())


class RemotePolicy:
    def __init__(self, node: ManagedNode, sensors: Sensors) -> None:
        self._node, self._sensors = node, sensors
        self._client = node.create_client(Propose, "policy/propose")
        self._peer = Peer(node, Heartbeat, "policy/heartbeat")
        self._peer.on_message = self._describe
        self.goal_kinds: frozenset[GoalKind] = frozenset()
        self.frame_period_s: float | None = None
        # The harness sets these for each goal.
        self.episode = ""
        self.checkpoint: Callable[[], None] = lambda: None

    def problem(self, patience_s: float) -> str:
        if self._peer.quiet_s > patience_s or not self._client.service_is_ready():
            return "The policy node is not running, or is still loading."
        return "" if self._peer.last.ready else str(self._peer.last.reason)

    def reset(self) -> None:
        """The server resets when `episode` changes, so no reset can be lost."""

    def propose(self, observation: Observation, goal: Goal) -> Proposal:
        if self._peer.last.ignores_images:
            observation = _without_images(observation)
        request = Propose.Request(
            episode=self.episode,
            observation=convert.observation_to(observation, self._sensors.odom_frame),
            goal_text=goal.text,
            goal_position=[] if goal.position_m is None else [convert.point_to(goal.position_m)],
        )
        if goal.image is not None:
            request.goal_image = convert.image_to(goal.image)
        limit_s, started_s = self._node.settings.ros.policy_deadline_s, self._node.nodes_s()

        def keep_waiting() -> None:
            self.checkpoint()
            if self._node.nodes_s() - started_s > limit_s:
                raise PreactError(f"The policy did not answer within ros.policy_deadline_s={limit_s:g}.")

        call = _Request(self._node, lambda: self._client.call_async(request))
        try:
            response = call.result(keep_waiting)
        finally:
            self._node.soon(lambda: self._client.remove_pending_request(call.future))
        if response.error_msg:
            raise PreactError(response.error_msg)
        return Proposal(convert.move_from(response.move), next(iter(response.stop_score), None))

    def _describe(self, heartbeat: Any) -> None:
        if heartbeat.ready:
            self.goal_kinds, self.frame_period_s = frozenset(heartbeat.goal_kinds), heartbeat.frame_period_s or None


def _without_images(observation: Observation) -> Observation:
    """At 1080p with depth, they are tens of megabytes for each decision."""
    frame = observation.frame
    camera = frame.camera.at_most(_BLANK_COLUMNS)
    blank = Frame(frame.stamp_s, frame.pose, np.zeros((camera.height, camera.width, 3), np.uint8), camera)
    return Observation((blank,), observation.percept)


class RemoteSandbox:
    def __init__(self, node: ManagedNode, sensors: Sensors) -> None:
        self._node, self._sensors = node, sensors
        self._client = ActionClient(node, Predict, "sandbox/predict")
        self._peer = Peer(node, Heartbeat, "sandbox/heartbeat")
        self._fraction = 0.0

    @property
    def problem(self) -> str:
        alive = self._peer.quiet_s < _SANDBOX_SILENT_S and self._peer.last.ready and self._client.server_is_ready()
        return "" if alive else "The sandbox node is not running, or is still loading."

    def predict(self, observation: Observation, action: Action, progress: Progress | None = None) -> Rollout:
        limit_s, started_s = self._node.settings.ros.sandbox_deadline_s, self._node.nodes_s()

        def keep_waiting() -> None:
            if progress:
                progress(self._fraction)
            if self.problem:
                raise PreactError(self.problem)
            if self._node.nodes_s() - started_s > limit_s:
                raise PreactError(f"The sandbox did not answer within ros.sandbox_deadline_s={limit_s:g}.")

        self._fraction, odom = 0.0, self._sensors.odom_frame
        keep_waiting()
        goal = Predict.Goal(observation=convert.observation_to(observation, odom), move=convert.move_to(action, odom))
        sent = _Request(self._node, lambda: self._client.send_goal_async(goal, self._on_feedback))
        try:
            result = _Request(self._node, sent.result(keep_waiting).get_result_async).result(keep_waiting).result
        except Exception:
            self._node.soon(lambda: sent.future.add_done_callback(lambda done: done.result().cancel_goal_async()))
            raise
        if result.error_msg:
            raise PreactError(result.error_msg)
        known = tuple(decode_rgb(mask)[..., 0] > 0 for mask in result.known)
        forecasts = tuple(map(convert.forecast_from, result.forecasts)) if result.has_forecasts else None
        return Rollout(tuple(map(decode_rgb, result.frames)), known or None, forecasts)

    def _on_feedback(self, message: Any) -> None:
        self._fraction = message.feedback.fraction_done
