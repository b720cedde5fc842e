"""One place that may be a sought thing: the evidence for it, and where it is."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
from scipy.special import expit

from preact_nav_core.geometry import Floats
from preact_nav_core.mapping.fixes import Fix, triangulated
from preact_nav_core.observation import Sighting
from preact_nav_core.perception.lettering import ANOTHER_NUMBER
from preact_nav_core.perception.measurement import LOCATED_M2, Detection

# By trial on development towns. Probabilities between these are in doubt, and a VLM's word can settle them.
DOUBTFUL = (0.15, 0.75)
# Shares of a probability:
_UNVERIFIED = 0.6  # enough to go and look, and less than for a place that is known to fit
_VISITED_IN_VAIN = 0.05
_REMEMBERED = 0.75  # so that one in view is preferred
# Log odds:
_DOUBT, _DOUBT_WEIGHT = -2.0, 0.15  # where a place starts
_LEAST_DOUBT = 0.4  # a share of that weight
_MAY_MATCH = -1.0  # a poorer detection is of something else, so it must not move the place
_STRONGEST = 5.0
_WRONG_GUESS = 3.0
_LESS_THAN_A_SIGN = 0.5
_READ_AGAIN, _READ_OTHERWISE = 0.4, 2.0
# Weights of views:
_BEST_VIEW_M = (3.0, 7.0)  # nearer, only a part is in view; farther, it is too small
_GOOD_VIEW_BONUS = 0.15  # a poor view of the goal is likelier than a good view of something else
_GUESSES_WEIGHT = 0.3  # the most that all earlier views count, once depth has found the place
_MEMORIES_WEIGHT = 1.0  # and those from before the step began
_CUT_OFF = 4.0  # the power of the share that is in view: half of a thing does not look like it
_MOST_GUESSES = 6
_ANOTHER_SPOT_M = 0.5
_AGEING_WITHOUT_DEPTH = 5.0  # whatever stands in front of a thing makes it seem near, so older views count for little


@dataclass(eq=False)
class Track:
    id: int
    fix: Fix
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
    deferred: bool = False  # until a place that fits as well has been looked at
    is_wide: bool = True
    # The best fit of its signs, or of its whole front, in each frame, by its stamp.
    readings: dict[float, float] = field(default_factory=dict)
    read_otherwise: set[float] = field(default_factory=set)  # the stamps at which it showed another number
    guesses: deque[Fix] = field(default_factory=lambda: deque(maxlen=_MOST_GUESSES))
    ends_m: tuple[Floats, ...] = ()  # of the measured points that match, the two that are farthest apart
    first_placed_from_m: Floats | None = None
    is_placed_twice: bool = False  # by views that match, from two spots
    best_view: Detection | None = None
    best_merit: float = -math.inf

    @property
    def log_odds(self) -> float:
        """A sign that has been read is not outweighed by the views in which it does not show."""
        return max(self.evidence / self.weight, self._read) + self.prior

    @property
    def _read(self) -> float:
        fits = sorted(self.readings.values(), reverse=True)
        if not fits:
            return -math.inf
        is_repeated = len(fits) > 1 and fits[1] > fits[0] - _READ_AGAIN
        return fits[0] + _READ_AGAIN * is_repeated - _READ_OTHERWISE * len(self.read_otherwise)

    @property
    def guessed(self) -> bool:
        """One view without depth is a guess too: it may show the foot of something that stands in front."""
        return self.fix.source == "guess" or (self.fix.source == "ground" and not self.is_placed_twice)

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
        if self.remembered or self.deferred:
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
            is_wide=self.is_wide,
        )

    def add(self, detection: Detection, fix: Fix, stamp_s: float) -> None:
        log_odds = float(np.clip(detection.log_odds, -_STRONGEST, _STRONGEST))
        nearest_m, farthest_m = _BEST_VIEW_M
        weight = min(1.0, detection.range_m / nearest_m, (farthest_m / detection.range_m) ** 2)
        weight *= math.exp(_GOOD_VIEW_BONUS * log_odds)
        if log_odds < 0:
            weight *= min(detection.share_in_view, detection.range_m / nearest_m) ** _CUT_OFF
        if not (self.views or self.is_wide):
            self.weigh_at_most(_DOUBT_WEIGHT * max(weight, _LEAST_DOUBT))  # a box's own odds already tell of its size
        if log_odds > (0.0 if self._is_a_far_sign(fix) else _MAY_MATCH):
            self._move(fix, weight)
            self._note_viewpoint(fix)
        if log_odds > 0 and fix.source == "depth":
            self.ends_m = _ends_m(*self.ends_m, fix.position_m)
        if detection.text and log_odds == ANOTHER_NUMBER:
            self.read_otherwise.add(stamp_s)
            self.evidence = log_odds * self.weight
        elif detection.text:
            self.readings[stamp_s] = max(log_odds, self.readings.get(stamp_s, -math.inf))
        else:
            self.evidence += weight * log_odds
            self.weight += weight
        if detection.shows_the_whole:
            self.readings[stamp_s] = log_odds - _LESS_THAN_A_SIGN
        self.views += 1
        self.stamp_s = stamp_s
        self.remembered &= log_odds <= 0
        if weight * log_odds > self.best_merit:
            self.best_view, self.best_merit = detection, weight * log_odds

    def absorb(self, other: "Track") -> None:
        self.fix = self.fix.fused(other.fix)  # a door is most likely between the ends
        self.readings = other.readings | self.readings
        self.ends_m = _ends_m(*self.ends_m, *other.ends_m)

    def width_m(self, *with_points_m: Floats) -> float:
        ends_m = _ends_m(*self.ends_m, *with_points_m)
        return math.dist(ends_m[0], ends_m[-1]) if ends_m else 0.0

    def doubt(self) -> None:
        """A guess that has been reached was wrong, or depth would have found the thing."""
        by = _WRONG_GUESS if self.fix.source == "guess" else 1.0
        self.evidence -= by * self.weight
        self.readings = {stamp_s: fit - by for stamp_s, fit in self.readings.items()}

    def become_a_memory(self) -> None:
        self.weigh_at_most(_MEMORIES_WEIGHT)
        self.remembered, self.best_merit = True, 0.0

    def weigh_at_most(self, weight: float) -> None:
        kept = min(weight / self.weight, 1.0)
        self.evidence *= kept
        self.weight *= kept

    def _is_a_far_sign(self, fix: Fix) -> bool:
        """Any front along its line of sight is a little like it, and would be given the credit of its words."""
        is_far = self.fix.source == "guess" and self.fix.variance_m2 > LOCATED_M2
        return bool(self.readings) and is_far and fix.source == "ground"

    def _note_viewpoint(self, fix: Fix) -> None:
        if self.first_placed_from_m is None:
            self.first_placed_from_m = fix.seen_from_m
        self.is_placed_twice |= math.dist(fix.seen_from_m, self.first_placed_from_m) > _ANOTHER_SPOT_M

    def _move(self, fix: Fix, weight: float) -> None:
        if fix.source == "guess":
            self.guesses.append(fix)
        if not self.views:
            return
        match self.fix.source, fix.source:
            case "depth", "depth":
                self.fix = self.fix.fused(fix, weight=weight)
            case "ground", "ground":
                self.fix = self.fix.fused(fix, _AGEING_WITHOUT_DEPTH, weight)
            case _, "depth":
                self.weigh_at_most(_GUESSES_WEIGHT)  # the far views may have been of something behind this one
                self.fix = fix
            case _, "guess":
                self.fix = triangulated(self.guesses)
            case _:
                self.fix = fix


def _ends_m(*points_m: Floats) -> tuple[Floats, ...]:
    return max(combinations(points_m, 2), key=lambda pair: math.dist(*pair), default=points_m)
