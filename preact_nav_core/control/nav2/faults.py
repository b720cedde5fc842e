"""What can go wrong with a FollowPath goal, and what follows from it."""

from typing import Literal, NamedTuple

from preact_nav_core.control.watchdogs import Fault

# blocked: like an obstacle, so the harness looks for another way. passing: hold and try again. final: end the goal.
Kind = Literal["blocked", "passing", "final"]


class Trouble(NamedTuple):
    kind: Kind
    fault: Fault


BLOCKED = Fault("nav2_blocked", "Nav2's controller finds no way along the path.")
REJECTED = Trouble(
    "passing", Fault("nav2_rejected", "Nav2's controller server rejects paths, as it does until it is activated.")
)
SILENT = Trouble(
    "passing", Fault("nav2_silent", "Nav2's controller server has died or hangs: it gives no feedback. See its log.")
)
BUSY = Trouble("passing", Fault("nav2_busy", "Nav2's controller drives another node's path. Cancel that first."))
CANCELLED = Trouble("final", Fault("nav2_cancelled", "Another node cancelled the path in Nav2."))
# Nav2 aborts with no code in both cases. Sending the path again would fight the other client.
PREEMPTED = Trouble(
    "final", Fault("nav2_preempted", "Another node gave Nav2's controller a path, or the controller was deactivated.")
)

_IDS = "Check follower.nav2_goal_checker_id and the other IDs against its plugins, and see its log."
# FollowPath.action. 107 came during Jazzy, and 1, 2 and 108 with Lyrical.
_CODES: dict[int, tuple[str, Kind, str]] = {
    1: ("GOAL_REJECTED", "passing", "See its log."),
    2: ("SEND_GOAL_FAILURE", "passing", "See its log."),
    100: ("UNKNOWN", "final", _IDS),
    101: ("INVALID_CONTROLLER", "final", "Set follower.nav2_controller_id to one of its controller_plugins."),
    102: ("TF_ERROR", "passing", "It needs a fresh transform from the odometry's frame to the base's on tf."),
    103: ("INVALID_PATH", "final", "The path must start inside its local costmap."),
    104: ("PATIENCE_EXCEEDED", "blocked", ""),
    105: ("FAILED_TO_MAKE_PROGRESS", "blocked", ""),
    106: ("NO_VALID_CONTROL", "blocked", ""),
    107: ("CONTROLLER_TIMED_OUT", "passing", "Check the sensors of its local costmap."),
    108: ("TIMEOUT", "passing", "See its log."),
}


def absent(action: str) -> Trouble:
    reason = f"Nothing serves {action}. Start Nav2's controller server, or name its action in follower.nav2_action."
    return Trouble("passing", Fault("nav2_absent", reason))


def after_abort(code: int, message: str) -> Trouble:
    """Jazzy leaves `message` empty."""
    if not code:
        return PREEMPTED
    name, kind, advice = _CODES.get(code, ("error", "final", "See its log."))
    said = f"{name} ({code}): {message.rstrip('.')}." if message else f"{name} ({code})."
    if kind == "blocked":
        return Trouble(kind, Fault(BLOCKED.cause, f"{BLOCKED.reason} It gave {said}"))
    return Trouble(kind, Fault("nav2_error", f"Nav2's controller failed with {said} {advice}"))
