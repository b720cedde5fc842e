"""Joins detections from frame to frame into places that may be the goal."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from preact_nav_core.geometry import Floats, Image, Pose
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m
from preact_nav_core.mapping.fixes import Fix
from preact_nav_core.mapping.tracks import Track
from preact_nav_core.observation import Sighting
from preact_nav_core.perception.lettering import ANOTHER_NUMBER
from preact_nav_core.perception.measurement import Detection, Revisit
from preact_nav_core.settings.navigation import PerceptionSettings

# By trial on development towns. Log odds:
_WORTH_KEEPING = -3.0
_WORTH_REVISITING = -2.0
_OFF_THE_HINT_PER_M, _MOST_OFF_THE_HINT = 0.7, 10.0

_SETTLED_M2, _ON_A_WALL_M = 2.5, 0.6
_NEARLY_THERE_M = 15.0
_MOST_KEPT = 32


class Places:
    """`hint_m` is the goal's rough position, if it has one."""

    def __init__(
        self, settings: PerceptionSettings, hint_m: tuple[float, float] | None = None, ids: Iterator[int] | None = None
    ) -> None:
        self._settings, self.hint_m = settings, hint_m
        self._ids = ids or itertools.count()
        self._places: list[Track] = []

    @property
    def sightings(self) -> tuple[Sighting, ...]:
        """The most probable first."""
        return tuple(sorted((place.sighting for place in self._places), key=lambda each: -each.probability))

    @property
    def unjudged(self) -> tuple[Sighting, ...]:
        """By their looks alone."""
        return tuple(place.unjudged for place in self._places)

    def judge(self, fits: Callable[[Sighting, Floats], bool | None]) -> None:
        """`fits` is given each place, and the point from which it was first seen."""
        for place in self._places:
            place.fits = fits(place.unjudged, place.first_seen_from_m)

    @property
    def verdicts(self) -> dict[int, bool | None]:
        """Of the last `judge`, by id."""
        return {place.id: place.fits for place in self._places}

    def update(self, detections: Iterable[Detection], pose: Pose, stamp_s: float) -> None:
        for detection in detections:
            self._add(detection, pose, stamp_s)
        self._places.sort(key=lambda place: -place.log_odds)
        del self._places[_MOST_KEPT:]
        self._merge()

    def recall(self, views: Iterable[tuple[Iterable[Detection], Pose, float]]) -> None:
        """Takes the detections, pose and stamp of earlier views, and keeps the places that they make likely."""
        earlier = Places(self._settings, self.hint_m, self._ids)
        for view in views:
            earlier.update(*view)
        for place in earlier._places:
            is_known = any(self._explains(each, place.fix, place.log_odds) for each in self._places)
            if place.log_odds > 0 and not is_known:
                place.become_a_memory()
                self._places.append(place)

    def settle(self, space: FreeSpace) -> None:
        """A high sign leaves the view before depth reaches it. The wall that is then found under it gives its range."""
        around_m = cell_centres_m(2 * round(_ON_A_WALL_M / CELL_M) + 1)
        for place in self._places:
            if not (place.readings and place.fix.source == "guess" and place.fix.variance_m2 < _SETTLED_M2):
                continue
            cells = space.at(space.pose.to_local(place.fix.position_m) + around_m)
            is_in_the_road = (cells == Cell.DROP).any()  # and so it is a parked car that stands there
            if (cells == Cell.BLOCKED).sum() * CELL_M >= 2 * _ON_A_WALL_M and not is_in_the_road:
                place.fix = replace(place.fix, source="depth")

    @property
    def guessed_buildings(self) -> list[Track]:
        return [each for each in self._places if each.is_wide and each.fix.source == "guess" and each.log_odds > 0]

    def defer(self, ids: Iterable[int]) -> None:
        """These places, and no others, wait while the robot looks at another."""
        waiting = set(ids)
        for place in self._places:
            place.deferred = place.id in waiting

    def is_remembered(self, sighting: Sighting) -> bool:
        """Whether it is known from before, and is still to be visited."""
        place = self._place_of(sighting)
        return place.remembered and place.log_odds > 0 and not (place.was_reached or place.is_ruled_out)

    def is_due_a_look(self, sighting: Sighting, pose: Pose) -> bool:
        return not self._place_of(sighting).was_reached and pose.distance_to(sighting.position_m) < _NEARLY_THERE_M

    def best_view_of(self, sighting: Sighting) -> Detection | None:
        return self._place_of(sighting).best_view

    def those_of(self, sighting: Sighting, detections: Iterable[Detection], pose: Pose) -> list[Detection]:
        """The detections that show this place."""
        place = self._place_of(sighting)
        return [each for each in detections if self._explains(place, _fix_of(each, pose), each.log_odds)]

    def picture_of(self, sighting: Sighting) -> Image | None:
        view = self.best_view_of(sighting)
        return view.picture if view else None

    def revisit(self, pose: Pose) -> Revisit | None:
        """The best place, if it is worth another look."""
        best = next((place for place in self._places if not place.is_ruled_out), None)
        if best is None or best.log_odds <= _WORTH_REVISITING:
            return None
        fix, guessed = best.fix, best.fix.source == "guess"
        nearest_m = pose.distance_to(fix.position_m)
        if guessed:
            nearest_m -= 2 * math.sqrt(fix.variance_m2)
        return Revisit(np.append(pose.to_local(fix.position_m), fix.height_m), nearest_m, guessed)

    def is_near_hint(self, pose: Pose) -> bool:
        """Whether the thing may be in sight from here. Without a rough position, it always may."""
        return self.hint_m is None or pose.distance_to(self.hint_m) < self._settings.rough_position_m

    def may_lie_at(self, place_m: tuple[float, float], hint_m: tuple[float, float] | None) -> bool:
        """Whether a thing with this rough position, if any, could be there."""
        return hint_m is None or math.dist(place_m, hint_m) < self._hint_slack_m

    def label(self, sighting: Sighting, *, is_goal: bool) -> None:
        self._place_of(sighting).label = is_goal

    def discount(self, sighting: Sighting) -> None:
        """It was reached. One that is unverified keeps its odds, as its neighbour may yet be seen."""
        place = self._place_of(sighting)
        place.was_reached = True
        if place.fits and not place.deferred:
            place.doubt()

    def clear(self) -> None:
        self._places.clear()

    def _place_of(self, sighting: Sighting) -> Track:
        return next(place for place in self._places if place.id == sighting.id)

    def _add(self, detection: Detection, pose: Pose, stamp_s: float) -> None:
        fix = _fix_of(detection, pose)
        place = next((each for each in self._places if self._explains(each, fix, detection.log_odds)), None)
        if place is None and (detection.log_odds > _WORTH_KEEPING or detection.log_odds == ANOTHER_NUMBER):
            place = Track(next(self._ids), fix, pose.position_m, is_wide=detection.is_wide)
            self._places.append(place)
        # What is seen past a measured place may be something else, and must not vouch for it.
        if place is None or (place.fix.source == "depth" and fix.source != "depth"):
            return
        place.add(detection, fix, stamp_s)
        place.prior = self._prior(place.fix)

    def _explains(self, place: Track, fix: Fix, log_odds: float) -> bool:
        both_match = log_odds > 0 and place.log_odds > 0
        within_m = self._one_place_m(place) if both_match else self._settings.same_place_m
        is_near = math.dist(fix.position_m, place.fix.position_m) < within_m
        match place.fix.source, fix.source:
            case "depth", "depth":
                return is_near and not self._would_take_in_its_neighbour(place, fix.position_m)
            case "depth", _:
                return both_match and fix.may_be_at(place.fix.position_m)
            case _, "depth":
                return is_near or place.fix.may_be_at(fix.position_m)
            case _:
                return is_near or fix.is_in_line_with(place.fix.position_m)

    def _merge(self) -> None:
        """One thing can become two places: the ends of a shop front, or a guess and its later measurement."""
        matching = [place for place in self._places if place.log_odds > 0 and place.label is not False]
        for better, worse in itertools.combinations(matching, 2):
            if better not in self._places or worse not in self._places:
                continue
            is_near = math.dist(better.fix.position_m, worse.fix.position_m) < self._one_place_m(better)
            if better.guessed == worse.guessed:
                if is_near and not self._would_take_in_its_neighbour(better, *worse.ends_m):
                    better.absorb(worse)
                    self._places.remove(worse)
            else:
                guess, measured = (better, worse) if better.guessed else (worse, better)
                if is_near or guess.fix.may_be_at(measured.fix.position_m):
                    self._places.remove(guess)

    def _would_take_in_its_neighbour(self, place: Track, *points_m: Floats) -> bool:
        """A place moves with each sign, and so could creep along a row of like shops."""
        is_apart = all(math.dist(each_m, place.fix.position_m) > self._settings.same_place_m for each_m in points_m)
        return is_apart and place.width_m(*points_m) > self._settings.widest_place_m

    def _one_place_m(self, place: Track) -> float:
        return self._settings.widest_place_m if place.is_wide else self._settings.same_place_m

    @property
    def _hint_slack_m(self) -> float:
        return self._settings.rough_position_m + self._settings.same_place_m

    def _prior(self, fix: Fix) -> float:
        """Against anything that is farther from the goal's rough position than that can be wrong."""
        if self.hint_m is None:
            return 0.0
        slack_m = self._hint_slack_m
        if fix.source == "guess":
            slack_m += 2 * math.sqrt(fix.variance_m2)
        beyond_m = max(math.dist(fix.position_m, self.hint_m) - slack_m, 0.0)
        return -min(_OFF_THE_HINT_PER_M * beyond_m, _MOST_OFF_THE_HINT)


def _fix_of(detection: Detection, pose: Pose) -> Fix:
    position_m = pose.to_world(detection.local_m)
    return Fix(position_m, detection.height_m, detection.range_variance_m2, detection.range_source, pose.position_m)
