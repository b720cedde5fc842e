"""The one place where arrival is decided, for every mode and policy."""

from typing import NamedTuple

from preact_nav_core.geometry import Image, Pose
from preact_nav_core.mapping.places import Places
from preact_nav_core.observation import Goal, Sighting
from preact_nav_core.planning.progress import Progress
from preact_nav_core.settings.navigation import HarnessSettings

_NEARING_M = 0.1  # in one decision; more than odometry jitters
_AT_THE_AIM_M = 0.4  # a shorter move is not worth driving
_MOVED_M = 0.9  # more than the robot backs out, or shuffles at an obstacle
_PATIENCE_DECISIONS = 3  # a robot that is held has yet to look for a way round


class Arrival(NamedTuple):
    arrived: bool
    score: float
    picture: Image | None = None  # of the place that was taken for the goal


class GoalChecker:
    """For one goal. In each decision call `check_step` once the map is up to date, and then `check`."""

    def __init__(self, settings: HarnessSettings, goal: Goal, progress: Progress) -> None:
        self._settings, self._goal, self._progress = settings, goal, progress
        self._last_pose: Pose | None = None
        self._decisions_standing = 0

    def check_step(self, pose: Pose, places: Places) -> tuple[float, float] | None:
        """The place at which a step before the last has been finished, if it has."""
        progress = self._progress
        if progress.is_last:
            return None
        if aim_m := progress.aim_m:
            left_m, is_behind = pose.distance_to(aim_m), pose.to_local(aim_m)[1] < 0
            within_m = self._settings.goal_radius_m if is_behind else _AT_THE_AIM_M
            return aim_m if left_m <= within_m else None

        best = next(iter(places.sightings), None)
        is_done = self._check_places(pose, places, None).arrived
        if best and progress.step.do == "pass" and best.probability >= self._settings.stop_threshold:
            is_done = is_done or (_is_sure(best) and pose.distance_to(best.position_m) < self._settings.next_to_m)
        return best.position_m if best and is_done else None

    def check(self, pose: Pose, places: Places, policy_score: float | None) -> Arrival:
        """Without a score from the policy, the robot has arrived when it reaches the most probable place."""
        if position_m := self._goal.exact_position_m:
            arrived = pose.distance_to(position_m) <= self._settings.goal_radius_m
            return Arrival(arrived, float(arrived))
        if policy_score is None and self._progress.is_done:
            return Arrival(True, 1.0)
        if not self._progress.is_last:
            score = policy_score or 0.0  # a policy with a stop of its own has read the whole sentence
            return Arrival(score >= self._settings.stop_threshold, score)
        return self._check_places(pose, places, policy_score)

    def _check_places(self, pose: Pose, places: Places, policy_score: float | None) -> Arrival:
        sightings = places.sightings
        has_moved = self._last_pose is None or self._last_pose.distance_to(pose.position_m) > _MOVED_M
        self._decisions_standing = 0 if has_moved else self._decisions_standing + 1
        reached = [each for each in sightings if self._has_reached(each, pose)]
        self._last_pose = pose
        for sighting in reached:
            places.discount(sighting)  # if it does not end the trip, it must stop attracting the robot

        best = sightings[0] if sightings else None
        at_best = best if best in reached and _is_sure(best) else None
        score = policy_score
        if score is None:
            score = at_best.probability if at_best else 0.0

        picture = places.picture_of(at_best) if at_best else None
        # A VLM's word on the place outranks the score.
        if at_best and at_best.confirmed:
            return Arrival(True, score, picture)
        if policy_score is not None and reached and all(each.rejected for each in reached):
            return Arrival(False, score)
        return Arrival(score >= self._settings.stop_threshold, score, picture)

    def _has_reached(self, sighting: Sighting, pose: Pose) -> bool:
        left_m = pose.distance_to(sighting.position_m)
        if left_m <= self._settings.arrival_m:
            return True
        if self._last_pose is None or left_m > self._settings.near_enough_m:
            return False
        if 0 < self._decisions_standing < _PATIENCE_DECISIONS:
            return False
        return self._last_pose.distance_to(sighting.position_m) - left_m <= _NEARING_M


def _is_sure(sighting: Sighting) -> bool:
    return not (sighting.guessed or sighting.unverified)
