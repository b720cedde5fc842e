"""Where an order puts the robot: a preposition and a thing."""

import re
from dataclasses import dataclass, replace

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar.amounts import NUMBER, ORDINAL, read_distance, value
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.details import POSTURE
from preact_nav_core.language.grammar.meaning import is_titled, related, singular
from preact_nav_core.language.grammar.nouns import end_of, side_in
from preact_nav_core.language.grammar.things import ThingReader
from preact_nav_core.language.grammar.words import OPEN_GROUND, ROOM
from preact_nav_core.language.steps import Relation, RelationKind, Side, Thing, Where

_PREPOSITIONS: dict[str, Where] = {
    p.OPPOSITE: "opposite",
    p.BEHIND: "behind",
    p.IN_FRONT_OF: "in_front_of",
    p.BEFORE_REACHING: "before",
    f"{p.AFTER}|{p.WHEN_YOU_PASS}": "after",
    f"{p.ONE_SIDE_OF}|{p.NEXT_TO}|{p.WHEN_YOU_REACH}|(?:in )?between": "at",
    "at|to|towards?|into|onto|in|on|inside|with|as far as|until|till": "at",
}
_PARTS: dict[str, Where] = {
    f"the (?:far |other )?end of(?! (?:(?:the|this|that) )?(?:next |short |long )?{p.ROAD} )": "after",
    "the (?:start|beginning|front edge|near corner) of": "before",
    "the front of": "in_front_of",
    "the (?:back|rear) of": "behind",
    "(?:the )?(?:middle|cent(?:er|re)|midpoint|edge|side|foot|bottom|base) of": "at",
    "(?:the )?middle(?= the )|the intersection of(?= the )": "at",
}
_ROAD_ENDS = either(f"""
    (?:when|where|until|as soon as) (?:it|the {p.ROAD}) (?:ends|dead ends|ts|comes to (?:a t|an end))
    as far as you can(?: go)?
    (?:when|until|as soon as) you can not(?: go)?(?: straight| any| on)? (?:any ?more|further|farther)
    until you can not(?= (?:[.,]|and) ); to the end(?! of ); (?:when|until) you can no longer go(?: straight| forward)?
""")
_PLACED = (
    f"(?:{p.DEGREE} )?(?:across|opposite|(?:in )?between|{p.NEXT_TO}|in front|behind|before|in the (?:middle|center))"
)
_WHEN_YOU_ARE = f"(?:right |just )?(?:when|once|until|so(?: that)?)(?: (?:you|we) (?:are|get))?(?= {_PLACED} )"
_COUNTED = f"(?:about )?{NUMBER} (?:buildings?|stores?|storefronts?|shops?|doors?|houses?)(?= (?:after|past|beyond) )"
_VERBS: dict[str, Where] = {
    f"(?:is|are|will be|may be)(?: {POSTURE})?(?: (?:right )?now)?": "at",
    "starts|begins|is starting": "before",
    "ends": "after",
}
_AS_RELATION: dict[Where, RelationKind] = {
    "at": "next_to",
    "between": "next_to",
    "before": "before",
    "after": "after",
    "behind": "behind",
    "in_front_of": "in_front_of",
    "opposite": "opposite",
}


@dataclass(frozen=True)
class Place:
    thing: Thing
    where: Where = "at"
    offset_m: float | None = None
    beside: Side | None = None
    is_inside: bool = False  # "in" or "on" the thing
    is_marked: bool = False  # "the lights with a bank on the corner": the bank only tells which lights

    def as_relation(self) -> Relation:
        return Relation(_AS_RELATION[self.where], (self.thing,), side=self.beside)


def read_place(cursor: Cursor, things: ThingReader) -> Place | None:
    """Leaves the cursor where it was if there is none."""
    start = cursor.at
    cursor.take(_WHEN_YOU_ARE)
    if place := _counted(cursor, things) or _between_counted(cursor, things):
        return place
    cursor.skip(f"{p.DEGREE}(?! of )")
    offset_m = read_distance(cursor)
    if offset_m and cursor.take("(?:away )?from"):
        place = read_part(cursor, things, "before")
    else:
        place = _where_it_is(cursor, things) or _by_preposition(cursor, things)
    if place is None or (offset_m and place.where == "at" and not place.beside):
        cursor.back_to(start)
        return None
    return replace(
        place, offset_m=offset_m, is_marked=bool(re.search(" (?:with|has|have|where) ", cursor.words_since(start)))
    )


def _counted(cursor: Cursor, things: ThingReader) -> Place | None:
    """As in "two doors past the bank", which is the second door after it."""
    start = cursor.at
    count, _, noun = cursor.take(_COUNTED).removeprefix("about ").rpartition(" ")
    place = _by_preposition(cursor, things) if count else None
    if place is None:
        cursor.back_to(start)
        return None
    kind = singular(noun)
    thing = Thing(kind, kind, side=place.thing.side, ordinal=int(value(count)) or None)
    return Place(related(thing, place.as_relation()))


