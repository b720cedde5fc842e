"""What a leading VLM has said of the way and the goal, and whether it is believed.

No single answer can be checked. But a model that knows the way points at open ground and at the same goal twice, and
one that guesses does not. So its credit is kept as in a sequential test, and it leads only while that is not negative.
"""

import math
from typing import Literal, NamedTuple

from preact_nav_core.geometry import Pose, wrap_angle
from preact_nav_core.planning.stall import Stall

Kind = Literal["keep_on", "goal_here", "go_by", "turn", "arrived"]

# Our judgement: none of these has been tuned. Credit:
_PLAUSIBLE, _CONSISTENT, _AT_FAULT = 0.5, 1.5, -1.5
_LEAST, _MOST = -6.0, 4.0
_TO_END_A_TRIP = 2.5
_SAME_GOAL_M, _SAME_SPOT_M = 2.5, 0.5
_SAME_WAY_RAD = math.radians(30)
_ONWARD_M, _PASSED_M = 3.0, 1.5
_LASTS_DECISIONS = 9  # unless it is renewed: three questions' worth
_WAITS_DECISIONS = 4  # for the next answer


class Advice(NamedTuple):
    """One answer, in the odometry frame."""

    kind: Kind
    seen_from: Pose
    place_m: tuple[float, float] | None = None  # of its point
    is_located: bool = False  # else only that point's direction is known
    turn_rad: float = 0.0  # positive to the right
    fault: str = ""  # what measurement has against it


