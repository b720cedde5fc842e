"""Orders to stop, to deliver and to fetch."""

from dataclasses import replace

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.cursor import Cursor
from preact_nav_core.language.grammar.meaning import as_person, is_person, related
from preact_nav_core.language.grammar.nouns import read_noun
from preact_nav_core.language.grammar.places import Place, joined, on_side, read_part
from preact_nav_core.language.grammar.route import Route
from preact_nav_core.language.grammar.spots import PLACING, Spot, SpotReader
from preact_nav_core.language.grammar.things import ThingReader
from preact_nav_core.language.steps import Step

IN_ORDER = "Give the stops in the order in which they come."
_PARTICLES = (
    "off|up|back|over|a?round(?! the )|out(?! of )|(?:down|along|on|in|through|straight|directly)(?= (?:to|at|over) )"
)


class Stops:
    def __init__(self, cursor: Cursor, things: ThingReader, route: Route) -> None:
        self._cursor, self._things, self._route = cursor, things, route
        self._spots = SpotReader(cursor, things, route)
        self.wants_a_place = False  # "pull over" was said, and not where

    def read_stop(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        parks = cursor.take(v.PARK)
        if cursor.sees(v.FOLLOW) or not (parks or cursor.take(v.STOP)):
            cursor.back_to(start)
            return False
        is_way_in = cursor.sees("into")
        ahead = self._route.heading_for
        is_on_the_way = cursor.word(-1) == "stopping" and cursor.word(-2) != "before" and cursor.sees("at|by")
        if is_on_the_way and ahead and not ahead.is_junction:
            raise cursor.refusal(IN_ORDER, start)
        spot = self._spots.read(is_delivery=False)
        if parks == "park" and not spot.places and self._route.steps and cursor.sees(v.ORDER_TO_COME):
            cursor.set_aside_since(start)  # a noun, as in "pass the school and park, and turn left"
            return True
        if not spot.places and parks:
            self.wants_a_place = True
        if is_way_in and len(spot.places) == 1 and cursor.sees(f"(?:, )?(?:and|then) (?:{v.PARK}|stop)"):
            self._route.go(spot.places[0])  # "pull into the yard and stop by the van"
        else:
            self._stop_at(spot)
        return True

    def read_more(self) -> bool:
        """As in "stop at the gate. Just before the bank", which has one stop."""
        cursor = self._cursor
        start = cursor.at
        last = self._route.last
        spot = self._spots.read(is_delivery=False) if cursor.sees(PLACING) else Spot()
        if last is None or not spot.places or not cursor.sees(f"[.]|,(?! (?:{v.ORDER}|{v.ORDER_TO_COME}) )"):
            cursor.back_to(start)
            return False
        if last.thing:
            self._route.describe_last(related(last.thing, *(place.as_relation() for place in spot.places)))
        else:
            self._stop_at(spot)
        return True

    def read_errand(self) -> bool:
        """The load is not a place: "take this parcel to ...", "collect the post from ..."."""
        cursor = self._cursor
        start = cursor.at
        if not cursor.take(f"{v.FETCH}|{v.DELIVER}"):
            return False
        if not self._route.steps and cursor.sees("(?:him|her) up") and (person := self._things.read()):
            cursor.take("up")
            self._stop_at(Spot([Place(person)]))
            return True
        load_at = cursor.at
        load = (
            None
            if cursor.take(f"it|them|me|us|(?:this|these|that)(?= (?:to|at|by|from|outside|next to|in|{v.PARTICLE}) )")
            else read_noun(cursor)
        )
        if load and (load.is_junction or load.ordinal):  # "take the second street to the bank"
            cursor.back_to(start)
            return False
        if load and self._route.last == Step("stop") and cursor.sees("[.,] (?:he|she)"):
            load = as_person(load)  # "stop and pick up Sam, he is on the left"
        if load and is_person(load) and cursor.sees("here"):
            cursor.back_to(start)
            return False
        if load and is_person(load) and cursor.words_since(start).startswith(("pick", "collect", "fetch", "get")):
            cursor.back_to(load_at)
            place = read_part(cursor, self._things)
            cursor.take("up")
            self._stop_at(Spot([place] if place else []))
            return True
        if cursor.word(-1) == "take":  # nothing to carry, so a word is missing
            cursor.back_to(start)
            return False
        cursor.take("of \\w+")
        cursor.skip(_PARTICLES)
        cursor.set_aside("for (?:§|(?:mr|mrs|ms|dr) \\w+)")
        if cursor.sees("until|till|when|as(?! far as )|past"):  # "take that street until ..." is no delivery
            cursor.back_to(start)
            return False
        stops = len(self._route.steps)
        if cursor.take("from") and (source := read_part(cursor, self._things)):
            self._stop_at(Spot([source]))
        spot = self._spots.read(is_delivery=True)
        if spot.places or (self._route.steps and cursor.sees(f"{p.END}|and|then")):
            self._stop_at(spot)
        elif len(self._route.steps) == stops:
            cursor.back_to(start)
            return False
        return True

    @property
    def _is_further(self) -> bool:
        return "then" in self._cursor.sentence_before(self._cursor.at)

    def _is_elsewhere(self, place: Place) -> bool:
        ahead = self._route.heading_for
        return bool(ahead and not place.thing.is_junction and ahead.words != place.thing.words)

    def _stop_at(self, spot: Spot) -> None:
        ahead = self._route.heading_for
        if not spot.places and spot.across_street and ahead and not ahead.is_junction:
            raise self._cursor.refusal("Put what matters about the place into the order itself.")
        if not spot.places:
            has_distance = self._route.last and self._route.last.distance_m
            if (spot.fraction_at is not None and not has_distance) or spot.across_street:
                self._route.vague_at = spot.fraction_at or self._cursor.at - 1
            self._route.stop(None)
            return
        place = joined(spot.places)
        if spot.side:
            place = on_side(place, spot.side)
        if spot.across_street is not None and place.thing.across_street is None:
            across_street = spot.across_street != (place.where == "opposite")
            place = replace(place, thing=replace(place.thing, across_street=across_street))
        self._things.mentions.add(place.thing)
        last = self._route.last
        if self._route.is_directions and last and last.do == "stop" and last.where != "at" and not self._is_further:
            self._route.narrow(place)
        elif self._is_further and not self._route.is_directions and self._is_elsewhere(place):
            self._route.stop(None)  # "go to the bank, then stop at the bakery"
            self._route.stop(place)
        else:
            self._route.stop(place)
        self.wants_a_place = False