def _between_counted(cursor: Cursor, things: ThingReader) -> Place | None:
    """Between "the second and third house" is before the third."""
    found = cursor.take(f"(?:in )?between the {ORDINAL} and(?= (?:the )?{ORDINAL} )")
    return read_part(cursor, things, "before") if found else None


def _where_it_is(cursor: Cursor, things: ThingReader) -> Place | None:
    """As in "where the van is parked" and "when the fence ends"."""
    start = cursor.at
    if cursor.take(f"(?:when|where|until) (?:it|the {p.ROAD}) (?:forks|splits|branches)"):
        return Place(Thing("fork", "junction", is_junction=True))
    if cursor.take(_ROAD_ENDS):
        return Place(things.described(end_of("road")))
    lead = cursor.take("(?:the place )?where|when|as|until|once")
    is_reason = lead == "as" and cursor.sees("he|she|they")
    thing = things.read() if lead and not is_reason and not cursor.sees("you|we|i") else None
    for pattern, where in _VERBS.items():
        if thing and cursor.take(pattern):
            if where == "at" and not lead.endswith("where") and not cursor.sees(f"{p.SIDE}|{p.AHEAD}"):
                break  # "when the shop is open"
            return Place(things.described(thing), where)
    cursor.back_to(start)
    return None


def _by_preposition(cursor: Cursor, things: ThingReader) -> Place | None:
    for pattern, where in _PREPOSITIONS.items():
        if words := cursor.take(pattern):
            if cursor.sees("(?:the place )?where") and (spot := _where_it_is(cursor, things)):
                return spot if where == "at" else replace(spot, where=where)
            place = read_part(cursor, things, where)
            if place and where in ("before", "after") and (edge := cursor.take("ends|starts|begins")):
                # "Before the park ends" is beside it, and so is "after it begins".
                is_beside = (where == "before") == (edge == "ends")
                return Place(things.described(place.thing), "at" if is_beside else where)
            if place and words.endswith("between") and cursor.take("and") and (second := things.read()):
                return Place(related(place.thing, Relation("next_to", (second,))), "between")
            return place and replace(place, beside=side_in(words), is_inside=words in ("in", "on"))
    return None


def read_part(cursor: Cursor, things: ThingReader, where: Where = "at") -> Place | None:
    """A thing, or a part of one: "the end of the park"."""
    start = cursor.at
    part: Where = next((meaning for pattern, meaning in _PARTS.items() if cursor.take(pattern)), "at")
    thing = None if cursor.sees(f"{p.THE_GROUND}(?! (?:on|to|with|after|before) )|the way") else things.read()
    if thing is None:
        cursor.back_to(start)
        return None
    if thing.kind.removeprefix("far ") in ("end", "side", "middle", "rest"):
        raise cursor.refusal("Name the thing that is meant.", start)
    if thing.is_junction and where == "in_front_of":
        where = "before"
    return Place(thing, part if where == "at" else where)


def joined(places: list[Place]) -> Place:
    """Several phrases for one spot. The best landmark leads, and the others say where it is."""
    places = [each for place in places for each in _unfolded(place)]
    landmarks = [place for place in places if not place.thing.is_junction]
    nearest = [place for place in landmarks if place.where in ("at", "in_front_of", "between")]
    if len(places) == 1:
        return places[0]
    at_a_junction = places[:1] if places[0].where == "at" else []
    lead = (nearest or at_a_junction or landmarks or places)[0]
    relations = [place.as_relation() for place in places if place.thing != lead.thing]
    return replace(lead, thing=related(lead.thing, *relations))


def _unfolded(place: Place) -> list[Place]:
    """In "the space behind the van", "before the lights, by the bank" and "Mrs Lee at the bank", the latter leads."""
    thing = place.thing
    is_plain = not (thing.name or thing.number or thing.colours)
    is_room = is_plain and (thing.kind.removeprefix("parking ") in ROOM or (place.is_inside and _is_open(thing)))
    is_addressee = not thing.kind and is_titled(thing)
    is_hint = thing.is_junction and place.where != "at" and not place.is_marked
    if not thing.relations or not (is_room or is_addressee or is_hint):
        return [place]
    first, *others = thing.relations
    if first.negated or first.kind == "between" or thing.exclusions or (thing.ordinal and not is_hint):
        return [place]
    where: Where = "at" if first.kind == "next_to" else first.kind
    landmark = related(first.others[0], *others)
    if is_hint:
        return [replace(place, thing=replace(thing, relations=())), Place(landmark, where, beside=first.side)]
    return [on_side(Place(landmark, where, beside=first.side), thing.side)]


def _is_open(thing: Thing) -> bool:
    return thing.kind.rpartition(" ")[2] in OPEN_GROUND


def on_side(place: Place, side: Side | None) -> Place:
    """The side is the robot's. What it stops opposite is on the other."""
    if side and place.where == "opposite":
        side = "left" if side == "right" else "right"
    return replace(place, thing=replace(place.thing, side=place.thing.side or side))
