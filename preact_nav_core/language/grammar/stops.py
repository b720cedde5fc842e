"""Orders to stop, to deliver and to fetch, and orders not to."""

import re
from dataclasses import dataclass, field, replace

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.amounts import DISTANCE, NUMBER, read_distance
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.meaning import is_person
from preact_nav_core.language.grammar.nouns import read_noun, side_in
from preact_nav_core.language.grammar.places import Place, joined, on_side, read_part, read_place
from preact_nav_core.language.grammar.route import Route
from preact_nav_core.language.grammar.things import ANOTHER_CLAUSE, ThingReader
from preact_nav_core.language.steps import Side

IN_ORDER = "Give the stops in the order in which they come."
_MANNER = either(f"""
    {p.COURTESY}; {p.AHEAD}; which is(?= (?:near|next to) ); (?:right )?here
    somewhere(?= (?:[.,]|to|up|on) ); to park; close enough; near ?by(?= [.,] )
    when (?:we|you) (?:get (?:closer|close|there)|arrive); after (?:you turn|turning|the turn)
""")
_HOW_LONG = f"(?:for )?(?:{NUMBER}|a few) (?:seconds?|minutes?|hours?)"
_SINCE = (
    "(?:in|after (?:turning|crossing|that|this|you turn)|after|further|farther|later)(?= (?:[.,]|next|near|in|which) )"
)


@dataclass
class _Spot:
    """All that one order says of where to stop."""

    places: list[Place] = field(default_factory=list)
    side: Side | None = None
    across_street: bool | None = None
    fraction_at: int | None = None


