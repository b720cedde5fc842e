"""What goes to the wheels. The paper always executes its selection; a robot must not."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from preact_nav_core.geometry import Action
from preact_nav_core.harness.records import Attempt, Context, Review
from preact_nav_core.settings.navigation import Mode

# driving: actions move a robot, real or simulated. offline: a scored benchmark.
# open_loop: the next frame comes from a recording, whatever was decided. shadow: somebody else drives the robot.
Use = Literal["driving", "offline", "open_loop", "shadow"]
ONLOOKING: tuple[Use, ...] = ("open_loop", "shadow")

# By trial on development towns.
_WORTH_DRIVING_M = 0.3
_FACING_RAD = math.radians(25)
_SWEEP_RAD = math.radians(60)  # less than a camera's field of view, so that views overlap


class Release(NamedTuple):
    action: Action | None  # None on arrival
    selected: int = 0  # which attempt
    held: bool = False  # the action is only a look around, or a wait
    reason: str = ""  # why it was held or cut short


def release(attempts: Sequence[Attempt], context: Context, mode: Mode, use: Use, last: Action | None) -> Release:
    """`last` is what the decision before released."""
    index = _selected_index(attempts)
    action, reason = _cleared(attempts[index], mode, use)
    if action:
        return Release(action, index, reason=reason)
    if (review := attempts[-1].review).wait_s:
        frame = context.observation.frame
        reason = f"the robot gives way for {review.wait_s:g} s: {review.reason}"
        return Release(Action.wait(review.wait_s, frame.pose, frame.stamp_s), index, held=True, reason=reason)
    return Release(_look_around(context, attempts[index].review, last), index, held=True, reason=reason)


def _selected_index(attempts: Sequence[Attempt]) -> int:
    """Equation 10: the first supported action, else the policy's."""
    return next((index for index, attempt in enumerate(attempts) if _is_supported(attempt)), 0)


def _is_supported(attempt: Attempt) -> bool:
    """Measurement is enough where the preview that was asked for has failed."""
    review = attempt.review
    is_clear = review.clear_m is not None and review.clear_m >= attempt.action.length_m
    return review.verdict == "SUPPORTED" or (review.verdict == "UNRESOLVED" and is_clear)


def _cleared(selected: Attempt, mode: Mode, use: Use) -> tuple[Action | None, str]:
    """As much of the action as may be driven, and why not all."""
    action, review = selected.action, selected.review
    if review.verdict == "SUPPORTED" or (mode == "paper" and use != "driving"):
        return action, ""
    if review.verdict == "CONTRADICTED":
        return None, f"the path was contradicted: {review.reason}"
    if mode == "paper" and review.failure:
        return None, f"the VLM was {review.failure}: {review.reason}"
    clear_m = review.clear_m or 0.0
    if mode == "paper" or clear_m >= action.length_m:
        return action, ""
    if clear_m < _WORTH_DRIVING_M:
        return None, f"too little of the path is clear: {review.reason}"
    return action.cut(clear_m), f"only {clear_m:.1f} m is clear"


def _look_around(context: Context, review: Review, last: Action | None) -> Action:
    """Face the way on, or else sweep on in one direction, so that every hold shows something new."""
    frame, subgoal = context.observation.frame, context.subgoal
    bearing_rad = review.way_rad or 0.0
    if review.way_rad is None and subgoal and subgoal.place_m:
        bearing_rad = frame.pose.bearing_to(subgoal.place_m)
    if abs(bearing_rad) < _FACING_RAD:
        last_turn_rad = last.end_bearing_rad if last else None
        bearing_rad = math.copysign(_SWEEP_RAD, last_turn_rad or bearing_rad)
    return Action.turn(bearing_rad, frame.pose, frame.stamp_s)
