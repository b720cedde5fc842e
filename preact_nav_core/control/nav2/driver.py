"""Hands the path to Nav2, and takes it back when the guard objects to where the robot is heading."""

import math
from collections.abc import Sequence

import numpy as np

from preact_nav_core.control.clocks import Clock
from preact_nav_core.control.driver import Command, Driver
from preact_nav_core.control.guard import FreeRun, Hazard
from preact_nav_core.control.nav2.faults import CANCELLED
from preact_nav_core.control.nav2.handover import Handover, Server
from preact_nav_core.control.nav2.motion import Motion
from preact_nav_core.control.nav2.paths import poses_along, turn_as_arc
from preact_nav_core.control.pursuit import STEP_M, TrackedPath
from preact_nav_core.control.watchdogs import Fault
from preact_nav_core.geometry import Floats, Pose, cumulative_length_m, resample, wrap_angle
from preact_nav_core.settings import Settings

_HANDED_M, _EXTEND_AT_M = 5.0, 3.0  # Nav2 drives no farther than this if all of our nodes die at once
_STANDING_MPS, _STANDING_RADPS = 0.04, 0.1
_ASIDE_RAD, _FACING_RAD = 0.8, 0.3  # the second is over Nav2's default yaw_goal_tolerance
_TURN_AHEAD_S = 0.5
_SIDESTEP_AGAIN_S = 0.3  # each is a new goal for Nav2
_SAME_SPOT_M = 0.3
_GOT_GOING_M = 0.1
_GENTLE = 0.7  # of the speed that the guard allows, as a new limit takes effect late
_LATE = 0.7  # of watchdog.node_timeout_s: after such a gap between steps, the brake may have cancelled the goal
_TOO_FAST, _TOO_FAST_MPS, _TOO_FAST_S = 1.2, 0.05, 1.5  # allows for noise, and for slowing to a new limit


