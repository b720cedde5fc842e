"""The one place where arrival is decided, for every mode and policy."""

import math
from typing import NamedTuple

from preact_nav_core.geometry import Image, Pose
from preact_nav_core.language import echo_step
from preact_nav_core.mapping.places import Places
from preact_nav_core.observation import Goal, Sighting
from preact_nav_core.planning.conditions import is_located
from preact_nav_core.planning.lead import Lead
from preact_nav_core.planning.progress import Progress
from preact_nav_core.planning.stall import Stall
from preact_nav_core.settings.navigation import HarnessSettings

_NEARING_M = 0.1  # in one decision; more than odometry jitters
_AT_THE_AIM_M = 0.4  # a shorter move is not worth driving
_AT_A_CORNER_M, _AT_A_JUNCTION_M = 1.2, 3.0  # to stop there, and to turn or go on
_AS_LIKELY, _MUCH_FARTHER = 0.1, 2.0
_MOVED_M = 0.9  # more than the robot backs out, or shuffles at an obstacle
_ABREAST_M, _ITS_HALF_WIDTH_M = 0.5, 0.6  # a thing that was seen from its end stands between it and the robot
_SURELY = 0.75  # a probability
_SAME_THING_M = 1.5
_SEEN_WELL_M = 3.5
_PATIENCE_DECISIONS = 3  # a robot that is held has yet to look for a way round


class Arrival(NamedTuple):
    arrived: bool
    score: float
    picture: Image | None = None  # of the place that was taken for the goal
    rival: Sighting | None = None  # another place that fits as well, or may, so that the goal is ambiguous
    place: Sighting | None = None  # that was taken for the goal


