"""One object can fit both a goal and its neighbour, as a bakery does "the shop next to the bakery"."""

import math
from collections.abc import Sequence
from dataclasses import replace

from preact_nav_core.perception.appearance import Appearance
from preact_nav_core.perception.measurement import Detection

_ONE_OBJECT_M = 1.0  # the middles of two things that stand side by side lie farther apart


def given_to_the_better_fit(detections: Sequence[Detection], wanted: Appearance | None) -> tuple[Detection, ...]:
    """Of one frame's detections, one of the goal counts against it where a neighbour fits the same object better."""
    unwanted = {phrase for contrast in wanted.contrasts for phrase in contrast.unwanted} if wanted else set()
    rivals = [each for each in detections if each.other and each.other.subject in unwanted and each.log_odds > 0]

    def judged(own: Detection) -> Detection:
        best = max((each.log_odds for each in rivals if _apart_m(own, each) < _ONE_OBJECT_M), default=-math.inf)
        return replace(own, log_odds=own.log_odds - best) if best > own.log_odds else own

    # Guesses of one direction may be of two things, and are worth a closer look.
    return tuple(each if each.other or each.range_source == "guess" else judged(each) for each in detections)


def _apart_m(first: Detection, second: Detection) -> float:
    return math.dist((*first.local_m, first.height_m), (*second.local_m, second.height_m))
