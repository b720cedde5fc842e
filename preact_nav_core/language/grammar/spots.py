"""All that follows "stop" in one order: the landmarks, the side and the manner."""

from dataclasses import dataclass, field

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.amounts import DISTANCE, NUMBER, read_distance
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.nouns import read_noun, side_in
from preact_nav_core.language.grammar.places import Place, read_part, read_place
from preact_nav_core.language.grammar.route import THIS_JUNCTION, Route
from preact_nav_core.language.grammar.things import ANOTHER_CLAUSE, ThingReader
from preact_nav_core.language.steps import Side, Thing

_MANNER = either(f"""
    {p.COURTESY}; {p.AHEAD}; which is(?= (?:near|next to) ); (?:right )?here
    somewhere(?= (?:[.,]|to|up|on) ); to park; backwards; a (?:little |bit )+further(?= [.,] ); completely
    a (?:minute|moment)(?= [a-z]+ ); close enough; in reverse
    near ?by(?= [.,] )
    when (?:we|you) (?:get (?:closer|close|there)|arrive)(?! to ); as close as (?:possible|you can)(?! to )
    (?:somewhere )?close(?= (?:[.,]|please) ); near(?= [.,] ); (?:just )?after {p.TURNING}
    at (?:your|the) (?:destination|goal); in the (?:center|centre|middle)(?= [.,] )
""")
_BESIDE = f"(?:{p.NEXT_TO}|{p.BEFORE}|{p.IN_FRONT_OF}|{p.OPPOSITE}|across(?= § )|in the middle of)"
_HOW_LONG = f"(?:for )?(?:{NUMBER}|a few) (?:seconds?|minutes?|hours?)"
_SINCE = f"(?:{p.SINCE_THE_JUNCTION}|in|after(?: that| this)?|(?:into|down|up) {p.THE_GROUND}|further|farther|later)"
_SINCE += f"(?= (?:[.,]|in|which|where|when|just|about|with|at|and|so|right|{_BESIDE}|between|after) )"
_FURTHER = f"{DISTANCE}(?: or \\w+)? {_SINCE}"
_SOON_AFTER = f"(?!(?:[a-z]+ )?after (?:it|this|that) ){p.SOON_AFTER}"
_SHORT_OF_IT = "(?:just |right )?before(?= (?:[.,]|with|at) )"
_CROSSED = either(f"""
    (?:{p.DEGREE} )?(?:after|once) {p.CROSSING}; (?:just )?on the (?:other|far) side(?= (?:[.,]|and|under) )
    (?:as soon as|once|when) you (?:are out of|are through|exit|leave|clear|cross) the (?:intersection|street)
""")
_GETTING_BY = f"to(?! {p.DETERMINER} )(?: (?!and |then )[^ .,]+)+"
# The robot cannot wait for something to happen and then go on.
_NO_MOVE_FOLLOWS = f"(?:[.,]|and|so)(?! (?:.* )?(?!cross )(?:{v.ORDER}|{v.TURN}|go|continue|proceed|drive) )"
_UNTIL = "until (?:the|that|this|he|she|they)(?: (?!and |then )[^ .,]+)+"
PLACING = f"(?:{p.DEGREE} )*(?:{DISTANCE} )?(?:{_BESIDE}|(?:after|past)(?! (?:that|this) )|between)"
_AND_ALSO = f"(?:and|but)(?= (?:{p.DEGREE} )?{_BESIDE} (?:{p.REACHING}|(?![a-z]+ing )))"


@dataclass
class Spot:
    """All that one order says of where to stop."""

    places: list[Place] = field(default_factory=list)
    side: Side | None = None
    across_street: bool | None = None
    fraction_at: int | None = None


def _also(place: Place, other: Thing) -> Place:
    """In "at the lights after the bank and the bakery", the list goes on from the last preposition."""
    kind = place.thing.relations[-1].kind if place.thing.relations else place.where
    return Place(other, "at" if kind in ("next_to", "between") else kind)


