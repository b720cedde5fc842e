"""Cancels our goals on Nav2's controller server. It needs no nav2_msgs, so the brake works on any computer."""

import time
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal

from preact_nav_core.control.nav2.own_goals import OwnGoals
from preact_nav_ros.topics import STATE, subscribe

_OPEN = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)


class Canceller:
    def __init__(self, node: Any, action: str) -> None:
        self.goals = OwnGoals()
        self._client = node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
        self._requests: dict[bytes, Any] = {}
        subscribe(node, GoalStatusArray, f"{action}/_action/status", self._on_statuses, STATE)

    def cancel(self) -> None:
        """Call it until `goals` is empty."""
        for goal_id in self.goals.due_for_cancel(time.monotonic()):
            if unanswered := self._requests.get(goal_id):
                self._client.remove_pending_request(unanswered)
            request = CancelGoal.Request()
            request.goal_info.goal_id.uuid = list(goal_id)
            self._requests[goal_id] = self._client.call_async(request)
            self._requests[goal_id].add_done_callback(partial(self._on_answer, goal_id))

    def _on_answer(self, goal_id: bytes, future: Any) -> None:
        self._requests.pop(goal_id, None)
        if future.result().return_code == CancelGoal.Response.ERROR_UNKNOWN_GOAL_ID:  # as after its restart
            self.goals.closed(goal_id)

    def _on_statuses(self, message: Any) -> None:
        self.goals.listed({bytes(each.goal_info.goal_id.uuid): each.status in _OPEN for each in message.status_list})
