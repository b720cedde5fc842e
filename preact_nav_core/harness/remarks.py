"""What a move's waypoints do not tell: that it was a turn, why it was cut short, and where it really ended."""

import math

from preact_nav_core.geometry import Action, Floats, Pose, wrap_angle
from preact_nav_core.harness.records import Decision

_ELSEWHERE_M = 0.5  # nearer than this to its last waypoint, a move ended as planned
_TURNED_SHORT_RAD = math.radians(15)
_STRAIGHT_RAD = math.radians(5)
_TENTHS_WITHIN_M = 5.0


def angle_in_words(bearing_rad: float) -> str:
    degrees = round(math.degrees(bearing_rad))
    return f"{abs(degrees)} degrees to the {'right' if degrees > 0 else 'left'}" if degrees else "0 degrees"


def direction_in_words(bearing_rad: float) -> str:
    return angle_in_words(bearing_rad) if abs(bearing_rad) > _STRAIGHT_RAD else "straight ahead"


def whereabouts(local_m: Floats) -> str:
    range_m = math.hypot(*local_m)
    return f"{range_m:.{int(range_m < _TENTHS_WITHIN_M)}f} m away, {direction_in_words(math.atan2(*local_m))}"


def turn_between(before: Pose, after: Pose) -> float:
    """Radians to the right."""
    return wrap_angle(before.yaw_rad - after.yaw_rad)


def remark_on(last: Decision, shown: Action, reached: Pose, held_by: str) -> str:
    """Empty for a move that went as the waypoints of `shown` say. `held_by` is the guard's word from near `reached`."""
    released = last.released or shown
    remarks = [_what_it_was(released, shown, reached), _why(last)]
    # The guard's word stays while the robot is near, so it explains only a move that fell short.
    if held_by and _fell_short(released, reached):
        planned = f"the {released.length_m:.1f} m" if released.length_m else "the turn"
        remarks.append(f"The robot did not complete {planned}. {held_by}")
    return " ".join(filter(None, remarks))


def _what_it_was(released: Action, shown: Action, reached: Pose) -> str:
    right_m, forward_m = released.pose.to_local(reached.position_m).round(1) + 0.0
    turned = angle_in_words(turn_between(released.pose, reached))
    if shown.end_pose.distance_to(reached.position_m) > _ELSEWHERE_M:
        return f"The robot really ended at x={right_m} m, y={forward_m} m, turned by {turned}."
    if released.end_bearing_rad is None or released.wait_s:
        return ""
    return f"The robot also turned, by {turned}." if released.length_m else f"It was a turn on the spot, by {turned}."


def _why(last: Decision) -> str:
    """A failed call's error stays in the log: it is no evidence, and may name the server."""
    if not last.reason:
        return ""
    has_failed = last.attempts and last.attempts[last.executed_index].review.failure
    reason = "it could not be reviewed" if has_failed else last.reason.rstrip(".")
    return f"The proposed move was {'not made' if last.held and not last.is_at_road else 'cut short'}, as {reason}."


def _fell_short(action: Action, reached: Pose) -> bool:
    if not action.length_m:
        return abs(turn_between(action.end_pose, reached)) > _TURNED_SHORT_RAD
    return action.end_pose.distance_to(reached.position_m) > min(_ELSEWHERE_M, action.length_m / 2)
