"""How far the robot has come through an Instruction, and what it looks for now."""

import math
from dataclasses import replace

import numpy as np

from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.language import Instruction, Step, Thing
from preact_nav_core.language.steps import Side
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Sighting
from preact_nav_core.perception.appearance import Appearance, appearance_of
from preact_nav_core.planning.conditions import Conditions, all_of, named_exclusions
from preact_nav_core.planning.course import Course
from preact_nav_core.planning.legs import Leg, legs_of
from preact_nav_core.settings.navigation import HarnessSettings

_SAME_PLACE_M = 3.0
_FAR_CORNER_M = 17.0  # from where one turns to the middle of the building on the junction's other side
_AT_THE_DISTANCE_M = 8.0  # a junction this near to where so many metres end is the one that was meant
_ABREAST_M = 0.5
_BESIDE_M = 1.5
_TURNING_M = 4.0


class Progress:
    """A goal without words is one step, with no thing.

    Words alone are about the street in which they were given. With `has_hint`, the last step may lie in any.
    """

    def __init__(self, settings: HarnessSettings, instruction: Instruction | None, *, has_hint: bool = False) -> None:
        self._settings, self._has_hint = settings, has_hint
        self._legs = legs_of(instruction) if instruction else [Leg(Step("stop"))]
        self._index = 0
        self._course: Course | None = None
        self._start: Pose | None = None  # where this leg began
        self._from_m: Floats | None = None  # the place at which the leg before ended, unless that was a stop
        self._conditions: Conditions | None = None  # of the last decision
        self._visited: list[tuple[Appearance | None, Floats]] = []

    @property
    def step(self) -> Step:
        return self._leg.step

    @property
    def step_index(self) -> int:
        return self._leg.step_index

    @property
    def is_last(self) -> bool:
        return self._index == len(self._legs) - 1

    @property
    def is_done(self) -> bool:
        """The steps before a bare "stop" have brought the robot to the place."""
        return self.is_last and self._index > 0 and self.step.thing is None

    @property
    def earlier_stop(self) -> Step | None:
        """One that is still to be made before the last."""
        return next((leg.step for leg in self._legs[self._index : -1] if leg.step.do == "stop"), None)

    @property
    def seeks_junction(self) -> bool:
        return self._leg.seeks_junction

    @property
    def ends_by_its_thing(self) -> bool:
        """So it matters which of two like things that is."""
        return self.step.do == "stop" or (not self.is_last and bool(self._legs[self._index + 1].step.offset_m))

    @property
    def junctions_met(self) -> int:
        return len(self._course.junctions_m) if self._course else 0

    @property
    def start(self) -> Pose | None:
        return self._start

    @property
    def course(self) -> Course | None:
        return None if self._has_hint and self.is_last else self._course

    @property
    def wanted(self) -> Appearance | None:
        return appearance_of(self._thing) if self._thing else None

    @property
    def others(self) -> tuple[Appearance, ...]:
        """Its thing's neighbours and namesakes, and the next step's thing, which may lie on the way."""
        things: list[Thing] = []
        if thing := self._thing:
            things += [*(other for relation in thing.relations for other in relation.others), *named_exclusions(thing)]
        if not (self.is_last or self.seeks_junction) and (coming := self._legs[self._index + 1].step.thing):
            things.append(coming)
        return tuple(dict.fromkeys(appearance_of(each) for each in things if not each.is_junction))

    @property
    def may_lie_anywhere(self) -> bool:
        """Words such as "next", "on the left" and "past" are about the way ahead, not about what was seen before."""
        thing = self.step.thing
        if any(leg.step.do != "stop" or leg.step.turn_round_first for leg in self._legs[: self._index + 1]):
            return False
        if thing is None:
            return True
        is_in_order = any(relation.kind in ("before", "after", "behind") for relation in thing.relations)
        return not (thing.side or thing.ordinal or thing.across_street is not None or is_in_order)

    @property
    def tells_of_far_side(self) -> bool:
        thing, kerb_m = self._thing, self._course and self._course.kerb_m
        if thing is None or not kerb_m:
            return False
        is_opposite = any(relation.kind == "opposite" for relation in thing.relations)
        return bool(thing.across_street) or is_opposite or thing.side == ("right" if kerb_m > 0 else "left")

    @property
    def counts(self) -> bool:
        return bool(self._thing and self._thing.ordinal)

    @property
    def aim_m(self) -> tuple[float, float] | None:
        """Where this leg ends, if that is a point and has been found."""
        if self._start is None or self._course is None:
            return None
        step, course = self.step, self._course
        if self.seeks_junction:
            point_m = self._junction_m(course)
        elif self._leg.is_by_the_last and step.offset_m and self._from_m is not None:
            right_m, along_m = course.pose.to_local(self._from_m).tolist()
            along_m += step.offset_m if step.where == "after" else -step.offset_m
            point_m = course.pose.to_world([math.copysign(max(abs(right_m) - _BESIDE_M, 0), right_m), along_m])
        else:
            point_m = self._start.to_world([0.0, step.distance_m]) if step.distance_m else None
        return None if point_m is None else (float(point_m[0]), float(point_m[1]))

    def turn_due(self, pose: Pose) -> Side | None:
        """A turn's leg ends at the corner, a little before the robot has made it."""
        before = self._legs[self._index - 1].step if self._index else None
        if before and before.do == "turn" and self._start and self._start.distance_to(pose.position_m) < _TURNING_M:
            return before.side
        return self.step.side if self.step.do == "turn" else None

    def update(self, pose: Pose, known: Map) -> None:
        """Call it for each decision, once the map is up to date."""
        if self._course is None:
            self._course = Course(pose)
            self._begin_leg(pose)
        if self.course:
            self.course.update(known.costmap.seen_from(pose, Course.VIEW_M))
        self.judge_places(pose, known)

    def judge_places(self, pose: Pose, known: Map) -> None:
        if (thing := self._thing) is None:
            return
        assert self._start
        conditions = self._conditions = Conditions(self._settings, thing, known, pose, self._start, self.course)

        def fits(place: Sighting, first_seen_from_m: Floats) -> bool | None:
            return all_of([self._is_in_order(place), conditions.are_met(place, first_seen_from_m)])

        known.places.judge(fits)
        if thing.ordinal:
            known.places.judge(conditions.is_nth(thing.ordinal))

    def unread_fronts(self, place: Sighting) -> list[Sighting]:
        return self._conditions.unread_fronts(place) if self._conditions else []

    def advance(self, pose: Pose, place_m: tuple[float, float]) -> None:
        """The leg was finished at this place."""
        assert self._course
        step, point_m = self.step, np.array(place_m)
        self._visited.append((self.wanted, point_m))
        self._from_m = None if step.do == "stop" else point_m
        if step.do == "turn" and step.side:
            self._course = self._course.turned(point_m, step.side)
            pose = self._course.pose
        elif self.seeks_junction:
            self._course.leave(point_m)
        elif step.do == "stop":
            self._course = self._course.moved_to(pose)
        if step.do == "pass":  # it is done on sight, and distances and counts begin where the thing is passed
            pose = self._course.pose.moved([0.0, self._course.along_m(point_m)])
        self._index += 1
        self._begin_leg(replace(pose, yaw_rad=self._course.pose.yaw_rad))

    @property
    def _leg(self) -> Leg:
        return self._legs[self._index]

    @property
    def _thing(self) -> Thing | None:
        return None if self.seeks_junction else self.step.thing

    def _begin_leg(self, pose: Pose) -> None:
        assert self._course
        if self.step.turn_round_first:
            self._course, self._from_m = self._course.reversed(), pose.position_m
            pose = replace(pose, yaw_rad=self._course.pose.yaw_rad)
        self._start = pose

    def _junction_m(self, course: Course) -> Floats | None:
        assert self._start
        step, from_m = self.step, self._start.position_m if self._from_m is None else self._from_m
        past_m = [course.along_m(each_m) - course.along_m(from_m) for each_m in course.junctions_m]
        if step.thing is None and self._index and self._legs[self._index - 1].step.distance_m:
            near = [index for index, each_m in enumerate(past_m) if abs(each_m) < _AT_THE_DISTANCE_M]
            if near or self._legs[self._index + 1].step.distance_m:  # between two distances, it may be on the spot
                return course.junctions_m[near[0]] if near else from_m
        if step.do == "turn" and step.where == "before":
            before_m = [each_m for each_m, by_m in zip(course.junctions_m, past_m, strict=True) if by_m < 0]
            return before_m[-1] if before_m else None

        may_lie_before = self._leg.is_by_the_last and step.where != "after"
        least_m = -_FAR_CORNER_M if may_lie_before else -_SAME_PLACE_M
        ahead_m = [each_m for each_m, by_m in zip(course.junctions_m, past_m, strict=True) if by_m > least_m]
        count = (step.thing and step.thing.ordinal) or 1
        return ahead_m[count - 1] if len(ahead_m) >= count else None

    def _is_in_order(self, place: Sighting) -> bool:
        """It is none that an earlier step was about, and lies beyond what was passed, in the street that was taken."""
        for appearance, visited_m in self._visited:
            if appearance == self.wanted and math.dist(visited_m, place.position_m) < _SAME_PLACE_M:
                return False
        if self._from_m is None or self._course is None:
            return True
        is_strict = self.step.turn_round_first or self._legs[self._index - 1].step.do == "pass"
        past_m = self._course.along_m(place.position_m) - self._course.along_m(self._from_m)
        return past_m > -(_ABREAST_M if is_strict else _SAME_PLACE_M) and self._course.leads_to(place.position_m)
