"""The life of one FollowPath goal after another."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

from preact_nav_core.control.nav2 import faults
from preact_nav_core.control.nav2.own_goals import is_own, new_goal_id
from preact_nav_core.geometry import Pose

_SILENT_S = 1.0  # it gives feedback at each control step, but may first wait 0.3 s for its costmap
_RETRY_S = 0.5


class Server(Protocol):
    """Nav2's controller server. No call may block."""

    @property
    def action(self) -> str: ...

    @property
    def is_ready(self) -> bool: ...

    @property
    def may_be_driving(self) -> bool:
        """On a goal of ours, even one from before a restart."""

    def answer_to(self, handover: "Handover") -> None:
        """Tell it of the end of each of our goals, and of the feedback on any client's."""

    def send(self, goal_id: bytes, poses: Sequence[Pose]) -> None: ...

    def cancel(self) -> None:
        """Ask it to end all of our goals. It is called at every step, for as long as none is wanted."""

    def limit_speed(self, share: float) -> None:
        """Of the controller's own top speed. It is called at every step."""


class Handover:
    """Call `keep` at each step while Nav2 should drive, and `withdraw` while it should not."""

    def __init__(self, server: Server, now_s: Callable[[], float]) -> None:
        self._server, self._now_s = server, now_s
        self._goal_id: bytes | None = None
        self._sent: Sequence[Pose] | None = None
        self._heard_s = 0.0
        self._failed_s = -math.inf
        self._other_heard_s = -math.inf  # of another client's goal
        self._stopping_since_s = math.inf
        self.reached: Sequence[Pose] | None = None  # the poses that Nav2 last drove to their end
        self.trouble: faults.Trouble | None = None
        server.answer_to(self)

    @property
    def is_open(self) -> bool:
        return self._goal_id is not None

    def keep(self, poses: Sequence[Pose]) -> None:
        """Another object than the last preempts it, so the robot does not stop in between."""
        now_s = self._now_s()
        if self.is_open and now_s - self._heard_s > _SILENT_S:
            self._fail(faults.SILENT)
        if not self.is_open:
            if not self._may_start(now_s):
                return
            self._heard_s = now_s
        elif poses is self._sent or self._other_heard_s > self._heard_s:  # the news of a preemption is on its way
            return
        self._goal_id, self._sent = new_goal_id(), poses
        self._server.send(self._goal_id, poses)

    def withdraw(self) -> None:
        self._goal_id, self._stopping_since_s = None, math.inf
        self._server.cancel()

    def on_feedback(self, goal_id: bytes) -> None:
        if not is_own(goal_id):
            self._other_heard_s = self._now_s()
            return
        self._heard_s, self._other_heard_s = self._now_s(), -math.inf
        if self.is_open and self.trouble and self.trouble.kind == "passing":
            self.trouble = None

    def on_end(self, goal_id: bytes, trouble: faults.Trouble | None) -> None:
        """Nav2 aborts a goal that the next one preempts, so only the newest counts."""
        if goal_id != self._goal_id:
            return
        if trouble:
            self._fail(trouble)
        else:
            self._goal_id, self.reached, self.trouble = None, self._sent, None

    def _fail(self, trouble: faults.Trouble) -> None:
        self.trouble, self._failed_s = trouble, self._now_s()
        self.withdraw()

    def _may_start(self, now_s: float) -> bool:
        if not self._server.is_ready:
            self.trouble = faults.absent(self._server.action)
            return False
        if now_s - self._other_heard_s < _SILENT_S:
            self.trouble = faults.BUSY
            return False
        if self._server.may_be_driving:  # a cancel that is under way would take the new goal with it
            self._server.cancel()
            self._stopping_since_s = min(self._stopping_since_s, now_s)
            if now_s - self._stopping_since_s > _SILENT_S:
                self.trouble = self.trouble or faults.SILENT
            return False
        self._stopping_since_s = math.inf
        return now_s - self._failed_s >= _RETRY_S
