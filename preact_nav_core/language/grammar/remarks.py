"""What is said round the orders that names things: what is pointed out, and the view from the goal."""

import re
from dataclasses import replace

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.details import POSTURE, read_activity
from preact_nav_core.language.grammar.meaning import certain, is_person, merged, related
from preact_nav_core.language.grammar.mentions import PRONOUN
from preact_nav_core.language.grammar.nouns import read_noun
from preact_nav_core.language.grammar.places import Place, joined, read_part, read_place
from preact_nav_core.language.grammar.route import Route
from preact_nav_core.language.grammar.things import ThingReader
from preact_nav_core.language.steps import Relation, RelationKind, Thing

_IS = "(?:(?:will|should|may|might|must|can) (?:now |also )?be|is|are)(?: now| also)?"
_GOAL_IS = either(f"""
    (?:(?:the|your|our|my) )?(?:final )?(?:destination|goal|target|(?:delivery )?address)(?: {_IS}| ,)(?: located)?
    (?:i am|we are) looking for
    i (?:am|will be)(?: waiting| standing| sitting)?(?= (?:at|by|outside|in front of|next to|near) )
    {p.THE_GROUND} leads (?:up )?to; (?:an? )?(?:delivery|parcel|package|order) (?:for|to)
""")
THERE_IS = either(f"""
    (?:i (?:think|guess|believe) )?(?:there|here|that|this|those|these) {_IS}; look at; notice
    you will be (?:beside|next to|near|outside)
    (?:(?:do|can) you |(?:i|we|you) (?:(?:can|will|should|may|might) )?(?:be able to )?)?see
    (?:the|this) (?:image|scene|view|picture|photo) (?:shows|features)
""")
_PLACED = r"\b(?:left|right|corners?|across|opposite|next|near|outside|front|behind|beside|ahead)\b"
_FRONTED = f"(?:{p.SIDE}|{p.AHEAD}|{p.ACROSS}|{p.AT_A_CORNER}|{p.FRACTION})(?: ,)?(?: (?:{_IS}|stands))?"
# Hints along a route, which no step needs.
_HINT = either(f"""
    (?:if you [^.]*|[^.,]*(?: ,)?) (?:too far|missed (?:it|(?:the |your )?[a-z]+))(?= [.] )
    (?:taking care to )?(?:keep|keeping|leaving|with) (?:[^ .,]+ ){{1,4}}(?:{p.SIDE}|{p.AT_A_CORNER}|behind you)
    (?:you will |you )?(?:start|begin|starting) (?:at|in|near)(?: (?!and |then )[^ .,]+){{1,12}}(?= (?:[.,]|and|then) )
    (?:(?:this|it) is )?{p.FRACTION}
    you (?:will|should) have (?:just )?passed(?: (?!and |then )[^ .,]+)+
    where you can only (?:go|turn) (?:left or right|right or left)
    the {p.ROAD} (?:forks|splits|bends|curves); (?:exit|leave) the (?:intersection|junction)
    (?:mark )?(?:this|that|which) (?:is|as) (?:your|the) destination
""")


