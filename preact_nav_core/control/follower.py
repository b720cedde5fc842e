"""The last word on motion: the driver, behind the watchdogs, the e-stop and the pause."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from preact_nav_core.control.clocks import Clock
from preact_nav_core.control.driver import MAX_PATH_M, Command, Driver
from preact_nav_core.control.holdup import Holdup
from preact_nav_core.control.nav2.driver import Nav2Driver
from preact_nav_core.control.nav2.faults import BLOCKED
from preact_nav_core.control.nav2.handover import Server
from preact_nav_core.control.watchdogs import Fault, Watchdogs
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Pose, wrap_angle
from preact_nav_core.observation import Ranges
from preact_nav_core.settings import Settings

State = Literal["idle", "driving", "waiting", "aborted"]

PERIOD_S = 0.05
E_STOP = Fault("e_stop", "The e_stop is set. Publish false on e_stop to release it, then send a new goal.")
PAUSED = Fault("paused", "The robot is paused. Go on with `preact-nav resume`.")
AT_ROAD = "The robot waits at the edge of a road. When it is safe to go on, run `preact-nav resume`."
INACTIVE = Fault("inactive", "The follower is not active.")
HAZARDS = {
    "obstacle": "An obstacle is in the way.",
    "moving_obstacle": "Something that moves is in the way.",
    "drop": "The ground drops ahead.",
    "no_return": "Something ahead gives no range reading. It may be black, wet or a hole.",
    "unseen_ground": "The ground ahead has not been seen to be free.",
    "geofence": "The path leads out of the geofence, or into a keep-out zone.",
    BLOCKED.cause: BLOCKED.reason,
}
_ZEROS_AFTER_STOP = 5  # one could be lost on its way to a best-effort base
_PROGRESS_M = 0.05
_ROLLED_M, _ROLLED_RAD = 0.4, 0.8  # more than a base rolls on after a zero, so somebody has moved it


@dataclass(frozen=True)
class Status:
    state: State
    fault: Fault | None = None


class Follower:
    """Feed `watchdogs`, `odometry` and `see`. Call `step` every `PERIOD_S`, and after whatever may stop the robot.

    A path belongs to the harness's goal if there is one. Without one, any publisher's path is followed.
    With `nav2`, that server drives the path, and the commands are all zero and not meant for the wheels.
    """

    def __init__(self, settings: Settings, clock: Clock, nav2: Server | None = None) -> None:
        self._limits, self._shadow, self._clock = settings.watchdog, settings.shadow, clock
        self.nav2 = Nav2Driver(settings, nav2, clock) if nav2 else None
        self.driver, self.watchdogs = self.nav2 or Driver(settings), Watchdogs(settings, clock)
        self._range_source = settings.guard.range_source
        self.status = Status("idle")
        self.episode = ""
        self.has_path = False
        self.paused: Fault | None = None
        self.unplaced: Fault | None = None  # why the fence, or the path's frame, holds the robot
        self.on_jump: Callable[[], None] = lambda: None
        self._top_mps = settings.follower.max_speed_mps
        self._holdup = Holdup(settings)
        self._active = True
        self._e_stop: Fault | None = None
        self._kept_at: Pose | None = None  # where the robot was when its path began to wait out a pause
        self._aborted: Fault | None = None  # lasts until the next goal
        self._ended: Fault | None = None  # why the last path was dropped
        self._faulty_since_s = math.inf
        self._progress = (math.inf, 0.0)  # least path left, and since when
        self._zeros_due = 0
        self._stepped_s = clock().ros_s

    @property
    def busy(self) -> bool:
        return self.has_path or bool(self.episode and not self._aborted)

    @property
    def held_by(self) -> str:
        """What the guard last held the robot short of near here, in words, or ""."""
        return self._holdup.near(self.watchdogs.pose)

    def supervise(self, episode: str) -> None:
        """A heartbeat from the harness, with the goal that it pursues."""
        self.watchdogs.heard("harness")
        if episode != self.episode:
            self.stop(Fault("goal_ended", "The goal is over.") if self.episode and not episode else None)
            self.episode, self._aborted, self._faulty_since_s = episode, None, math.inf

    def e_stop(self, engaged: bool, why: Fault = E_STOP) -> None:
        self._e_stop = why if engaged else None
        if engaged:
            self.abort(why)

    def activate(self) -> None:
        self._active = True
        if self._aborted and self._aborted.cause == INACTIVE.cause and not self.episode:
            self._aborted = None  # or the harness would never send the goal that clears it

    def deactivate(self, reason: str = INACTIVE.reason) -> None:
        self._active = False
        self.abort(Fault(INACTIVE.cause, reason))

    def shadow(self, on: bool) -> None:
        """In shadow nothing is sent to the wheels. What was begun under the other rule ends."""
        if on != self._shadow:
            self._shadow = on
            self.abort(shadow_changed(on))

    def pause(self, reason: str = PAUSED.reason) -> None:
        """Stand until `resume`, and leave the wheels to others. The goal stays, and a new one waits too."""
        if not self.paused:
            self._keep_or_drop_path()
        self.paused = Fault(PAUSED.cause, reason)

    def resume(self) -> None:
        if not self.paused:
            return
        self.paused, self._progress = None, (math.inf, self._clock().ros_s)
        if self.has_path and _was_moved(self._kept_at, self.watchdogs.pose):
            self.stop(Fault("path_too_old", "The robot was moved during the pause. Send a new path."))

    def check_speed_limit(self, speed_mps: float) -> None:
        if not 0 < speed_mps <= self._top_mps:
            raise PreactError(
                f"The speed limit cannot be set to {speed_mps:g} m/s. Give more than 0 and at most {self._top_mps:g}, "
                "with which the follower started. To stand still, use `preact-nav pause`."
            )

    def limit_speed(self, speed_mps: float) -> None:
        self.check_speed_limit(speed_mps)
        self.driver.limit_speed(speed_mps)

    def odometry(self, pose: Pose, stamp_s: float) -> None:
        self._restart_after(self.watchdogs.odometry(pose, stamp_s))
        if self.nav2:
            self.nav2.odometry(pose, stamp_s)

    def see(self, ranges: Ranges, pose: Pose, stamp_s: float) -> None:
        """Range data for the guard, with the pose of its moment."""
        self.watchdogs.judged(self._range_source, self.driver.see_ranges(ranges, pose, stamp_s))

    def follow(self, path_m: Floats, end_yaw_rad: float, stamp_s: float) -> None:
        if self.episode and self._aborted:
            return
        now = self._clock()
        self.has_path, self._aborted, self._ended = True, None, None
        self._progress = math.inf, now.ros_s
        self.driver.follow(path_m, end_yaw_rad)
        if abs(age_s := now.ros_s - stamp_s) > self._limits.path_max_age_s:
            self.abort(Fault("path_too_old", f"The path's stamp is {age_s:.1f} s old. Stamp it with the current time."))
        elif self.paused:
            self._keep_or_drop_path()

    def stop(self, why: Fault | None = None) -> None:
        """Drop the path. The goal goes on."""
        self.has_path, self._ended = False, why
        self.driver.stop()

    def abort(self, why: Fault) -> None:
        if self.busy:
            self._aborted = why
        self.stop()

    def step(self) -> Command | None:
        """What to send to the wheels. None leaves them to others, such as teleoperation."""
        self._restart_after(self.watchdogs.clock())
        barred = self._e_stop if self._active else INACTIVE
        if barred:
            self.abort(barred)
        failing = None if barred else self._lasting_fault()
        fault = barred or self.paused or failing
        command = Command()
        if fault:
            self.driver.pause()
        elif self.has_path:
            command = self._drive()
        if self.nav2 and (fault or not self.has_path):
            self.nav2.idle()
        self._stepped_s = self._clock().ros_s
        self.status = self._status(fault, command)
        if self.status.fault and self.status.fault.cause in HAZARDS:
            self._holdup.note(self.status.fault, self.watchdogs.pose)

        if self.busy and not (self.paused or self._shadow):
            self._zeros_due = _ZEROS_AFTER_STOP
            return command
        if self._zeros_due:
            self._zeros_due -= 1
            return Command()
        return None

    def _keep_or_drop_path(self) -> None:
        """The harness looks again after a pause. Another publisher may never send its path again."""
        self._kept_at = self.watchdogs.pose
        self.driver.pause()
        if self.episode:
            self.stop()

    def _lasting_fault(self) -> Fault | None:
        """A hiccup only holds the robot. A fault that lasts ends the goal, but its time runs only outside a pause."""
        fault, now_s = self.watchdogs.check(bool(self.episode)) or self.unplaced, self._clock().steady_s
        counts = fault and self.busy and not self.paused
        self._faulty_since_s = min(self._faulty_since_s, now_s) if counts else math.inf
        if fault and now_s - self._faulty_since_s > self._limits.give_up_s:
            self.abort(fault)
        return fault

    def _drive(self) -> Command:
        assert self.watchdogs.pose  # or odometry would be silent
        now_s = self._clock().ros_s
        if self.nav2:
            self.nav2.in_shadow = self._shadow
        command = self.driver.command(self.watchdogs.pose, now_s)
        if self.driver.is_backing_out:  # its time is not held against the path
            self._progress = math.inf, now_s
        elif self.driver.remaining_m < self._progress[0] - _PROGRESS_M:
            self._progress = self.driver.remaining_m, now_s
        step_s = min(now_s - self._stepped_s, 2 * PERIOD_S)
        stalled = not self._shadow and self.watchdogs.commanded(command.linear_mps, command.angular_radps, step_s)
        if stalled:
            self.abort(stalled)
        elif self.nav2 and self.nav2.ends_goal:
            self.abort(self.nav2.ends_goal)
        elif self.nav2 and self.nav2.drops_path:
            self.stop(self.nav2.drops_path)
        elif command.stop_reason == "invalid_path":
            self.abort(Fault("invalid_path", f"The path holds NaN or infinity, or is over {MAX_PATH_M:g} m long."))
        elif command.stop_reason == "path_done":
            self.stop(Fault("path_done", "The path is finished."))
        elif now_s - self._progress[1] > self._limits.path_timeout_s:
            self.stop(Fault("path_too_old", f"The path saw no progress in {self._limits.path_timeout_s:g} s."))
        return command if self.has_path else Command()

    def _status(self, fault: Fault | None, command: Command) -> Status:
        if self._aborted and (self.episode or not fault):
            return Status("aborted", self._aborted)
        if command.stop_reason in HAZARDS:
            fault = Fault(command.stop_reason, HAZARDS[command.stop_reason])
        elif self.nav2:
            fault = fault or self.nav2.waits_for
        if self.busy and fault:
            return Status("waiting", fault)
        return Status("driving") if self.has_path else Status("idle", fault or self._ended)

    def _restart_after(self, jump: Fault | None) -> None:
        """What was measured before a jump no longer lies where it seems to."""
        if jump:
            self.abort(jump)
            self.driver.reset()
            self.on_jump()


def shadow_changed(on: bool) -> Fault:
    if on:
        return Fault("shadow", "A node with shadow=true has started, so no node drives.")
    return Fault("shadow", "No node has shadow=true any longer. Send a new goal or path to drive.")


def _was_moved(before: Pose | None, after: Pose | None) -> bool:
    if before is None or after is None:
        return True
    turn_rad = abs(wrap_angle(after.yaw_rad - before.yaw_rad))
    return before.distance_to(after.position_m) > _ROLLED_M or turn_rad > _ROLLED_RAD
