"""Joins detections from frame to frame into places that may be the goal."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from preact_nav_core.geometry import Floats, Image, Pose
from preact_nav_core.observation import Sighting
from preact_nav_core.perception.measurement import Detection, RangeSource, Revisit
from preact_nav_core.settings.navigation import PerceptionSettings

# By trial on development towns. Probabilities between these are in doubt, and a VLM's word can settle them.
DOUBTFUL = (0.15, 0.75)
# Shares of a probability:
_UNVERIFIED = 0.6  # enough to go and look, and less than for a place that is known to fit
_VISITED_IN_VAIN = 0.05
_REMEMBERED = 0.75  # so that one in view is preferred
# Log odds:
_DOUBT, _DOUBT_WEIGHT = -2.0, 0.15  # where a place starts
_WORTH_KEEPING = -3.0
_WORTH_REVISITING = -2.0
_MAY_MATCH = -1.0  # a poorer detection is of something else, so it must not move the place
_STRONGEST = 5.0
_OFF_THE_HINT_PER_M, _MOST_OFF_THE_HINT = 0.7, 10.0
# Weights of views:
_BEST_VIEW_M = (3.0, 7.0)  # nearer, only a part is in view; farther, it is too small
_GOOD_VIEW_BONUS = 0.15  # a poor view of the goal is likelier than a good view of something else
_GUESSES_WEIGHT = 0.3  # the most that all earlier views count, once depth has found the place
_MEMORIES_WEIGHT = 1.0  # and those from before the step began
_AGEING_WITHOUT_DEPTH = 5.0  # whatever stands in front of a thing makes it seem near, so older views count for little
_SAME_BEARING_RAD = math.radians(8)
_MOST_KEPT = 32


@dataclass(frozen=True, eq=False)
class _Fix:
    """Where a thing is, in the odometry frame."""

    position_m: Floats
    height_m: float
    variance_m2: float  # along the line of sight
    source: RangeSource
    seen_from_m: Floats

    @property
    def nearest_m(self) -> float:
        """From where it was seen, it can hardly be nearer than this."""
        return math.dist(self.position_m, self.seen_from_m) - 2 * math.sqrt(self.variance_m2)

    def is_in_line_with(self, point_m: Floats) -> bool:
        own_m, other_m = self.position_m - self.seen_from_m, point_m - self.seen_from_m
        return bool(own_m @ other_m >= math.cos(_SAME_BEARING_RAD) * np.linalg.norm(own_m) * np.linalg.norm(other_m))

    def may_be_at(self, point_m: Floats) -> bool:
        return self.is_in_line_with(point_m) and math.dist(point_m, self.seen_from_m) > self.nearest_m

    def fused(self, newer: "_Fix", ageing: float = 1.0, weight: float = 1.0) -> "_Fix":
        """A Kalman update. `ageing` multiplies the old variance, and `weight` divides the new one."""
        old_m2 = self.variance_m2 * ageing
        gain = old_m2 / (old_m2 + newer.variance_m2 / weight)
        return _Fix(
            self.position_m + gain * (newer.position_m - self.position_m),
            self.height_m + gain * (newer.height_m - self.height_m),
            (1 - gain) * old_m2,
            newer.source,
            newer.seen_from_m,
        )


@dataclass(eq=False)
class _Track:
    id: int
    fix: _Fix
    first_seen_from_m: Floats
    stamp_s: float = 0.0
    views: int = 0
    evidence: float = _DOUBT * _DOUBT_WEIGHT  # the weighted sum of its detections' log odds
    weight: float = _DOUBT_WEIGHT
    prior: float = 0.0
    label: bool | None = None  # whether a VLM took it for the goal
    fits: bool | None = True  # whether it stands where the words say
    was_reached: bool = False
    remembered: bool = False  # it has not been seen since the step began, and may be gone
    picture: Image | None = None
    picture_merit: float = -math.inf

    @property
    def log_odds(self) -> float:
        return self.evidence / self.weight + self.prior

    @property
    def guessed(self) -> bool:
        """One view without depth is a guess too: it may show the foot of something that stands in front."""
        return self.fix.source == "guess" or (self.fix.source == "ground" and self.views < 2)

    @property
    def is_ruled_out(self) -> bool:
        return self.label is False or self.fits is False

    @property
    def sighting(self) -> Sighting:
        seen = self.unjudged
        if self.fits is False:
            return replace(seen, probability=0.0, confirmed=False, rejected=True)
        if self.fits is None:
            share = _VISITED_IN_VAIN if self.was_reached else _UNVERIFIED
            return replace(seen, probability=share * seen.probability, unverified=True)
        if self.remembered:
            return replace(seen, probability=_REMEMBERED * seen.probability, unverified=True)
        return seen

    @property
    def unjudged(self) -> Sighting:
        probability = float(expit(self.log_odds))
        confirmed = self.label is True and probability >= DOUBTFUL[0]
        if confirmed:
            probability = max(probability, DOUBTFUL[1])
        elif self.label is False:
            probability = 0.0
        x_m, y_m = self.fix.position_m.tolist()
        return Sighting(
            (x_m, y_m),
            probability,
            self.stamp_s,
            id=self.id,
            variance_m2=self.fix.variance_m2,
            guessed=self.guessed,
            confirmed=confirmed,
            rejected=self.label is False,
        )

    def add(self, detection: Detection, fix: _Fix, stamp_s: float) -> None:
        log_odds = float(np.clip(detection.log_odds, -_STRONGEST, _STRONGEST))
        nearest_m, farthest_m = _BEST_VIEW_M
        weight = min(1.0, detection.range_m / nearest_m, (farthest_m / detection.range_m) ** 2)
        weight *= math.exp(_GOOD_VIEW_BONUS * log_odds)
        if self.views and log_odds > _MAY_MATCH:
            self._move(fix, weight)
        self.evidence += weight * log_odds
        self.weight += weight
        self.views += 1
        self.stamp_s = stamp_s
        self.remembered &= log_odds <= 0
        if weight * log_odds > self.picture_merit:
            self.picture, self.picture_merit = detection.picture, weight * log_odds

    def weigh_at_most(self, weight: float) -> None:
        kept = min(weight / self.weight, 1.0)
        self.evidence *= kept
        self.weight *= kept

    def _move(self, fix: _Fix, weight: float) -> None:
        match self.fix.source, fix.source:
            case "depth", "depth":
                self.fix = self.fix.fused(fix, weight=weight)
            case "ground", "ground":
                self.fix = self.fix.fused(fix, _AGEING_WITHOUT_DEPTH, weight)
            case _, "depth":
                self.weigh_at_most(_GUESSES_WEIGHT)  # the far views may have been of something behind this one
                self.fix = fix
            case _:
                self.fix = fix  # guesses share their error, so their mean is no better than the newest


class Places:
    """`hint_m` is the goal's rough position, if it has one."""

    def __init__(
        self, settings: PerceptionSettings, hint_m: tuple[float, float] | None = None, ids: Iterator[int] | None = None
    ) -> None:
        self._settings, self.hint_m = settings, hint_m
        self._ids = ids or itertools.count()
        self._places: list[_Track] = []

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

    def update(self, detections: Iterable[Detection], pose: Pose, stamp_s: float) -> None:
        for detection in detections:
            self._add(detection, pose, stamp_s)
        self._places.sort(key=lambda place: -place.log_odds)
        del self._places[_MOST_KEPT:]
        self._merge_into_best()

    def recall(self, views: Iterable[tuple[Iterable[Detection], Pose, float]]) -> None:
        """Takes the detections, pose and stamp of earlier views, and keeps the places that they make likely."""
        earlier = Places(self._settings, self.hint_m, self._ids)
        for view in views:
            earlier.update(*view)
        for place in earlier._places:
            is_known = any(self._explains(each, place.fix, place.log_odds) for each in self._places)
            if place.log_odds > 0 and not is_known:
                place.weigh_at_most(_MEMORIES_WEIGHT)
                place.remembered, place.picture_merit = True, 0.0
                self._places.append(place)

    def is_remembered(self, sighting: Sighting) -> bool:
        """Whether it is known from before, and is still to be visited."""
        place = self._place_of(sighting)
        return place.remembered and place.log_odds > 0 and not (place.was_reached or place.is_ruled_out)

    def picture_of(self, sighting: Sighting) -> Image | None:
        return self._place_of(sighting).picture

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

    def label(self, sighting: Sighting, *, is_goal: bool) -> None:
        self._place_of(sighting).label = is_goal

    def discount(self, sighting: Sighting) -> None:
        """It was reached. One that is unverified keeps its odds, as its neighbour may yet be seen."""
        place = self._place_of(sighting)
        place.was_reached = True
        if place.fits:
            place.evidence -= place.weight

    def clear(self) -> None:
        self._places.clear()

    def _place_of(self, sighting: Sighting) -> _Track:
        return next(place for place in self._places if place.id == sighting.id)

    def _add(self, detection: Detection, pose: Pose, stamp_s: float) -> None:
        position_m = pose.to_world(detection.local_m)
        fix = _Fix(position_m, detection.height_m, detection.range_variance_m2, detection.range_source, pose.position_m)
        place = next((each for each in self._places if self._explains(each, fix, detection.log_odds)), None)
        if place is None and detection.log_odds > _WORTH_KEEPING:
            place = _Track(next(self._ids), fix, pose.position_m)
            self._places.append(place)
        # What is seen past a measured place may be something else, and must not vouch for it.
        if place is None or (place.fix.source == "depth" and fix.source != "depth"):
            return
        place.add(detection, fix, stamp_s)
        place.prior = self._prior(place.fix)

    def _explains(self, place: _Track, fix: _Fix, log_odds: float) -> bool:
        both_match = log_odds > 0 and place.log_odds > 0
        within_m = self._settings.widest_place_m if both_match else self._settings.same_place_m
        is_near = math.dist(fix.position_m, place.fix.position_m) < within_m
        match place.fix.source, fix.source:
            case "depth", "depth":
                return is_near
            case "depth", _:
                return both_match and fix.may_be_at(place.fix.position_m)
            case _, "depth":
                return is_near or place.fix.may_be_at(fix.position_m)
            case _:
                return is_near or fix.is_in_line_with(place.fix.position_m)

    def _merge_into_best(self) -> None:
        """One thing can become two places: the ends of a shop front, or a guess and its later measurement."""
        matching = [place for place in self._places if place.log_odds > 0 and not place.is_ruled_out]
        if len(matching) < 2:
            return
        best, second = matching[:2]
        is_near = math.dist(best.fix.position_m, second.fix.position_m) < self._settings.widest_place_m
        if best.guessed == second.guessed:
            if is_near:
                best.fix = best.fix.fused(second.fix)  # a door is most likely between the ends
                self._places.remove(second)
        else:
            guess, measured = (best, second) if best.guessed else (second, best)
            if is_near or guess.fix.may_be_at(measured.fix.position_m):
                self._places.remove(guess)

    def _prior(self, fix: _Fix) -> float:
        """Against anything that is farther from the goal's rough position than that can be wrong."""
        if self.hint_m is None:
            return 0.0
        slack_m = self._settings.rough_position_m + self._settings.same_place_m
        if fix.source == "guess":
            slack_m += 2 * math.sqrt(fix.variance_m2)
        beyond_m = max(math.dist(fix.position_m, self.hint_m) - slack_m, 0.0)
        return -min(_OFF_THE_HINT_PER_M * beyond_m, _MOST_OFF_THE_HINT)
