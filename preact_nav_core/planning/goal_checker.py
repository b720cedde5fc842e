"""The one place where arrival is decided, for every mode and policy."""

from typing import NamedTuple

from preact_nav_core.geometry import Pose
from preact_nav_core.mapping.places import Places
from preact_nav_core.observation import Goal, Sighting
from preact_nav_core.settings.navigation import HarnessSettings

_NEARING_M = 0.1  # in one decision; more than odometry jitters
_MOVED_M = 0.9  # more than the robot backs out, or shuffles at an obstacle
_PATIENCE_DECISIONS = 3  # a robot that is held has yet to look for a way round


class Arrival(NamedTuple):
    arrived: bool
    score: float


class GoalChecker:
    """Call `check` once for each decision of one goal."""

    def __init__(self, settings: HarnessSettings, goal: Goal) -> None:
        self._settings, self._goal = settings, goal
        self._last_pose: Pose | None = None
        self._decisions_standing = 0

    def check(self, pose: Pose, places: Places, policy_score: float | None) -> Arrival:
        """Without a score from the policy, the robot has arrived when it reaches the most probable place."""
        if position_m := self._goal.exact_position_m:
            arrived = pose.distance_to(position_m) <= self._settings.goal_radius_m
            return Arrival(arrived, float(arrived))

        sightings = places.sightings
        has_moved = self._last_pose is None or self._last_pose.distance_to(pose.position_m) > _MOVED_M
        self._decisions_standing = 0 if has_moved else self._decisions_standing + 1
        reached = [each for each in sightings if self._has_reached(each, pose)]
        self._last_pose = pose
        for sighting in reached:
            places.discount(sighting)  # if it does not end the trip, it must stop attracting the robot

        best = sightings[0] if sightings else None
        at_best = best if best in reached and not best.guessed else None
        score = policy_score
        if score is None:
            score = at_best.probability if at_best else 0.0

        # A VLM's word on the place outranks the score.
        if at_best and at_best.confirmed:
            return Arrival(True, score)
        if policy_score is not None and reached and all(each.rejected for each in reached):
            return Arrival(False, score)
        return Arrival(score >= self._settings.stop_threshold, score)

    def _has_reached(self, sighting: Sighting, pose: Pose) -> bool:
        left_m = pose.distance_to(sighting.position_m)
        if left_m <= self._settings.arrival_m:
            return True
        if self._last_pose is None or left_m > self._settings.near_enough_m:
            return False
        if 0 < self._decisions_standing < _PATIENCE_DECISIONS:
            return False
        return self._last_pose.distance_to(sighting.position_m) - left_m <= _NEARING_M
