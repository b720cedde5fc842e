"""Orders to stop, to deliver and to fetch."""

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
    somewhere(?= (?:[.,]|to|up|on) ); to park; close enough; in reverse; near ?by(?= [.,] )
    when (?:we|you) (?:get (?:closer|close|there)|arrive); after (?:you turn|turning|the turn)
""")
_HOW_LONG = f"(?:for )?(?:{NUMBER}|a few) (?:seconds?|minutes?|hours?)|for (?:someone|him|her|them)"
_SINCE = "(?:in|after(?: turning| crossing| that| this| you turn)?|further|farther|later)"
_SINCE += "(?= (?:[.,]|next|near|in|which|by|just|about|with|at|and) )"
_FURTHER = f"{DISTANCE}(?: or \\w+)? {_SINCE}"
_SOON_AFTER = f"(?!(?:[a-z]+ )?after (?:it|this|that) ){p.SOON_AFTER}|(?:just )?after passing through(?: it)?"
_BESIDE = f"(?:{p.NEXT_TO}|{p.BEFORE}|{p.IN_FRONT_OF}|in the middle of)"
_AND_ALSO = f"and(?= (?:{p.DEGREE} )?{_BESIDE} (?:{p.REACHING}|(?![a-z]+ing )))"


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
        self.vague_at: int | None = None  # where "halfway down" or "on the left" was all that was said

    def read_stop(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        parks = cursor.take(v.PARK)
        if cursor.sees(v.FOLLOW) or not (parks or cursor.take(v.STOP)):
            cursor.back_to(start)
            return False
        ahead = self._route.heading_for
        is_on_the_way = cursor.word(-1) == "stopping" and cursor.word(-2) != "before" and cursor.sees("at|by")
        if is_on_the_way and ahead and not ahead.is_junction:
            raise cursor.refusal(IN_ORDER, start)
        spot = self._spot(is_delivery=False)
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
        if load and is_person(load) and cursor.sees("here"):
            cursor.back_to(start)
            return False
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
        spot = self._spot(is_delivery=True)
        if spot.places or (self._route.steps and cursor.sees(f"{p.END}|and|then")):
            self._stop_at(spot)
        elif len(self._route.steps) == stops:
            cursor.back_to(start)
            return False
        return True

    def _spot(self, *, is_delivery: bool) -> _Spot:
        cursor = self._cursor
        spot = _Spot()
        while True:
            start = cursor.at
            if not is_delivery and cursor.sees(v.TO_DO) and not cursor.sees(_MANNER):
                return spot
            cursor.take(",(?! (?:at|to|when|once) )" if spot.places else ",")
            cursor.take(_AND_ALSO)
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
        elif not cursor.take(_MANNER):
            return self._from_the_last_step(spot) or self._set_aside() or self._landmarks(spot)
        return True

    def _set_aside(self) -> bool:
        return bool(self._cursor.set_aside(f"{p.ON_THE_GROUND}|{_HOW_LONG}"))

    def _from_the_last_step(self, spot: _Spot) -> bool:
        """As in "after five metres", "soon after" and "there"."""
        cursor = self._cursor
        last = self._route.last
        if cursor.take(f"(?:after|in)(?= {DISTANCE} (?!(?:before|past) ))") or cursor.sees(_FURTHER):
            self._route.advance(read_distance(cursor) or 0)
            cursor.take(_SINCE)
        elif last and not spot.places and cursor.take(_SOON_AFTER):
            if last.do == "pass" and last.thing and not last.thing.is_junction:
                spot.places.append(Place(last.thing, "after"))
        elif cursor.take("there(?! (?:is|are|will|should|may) )"):
            if not spot.places and (thing := self._things.mentions.there()):
                spot.places.append(Place(thing))
        else:
            return False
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
