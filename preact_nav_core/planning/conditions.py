"""Whether a place stands where a thing is said to. None means that the map cannot tell yet."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product

import numpy as np

from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.language import Relation, Thing
from preact_nav_core.mapping import Map
from preact_nav_core.mapping.places import Places
from preact_nav_core.observation import Sighting
from preact_nav_core.perception.appearance import appearance_of
from preact_nav_core.planning.street import is_across, right_of_m, street_axis
from preact_nav_core.settings.navigation import HarnessSettings

_EITHER_SIDE_M = 0.7  # about the error of a place
_CLEARLY_NEARER_M = 2.0
_SAME_STREET = 0.5  # cosine


class Conditions:
    """For one decision. `start` is where the robot was when this step began."""

    def __init__(self, settings: HarnessSettings, known: Map, pose: Pose, start: Pose) -> None:
        self._settings, self._map, self._pose, self._start = settings, known, pose, start

    def are_met(self, thing: Thing, place: Sighting, first_seen_from_m: Floats) -> bool | None:
        if not (thing.side or thing.relations or thing.across_street is not None):
            return True
        if place.guessed or place.probability < self._settings.stop_threshold / 4:
            return None
        return all_of(self._each(thing, np.array(place.position_m), first_seen_from_m))

    def _each(self, thing: Thing, place_m: Floats, first_seen_from_m: Floats) -> Iterator[bool | None]:
        onward = self._onward(place_m)
        for relation in thing.relations:
            yield self._relation_holds(relation, place_m, onward)
        if thing.side:
            sign = 1 if thing.side == "right" else -1
            yield None if onward is None else sign * right_of_m(onward, place_m - first_seen_from_m) > -_EITHER_SIDE_M
        if thing.across_street is not None:
            across = None if onward is None else is_across(self._space, onward, self._start.position_m, place_m)
            yield None if across is None else across == thing.across_street

    def _relation_holds(self, relation: Relation, place_m: Floats, onward: Floats | None) -> bool | None:
        """A neighbour that does not fit proves nothing: the one that was meant may not have been seen yet."""
        choices = (self._likely_m(self._map.places_of(appearance_of(other))) for other in relation.others)
        fits = any(self._fits(relation, place_m, others_m, onward) for others_m in product(*choices))
        return True if fits else None

    def _fits(self, relation: Relation, place_m: Floats, others_m: tuple[Floats, ...], onward: Floats | None) -> bool:
        near_m, other_m = self._settings.next_to_m, others_m[0]
        if relation.kind == "between":
            to_first_m, to_second_m = others_m[0] - place_m, others_m[1] - place_m
            is_near = max(math.hypot(*to_first_m), math.hypot(*to_second_m)) < 2 * near_m
            return is_near and float(to_first_m @ to_second_m) < 0
        if self._another_is_nearer(place_m, other_m) and relation.kind in ("next_to", "in_front_of"):
            return False

        across = None if onward is None else is_across(self._space, onward, place_m, other_m)
        if relation.kind in ("next_to", "in_front_of"):
            return math.dist(place_m, other_m) < near_m and not across
        if onward is None:
            return False
        past_m = float((place_m - other_m) @ onward)
        if relation.kind == "opposite":
            return bool(across) and abs(past_m) < near_m
        return 0 < (past_m if relation.kind == "after" else -past_m) < 2 * near_m

    def _another_is_nearer(self, place_m: Floats, other_m: Floats) -> bool:
        own_m = math.dist(place_m, other_m)
        return any(
            math.dist(each_m, other_m) < own_m - _CLEARLY_NEARER_M for each_m in self._likely_m(self._map.places)
        )

    def _likely_m(self, places: Places) -> list[Floats]:
        likely = (each for each in places.unjudged if each.probability >= self._settings.stop_threshold)
        return [np.array(each.position_m) for each in likely if not each.guessed]

    def _onward(self, place_m: Floats) -> Floats | None:
        """Along the street, as the robot faced when it was told. Round a corner, away from where that was."""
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


def all_of(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    if False in given:
        return False
    return None if None in given else True
