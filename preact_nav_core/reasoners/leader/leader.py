"""When the leading VLM is asked, and how its answer comes back while the robot drives."""

import math
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Thread

from preact_nav_core.geometry import Pose, wrap_angle
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.observation import Frame, Goal
from preact_nav_core.planning.lead import Lead
from preact_nav_core.reasoners.leader.placing import advice_of
from preact_nav_core.reasoners.leader.question import Answer, Question, Recap
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import Chat, ModelCall

_SOONEST_DECISIONS, _LATEST_DECISIONS = 2, 3
_NEAR_ITS_POINT_M = 6.0  # so that the next point comes before this one is reached
_NEW_VIEW_RAD = math.radians(40)


@dataclass
class _Asked:
    frame: Frame
    space: FreeSpace
    calls: list[ModelCall] = field(default_factory=list)
    answer: Future[Answer | None] = field(default_factory=Future)


class PointingLeader:
    """Without `real_time`, the world stands still while the VLM thinks, and its answer is held for `sim.answer_s`."""

    def __init__(self, settings: Settings, chat: Chat, *, real_time: bool = False) -> None:
        self._question, self._real_time = Question(settings, chat), real_time
        self._answer_s = 0.0 if real_time else settings.sim.answer_s
        self._keeps_notes = settings.harness.memory
        self.reset()

    def reset(self) -> None:
        self._asked: _Asked | None = None
        self._recap, self._decisions = Recap(), 0
        self._last_pose: Pose | None = None

    def consult(self, goal: Goal, frame: Frame, space: FreeSpace, lead: Lead) -> list[ModelCall]:
        step_m = self._last_pose.distance_to(frame.pose.position_m) if self._last_pose else 0.0
        self._recap = self._recap._replace(driven_m=self._recap.driven_m + step_m)
        self._last_pose, self._decisions = frame.pose, self._decisions + 1
        calls = self._collect(frame.stamp_s, lead)
        lead.update(frame.pose)
        if self._asked is None and self._is_due(frame.pose, lead):
            recap = self._recap._replace(aim_m=lead.aim_m, objection=lead.objection)
            self._ask(goal, _Asked(frame, space), recap._replace(steps=tuple(lead.steps)))
        return calls

    def _collect(self, now_s: float, lead: Lead) -> list[ModelCall]:
        asked = self._asked
        if not (asked and asked.answer.done() and now_s >= asked.frame.stamp_s + self._answer_s):
            return []
        self._asked = None
        if answer := asked.answer.result():
            lead.hear(advice_of(answer, asked.frame, asked.space))
            self._recap = self._recap._replace(note=answer.note if self._keeps_notes else "", action=answer.kind)
        return asked.calls

    def _is_due(self, pose: Pose, lead: Lead) -> bool:
        asked_at = self._recap.asked_at
        if asked_at is None or self._decisions >= _LATEST_DECISIONS:
            return True
        has_turned = abs(wrap_angle(pose.yaw_rad - asked_at.yaw_rad)) > _NEW_VIEW_RAD
        is_near = lead.aim_m is not None and pose.distance_to(lead.aim_m) < _NEAR_ITS_POINT_M
        return self._decisions >= _SOONEST_DECISIONS and (has_turned or is_near)

    def _ask(self, goal: Goal, asked: _Asked, recap: Recap) -> None:
        def work() -> None:
            try:
                asked.answer.set_result(self._question.ask(asked.calls, goal, asked.frame, recap))
            except Exception as error:  # noqa: BLE001 - raised again where the answer is collected
                asked.answer.set_exception(error)

        self._asked, self._decisions = asked, 0
        self._recap = Recap(recap.note, asked.frame.pose, start=recap.start or asked.frame.pose)
        if self._real_time:
            Thread(target=work, daemon=True).start()  # an executor's thread would hold up the exit for a late server
        else:
            work()