class GoalChecker:
    """For one goal. In each decision call `check_step` once the map is up to date, and then `check`."""

    def __init__(self, settings: HarnessSettings, goal: Goal, progress: Progress, lead: Lead | None = None) -> None:
        self._lead = lead or Lead()
        self._to_its_goal_m = math.inf  # at the last decision
        self._settings, self.goal, self._progress = settings, goal, progress
        self._last_pose: Pose | None = None
        self._here: Sighting | None = None  # the best place, if the robot is at it
        self._decisions_standing = 0
        self._rival: Sighting | None = None  # of a step before the last
        self._stall = Stall()
        # A recording cannot be driven up to a thing, and its goals are the places from which things are seen.
        self.stops_at_a_view = False
        self.has_given_way = False  # in the last decision, so that getting no nearer means nothing
        self._looked_at: set[int] = set()  # places that fit, and have been reached

    def check_step(self, pose: Pose, places: Places) -> tuple[float, float] | None:
        """The place at which a step before the last has been finished, if it has."""
        progress = self._progress
        if progress.is_last:
            return None
        if aim_m := progress.aim_m:
            return aim_m if self._is_at(aim_m, pose) else None

        best = next(iter(places.sightings), None)
        arrival = self._check_places(pose, places, None)
        if progress.step.do == "stop":
            arrival = self._compared(arrival, places)
        is_done, self._rival = arrival.arrived, arrival.rival
        if best and progress.step.do == "pass" and best.probability >= self._settings.stop_threshold:
            is_done = is_done or self._is_passing(best, pose)
            if is_done and progress.ends_by_its_thing:
                self._rival = next(iter(self._rivals_of(best, places)), None)
                is_done = self._rival is None
        return best.position_m if best and is_done else None

    def check(self, pose: Pose, places: Places, policy_score: float | None) -> Arrival:
        """Without a score from the policy, the robot has arrived when it reaches the most probable place."""
        if position_m := self.goal.exact_position_m:
            arrived = pose.distance_to(position_m) <= self._settings.goal_radius_m
            return Arrival(arrived, float(arrived))
        arrival = self._check_words(pose, places, policy_score)
        if policy_score is not None and self._settings.mode == "grounded" and self.is_elsewhere(pose, places):
            arrival = arrival._replace(arrived=False)
        return self._as_led(arrival, pose, places)

    def is_elsewhere(self, pose: Pose, places: Places) -> bool:
        """Whether the map knows that a policy stops too soon."""
        if self._here and self._here.probability >= self._settings.stop_threshold:
            return False
        if not places.may_lie_at((pose.x_m, pose.y_m), places.hint_m):
            return True
        best = next(iter(places.sightings), None)
        if best is None or not best.is_sure or best.probability < _SURELY:
            return False
        return pose.distance_to(best.position_m) > self._settings.view_m

    def _as_led(self, arrival: Arrival, pose: Pose, places: Places) -> Arrival:
        """A leading VLM that is believed says when the order is done, unless the map contradicts it."""
        lead = self._lead
        if lead.goal_m:
            self._judge_its_goal(lead.goal_m, places)
        if goal_m := lead.goal_m:
            left_m, before_m = pose.distance_to(goal_m), self._to_its_goal_m
            self._to_its_goal_m = left_m
            is_as_near_as_it_gets = before_m - _NEARING_M <= left_m <= self._settings.near_enough_m - _SAME_THING_M / 2
            if left_m <= self._settings.arrival_m or (is_as_near_as_it_gets and not self.has_given_way):
                if lead.vouches_for_goal:
                    return arrival if arrival.arrived else Arrival(True, _SURELY)
                lead.wait_at_goal(pose)
        return Arrival(False, arrival.score) if self._is_led_on(pose) else arrival

    def _is_led_on(self, pose: Pose) -> bool:
        """A distance or a corner that has been measured needs no second opinion."""
        goal_m = self._lead.goal_m
        is_at_its_goal = goal_m and pose.distance_to(goal_m) <= self._settings.near_enough_m
        return self._lead.has_more_to_say and not (is_at_its_goal or self._progress.is_done)

    def _judge_its_goal(self, goal_m: tuple[float, float], places: Places) -> None:
        lead, progress, verdicts = self._lead, self._progress, places.verdicts
        there = [each for each in places.unjudged if math.dist(each.position_m, goal_m) < _SAME_THING_M]
        alike = [each for each in there if each.probability >= self._settings.stop_threshold and not each.guessed]
        if stop := progress.earlier_stop:
            lead.refuse_goal(f"By the robot's map, this is still to be done first: {echo_step(stop)}.")
        elif not places.may_lie_at(goal_m, self.goal.position_m):
            lead.refuse_goal("That place is too far from the goal's rough position.")
        elif progress.is_last and any(verdicts[each.id] for each in alike):
            lead.confirm_goal()
        elif progress.is_last and any(verdicts[each.id] is False for each in alike):
            lead.refuse_goal("By the robot's map, that place does not stand where the order says.")

    def _check_words(self, pose: Pose, places: Places, policy_score: float | None) -> Arrival:
        if policy_score is None and self._progress.is_done:
            return Arrival(True, 1.0)
        if not self._progress.is_last:
            score = policy_score or 0.0  # a policy with a stop of its own has read the whole sentence
            return Arrival(
                score >= self._settings.stop_threshold, score, rival=self._rival if policy_score is None else None
            )
        arrival = self._check_places(pose, places, policy_score)
        return arrival if policy_score is not None else self._compared(arrival, places)

    def _is_at(self, aim_m: tuple[float, float], pose: Pose) -> bool:
        left_m, is_behind = pose.distance_to(aim_m), pose.to_local(aim_m)[1] < 0
        if self._progress.seeks_junction:
            return left_m <= (_AT_A_CORNER_M if self._progress.step.do == "go" else _AT_A_JUNCTION_M)
        return left_m <= (self._settings.goal_radius_m if is_behind else _AT_THE_AIM_M)

    def _is_passing(self, place: Sighting, pose: Pose) -> bool:
        """A landmark may be passed on the other side of the road."""
        course, near_m = self._progress.course, self._settings.next_to_m
        if place.unverified or not is_located(place):
            return False
        if course and course.borders(place.position_m) and course.is_across(place.position_m):
            return course.along_m(place.position_m) < near_m
        return not place.guessed and pose.distance_to(place.position_m) < near_m

    def _compared(self, arrival: Arrival, places: Places) -> Arrival:
        """Of two places that fit alike, neither is the goal. The robot goes to both before it says so."""
        here = self._here
        if not (arrival.arrived and here):
            waiting = [each for each in places.sightings if each.id in self._looked_at]
            if not any(self._rivals_of(each, places) for each in waiting):
                places.defer(())
            return arrival
        if unread := self._progress.unread_fronts(here):
            return Arrival(False, 0.0, rival=unread[0])
        rivals = self._rivals_of(here, places)
        if not rivals:
            return arrival
        self._looked_at.add(here.id)
        places.defer(self._looked_at)
        return Arrival(False, 0.0, rival=next((each for each in rivals if each.id in self._looked_at), None))

    def _rivals_of(self, place: Sighting, places: Places) -> list[Sighting]:
        """People mean the nearer of two, if the other is much farther off."""
        thing, start = self._progress.step.thing, self._progress.start
        if thing is None or start is None or thing.is_any or thing.ordinal:
            return []
        own, verdicts = next(each for each in places.unjudged if each.id == place.id), places.verdicts
        farthest_m = _MUCH_FARTHER * start.distance_to(own.position_m)
        least = max(own.probability - _AS_LIKELY, self._settings.stop_threshold)
        return [
            each
            for each in places.unjudged
            if verdicts[each.id] and not each.guessed and each.probability >= least
            if math.dist(each.position_m, own.position_m) > self._settings.near_enough_m
            if start.distance_to(each.position_m) < farthest_m and not places.is_remembered(each)
        ]

    def _check_places(self, pose: Pose, places: Places, policy_score: float | None) -> Arrival:
        sightings = places.sightings
        has_moved = self._last_pose is None or self._last_pose.distance_to(pose.position_m) > _MOVED_M
        self._decisions_standing = 0 if has_moved else self._decisions_standing + (not self.has_given_way)
        reached = [each for each in sightings if self._has_reached(each, pose)]
        self._last_pose = pose
        for sighting in () if self._is_led_on(pose) else sightings:  # it may yet be the goal, if the VLM falls silent
            if sighting in reached or _awaits_its_neighbour(sighting, pose, places):
                places.discount(sighting)  # if it does not end the trip, it must stop attracting the robot

        best = sightings[0] if sightings else None
        is_stalled = self._stall.count(pose) > self._settings.max_holds / 2 + 1
        if best and best.guessed and is_stalled:
            places.discount(best)  # nor must a mere direction in which the robot cannot go
        at_best = best if best in reached and best.is_sure else None
        if self.stops_at_a_view and best and is_located(best) and not best.unverified:
            at_best = best if pose.distance_to(best.position_m) <= self._settings.view_m else at_best
        score, self._here = policy_score, at_best
        if score is None:
            score = at_best.probability if at_best else 0.0

        picture = places.picture_of(at_best) if at_best else None
        # A VLM's word on the place outranks the score.
        if at_best and at_best.confirmed:
            return Arrival(True, score, picture, place=at_best)
        if policy_score is not None and reached and all(each.rejected for each in reached):
            return Arrival(False, score)
        return Arrival(score >= self._settings.stop_threshold, score, picture, place=at_best)

    def _has_reached(self, sighting: Sighting, pose: Pose) -> bool:
        left_m = pose.distance_to(sighting.position_m)
        course = self._progress.course
        is_abreast = course is not None and abs(course.along_m(sighting.position_m)) < _ABREAST_M
        if left_m <= self._settings.arrival_m + _ITS_HALF_WIDTH_M * is_abreast:
            return True
        error_m = math.sqrt(sighting.variance_m2) if sighting.is_sure else 0.0  # the rest cannot end a trip
        if self._last_pose is None or left_m + error_m > self._settings.near_enough_m:
            return False
        if self.has_given_way or 0 < self._decisions_standing < _PATIENCE_DECISIONS:
            return False
        return self._last_pose.distance_to(sighting.position_m) - left_m <= _NEARING_M


def _awaits_its_neighbour(sighting: Sighting, pose: Pose, places: Places) -> bool:
    """It has been seen well, and only its conditions are open. From closer still, less is in view."""
    is_undecided = places.verdicts[sighting.id] is None and not sighting.guessed
    return is_undecided and pose.distance_to(sighting.position_m) < _SEEN_WELL_M
