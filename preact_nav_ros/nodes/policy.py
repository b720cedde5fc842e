"""Serves the policy that `policy.name` names."""

from typing import Any

from preact_nav.msg import Heartbeat
from preact_nav.srv import Propose
from rclpy.callback_groups import ReentrantCallbackGroup

from preact_nav_core.errors import PreactError
from preact_nav_core.harness.seams import Policy
from preact_nav_core.observation import Goal
from preact_nav_core.policies import load_policy
from preact_nav_ros import convert
from preact_nav_ros.managed import HEARTBEAT_S, ManagedNode
from preact_nav_ros.topics import LATEST, advertise

_INACTIVE = "The policy node is not active."


class PolicyNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("policy")
        self._policy: Policy | None = None
        self._episode: str | None = None
        self._heartbeat = advertise(self, Heartbeat, "policy/heartbeat", LATEST)
        self.create_service(Propose, "policy/propose", self._serve, callback_group=ReentrantCallbackGroup())
        self.every(HEARTBEAT_S, self._beat)

    def load(self) -> None:
        self._policy, self._episode = load_policy(self.settings), None

    def unload(self) -> None:
        self._policy = None

    def halt(self, reason: str) -> None:
        self._heartbeat.publish(Heartbeat(reason=reason))

    def _beat(self) -> None:
        heartbeat = Heartbeat(reason=_INACTIVE)
        if self.active and self._policy:
            kinds, period_s = sorted(self._policy.goal_kinds), float(self._policy.frame_period_s or 0)
            heartbeat = Heartbeat(ready=True, goal_kinds=kinds, frame_period_s=period_s)
            # Not inherited: a subclass may well look at them.
            heartbeat.ignores_images = bool(vars(type(self._policy)).get("ignores_images"))
        self._heartbeat.publish(heartbeat)

    async def _serve(self, request: Any, response: Any) -> Any:
        try:
            return await self.in_background(lambda: self._propose(request))
        except Exception as error:  # noqa: BLE001 - a user's policy may raise anything, and the harness must hear it
            return Propose.Response(error_msg=self.explain(error))

    def _propose(self, request: Any) -> Any:
        policy = self._policy
        if not (self.active and policy):
            raise PreactError(_INACTIVE)
        if request.episode != self._episode:
            self._episode = request.episode
            policy.reset()
        position_m = next(((point.x, point.y) for point in request.goal_position), None)
        goal = Goal(request.goal_text, position_m, convert.optional_image_from(request.goal_image))
        proposal = policy.propose(convert.observation_from(request.observation), goal)
        return Propose.Response(
            move=convert.move_to(proposal.action, request.observation.free_space.header.frame_id),
            stop_score=[] if proposal.stop_score is None else [float(proposal.stop_score)],
        )
