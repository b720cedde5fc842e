"""From a path to wheel speeds: regulated pure pursuit, then the guard, within the robot's limits."""

import math
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from preact_nav_core.control.back_out import BackOut
from preact_nav_core.control.guard import FreeRun, Guard, Hazard
from preact_nav_core.control.pursuit import TrackedPath, arc_to, curvature_to
from preact_nav_core.control.range_check import RangeCheck
from preact_nav_core.geometry import Floats, Pose, wrap_angle
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.observation import Frame, Ranges
from preact_nav_core.perception.parallax import Parallax
from preact_nav_core.perception.ranges import RangeView, view_of
from preact_nav_core.settings import Settings

if TYPE_CHECKING:
    from preact_nav_core.geometry.fence import Fence

StopReason = Literal["no_path", "invalid_path", "path_done"] | Hazard

MAX_PATH_M = 1000.0
_FIRST_STEP_S, _LONGEST_STEP_S = 0.05, 0.2
_LOOKAHEAD_S = 0.9
_START_TURN_RAD, _END_TURN_RAD, _FACING_RAD = 0.8, 0.15, 0.04
_TURN_GAIN_PER_S = 3.0
# Among people. By trial on development towns.
_WARY_START_TURN_RAD, _WARY_CURVE_RADPS = 0.3, 0.25
_SLOWEST_MPS = 0.04  # less than this from the guard is a stop
_HOLDS_KEPT, _HOLD_KEPT_S, _SAME_HOLD_M = 8, 30.0, 0.2
_SIDESTEPS_M = (0.06, -0.06, 0.12, -0.12)


@dataclass(frozen=True)
class Command:
    linear_mps: float = 0.0
    angular_radps: float = 0.0  # positive turns left
    stop_reason: StopReason | None = None  # given exactly when the robot is told to stand


