"""The places that a decision weighed, each joined to what this frame shows of it. For the record alone."""

from collections.abc import Sequence

from preact_nav_core.geometry import Pose
from preact_nav_core.harness.records import Candidate, Standing
from preact_nav_core.mapping import Map
from preact_nav_core.mapping.places import Places
from preact_nav_core.mapping.tracks import DOUBTFUL
from preact_nav_core.observation import Sighting
from preact_nav_core.perception.measurement import Detection, Measurement, Search

_MOST_OF_A_THING = 4  # more would hide the picture
_WORTH_A_BOX = -1.0  # log odds; a poorer detection is of something else at that place


class Candidates:
    """For one goal. Call `watch` before the step can end, which puts its places out of the map."""

    def __init__(self, known: Map) -> None:
        self._map = known
        self._signs: dict[int, Detection] = {}  # the best fitting one that was read at each place, by its id
        self._watched: list[tuple[str, bool, Places, list[Detection]]] = []

    def watch(self, search: Search | None, measurement: Measurement) -> None:
        self._watched = []
        if search is None:
            return
        for other in (None, *search.others):
            thing = other or search.wanted
            places = self._map.places_of(other) if other else self._map.places
            detections = [each for each in measurement.detections if each.other == other]
            self._watched.append((thing.subject if thing else "the picture's place", not other, places, detections))

    def listed(self, pose: Pose) -> tuple[Candidate, ...]:
        """Those of the sought thing first, the most probable first."""
        found = []
        for label, is_sought, places, detections in self._watched:
            by_looks = {each.id: each.probability for each in places.unjudged}
            likely = [each for each in places.sightings if by_looks[each.id] >= DOUBTFUL[0]]
            for place in likely[:_MOST_OF_A_THING]:
                shown = places.those_of(place, detections, pose)
                best = max(shown, key=lambda each: each.log_odds, default=None)
                found.append(
                    Candidate(
                        id=place.id,
                        label=label,
                        is_sought=is_sought,
                        position_m=place.position_m,
                        probability=by_looks[place.id],
                        standing=_standing(place),
                        sign=self._sign_of(place, shown),
                        box_px=best.box_px if best and best.log_odds > _WORTH_A_BOX else None,
                    )
                )
        return tuple(found)

    def _sign_of(self, place: Sighting, shown: Sequence[Detection]) -> str:
        read = [each for each in (self._signs.get(place.id), *shown) if each and each.text]
        if not read:
            return ""
        self._signs[place.id] = max(read, key=lambda each: each.log_odds)
        return self._signs[place.id].text


def _standing(place: Sighting) -> Standing:
    if place.rejected:
        return "rejected"
    if place.guessed:
        return "guessed"
    return "unverified" if place.unverified else "fits"