class SpotReader:
    def __init__(self, cursor: Cursor, things: ThingReader, route: Route) -> None:
        self._cursor, self._things, self._route = cursor, things, route

    def read(self, *, is_delivery: bool) -> Spot:
        cursor = self._cursor
        spot = Spot()
        while True:
            start = cursor.at
            if not is_delivery and cursor.sees(v.TO_DO) and not cursor.sees(_MANNER):
                return spot
            # Without a turn before it or an order after it, ", at the bank" may be one more stop.
            is_last = self._route.is_directions and not cursor.sees(v.ORDER_TO_COME)
            cursor.take(",(?! (?:at|to|when|once) )" if spot.places and not is_last else ",")
            cursor.take(_AND_ALSO)
            if not self._phrase(spot):
                cursor.back_to(start)
                return spot

    def _phrase(self, spot: Spot) -> bool:
        cursor = self._cursor
        start = cursor.at
        if cursor.set_aside(p.FRACTION):
            self._part_way(spot, start)
        elif words := cursor.take(p.SIDE):
            spot.side = side_in(words)
        elif self._is_at_a_junction() and cursor.take(_SHORT_OF_IT):
            spot.places.append(Place(self._things.described(THIS_JUNCTION), "before", is_marked=True))
        elif self._route.is_directions and not spot.places and cursor.take(_CROSSED):
            self._cross()
        elif cursor.take(p.ACROSS):
            spot.across_street = True
        elif cursor.take(p.OWN_SIDE):
            spot.across_street = False
        elif not cursor.take(f"(?:over|up)(?= there (?:[.,]|please) )|{_MANNER}"):
            return self._from_the_last_step(spot) or self._set_aside() or self._landmarks(spot)
        return True

    def _part_way(self, spot: Spot, start: int) -> None:
        """Halfway along the park is beside it, and halfway to the park is nowhere that can be seen."""
        cursor = self._cursor
        spot.fraction_at = start
        if cursor.sees("to|towards?") and not cursor.sees(p.SIDE):
            raise cursor.refusal("Name something at that spot, or give a distance.", start)
        is_along = cursor.word(-1) in ("through", "along", "down") and cursor.sees("the")
        if is_along and (place := read_part(cursor, self._things)):
            spot.places.append(place)

    def _is_at_a_junction(self) -> bool:
        return bool(self._route.heading_for and self._route.heading_for.is_junction)

    def _cross(self) -> None:
        """The junction that the last order went to. After a pass or a turn it is crossed already."""
        if self._is_at_a_junction():
            self._route.pass_by(THIS_JUNCTION)

    def _set_aside(self) -> bool:
        return bool(self._cursor.set_aside(f"{p.ON_THE_GROUND}|{_HOW_LONG}")) or self._for_whom()

    def _for_whom(self) -> bool:
        """To stop "for the cyclist" is to give way, and must not send the robot to the cyclist."""
        cursor = self._cursor
        start = cursor.at
        if cursor.set_aside(
            f"for (?:him|her|them|someone|my [a-z]+)(?= {v.NEXT_ORDER} )|{_UNTIL}(?= {_NO_MOVE_FOLLOWS} )"
        ):
            return True
        if not cursor.take("for"):
            return False
        whom = None if cursor.take("him|her(?= to )|them|it") else read_noun(cursor)
        if whom and cursor.sees(f"at|{p.NEXT_TO}|{p.IN_FRONT_OF}"):  # "wait for the van at the gate"
            cursor.set_aside_since(start)
            return True
        whom = whom and self._things.described(whom)
        cursor.take(_GETTING_BY)
        if cursor.at == start + 1 or not cursor.sees(_NO_MOVE_FOLLOWS):
            cursor.back_to(start)
            return False
        cursor.set_aside_since(start)
        if whom:
            self._things.mentions.add(whom, start, is_whole=False)
        return True

    def _from_the_last_step(self, spot: Spot) -> bool:
        """As in "after five metres", "soon after" and "there"."""
        cursor = self._cursor
        last = self._route.last
        if cursor.take(f"(?:after(?: taking| going)?|in)(?= {DISTANCE} (?!past ))") or cursor.sees(_FURTHER):
            if cursor.sees(f"{DISTANCE}(?: or \\w+)? after {p.CROSSING}"):
                self._cross()
            self._route.advance(read_distance(cursor) or 0)
            cursor.take(_SINCE)
        elif last and not spot.places and cursor.take(_SOON_AFTER):
            if last.do == "pass" and last.thing and not last.thing.is_junction:
                spot.places.append(Place(last.thing, "after"))
        elif cursor.take(f"there(?! {v.FINITE} )"):
            if not spot.places and (thing := self._things.mentions.there()):
                spot.places.append(Place(thing))
        else:
            return False
        return True

    def _landmarks(self, spot: Spot) -> bool:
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
            spot.places.append(_also(place, other))
        if is_near and self._route.is_directions:
            cursor.set_aside(f"or §(?: {p.SIDE})?")  # either landmark marks the one spot
        return True