class Lead:
    """For one goal. In each decision, `hear` any new answer and then `update`."""

    def __init__(self) -> None:
        self._credit = 0.0
        self._advice: Advice | None = None
        self._goal: Advice | None = None
        self._is_confirmed = False
        self._yaw_rad: float | None = None  # of the last turn that it asked for
        self._turned_at: Pose | None = None  # where the robot made that turn
        self._age, self._waiting = 0, Stall()
        self._since_passing = math.inf  # in decisions, as the age
        self.objection = ""  # to its last answer, which it is told with the next question
        self.steps: list[str] = []  # of an order with several, those that the robot has begun, in words

    @property
    def is_believed(self) -> bool:
        return self._credit >= 0

    @property
    def goal_m(self) -> tuple[float, float] | None:
        """Where it says the goal is, if that place was measured."""
        return self._goal.place_m if self._goal and self._goal.is_located and self.is_believed else None

    @property
    def vouches_for_goal(self) -> bool:
        return self._is_confirmed and self._credit >= _TO_END_A_TRIP

    @property
    def aim_m(self) -> tuple[float, float] | None:
        advice = self._goal or self._advice
        return advice.place_m if advice and self.is_believed else None

    @property
    def has_more_to_say(self) -> bool:
        """The robot is on its way to a point, or has only just passed one."""
        return self.aim_m is not None or (self.is_believed and self._since_passing <= _WAITS_DECISIONS)

    @property
    def look_yaw_rad(self) -> float | None:
        is_due = self._advice and self._advice.kind == "turn" and self._turned_at is None
        return self._yaw_rad if is_due and self.is_believed else None

    def hear(self, advice: Advice) -> None:
        self.objection = ""
        if advice.fault:
            self._blame(advice.fault)
        elif advice.kind in ("goal_here", "arrived"):
            self._hear_of_the_goal(advice)
        elif advice.kind != "keep_on":
            self._hear_of_the_way(advice)
        else:
            self._age = 0

    def update(self, pose: Pose) -> None:
        self._age += 1
        self._since_passing += 1
        if self._yaw_rad is not None and abs(wrap_angle(pose.yaw_rad - self._yaw_rad)) < _SAME_WAY_RAD:
            self._turned_at = self._turned_at or pose
        if self._advice and self._advice.place_m and pose.distance_to(self._advice.place_m) < _PASSED_M:
            self._advice, self._since_passing = _carried_on(self._advice), 0
        guess_m = self._goal.place_m if self._goal and not self._goal.is_located else None
        if guess_m and pose.distance_to(guess_m) < 2 * _PASSED_M:
            self._drop_goal()
        if self._age > _LASTS_DECISIONS * (2 if self._is_confirmed else 1):
            self._advice = None
            self._drop_goal()

    def confirm_goal(self) -> None:
        if not self._is_confirmed:
            self._earn(_CONSISTENT)
        self._is_confirmed = True

    def wait_at_goal(self, pose: Pose) -> None:
        """The robot is there, but may not say so. New answers add no time, or it would stand until it gave up."""
        if self._waiting.count(pose) > _WAITS_DECISIONS:
            self._drop_goal()

    def refuse_goal(self, why: str) -> None:
        self._drop_goal()
        self.objection = why

    def _hear_of_the_goal(self, advice: Advice) -> None:
        assert advice.place_m
        known = self._goal if self._goal and self._goal.is_located else None
        if known and known.place_m and math.dist(known.place_m, advice.place_m) < _SAME_GOAL_M and advice.is_located:
            # The robot drives to wherever was pointed at, so one that guesses "arrived" there agrees with itself too.
            self._earn(_CONSISTENT if advice.kind == "goal_here" else _PLAUSIBLE)
            self._is_confirmed, self._age = True, 0
            self._goal = advice if advice.kind == "goal_here" else known
            return
        if known and self._is_confirmed:
            self._doubt_goal()
            return
        if known or advice.kind == "arrived":
            self._earn(_AT_FAULT / 2)  # it may be the right one of the two, or a goal that cannot be pointed at
        self._drop_goal()
        self._goal, self._advice, self._age = advice, None, 0

    def _hear_of_the_way(self, advice: Advice) -> None:
        goal_m, pose = self._goal and self._goal.place_m, advice.seen_from
        yaw_rad = pose.yaw_at(pose.bearing_to(advice.place_m) if advice.place_m else advice.turn_rad)
        if goal_m and self._goal and self._goal.is_located:
            if abs(wrap_angle(yaw_rad - pose.yaw_at(pose.bearing_to(goal_m)))) < 2 * _SAME_WAY_RAD:
                self._age = 0
                return  # that is the way to it
            if self._is_confirmed:
                self._doubt_goal()
                return
            self._earn(_AT_FAULT / 2)
        self._drop_goal()
        if advice.kind == "go_by":
            self._earn(_PLAUSIBLE)
        else:
            self._hear_of_a_turn(yaw_rad, pose)
            advice = advice._replace(place_m=_onward_m((pose.x_m, pose.y_m), yaw_rad))
        self._advice, self._age = advice, 0

    def _hear_of_a_turn(self, yaw_rad: float, pose: Pose) -> None:
        """A route round an obstacle sets off another way. Turning back from it each time would hold the robot."""
        is_again = self._yaw_rad is not None and abs(wrap_angle(yaw_rad - self._yaw_rad)) < _SAME_WAY_RAD
        if is_again:
            self._earn(_PLAUSIBLE)
        if is_again and self._turned_at and self._turned_at.distance_to(pose.position_m) < _SAME_SPOT_M:
            self.objection = "The robot has faced that way from here, and must first go round something."
        else:
            self._yaw_rad, self._turned_at = yaw_rad, None

    def _doubt_goal(self) -> None:
        """Two answers outweigh one."""
        self._blame("It goes against the goal that you pointed at twice. Say it again if that was the wrong place.")
        self._is_confirmed = False

    def _drop_goal(self) -> None:
        self._goal, self._is_confirmed = None, False

    def _blame(self, why: str) -> None:
        self._earn(_AT_FAULT)
        self.objection = why

    def _earn(self, credit: float) -> None:
        self._credit = min(max(self._credit + credit, _LEAST), _MOST)


def _carried_on(passed: Advice) -> Advice | None:
    """A little farther the same way, once. Or the map would lead off elsewhere just before the next answer."""
    if passed.kind == "keep_on" or passed.place_m is None:
        return None
    yaw_rad = passed.seen_from.yaw_at(passed.seen_from.bearing_to(passed.place_m))
    return passed._replace(kind="keep_on", place_m=_onward_m(passed.place_m, yaw_rad))


def _onward_m(from_m: tuple[float, float], yaw_rad: float) -> tuple[float, float]:
    return from_m[0] + _ONWARD_M * math.cos(yaw_rad), from_m[1] + _ONWARD_M * math.sin(yaw_rad)