class Driver:
    """Call `see` or `see_ranges` with each measurement, `follow` with each path, and `command` at a steady rate."""

    _path: TrackedPath | None
    _idle: StopReason  # why there is no path

    def __init__(self, settings: Settings) -> None:
        self._settings, self._limits = settings, settings.follower
        self._top_mps = self._limits.max_speed_mps
        if settings.guard.range_source == "camera":
            self._top_mps = min(self._top_mps, settings.guard.camera_speed_mps)
        self._lowered_mps = math.inf
        self.reset()

    @property
    def reach_m(self) -> float:
        """How far measurements for `see` need to reach."""
        return self._guard.reach_m

    @property
    def remaining_m(self) -> float:
        """Length of path still to drive, as of the last command."""
        return self._path.remaining_m if self._path else 0.0

    @property
    def is_backing_out(self) -> bool:
        return self._back_out.path is not None

    def hazards(self, now_s: float) -> FreeSpace:
        """What the guard knows from many measurements, and a planner that sees one for each decision may not."""
        held_at_m = [place_m for place_m, then_s in self._holds if now_s - then_s < _HOLD_KEPT_S]
        return self._guard.costmap.hazards_to_plan_round(np.reshape(held_at_m, (-1, 2)))

    def see(self, measured: FreeSpace) -> None:
        """Ground that was measured elsewhere, as from a picture."""
        self._guard.see(RangeView.of_cells(measured))

    def wants_picture(self, pose: Pose, stamp_s: float) -> bool:
        """A guard that has only the camera looks between decisions too, while there is a path."""
        is_watching = self._settings.guard.range_source == "camera" and self._settings.guard.parallax
        return bool(is_watching and self._path and self._parallax.wants(pose, stamp_s))

    def see_picture(self, frame: Frame) -> None:
        obstacles_m, steps_m = self._parallax.look(frame)
        if len(obstacles_m):
            self._guard.add_obstacles(obstacles_m, frame.camera.mount.position_m, frame.pose, frame.stamp_s)
        if len(steps_m):
            self._guard.add_steps(steps_m, frame.pose, frame.stamp_s)

    def see_ranges(self, ranges: Ranges, pose: Pose, stamp_s: float) -> str:
        """Why they cannot be used, or "" if they can."""
        problem = self._range_check.problem(ranges)
        if not problem:
            self._guard.see(view_of(ranges, self._settings.robot, pose, stamp_s, self.reach_m))
        return problem

    def limit_speed(self, speed_mps: float) -> None:
        """Lower the speed limit, or with infinity lift that again. It never rises past the settings' own."""
        self._lowered_mps = speed_mps

    def keep_within(self, fence: "Fence | None") -> None:
        """Give it again after `reset`, and whenever it has moved."""
        self._guard.fence = fence

    def move_path(self, correction: Pose) -> None:
        """The frame in which the path was given has been corrected."""
        if self._path:
            self._path.move(correction)

    def follow(self, path_m: Floats, end_yaw_rad: float) -> None:
        """Replace the path, which is in the odometry frame. One without length is a turn on the spot."""
        finite = len(path_m) > 0 and np.isfinite(path_m).all() and math.isfinite(end_yaw_rad)
        if finite and np.abs(np.diff(path_m, axis=0)).sum() < MAX_PATH_M:
            self._path, self._turning = TrackedPath(path_m, end_yaw_rad), False
        else:
            self.stop()
            self._idle = "invalid_path"

    def stop(self) -> None:
        """Drop the path. The next command is zero."""
        self._path = None
        self._idle = "no_path"
        self._turning = False
        self._back_out.end()
        self.pause()

    def pause(self) -> None:
        """Note that something else has stopped the wheels, so that the next command starts from rest."""
        self._last = Command()
        self._last_s: float | None = None

    def reset(self) -> None:
        """Stop, and forget all measurements: for when odometry or the clock has jumped."""
        self._guard = Guard(self._settings)
        self._back_out, self._range_check = BackOut(self._settings.guard), RangeCheck()
        self._parallax = Parallax(self._settings.robot.height_m)
        self._holds: deque[tuple[Floats, float]] = deque(maxlen=_HOLDS_KEPT)
        self.stop()

    def command(self, pose: Pose, now_s: float) -> Command:
        step_s = _FIRST_STEP_S if self._last_s is None else min(max(now_s - self._last_s, 0.0), _LONGEST_STEP_S)
        self._last = self._choose(pose, now_s, step_s)
        self._last_s = now_s
        return self._last

    def _choose(self, pose: Pose, now_s: float, step_s: float) -> Command:
        if self._path is None:
            return Command(stop_reason=self._idle)
        if self._back_out.path:
            command = self._steer(self._back_out.path, pose, now_s, step_s)
            if not command.stop_reason:
                return command
            self._back_out.end()
        return self._steer(self._path, pose, now_s, step_s)

    def _steer(self, path: TrackedPath, pose: Pose, now_s: float, step_s: float) -> Command:
        path.advance(pose)
        if not path.remaining_m:
            return self._turn(wrap_angle(path.end_yaw_rad - pose.yaw_rad), "path_done", pose, now_s, step_s)

        lookahead_m = max(self._limits.lookahead_m, _LOOKAHEAD_S * self._last.linear_mps)
        ahead_m = path.ahead(pose, lookahead_m, self._guard.horizon_m)
        left_rad = -math.atan2(*ahead_m[0])
        # The inside of a tight curve is never in a camera's view, and somebody may have come up there.
        is_wary = self._guard.costmap.walkers.are_around(now_s)
        can_look_first = is_wary and self._settings.robot.outline.is_round
        start_turn_rad = _WARY_START_TURN_RAD if can_look_first else _START_TURN_RAD
        self._turning = abs(left_rad) > (_END_TURN_RAD if self._turning else start_turn_rad)
        if self._turning:
            return self._turn(left_rad, "path_done", pose, now_s, step_s)

        target_m, clearance = self._clearest(ahead_m, pose, now_s)
        allowed_mps = self._guard.speed_limit_mps(clearance)
        if clearance.hazard and allowed_mps < _SLOWEST_MPS:
            # Facing the path shows the sensor its ground, and the straight line may be clear where the arc is not.
            self._last = Command(0.0, self._last.angular_radps)
            self._note_hold(clearance, now_s)
            command = self._turn(left_rad, clearance.hazard, pose, now_s, step_s)
            if command.stop_reason:
                self._back_out.blocked(clearance, self._guard.costmap, pose, now_s)
            return command

        self._back_out.driving(pose)
        curvature = curvature_to(target_m)
        wanted_mps = min(
            self._top_mps,
            self._lowered_mps,
            self._curve_speed_mps(curvature, is_wary=is_wary),
            math.sqrt(self._limits.max_acceleration_mps2 * path.remaining_m),  # brakes at half the limit
        )
        linear_mps = min(self._towards_speed(wanted_mps, step_s), allowed_mps)
        return Command(linear_mps, self._towards_turn_rate(linear_mps * curvature, step_s))

    def _curve_speed_mps(self, curvature: float, *, is_wary: bool) -> float:
        radius_m = 1 / max(abs(curvature), 1e-6)
        usual_mps = 0.8 * self._limits.max_turn_rate_radps * radius_m
        wary_mps = max(_WARY_CURVE_RADPS * radius_m, self._settings.guard.crawl_speed_mps)
        return min(usual_mps, wary_mps) if is_wary else usual_mps

    def _note_hold(self, run: FreeRun, now_s: float) -> None:
        if run.hazard_m is None or run.hazard == "moving_obstacle":
            return
        if self._holds and math.dist(self._holds[-1][0], run.hazard_m) < _SAME_HOLD_M:
            self._holds.pop()
        self._holds.append((run.hazard_m, now_s))

    def _clearest(self, ahead_m: Floats, pose: Pose, now_s: float) -> tuple[Floats, FreeRun]:
        """The point to steer at. Where the path grazes something, a point a little to one side gets past."""

        def shifted(right_m: float) -> tuple[Floats, FreeRun]:
            points_m = ahead_m + np.array([right_m, 0.0])
            return points_m[0], self._guard.clearance(np.vstack([arc_to(points_m[0]), points_m[1:]]), pose, now_s)

        direct = shifted(0.0)
        if direct[1].hazard in (None, "moving_obstacle"):
            return direct
        sidesteps = (shifted(right_m) for right_m in _SIDESTEPS_M if ahead_m[0, 1] > 2 * abs(right_m))
        return next((each for each in sidesteps if each[1].hazard is None), direct)

    def _turn(self, left_rad: float, reason: StopReason, pose: Pose, now_s: float, step_s: float) -> Command:
        """Brake and turn on the spot, as far as the footprint can. Once facing that way, stand for `reason`."""
        linear_mps = self._towards_speed(0.0, step_s)
        if linear_mps > 0:
            rolling = self._guard.clearance(arc_to(np.array([0.0, self._guard.horizon_m])), pose, now_s)
            linear_mps = min(linear_mps, self._guard.speed_limit_mps(rolling))
        clear_rad, hazard = self._guard.turn_clearance(left_rad, pose, now_s)
        wanted_radps = 0.0
        if clear_rad > _FACING_RAD:
            braking_radps = math.sqrt(self._limits.max_turn_acceleration_radps2 * clear_rad)
            wanted_radps = math.copysign(min(braking_radps, _TURN_GAIN_PER_S * clear_rad), left_rad)
        elif hazard and abs(left_rad) > _FACING_RAD:
            return Command(linear_mps, 0.0, None if linear_mps else hazard)
        angular_radps = self._towards_turn_rate(wanted_radps, step_s)
        if linear_mps or angular_radps or wanted_radps:
            return Command(linear_mps, angular_radps)
        return Command(stop_reason=reason)

    def _towards_speed(self, wanted_mps: float, step_s: float) -> float:
        return _towards(self._last.linear_mps, wanted_mps, self._limits.max_acceleration_mps2 * step_s)

    def _towards_turn_rate(self, wanted_radps: float, step_s: float) -> float:
        wanted_radps = _towards(0.0, wanted_radps, self._limits.max_turn_rate_radps)
        return _towards(self._last.angular_radps, wanted_radps, self._limits.max_turn_acceleration_radps2 * step_s)


def _towards(value: float, wanted: float, most: float) -> float:
    return min(max(wanted, value - most), value + most)