class Remarks:
    def __init__(self, cursor: Cursor, things: ThingReader, route: Route) -> None:
        self._cursor, self._things, self._route = cursor, things, route
        self._mentions = things.mentions
        self.is_view = False

    def read(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        if cursor.set_aside(_HINT):
            return True
        for attempt in (self._goal, self._more_of_it, self._pointed_out):
            if attempt(start) and self._at_a_break():
                return True
            cursor.back_to(start)
        return False

    def _at_a_break(self) -> bool:
        self._cursor.skip(p.COURTESY)
        return bool(self._cursor.sees(f"{p.END}|and|then|so|but|{v.ORDER}"))

    def _goal(self, start: int) -> bool:
        cursor = self._cursor
        if not cursor.take(_GOAL_IS):
            return False
        is_view = bool(cursor.sees("an?")) and cursor.word(-1) != "for"  # "I am looking for a bench" asks for one
        cursor.set_aside(p.FRACTION)
        place = read_place(cursor, self._things) or read_part(cursor, self._things)
        if place is None or not self._at_a_break():
            return False
        self.is_view = is_view and not self._route.steps
        if self.is_view:
            place = replace(place, thing=certain(place.thing))
        self._mentions.add(place.thing)
        self._route.stop(joined([place]))
        return True

    def _more_of_it(self, start: int) -> bool:
        """As in "it is the yellow one" and "she is wearing a hat"."""
        cursor = self._cursor
        pronoun = cursor.take(f"its(?= (?:the|an?|on|next|not) )|(?:it|he|she|they)(?= (?:{_IS}|has|got|have) )")
        mention = self._mentions.meant_by(pronoun) if pronoun else None
        if mention is None:
            return False
        cursor.take(_IS)
        thing = self._predicate(mention.thing)
        if thing is None or not self._at_a_break():
            return False
        last = self._route.last
        if last and last.thing and last.thing.words == mention.thing.words:
            self._route.describe_last(thing)
        elif mention.at is None:
            cursor.set_aside_since(start)
        mention.thing = thing
        return True

    def _predicate(self, thing: Thing) -> Thing | None:
        cursor = self._cursor
        start = cursor.at
        if cursor.sees(f"(?:my|our) (?:{'|'.join(w.ACQUAINTANCES)})|mine"):
            cursor.take("mine") or read_noun(cursor)
            return thing
        if cursor.sees("the|an?") and (other := read_noun(cursor)):
            return self._things.described(merged(thing, other))
        if cursor.sees("closed|not open"):
            return None
        described = self._things.described(thing)
        if cursor.at > start:
            return described
        return read_activity(cursor, thing, is_clause=False)

    def _pointed_out(self, start: int) -> bool:
        """As in "there is a van on the left", "a van is parked on the left", or only "a van on the left"."""
        cursor = self._cursor
        fronted = cursor.take(_FRONTED)
        lead = cursor.take(THERE_IS)
        is_a = bool(cursor.sees("an?"))
        is_indefinite = not cursor.sees("the|this|that|my")
        thing = None if cursor.sees(PRONOUN) else self._things.read()
        if thing is None:
            return False
        if cursor.sees(f"and (?:an?|the|§)(?: [^ .,]+){{0,2}} {_IS}"):  # a second subject
            cursor.take("and")
            if second := read_noun(cursor):
                thing = related(thing, Relation("next_to", (second,)))
        verb = cursor.take(f"{_IS}(?: {POSTURE})?|{POSTURE}|appears")
        subject = thing
        if verb or cursor.sees("has|have"):
            thing = self._predicate(thing) or (thing if re.search(POSTURE, verb) else None)
        if thing is None or not self._at_a_break():
            return False
        if fronted:
            thing = self._things.described_at(start, thing)
        is_statement = bool(lead or verb or fronted)
        is_placed = bool(lead or thing.colours or thing.number or re.search(_PLACED, cursor.words_since(start)))
        if not is_statement and self._route.steps and not cursor.word(-1).startswith("corner"):
            return self._listed(thing, start)
        # Alone, "a bench" asks for one, and "a bench under a tree" describes a view.
        has_more = re.search(" (?:an?|with) ", cursor.words_since(start)) or cursor.sees("and an?")
        is_seen = is_statement or bool(is_a and has_more)
        if not self._mentions.named and not self._route.steps:
            self.is_view = is_indefinite and is_seen and not lead.startswith(("here", "this", "that"))
        if is_seen or self.is_view:
            thing = certain(thing)
        for each in [thing, *map(certain, self._things.further(depth=1) if is_seen else ())]:
            self._note(each, start, is_placed=is_placed)
        said = thing.relations[len(subject.relations) :]
        if said and said[0].kind == "next_to" and self._mentions.named and self._mentions.named[-1].thing is thing:
            self._mentions.named[-1].location = None if is_person(thing) else said[0].others[0]
        return True

    def _listed(self, thing: Thing, start: int) -> bool:
        """A further stop: "go to the bank, the bakery and then the park"."""
        last = self._route.last
        before = self._cursor.word(start - self._cursor.at - 1)
        is_list = before in ("and", "then", "finally")
        is_list = is_list or (before == "," and bool(self._cursor.sees("(?:, )?(?:and|then)|, the")))
        is_bare = self._cursor.word(start - self._cursor.at) not in w.ARTICLES | w.POSSESSIVES
        if (
            not last
            or not last.thing
            or not is_list
            or (is_bare and before != "then" and not thing.name and not thing.number)
        ):
            return False
        self._mentions.add(thing)
        self._route.go(Place(thing))
        return True

    def _note(self, thing: Thing, start: int, *, is_placed: bool) -> None:
        last = self._route.last
        ends_here = not self._cursor.sees(f".* (?:{v.ORDER}|{v.TURN}|{v.TAKE} {v.A_TURN})")
        if last and last.thing and last.do in ("stop", "go") and ends_here and is_placed and not is_person(thing):
            same = thing.kind == last.thing.kind and thing.name in ("", last.thing.name)
            self._route.describe_last(merged(last.thing, thing) if same else _beside(last.thing, thing))
            return
        self._cursor.set_aside_since(start)
        self._mentions.add(thing, start)


def _beside(thing: Thing, other: Thing) -> Thing:
    kind: RelationKind = "opposite" if other.across_street else "next_to"
    return replace(related(thing, Relation(kind, (replace(other, across_street=None),))), side=thing.side)