class Nav2Driver(Driver):
    """Its commands hold no speed. After each, `waits_for`, `drops_path` and `ends_goal` say what went wrong."""

    def __init__(self, settings: Settings, server: Server, clock: Clock) -> None:
        self._server, self._handover = server, Handover(server, lambda: clock().steady_s)
        self._radius_m = settings.follower.nav2_turn_radius_m
        self.in_shadow = False  # Nav2 gets nothing, and the status is that of our own tracking
        self.is_clock_stopped = False  # no watchdog runs out then, and Jazzy's controller would go on
        self._forget_path()
        super().__init__(settings)

    def odometry(self, pose: Pose, stamp_s: float) -> None:
        if math.isfinite(pose.x_m + pose.y_m + pose.yaw_rad):
            self._motion.add(pose, stamp_s)

    def follow(self, path_m: Floats, end_yaw_rad: float) -> None:
        self._forget_path()
        super().follow(path_m, end_yaw_rad)

    def stop(self) -> None:
        self._forget_path()
        super().stop()

    def pause(self) -> None:
        super().pause()
        self._stand()
        self._too_fast_since_s = self._trouble_since_s = math.inf
        if self._handover.trouble is CANCELLED:  # by the brake, while this process hung
            self._handover.trouble = None

    def reset(self) -> None:
        self._motion = Motion()
        self._stopped_at: Pose | None = None  # where the robot's real course was last vetoed
        self._stopped_twice = False  # there, so a sidestep has not helped
        self._cornered_at: Pose | None = None  # the same, with no room left
        super().reset()

    def idle(self) -> None:
        """Call it at each step without a path: Nav2 is asked until it has stopped, and its speed limit is lifted."""
        self._handover.withdraw()
        if not self._server.may_be_driving:
            self._server.limit_speed(1.0)

    def _forget_path(self) -> None:
        self.waits_for: Fault | None = None
        self.drops_path: Fault | None = None
        self.ends_goal: Fault | None = None
        self._handover.trouble = None
        self._poses: Sequence[Pose] | None = None  # what Nav2 is to drive now
        self._extend_at_m = -math.inf  # with this much of the path left; never, if it has the path's end
        self._is_facing = False  # the poses are only a turn towards the path
        self._may_face = False
        self._supervised: TrackedPath | None = None  # the path, or the way back along the trail
        self._is_shaped = False
        self._sidestepped_s = -math.inf
        # Past a thing that the path grazes, and that Nav2's costmap may not show.
        self._sidestep_m: Floats = np.zeros(2)
        self._braking_for: Hazard | None = None
        self._blocked_at: Pose | None = None

    def move_path(self, correction: Pose) -> None:
        super().move_path(correction)
        if not self._is_facing:
            self._poses = None

    def _stand(self) -> None:
        self._poses, self._is_facing = None, False
        self._handover.withdraw()

    def _choose(self, pose: Pose, now_s: float, step_s: float) -> Command:
        if self.in_shadow or self._path is None:
            self.idle()
            return super()._choose(pose, now_s, step_s)
        is_late = self._last_s is not None and now_s - self._last_s > _LATE * self._settings.watchdog.node_timeout_s
        if is_late or self.is_clock_stopped:
            self.pause()
            return Command()
        self._path = self._shaped(self._path, pose)
        if self._back_out.path:
            command = self._supervise(self._back_out.path, pose, now_s)
            if not command.stop_reason or self._braking_for:
                return Command()
            self._back_out.end()
            self._path = self._rejoined(self._path, pose)
        return self._supervise(self._path, pose, now_s)

    def _supervise(self, path: TrackedPath, pose: Pose, now_s: float) -> Command:
        if path is not self._supervised:
            self._supervised, self._poses, self._is_facing, self._may_face = path, None, False, not self._radius_m
        path.advance(pose)
        if self._poses and self._handover.reached is self._poses:
            if not self._is_facing and self._extend_at_m < 0:
                return Command(stop_reason="path_done")
            if not self._is_facing and not self._extend_at_m:  # Nav2's goal tolerance keeps it from coming any nearer
                return Command(stop_reason="geofence")
            self._stand()

        self._mind_trouble(pose, now_s)
        self._mind_robot(path, pose, now_s)
        if self.ends_goal or self.drops_path:
            self._stand()
            return Command()
        if hazard := self._veto(path, pose, now_s):
            self._stand()
            return Command(stop_reason=hazard)
        if self._poses is None or (path.remaining_m < self._extend_at_m and not self._is_facing):
            self._poses = self._next_stretch(path, pose)
        self._handover.keep(self._poses)
        return Command()

    def _rejoined(self, path: TrackedPath, pose: Pose) -> TrackedPath:
        """From where the robot has backed out to, which is no straying."""
        rest_m = pose.to_world(path.ahead(pose, 0.0, path.remaining_m + STEP_M))
        return TrackedPath(np.vstack([pose.position_m, rest_m]), path.end_yaw_rad)

    def _shaped(self, path: TrackedPath, pose: Pose) -> TrackedPath:
        """For a robot that steers like a car, once for each path."""
        if self._is_shaped or not self._radius_m:
            return path
        self._is_shaped = True
        if not path.remaining_m:
            return TrackedPath(*turn_as_arc(pose, wrap_angle(path.end_yaw_rad - pose.yaw_rad), self._radius_m))
        right_m, forward_m = np.diff(path.ahead(pose, 0.0, path.remaining_m + STEP_M)[-3:], axis=0).sum(axis=0)
        path.end_yaw_rad = pose.yaw_at(math.atan2(right_m, forward_m))
        return path

    def _next_stretch(self, path: TrackedPath, pose: Pose) -> list[Pose]:
        """From where the robot has got to, as Nav2 looks for it only near a path's start."""
        points_m = pose.to_world(path.ahead(pose, 0.0, _HANDED_M))
        fading = np.clip(2 - cumulative_length_m(points_m) / self._guard.horizon_m, 0, 1)
        points_m, self._sidestep_m = points_m + np.outer(fading, self._sidestep_m), np.zeros(2)
        poses = poses_along(points_m if path.remaining_m else points_m[-1:], path.end_yaw_rad)
        self._extend_at_m = -math.inf
        if self._guard.fence and path.remaining_m and math.isfinite(clear_m := self._guard.fence.clear_m(points_m)):
            self._extend_at_m = 0.0  # so its end is not taken for the path's
            points_m = points_m[cumulative_length_m(points_m) <= clear_m]
            return poses_along(points_m, poses[len(points_m) - 1].yaw_rad)
        if len(path.ahead(pose, _HANDED_M, _HANDED_M + 2 * STEP_M)) > 1:
            self._extend_at_m = path.remaining_m - (_HANDED_M - _EXTEND_AT_M)
            poses.pop()  # it faces as at the end of the whole path
        return poses

    def _mind_trouble(self, pose: Pose, now_s: float) -> None:
        trouble = self._handover.trouble
        if trouble and trouble.kind == "blocked":
            # It lasts through the retries, or the harness would never lose patience.
            self._blocked_at = self._blocked_at or pose
            if self._handover.is_open and self._blocked_at.distance_to(pose.position_m) > _GOT_GOING_M:
                trouble = self._handover.trouble = self._blocked_at = None
        is_passing = trouble and trouble.kind == "passing"
        self._trouble_since_s = min(self._trouble_since_s, now_s) if is_passing else math.inf
        self.waits_for = trouble.fault if trouble else None
        if trouble and (trouble.kind == "final" or now_s - self._trouble_since_s > self._settings.watchdog.give_up_s):
            self.ends_goal = trouble.fault

    def _mind_robot(self, path: TrackedPath, pose: Pose, now_s: float) -> None:
        limit_mps, speed_mps = min(self._top_mps, self._lowered_mps), self._motion.speed_mps
        is_too_fast = self._handover.is_open and speed_mps > _TOO_FAST * limit_mps + _TOO_FAST_MPS
        self._too_fast_since_s = min(self._too_fast_since_s, now_s) if is_too_fast else math.inf
        if now_s - self._too_fast_since_s > _TOO_FAST_S:
            self.ends_goal = Fault(
                "nav2_too_fast",
                f"Nav2 drives at {speed_mps:.2f} m/s, and the limit is {limit_mps:g}. Start with "
                "follower.max_speed_mps at its controller's top speed, and check that it hears speed_limit.",
            )
        off_m = float(np.hypot(*path.ahead(pose, 0.0, 0.0)[0]))
        if off_m > self._limits.nav2_max_stray_m + self._radius_m:
            self.drops_path = Fault(
                "nav2_strayed", f"The robot is {off_m:.1f} m off the path, which follower.nav2_max_stray_m forbids."
            )

    def _veto(self, path: TrackedPath, pose: Pose, now_s: float) -> Hazard | None:
        """A robot that moves is judged by its real course, so that Nav2 may steer round things."""
        if self._motion.speed_mps > _STANDING_MPS:
            self._sidestep_in_time(path, pose, now_s)
            self._braking_for = self._braking_for or self._veto_of_course(path, pose, now_s)
            return self._braking_for
        self._braking_for = None
        left_rad = wrap_angle(path.end_yaw_rad - pose.yaw_rad)
        if path.remaining_m and self._is_facing and self._poses:
            left_rad = wrap_angle(self._poses[-1].yaw_rad - pose.yaw_rad)
        elif path.remaining_m > self._guard.horizon_m / 4 or (path.remaining_m and not self._handover.is_open):
            return self._veto_of_path(path, pose, now_s)
        if abs(self._motion.left_radps) > _STANDING_RADPS:
            left_rad = self._motion.left_radps * _TURN_AHEAD_S
        return self._guard.turn_clearance(left_rad, pose, now_s)[1]

    def _sidestep_in_time(self, path: TrackedPath, pose: Pose, now_s: float) -> None:
        self._sidestep_m = np.zeros(2)
        if self._is_facing or not path.remaining_m or now_s - self._sidestepped_s < _SIDESTEP_AGAIN_S:
            return
        ahead_m = path.ahead(pose, self._limits.lookahead_m, self._guard.horizon_m)
        if abs(math.atan2(*ahead_m[0])) < _ASIDE_RAD:
            self._sidestep_m = pose.to_world(self._clearest(ahead_m, pose, now_s)[0]) - pose.to_world(ahead_m[0])
        if self._sidestep_m.any():
            self._poses, self._sidestepped_s = None, now_s

    def _veto_of_course(self, path: TrackedPath, pose: Pose, now_s: float) -> Hazard | None:
        length_m = min(self._guard.horizon_m, max(path.remaining_m, STEP_M))
        run = self._guard.clearance(self._motion.course_m(length_m), pose, now_s)
        if not self._must_stop(run):
            self._back_out.driving(pose)
            return None
        self._stopped_at, self._stopped_twice = pose, _is_near(self._stopped_at, pose)
        self._note_hold(run, now_s)
        if self._handover.is_open and not run.distance_m and run.hazard != "moving_obstacle":
            # Each start gains a few centimetres before odometry shows it, which must not add up to a fall.
            if _is_near(self._cornered_at, pose):
                reason = f"Nav2 keeps steering at a hazard ({run.hazard}). Drive the robot clear of it by hand."
                self.ends_goal = Fault("nav2_cornered", reason)
            self._cornered_at = pose
        return run.hazard

    def _veto_of_path(self, path: TrackedPath, pose: Pose, now_s: float) -> Hazard | None:
        ahead_m = path.ahead(pose, self._limits.lookahead_m, self._guard.horizon_m)
        aside_rad = math.atan2(*ahead_m[0])
        if abs(aside_rad) < _ASIDE_RAD and not (self._stopped_twice and _is_near(self._stopped_at, pose)):
            target_m, run = self._clearest(ahead_m, pose, now_s)
            self._sidestep_m = pose.to_world(target_m) - pose.to_world(ahead_m[0])
        else:
            run = self._guard.clearance(resample(np.vstack([np.zeros(2), ahead_m]), STEP_M), pose, now_s)
        is_held = self._must_stop(run)
        wants_facing = abs(aside_rad) > (_FACING_RAD if is_held else _ASIDE_RAD)
        if wants_facing and self._may_face and (is_held or not self._handover.is_open):
            # That shows the sensor the path's ground, and keeps a controller from reversing onto the path.
            self._poses = poses_along(pose.position_m[None], pose.yaw_at(aside_rad))
            self._may_face, self._is_facing = False, True
            return self._guard.turn_clearance(-aside_rad, pose, now_s)[1]
        if not is_held or (self._radius_m and wants_facing and run.hazard == "unseen_ground"):
            return None  # a car sees to the side only by driving
        self._note_hold(run, now_s)
        if not (self._radius_m or self.is_backing_out):
            self._back_out.blocked(run, self._guard.costmap, pose, now_s)
        return run.hazard

    def _must_stop(self, run: FreeRun) -> bool:
        """Nav2 is told to slow down for a hazard. It is stopped if it has not, or when even a crawl is too fast."""
        top_mps = min(self._top_mps, self._lowered_mps)
        crawl_mps = min(self._settings.guard.crawl_speed_mps, top_mps)
        gentle_mps = _GENTLE * self._guard.speed_limit_mps(run)
        limit_mps = min(max(gentle_mps, crawl_mps), top_mps)
        self._server.limit_speed(limit_mps / self._limits.max_speed_mps)
        return self._guard.speed_limit_mps(run._replace(seen_m=math.inf)) < max(self._motion.speed_mps, crawl_mps)


def _is_near(then: Pose | None, pose: Pose) -> bool:
    return then is not None and then.distance_to(pose.position_m) < _SAME_SPOT_M
