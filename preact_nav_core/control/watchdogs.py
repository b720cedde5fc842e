"""Checks that the robot's inputs are alive and believable."""

import math
from dataclasses import dataclass

from preact_nav_core.control.clocks import Clock, Now
from preact_nav_core.geometry import Pose, wrap_angle
from preact_nav_core.settings import Settings

_MOVED_M, _MOVED_RAD = 0.02, 0.02  # more than odometry jitters at rest
_CREEP = 3  # commands must add up to this many times that before standing still counts as a stall
_CLOCK_SLACK_S = 0.05
_FASTEST_MPS = 10.0  # over three times the highest speed limit that can be set


@dataclass(frozen=True)
class Fault:
    cause: str  # a fixed name
    reason: str


class Watchdogs:
    """`check` gives faults that may clear. Methods that return a `Fault` report one that ends the goal."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._limits, self._speeds, self._clock = settings.watchdog, settings.follower, clock
        self._sensors_s = {"odom": self._limits.odom_timeout_s, "camera": self._limits.camera_timeout_s}
        if settings.guard.range_source != "camera":
            self._sensors_s[settings.guard.range_source] = self._limits.range_timeout_s
        self._heard: dict[str, Now] = {}  # each input's last stamp, and when it arrived
        self._unusable: dict[str, str] = {}
        self._clock_s = -math.inf
        self.awaits_brake = False  # until the node that would stop the robot for a dead follower is listening
        self.pose: Pose | None = None
        self._picture: tuple[int, Pose] | None = None  # its number, and where it was first seen
        self._moving_since_s, self._frozen = math.inf, False
        self._rest: Pose | None = None  # where the robot has been since it was last seen to move
        self._pushed_s = self._asked = 0.0

    def heard(self, name: str, stamp_s: float | None = None) -> None:
        """Heartbeats have no stamp, so that the clocks of two computers do not matter for them."""
        now = self._clock()
        self._heard[name] = now._replace(ros_s=math.nan if stamp_s is None else stamp_s)

    def judged(self, name: str, problem: str) -> None:
        """Say why an input that arrives cannot be used, or with "" that it can."""
        self._unusable[name] = problem

    def odometry(self, pose: Pose, stamp_s: float) -> Fault | None:
        if not math.isfinite(pose.x_m + pose.y_m + pose.yaw_rad):
            self.judged("odom", "Its pose is not finite.")
            self.heard("odom", stamp_s)
            return None
        before, then = self.pose, self._heard.get("odom")
        self.pose = pose
        self.judged("odom", "")
        self.heard("odom", stamp_s)
        if before is None or then is None:
            return None
        # The robot is stopped during a longer gap, so one explains no more motion.
        gap_s = min(max(stamp_s - then.ros_s, 0.0), 2 * self._limits.odom_timeout_s)
        step_m, turn_rad = _change(before, pose)
        allowed_m = self._limits.max_jump_m + 1.5 * self._speeds.max_speed_mps * gap_s
        allowed_rad = math.radians(self._limits.max_jump_deg) + 1.5 * self._speeds.max_turn_rate_radps * gap_s
        if step_m <= allowed_m and turn_rad <= allowed_rad:
            return None
        self._forget_motion()
        return _jump(step_m, turn_rad)

    def picture(self, number: int, stamp_s: float) -> None:
        """A picture that repeats the last has its number."""
        self.heard("camera", stamp_s)
        if self._picture is None or number != self._picture[0]:
            self._picture = None if self.pose is None else (number, self.pose)
            self._moving_since_s, self._frozen = math.inf, False
        elif self.pose and _moved(self._picture[1], self.pose):
            self._moving_since_s = min(self._moving_since_s, stamp_s)
            self._frozen = stamp_s - self._moving_since_s >= self._limits.frozen_s

    def commanded(self, linear_mps: float, angular_radps: float, step_s: float) -> Fault | None:
        if self.pose and (self._rest is None or _moved(self._rest, self.pose) or not (linear_mps or angular_radps)):
            self._rest, self._pushed_s, self._asked = self.pose, 0.0, 0.0
            return None
        self._pushed_s += step_s
        self._asked += step_s * max(abs(linear_mps) / _MOVED_M, abs(angular_radps) / _MOVED_RAD)
        if self._pushed_s < self._limits.stall_s or self._asked < _CREEP:
            return None
        self._rest = None
        return Fault(
            "stalled",
            f"The wheels are stalled: {self._limits.stall_s:g} s of commands moved nothing. "
            "If the robot is free, check that the base takes cmd_vel, with `preact-nav doctor`.",
        )

    def clock(self) -> Fault | None:
        before_s, self._clock_s = self._clock_s, self._clock().ros_s
        if self._clock_s >= before_s - _CLOCK_SLACK_S:
            return None
        self._forget_motion()
        return Fault("clock_jump", f"The clock went back by {before_s - self._clock_s:.2f} s.")

    def check(self, supervised: bool) -> Fault | None:
        """The harness and the policy matter only while the robot pursues their goal."""
        nodes_s = dict.fromkeys(("harness", "policy") if supervised else (), self._limits.node_timeout_s)
        now = self._clock()
        for name, timeout_s in (self._sensors_s | nodes_s).items():
            last = self._heard.get(name)
            if last is None:
                advice = "" if name in ("odom", "camera", *nodes_s) else " guard.range_source says to depend on it."
                return Fault(f"{name}_silent", f"The {name} is silent: nothing has arrived from it.{advice}")
            # An input that has stopped is stale too, a moment earlier than it is silent.
            quiet_s = now.nodes_s - last.nodes_s if name in nodes_s else now.steady_s - last.steady_s
            age_s = now.ros_s - last.ros_s
            if quiet_s > timeout_s or (age_s > timeout_s and quiet_s > timeout_s / 2):
                return Fault(f"{name}_silent", f"The {name} is silent: nothing fresh for {timeout_s:g} s.")
            if abs(age_s) > timeout_s:
                when = f"{age_s:.1f} s old" if age_s > 0 else f"{-age_s:.1f} s in the future"
                return Fault(f"{name}_stale", f"The {name} is stale: its stamps are {when}.")
            if problem := self._unusable.get(name):
                return Fault(f"{name}_invalid", f"The {name} cannot be used. {problem}")
        if self._frozen:
            return Fault("camera_frozen", "The camera is frozen: its picture stayed the same while the robot moved.")
        if self.awaits_brake:
            return Fault("brake_silent", "Neither the harness nor the brake node has heard the follower yet.")
        return None

    def _forget_motion(self) -> None:
        self._picture = self._rest = None
        self._frozen = False


class Leaps:
    """Jumps that no driving explains, for a reader that may miss much of the odometry. The follower finds the rest."""

    def __init__(self, settings: Settings) -> None:
        self._max_jump_m = settings.watchdog.max_jump_m
        self._last: tuple[Pose, float] | None = None

    def odometry(self, pose: Pose, stamp_s: float) -> Fault | None:
        last, self._last = self._last, (pose, stamp_s)
        if last is None:
            return None
        step_m, turn_rad = _change(last[0], pose)
        allowed_m = self._max_jump_m + _FASTEST_MPS * abs(stamp_s - last[1])
        return _jump(step_m, turn_rad) if step_m > allowed_m else None


def _jump(step_m: float, turn_rad: float) -> Fault:
    return Fault("odom_jump", f"The odometry jumped by {step_m:.2f} m and {math.degrees(turn_rad):.0f} degrees.")


def _change(before: Pose, after: Pose) -> tuple[float, float]:
    return math.hypot(after.x_m - before.x_m, after.y_m - before.y_m), abs(wrap_angle(after.yaw_rad - before.yaw_rad))


def _moved(before: Pose, after: Pose) -> bool:
    step_m, turn_rad = _change(before, after)
    return step_m > _MOVED_M or turn_rad > _MOVED_RAD
