"""One goal, from its acceptance to its result."""

import math
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import uuid4

import numpy as np
from geometry_msgs.msg import PoseStamped
from preact_nav.action import NavigateToGoal
from preact_nav.msg import Decision as DecisionMessage
from rclpy.task import Future

from preact_nav_core.geometry import Image, Pose
from preact_nav_core.harness.episode import Ending
from preact_nav_core.harness.records import Decision
from preact_nav_core.localisation.destination import Destination
from preact_nav_core.report.story import headline
from preact_nav_core.runs import EpisodeSnapshot, episode_snapshot, snapshot
from preact_nav_core.runs.records import GoalRecord
from preact_nav_ros import convert
from preact_nav_ros.world import GoalWorld

_TRAIL_STEP_M = 0.1
# Between two poses. A replayed robot may report only one for each action, so this is the limit of ros.replan_m.
_JUMP_M = 20.0


def new_episode_id() -> str:
    return f"{datetime.now():%H%M%S}-{uuid4().hex[:6]}"


def result_of(outcome: str, reason: str, episode: str = "", decisions: int = 0) -> Any:
    kind = NavigateToGoal.Result
    code = kind.NONE if outcome == "stopped" else getattr(kind, outcome.upper(), kind.ERROR)
    return kind(
        error_code=code, error_msg=reason if code else "", outcome=outcome, episode=episode, decisions=decisions
    )


class Mission:
    def __init__(
        self, episode: str, request: Any, destination: Destination, world: GoalWorld, handle: Any | None, spot: str = ""
    ) -> None:
        """`handle` is the action's, and None for a goal that came on a topic. `spot` is the name of its position."""
        self.episode, self.destination, self.world, self.handle = episode, destination, world, handle
        self.goal = destination.goal  # as it was first placed
        self.method, self.max_decisions = request.method, request.max_decisions
        self.done = Future()
        self.decisions, self.vlm_failures, self.time_to_act_s = 0, 0, math.nan
        self._summary, self._subgoal = "Looking at the first image", ""
        self._understood = f'Go back to the spot "{spot}".' if spot else ""
        self._confidence = 0.0
        self._picture: Image | None = None
        self._trail_m: list[tuple[float, float]] = []
        self._travelled_m = 0.0

    def add_pose(self, pose: Pose) -> None:
        step_m = pose.distance_to(self._trail_m[-1]) if self._trail_m else 0.0
        if not step_m <= _JUMP_M:  # nothing was driven, and the new pose is in no frame that the trail could share
            return
        if step_m >= _TRAIL_STEP_M or not self._trail_m:
            self._trail_m.append((pose.x_m, pose.y_m))
            self._travelled_m += step_m

    def add_decision(self, decision: Decision, odom: str) -> Any:
        """The `decision` message."""
        dropped = self.world.dropped and not decision.stopped
        if dropped:
            late = "The action was dropped: the robot had left its path by the time it was decided."
            decision = replace(decision, warnings=(*decision.warnings, late))
        record = snapshot(decision, self.episode, self.method)
        record.line["odom_frame"], record.line["dropped"] = odom, dropped
        self._note_given(record.line["goal"])
        context = decision.context
        self._understood = record.line.get("understood") or self._understood  # a named spot has no Instruction
        self._confidence, self._picture = float(decision.stop_score), decision.goal_picture
        self._summary, self._subgoal = headline(record.line), context.subgoal.objective if context.subgoal else ""
        self.decisions, self.time_to_act_s = self.decisions + 1, decision.time_to_act_s
        self.vlm_failures += sum(call.failure is not None for call in context.calls)
        return DecisionMessage(
            header=convert.header(context.observation.frame.stamp_s, odom),
            episode=self.episode,
            step=context.step,
            moves=[convert.move_to(action, odom) for action in decision.actions],
            verdicts=[attempt.review.verdict for attempt in decision.attempts],
            executed_index=decision.executed_index,
            held=decision.held,
            stopped=decision.stopped,
            summary=self._summary,
            subgoal=self._subgoal,
            stop_score=float(decision.stop_score),
            time_to_act_s=decision.time_to_act_s,
            record=convert.record_to(record),
        )

    def feedback(self, why_standing: str) -> Any:
        return NavigateToGoal.Feedback(
            episode=self.episode,
            decisions=self.decisions,
            distance_travelled_m=self._travelled_m,
            understood=self._understood,
            subgoal=self._subgoal,
            summary=why_standing or self._summary,
        )

    def result(self, ending: Ending, pose: Pose | None, header: Any) -> Any:
        result = result_of(ending.outcome, ending.reason, self.episode, self.decisions)
        if pose:
            result.final_pose = PoseStamped(header=header, pose=convert.pose_to(pose))
        if ending.outcome == "stopped":
            result.confidence = self._confidence
            if self._picture is not None:
                result.picture = convert.image_to(self._picture)
        return result

    def record(self, ending: Ending) -> EpisodeSnapshot:
        """A robot has no reference route."""
        record = episode_snapshot(
            self.episode,
            source="robot",
            method=self.method,
            ending=ending,
            goal=replace(self.goal, position_m=self.destination.position_m),
            reference_m=None,
            path_m=np.array(self._trail_m),
            decisions=self.decisions,
        )
        self._note_given(record.line["goal"])
        return record

    def _note_given(self, goal: GoalRecord | None) -> None:
        if goal and (given := self.destination.record):
            goal["given"] = given
