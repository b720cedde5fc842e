"""Why the robot takes the place where it stops for the goal, as sentences that can be checked against the view."""

import math
from collections.abc import Iterator, Sequence

from preact_nav_core.geometry import Pose
from preact_nav_core.harness.records import Candidate
from preact_nav_core.language import Thing, echo_thing
from preact_nav_core.observation import Sighting
from preact_nav_core.perception.appearance import appearance_of
from preact_nav_core.planning.conditions import named_exclusions

_LOOK_ALIKES = {"rejected": "was ruled out", "unverified": "was not shown to fit the words"}


def grounds_for(place: Sighting, thing: Thing | None, pose: Pose, candidates: Sequence[Candidate]) -> Iterator[str]:
    """`thing` is None for a goal that is only a picture."""
    what = f"“{thing.words}”" if thing else "the goal's picture"
    away_m, bearing_deg = pose.distance_to(place.position_m), math.degrees(pose.bearing_to(place.position_m))
    where = f"{away_m:.1f} m away, {abs(bearing_deg):.0f}° to the {'right' if bearing_deg > 0 else 'left'}"
    yield f"The place {where}, matches {what} with a probability of {place.probability:.0%}."
    if sign := next((each.sign for each in candidates if each.id == place.id), ""):
        yield f"Its sign reads “{sign}”."
    if place.confirmed:
        yield "The VLM looked at it, and agreed."
    if thing and not (place.unverified or place.rejected):
        yield from _conditions(place, thing, candidates)
    for other in candidates:
        if other.is_sought and other.standing in _LOOK_ALIKES and other.id != place.id:
            apart_m = math.dist(other.position_m, place.position_m)
            yield f"A look-alike ({other.probability:.0%}), {apart_m:.0f} m from it, {_LOOK_ALIKES[other.standing]}."


def _conditions(place: Sighting, thing: Thing, candidates: Sequence[Candidate]) -> Iterator[str]:
    others = [*(other for relation in thing.relations for other in relation.others), *named_exclusions(thing)]
    if others or thing.side or thing.ordinal or thing.across_street is not None:
        yield f"By the map, it stands where the words say: {echo_thing(thing)}."
    for other in others:
        seen = [each for each in candidates if not each.is_sought and each.label == appearance_of(other).subject]
        if best := max(seen, key=lambda each: each.probability, default=None):
            apart_m = math.dist(best.position_m, place.position_m)
            yield f"The best match for “{other.words}” ({best.probability:.0%}) is {apart_m:.1f} m from it."
