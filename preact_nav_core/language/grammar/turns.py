"""Orders to turn."""

from dataclasses import replace

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.amounts import ORDINAL, ordinal_in
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.meaning import related
from preact_nav_core.language.grammar.nouns import side_in
from preact_nav_core.language.grammar.places import Place, read_place
from preact_nav_core.language.grammar.route import NEXT_JUNCTION, THIS_JUNCTION, Route
from preact_nav_core.language.grammar.things import ThingReader
from preact_nav_core.language.steps import Side

# As in a list: "turn right here, and left at the lights".
_WITHOUT_A_VERB = either(f"""
    (?=(?:an? |another )?(?:quick |immediate )?(?:left after|(?:left|right) (?:at|again|when|onto)) ){v.A_TURN}
    (?:the )?(?:{ORDINAL}|next) (?:left|right)(?= (?:[.,]|then|and|after that) )
""")

# Only after a turn, for in "pass a side street, then a left" it is a thing.
_ONE_MORE = f"(?<=then )(?!right (?:to|past) ){v.A_TURN}(?= (?:[.,]|and|to|with|past|immediately) )"


def read_turn(cursor: Cursor, things: ThingReader, route: Route) -> bool:
    if cursor.take(v.U_TURN):
        cursor.skip(f"{p.AHEAD}|here")
        if cursor.sees(f"at the {p.FAR_END}") and (place := read_place(cursor, things)):
            route.go(place)
        route.turning_round = True
        return True
    words = cursor.take(f"{v.TURN}|{v.TAKE} {v.A_TURN}|{_WITHOUT_A_VERB}")
    if not words and route.last and route.last.do == "turn":
        words = cursor.take(_ONE_MORE)
    side = side_in(words)
    if side is None:
        return False
    place = _turning(words, side)
    if place is None and cursor.sees("here|there") and (thing := things.mentions.there()):
        place = Place(replace(thing, ordinal=None) if route.heading_for else thing)
    cursor.skip(f"{p.COURTESY}|{p.AHEAD}|{p.SOON_AFTER}|here|there|on it|at it|in the road")
    if place is None and cursor.sees("with|where(?! you )"):
        place = Place(THIS_JUNCTION)
    if place:
        place = Place(things.described(place.thing))
    # In "turn left to the bank", the bank comes after the turn.
    while not cursor.sees("to|towards?|until") and (other := read_place(cursor, things)):
        place = _narrowed(place, other) if place else other
        cursor.skip(f"{p.COURTESY}|there")
    if place:
        things.mentions.add(place.thing)
    route.turn(side, place)
    return True


def _turning(words: str, side: Side) -> Place | None:
    """In "take the second left", only turnings on that side count."""
    ordinal = ordinal_in(words)
    if ordinal is None and "street" not in words:
        return None
    return Place(replace(NEXT_JUNCTION, words="turning", ordinal=ordinal or 1, side=side))


def _narrowed(known: Place, other: Place) -> Place:
    if other.thing.is_junction and other.where == "at":
        return replace(other, thing=replace(other.thing, ordinal=other.thing.ordinal or known.thing.ordinal))
    return replace(known, thing=related(known.thing, other.as_relation()))