class Stops:
    def __init__(self, cursor: Cursor, things: ThingReader, route: Route) -> None:
        self._cursor, self._things, self._route = cursor, things, route
        self.wants_a_place = False  # "pull over" was said, and not where
        self.last_at = 0  # the token at which the last order to stop began
        self.vague_at: int | None = None  # where "halfway down" or "on the left" was all that was said

    def read_forbidden(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        lead = cursor.take(f"(?:i )?(?:do not|never)(?: want to)? (?:{v.GO}|{v.PARK}|{v.STOP}|{v.DELIVER}|{v.SEEK})")
        lead = lead or cursor.take("not|ignore|skip|forget(?: about)?|instead of(?: going| stopping)?")
        if not lead or cursor.sees("until|till"):
            cursor.back_to(start)
            return False
        if lead.split()[-1] not in ("go", "stop"):
            cursor.take(f"(?:it|this|them|{p.DETERMINER} \\w+)(?: off)?(?= (?:to|at|by) )")
        is_place = cursor.take("to|at|by|outside|in front of") or not re.search("do not|never", lead)
        thing = self._things.read(depth=1) if is_place or re.search(f"{v.SEEK}$", lead) else None
        if thing is None or thing.is_junction:
            raise cursor.refusal("Say where to go. A way that must be avoided cannot be given in words.", start)
        while thing:
            self._route.shunned.append(thing)
            self._things.mentions.add(thing)
            thing = self._things.read(depth=1) if cursor.take("(?:or|nor)(?: to| at)?") else None
        return True

    def read_stop(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        parks = cursor.take(v.PARK)
        if cursor.sees(v.FOLLOW) or not (parks or cursor.take(v.STOP)):
            cursor.back_to(start)
            return False
        self.last_at = start
        ahead = self._route.heading_for
        is_on_the_way = cursor.word(-1) == "stopping" and cursor.word(-2) != "before" and cursor.sees("at|by")
        if is_on_the_way and ahead and not ahead.is_junction:
            raise cursor.refusal(IN_ORDER, start)
        spot = self._spot()
        if not spot.places and parks:
            self.wants_a_place = True
        self._stop_at(spot)
        return True

    def read_errand(self) -> bool:
        """The load is not a place: "take this parcel to ...", "collect the post from ..."."""
        cursor = self._cursor
        start = cursor.at
        if not cursor.take(f"{v.FETCH}|{v.DELIVER}"):
            return False
        load_at = cursor.at
        load = (
            None if cursor.take("it|them|me|us|(?:this|these|that)(?= (?:to|at|off|over|by) )") else read_noun(cursor)
        )
        if load and is_person(load) and cursor.words_since(start).startswith(("pick", "collect", "fetch", "get")):
            cursor.back_to(load_at)
            place = read_part(cursor, self._things)
            cursor.take("up")
            self._stop_at(_Spot([place] if place else []))
            return True
        cursor.take("of \\w+")
        cursor.skip("off|up|back|over|round|out(?! of )")
        cursor.set_aside("for (?:§|(?:mr|mrs|ms|dr) \\w+)")
        if cursor.sees("until|till|when|as|past"):  # "take that street until ..." is no delivery
            cursor.back_to(start)
            return False
        stops = len(self._route.steps)
        if cursor.take("from") and (source := read_part(cursor, self._things)):
            self._stop_at(_Spot([source]))
        spot = self._spot()
        if spot.places or (self._route.steps and cursor.sees(f"{p.END}|and|then")):
            self._stop_at(spot)
        elif len(self._route.steps) == stops:
            cursor.back_to(start)
            return False
        return True

    def _spot(self) -> _Spot:
        cursor = self._cursor
        spot = _Spot()
        while True:
            start = cursor.at
            cursor.take(",(?! (?:at|to|when|once) )" if spot.places else ",")
            cursor.take(
                f"and(?= (?:{p.DEGREE} )?(?:{p.NEXT_TO}|{p.BEFORE}|{p.IN_FRONT_OF}|in the middle of) (?!\\w+ing ))"
            )
            if not self._spot_phrase(spot):
                cursor.back_to(start)
                return spot

    def _spot_phrase(self, spot: _Spot) -> bool:
        cursor = self._cursor
        start = cursor.at
        if cursor.set_aside(p.FRACTION):
            spot.fraction_at = start
        elif words := cursor.take(p.SIDE):
            spot.side = side_in(words)
        elif self._route.last and self._route.last.do == "pass" and cursor.take("on the (?:other|far) side(?! of )"):
            pass  # of the junction that was just crossed
        elif cursor.take(p.ACROSS):
            spot.across_street = True
        elif cursor.take(p.OWN_SIDE):
            spot.across_street = False
        elif cursor.take(f"(?:after|in)(?= {DISTANCE} (?!(?:before|past) ))") or cursor.sees(
            f"{DISTANCE}(?: or \\w+)? {_SINCE}"
        ):
            self._route.advance(read_distance(cursor) or 0)
            cursor.take(_SINCE)
        elif cursor.take("there(?! (?:is|are|will|should) )"):
            if not spot.places and (thing := self._things.mentions.there()):
                spot.places.append(Place(thing))
        elif not (cursor.take(_MANNER) or cursor.set_aside(f"{p.ON_THE_GROUND}|{_HOW_LONG}")):
            return self._landmarks(spot)
        return True

    def _landmarks(self, spot: _Spot) -> bool:
        cursor = self._cursor
        if cursor.sees(f"to (?:{v.ERRAND}|get|wait|make|have|meet|take)") or (spot.places and cursor.sees("to")):
            return False
        is_near = not cursor.sees("at|to")
        place = read_place(cursor, self._things)
        if place is None:
            return False
        spot.places.append(place)
        # "Next to A and B" is one spot. "At A and B" is two stops, and is left to the next clause.
        while is_near and cursor.sees(f"and(?! (?:{ANOTHER_CLAUSE}) )|, §"):
            start = cursor.at
            cursor.take("and|,")
            other = self._things.read(depth=1)
            if other is None or not cursor.sees(f"{p.END}|and"):
                cursor.back_to(start)
                break
            spot.places.append(Place(other, place.where))
        return True

    def _stop_at(self, spot: _Spot) -> None:
        if not spot.places:
            has_distance = self._route.last and self._route.last.distance_m
            if (spot.fraction_at is not None and not has_distance) or spot.across_street:
                self.vague_at = spot.fraction_at or self._cursor.at - 1
            self._route.stop(None)
            return
        place = joined(spot.places)
        if spot.side:
            place = on_side(place, spot.side)
        if spot.across_street is not None and place.thing.across_street is None:
            across_street = spot.across_street != (place.where == "opposite")
            place = replace(place, thing=replace(place.thing, across_street=across_street))
        self._things.mentions.add(place.thing)
        self._route.stop(place)
        self.wants_a_place, self.vague_at = False, None
