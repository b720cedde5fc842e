"""Whether a place stands where a thing is said to. None means that the map cannot tell yet."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import product

import numpy as np

from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.language import Relation, Thing
from preact_nav_core.language.steps import RelationKind
from preact_nav_core.mapping import Map
from preact_nav_core.mapping.places import Places
from preact_nav_core.observation import Sighting
from preact_nav_core.perception.appearance import appearance_of
from preact_nav_core.perception.measurement import LOCATED_M2
from preact_nav_core.perception.trades import ANY_FRONT, ANY_TRADE
from preact_nav_core.planning.course import Course
from preact_nav_core.planning.street import is_across, right_of_m, street_axis
from preact_nav_core.settings.navigation import HarnessSettings

_EITHER_SIDE_M = 0.5  # about the error of a place
_PLAINLY_ASIDE_M = 4.0  # for a place of which only the direction is known
_CLEARLY_NEARER_M = 2.0
_SAME_STREET = 0.5  # cosine
_PLACE_ERROR_M = 1.5  # a shop is placed by whichever of its signs was read
_ITS_OWN_SIGN_M = 4.5
_IN_LINE_M = 2.0
_STRIP_M = np.linspace([-3.0, 4.0], [3.0, 4.0], 31)  # (right, forward) of a neighbour
_NARROWEST_ROAD_M = 3.0
_COUNTED_FROM_M = 0.5
_IN_DOUBT = 0.7  # of `harness.stop_threshold`: with such a place before it, no count is sure


class Conditions:
    """For one decision. `start` is where the robot was when this step began, and `course` its street, if it has one."""

    def __init__(
        self, settings: HarnessSettings, thing: Thing, known: Map, pose: Pose, start: Pose, course: Course | None
    ) -> None:
        self._settings, self._thing, self._map = settings, thing, known
        self._pose, self._start, self._course = pose, start, course

    def are_met(self, place: Sighting, first_seen_from_m: Floats) -> bool | None:
        thing = self._thing
        course, place_m = self._course, place.position_m
        if (thing.ordinal or 1) > 1 and course and (not course.borders(place_m) or course.is_round_a_corner(place_m)):
            return False  # what stands in a side street is not counted
        if not (thing.side or thing.relations or thing.across_street is not None or named_exclusions(thing)):
            return True
        if place.guessed:
            return None if self._may_be_aside(thing, place) else False
        if place.probability < self._settings.stop_threshold / 4:
            return None
        return not self._is_a_neighbour(place) and all_of(self._each(thing, place, first_seen_from_m))

    def is_nth(self, ordinal: int) -> Callable[[Sighting, Floats], bool | None]:
        """A judge that counts, along the street, the likely places which have met their other conditions."""
        verdicts, line = self._map.places.verdicts, self._course.pose if self._course else self._start

        def ahead_m(place: Sighting) -> float:
            return float(line.to_local(place.position_m)[1] - line.to_local(self._start.position_m)[1])

        counted = [each for each in self._likely(self._map.places) if verdicts[each.id] is not False]
        counted = [each for each in counted if not each.guessed and ahead_m(each) > _COUNTED_FROM_M]
        in_doubt = [
            ahead_m(each)
            for each in self._map.places.unjudged
            if _IN_DOUBT < each.probability / self._settings.stop_threshold < 1
            if verdicts[each.id] is not False and not each.guessed
        ]

        def fits(place: Sighting, _: Floats) -> bool | None:
            if place.guessed:
                # It will be counted when the robot gets there. Only the nearest one is worth leaving the way for.
                return all_of([verdicts[place.id], None]) if ordinal == 1 else False
            if ahead_m(place) <= _COUNTED_FROM_M and ordinal == 1:
                return False if counted else verdicts[place.id]
            before = [verdicts[each.id] for each in counted if ahead_m(each) < ahead_m(place)]
            if place.probability < self._settings.stop_threshold and len(before) < ordinal:
                return all_of([verdicts[place.id], None])  # a closer look may add it to the count
            if ahead_m(place) <= _COUNTED_FROM_M or not before.count(True) < ordinal <= len(before) + 1:
                return False
            is_counted = ordinal == 1 or self._course is None or self._course.was_followed_to(place.position_m)
            is_counted &= not any(_COUNTED_FROM_M < each_m < ahead_m(place) for each_m in in_doubt)
            return all_of([verdicts[place.id], *before, is_counted or None])

        return fits

    def unread_fronts(self, place: Sighting) -> list[Sighting]:
        """The shops between the start and this place, on its side of the road, that may belong in its count."""
        if (course := self._course) is None or self._thing.is_any:
            return []
        explained = [*self._likely(self._map.places), *self._likely(self._map.places_of(ANY_TRADE))]
        first_m, last_m = course.along_m(self._start.position_m) + _COUNTED_FROM_M, course.along_m(place.position_m)
        return [
            front
            for front in self._likely(self._map.places_of(ANY_FRONT))
            if first_m < course.along_m(front.position_m) < last_m and not front.guessed
            if abs(course.right_m(front.position_m) - course.right_m(place.position_m)) < _IN_LINE_M
            if all(math.dist(front.position_m, each.position_m) > _ITS_OWN_SIGN_M for each in explained)
        ]

    def _may_be_aside(self, thing: Thing, guess: Sighting) -> bool:
        """A guess that is plainly on the other side is not worth crossing the road for."""
        if self._course is None or abs(right_m := self._course.right_m(guess.position_m)) < _PLAINLY_ASIDE_M:
            return True
        if thing.side and (right_m > 0) != (thing.side == "right"):
            return False
        return not (thing.across_street is False and self._course.is_across(guess.position_m))

    def _each(self, thing: Thing, place: Sighting, first_seen_from_m: Floats) -> Iterator[bool | None]:
        place_m = np.array(place.position_m)
        onward = self._onward(place_m)
        for relation in thing.relations:
            if thing.ordinal and relation.kind == "after" and not relation.negated:
                yield self._is_anywhere_after(relation.others[0], place_m, onward)
            else:
                yield self._relation_holds(relation, place, onward)
        for excluded in named_exclusions(thing):
            yield self._is_apart_from(excluded, place)
        if thing.side:
            yield self._is_to_the(thing.side, place_m, first_seen_from_m, onward)
        if thing.across_street is not None:
            across = self._are_across(onward, self._start.position_m, place_m)
            yield None if across is None else across == thing.across_street

    def _is_anywhere_after(self, other: Thing, place_m: Floats, onward: Floats | None) -> bool | None:
        """For "the second door after the bank", whose count begins there."""
        others_m = self._likely_m(other)
        if onward is None or not others_m:
            return None
        return any(float((place_m - each_m) @ onward) > _ITS_OWN_SIGN_M for each_m in others_m)

    def _is_to_the(self, side: str, place_m: Floats, seen_from_m: Floats, onward: Floats | None) -> bool | None:
        if self._course and self._course.borders(place_m):
            right_m = self._course.right_m(place_m)
        elif onward is not None:
            right_m = right_of_m(onward, place_m - seen_from_m)
        else:
            return None
        return (right_m if side == "right" else -right_m) > -_EITHER_SIDE_M

    def _are_across(self, onward: Floats | None, first_m: Floats, second_m: Floats) -> bool | None:
        if self._course and self._course.kerb_m is not None and self._course.borders(first_m):
            is_apart = abs(self._course.right_m(first_m) - self._course.right_m(second_m)) > _NARROWEST_ROAD_M
            return is_apart and self._course.is_across(first_m) != self._course.is_across(second_m)
        return None if onward is None else is_across(self._space, onward, first_m, second_m)

    def _is_apart_from(self, excluded: Thing, place: Sighting) -> bool | None:
        """A sign can be missed, so a building is cleared of a name only when that has been found elsewhere."""
        gaps_m = [math.dist(each_m, place.position_m) for each_m in self._likely_m(excluded)]
        if gaps_m:
            return min(gaps_m) > _ITS_OWN_SIGN_M
        return None if place.is_wide else True

    def _relation_holds(self, relation: Relation, place: Sighting, onward: Floats | None) -> bool | None:
        """A neighbour that does not fit proves nothing: the one that was meant may not have been seen yet.

        For the same reason, a thing is "not next to" another only once that has been found elsewhere.
        """
        choices = list(product(*(self._likely_m(other, relation.kind) for other in relation.others)))
        fits = any(self._fits(relation, place, others_m, onward) for others_m in choices)
        if relation.negated:
            return not fits if choices or self._is_seen_far_off(relation.others[0], place) else None
        return True if fits else None

    def _is_seen_far_off(self, other: Thing, place: Sighting) -> bool:
        """Across a road it may never be located, but a rough range can be enough."""
        near_m = self._settings.next_to_m + _PLACE_ERROR_M
        likely = [] if other.is_junction else self._likely(self._map.places_of(appearance_of(other)))
        gaps_m = [math.dist(each.position_m, place.position_m) - 2 * math.sqrt(each.variance_m2) for each in likely]
        return min(gaps_m, default=0.0) > near_m

    def _fits(self, relation: Relation, place: Sighting, others_m: tuple[Floats, ...], onward: Floats | None) -> bool:
        place_m, other_m = np.array(place.position_m), others_m[0]
        near_m = self._settings.next_to_m + _PLACE_ERROR_M
        if relation.kind == "between":
            to_first_m, to_second_m = others_m[0] - place_m, others_m[1] - place_m
            is_near = max(math.hypot(*to_first_m), math.hypot(*to_second_m)) < 2 * near_m
            return is_near and float(to_first_m @ to_second_m) < 0

        across = self._are_across(onward, place_m, other_m)
        if relation.kind in ("next_to", "in_front_of"):
            is_beaten = not relation.negated and self._another_is_nearer(place_m, other_m)
            is_beaten |= not (relation.negated or place.is_wide) and self._another_may_be_nearer(place_m, other_m)
            is_near = math.dist(place_m, other_m) < near_m and not across and not is_beaten
            return is_near and (relation.side is None or self._side_of(other_m, place_m, onward) == relation.side)
        if onward is None:
            return False
        past_m = float((place_m - other_m) @ onward)
        if relation.kind == "opposite":
            return bool(across) and abs(past_m) < self._settings.next_to_m
        if relation.kind == "behind":
            return math.dist(place_m, other_m) < near_m and self._is_behind(place_m, other_m, onward)
        past_m = past_m if relation.kind == "after" else -past_m
        return 0 < past_m < 2 * self._settings.next_to_m and not self._another_lies_between(place, other_m, onward)

    def _is_behind(self, place_m: Floats, other_m: Floats, onward: Floats) -> bool:
        """As seen from the way: at the same point of the street, and farther from where the robot drives."""
        own_m, others_m = (right_of_m(onward, each_m - self._way_m) for each_m in (place_m, other_m))
        return abs(float((place_m - other_m) @ onward)) < _IN_LINE_M and own_m * others_m > others_m**2

    def _side_of(self, other_m: Floats, place_m: Floats, onward: Floats | None) -> str | None:
        """For someone on the way who faces the other thing."""
        if onward is None:
            return None
        is_farther_on = float((place_m - other_m) @ onward) > 0
        return "left" if is_farther_on == (right_of_m(onward, other_m - self._way_m) > 0) else "right"

    @property
    def _way_m(self) -> Floats:
        return (self._course.pose if self._course else self._pose).position_m

    def _another_is_nearer(self, place_m: Floats, other_m: Floats) -> bool:
        own_m = math.dist(place_m, other_m)
        return any(math.dist(each.position_m, other_m) < own_m - _CLEARLY_NEARER_M for each in self._rivals)

    def _another_may_be_nearer(self, place_m: Floats, other_m: Floats) -> bool:
        """An object that is a shop's width short of its neighbour will do only once the ground there is searched."""
        apart_m = math.dist(place_m, other_m)
        is_past_it = self._start.distance_to(other_m) < self._start.distance_to(place_m)
        if apart_m < self._settings.next_to_m / 2 or is_past_it:
            return False
        # A strip across the way, as the line through the two may run into a wall or the road.
        beyond = Pose(float(other_m[0]), float(other_m[1]), math.atan2(*(other_m - place_m)[::-1]))
        strip_m = beyond.to_world(_STRIP_M)
        return not self._map.costmap.searched(self._pose)[self._space.index(self._pose.to_local(strip_m))[:2]].any()

    def _another_lies_between(self, place: Sighting, other_m: Floats, onward: Floats) -> bool:
        own_m = float((place.position_m - other_m) @ onward)
        rivals = (each for each in self._rivals if each.id != place.id)
        return any(0 < float((each.position_m - other_m) @ onward) / own_m < 1 for each in rivals)

    @cached_property
    def _rivals(self) -> list[Sighting]:
        return [each for each in self._likely(self._map.places) if not (each.guessed or self._is_a_neighbour(each))]

    def _is_a_neighbour(self, place: Sighting) -> bool:
        """Rossi's is a shop, and is not "the shop next to Rossi's". But "the door of Rossi's" is a part of it."""
        for other in (other for relation in self._thing.relations for other in relation.others):
            is_its_sign = other.number or (other.name and place.is_wide)
            if is_its_sign and other.words not in self._thing.words:
                within_m = _ITS_OWN_SIGN_M if place.is_wide else _PLACE_ERROR_M
                if any(math.dist(each_m, place.position_m) < within_m for each_m in self._likely_m(other)):
                    return True
        return False

    def _likely(self, places: Places) -> list[Sighting]:
        return [each for each in places.unjudged if each.probability >= self._settings.stop_threshold]

    def _likely_m(self, thing: Thing, relation: RelationKind | None = None) -> list[Floats]:
        if thing.is_junction:
            return self._course.corners_m(near=relation != "after", far=relation != "before") if self._course else []
        likely = self._likely(self._map.places_of(appearance_of(thing)))
        return [np.array(each.position_m) for each in likely if is_located(each)]

    def _onward(self, place_m: Floats) -> Floats | None:
        """Along the street, as the robot faced when it was told. Round a corner, away from where that was."""
        if self._course and self._course.borders(place_m):
            return np.asarray(self._course.pose.axes[1])
        axis = street_axis(self._space, place_m)
        if axis is None:
            return None
        agreement = float(axis @ self._start.axes[1])
        if abs(agreement) < _SAME_STREET:
            agreement = float(axis @ (place_m - self._start.position_m))
        return axis if agreement >= 0 else -axis

    @cached_property
    def _space(self) -> FreeSpace:
        return self._map.costmap.seen_from(self._pose)


def is_located(place: Sighting) -> bool:
    """Well enough to be a landmark, if not to stop at."""
    return not place.guessed or place.variance_m2 < LOCATED_M2


def named_exclusions(thing: Thing) -> list[Thing]:
    """Those that only a sign tells from the thing itself."""
    return [each for each in thing.exclusions if (each.name or each.number) and not (thing.name or thing.number)]


def all_of(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    if False in given:
        return False
    return None if None in given else True
