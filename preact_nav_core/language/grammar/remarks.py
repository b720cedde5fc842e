"""What is said round the orders that names things: what is pointed out, and the view from the goal."""

import re
from dataclasses import replace

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.details import POSTURE, read_activity
from preact_nav_core.language.grammar.meaning import certain, is_person, merged, related, singular
from preact_nav_core.language.grammar.mentions import PRONOUN, Mention
from preact_nav_core.language.grammar.nouns import read_noun
from preact_nav_core.language.grammar.places import Place, joined, read_part, read_place
from preact_nav_core.language.grammar.route import Route
from preact_nav_core.language.grammar.things import ThingReader
from preact_nav_core.language.steps import Relation, RelationKind, Step, Thing

_IS = "(?:(?:will|should|may|might|must|can|could|would) (?:now |soon |then |quickly )?be|is|are)(?: now)?"
_LOAD = "(?:delivery|parcels?|packages?|order|letters?|box|boxes|bags?|food|flowers|one)"
_IS_FOR = "(?:(?:is|are) (?:for|going to)|go(?:es)? to)"
_GOAL_IS = either(f"""
    (?:(?:the|your|our|my) )?(?:final )?(?:destination|goal|target|(?:delivery )?address)(?: {_IS}| ,)(?: located)?
    your stop {_IS}
    (?:i am|we are) looking for(?! {v.ORDER_TO_COME} )
    i (?:am|will be)(?: waiting| standing| sitting)?(?= (?:at|by|outside|in front of|next to|near) )
    {p.THE_GROUND} leads (?:up )?to; (?:an? )?{_LOAD} (?:for|to)
    (?:this|these|(?:the|this|these|my|your) {_LOAD}) {_IS_FOR}(?! {v.ORDER_TO_COME} )
""")
THERE_IS = either(f"""
    (?:i (?:think|guess|believe) )?(?:there|here|that|this|those|these) {_IS}; look at; notice
    (?:look|keep an eye) out for; is (?:that|this)
    you (?:will|should|may) (?:be (?:beside|next to|near|outside)|have(?= (?:an?|§) )); we are approaching
    (?:i am|we are) looking for; (?:will|should) be(?= (?:an?|the|§) ); there seems to be
    (?:(?:do|can) you |make sure you |can |(?:i|we|you) (?:(?:can|will|should|may|might) )?(?:be able to )?)?see
    (?:the|this) (?:image|scene|view|picture|photo) (?:shows|features)
""")
_PLACED = r"\b(?:left|right|corners?|across|opposite|next|near|outside|front|behind|beside|ahead)\b"
_FAR_OFF = r"\b(?:ahead|(?:in front of|behind) you)\b"
_FRONTED = f"(?:{p.SIDE}|{p.AHEAD}|{p.ACROSS}|{p.AT_A_CORNER}|{p.FRACTION})(?: ,)?(?: (?:{_IS}|stands))?"


class Remarks:
    def __init__(self, cursor: Cursor, things: ThingReader, route: Route) -> None:
        self._cursor, self._things, self._route = cursor, things, route
        self._mentions = things.mentions
        self.is_view = False

    def read(self) -> bool:
        cursor = self._cursor
        start = cursor.at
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
        is_unplaced = self._route.last == Step("stop")
        subject = "you" if self._route.vague_at is None else "(?:you|it|this)"
        if not cursor.take(_GOAL_IS) and not (is_unplaced and cursor.take(f"{subject} (?:is|(?:will|should) be)")):
            return False
        is_view = bool(cursor.sees("an?")) and cursor.word(-1) != "for"  # "I am looking for a bench" asks for one
        cursor.take("standing")
        cursor.set_aside(p.FRACTION)
        place = read_place(cursor, self._things) or read_part(cursor, self._things)
        if place is None or not self._at_a_break():
            return False
        self.is_view = is_view and not self._route.steps
        if self.is_view:
            place = replace(place, thing=certain(place.thing))
        self._mentions.add(place.thing)
        if self._route.is_directions and self._route.steps[-1].do == "stop":
            self._route.narrow(joined([place]))
        else:
            self._route.stop(joined([place]))
        return True

    def _more_of_it(self, start: int) -> bool:
        """As in "it is the yellow one" and "she is wearing a hat"."""
        cursor = self._cursor
        pronoun = cursor.take(f"its(?= (?:the|an?|on|next|not) )|(?:it|he|she|they)(?= (?:{_IS}|has|got|have) )")
        if not pronoun and cursor.sees("the (?:[a-z]+ )?one") and self._mentions.named and not self._route.shunned:
            mention: Mention | None = self._mentions.named[-1]  # "Stop by the van. The one on the left."
        else:
            mention = self._mentions.meant_by(pronoun) if pronoun else None
        if mention is None:
            return False
        cursor.take(_IS)
        last = self._route.last
        placed = last.thing if last and last.thing and last.thing.words == mention.thing.words else None
        thing = self._predicate(placed or mention.thing)
        if thing is None or not self._at_a_break():
            return False
        if placed:
            self._route.describe_last(thing)
        else:
            cursor.set_aside_since(start)
            mention.more_at.append(start)
        mention.thing = thing
        return True

    def _predicate(self, thing: Thing) -> Thing | None:
        cursor = self._cursor
        start = cursor.at
        if cursor.sees(f"(?:my|our) (?:[a-z]+ )?(?:{'|'.join(w.ACQUAINTANCES)})|mine"):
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
        place = self._fronted_place()
        lead = cursor.take(THERE_IS)
        is_a = bool(cursor.sees("an?"))
        is_indefinite = not cursor.sees("the|this|that|my")
        thing = None if cursor.sees(f"{PRONOUN}|{v.ERRAND} {p.DETERMINER}") else self._things.read()
        if thing is None:
            return False
        thing = self._with_second_subject(thing)
        verb = cursor.take(f"(?:, )?{_IS}(?: {POSTURE})?|{POSTURE}|appears")
        subject = thing
        if verb or cursor.sees("has|have"):
            thing = self._predicate(thing) or (thing if re.search(POSTURE, verb) else None)
        if thing is None or not self._at_a_break():
            return False
        if place:
            thing = related(thing, place.as_relation())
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

    def _with_second_subject(self, thing: Thing) -> Thing:
        cursor = self._cursor
        second = cursor.take(f"and(?= (?:an?|the|§)(?: [^ .,]+){{0,2}} {_IS} )") and read_noun(cursor)
        return related(thing, Relation("next_to", (second,))) if second else thing

    def _fronted_place(self) -> Place | None:
        """As in "behind the van there is a gate"."""
        cursor = self._cursor
        if not cursor.sees(f"(?:{p.BEHIND}|{p.IN_FRONT_OF}|{p.NEXT_TO}|{p.OPPOSITE}) [^.,]* (?:, )?there {_IS}"):
            return None
        place = read_place(cursor, self._things)
        cursor.take(",")
        return place

    def _listed(self, thing: Thing, start: int) -> bool:
        """A further stop: "go to the bank, the bakery and then the park"."""
        cursor, last = self._cursor, self._route.last
        if last == Step("stop") and thing.side and self._route.is_directions:
            self._note(thing, start, is_placed=True)  # "stop halfway, the bank on your left"
            return True
        before = cursor.word(start - cursor.at - 1)
        if last and last.do == "turn" and before == "then" and not (thing.is_junction or cursor.sees(v.ORDER_TO_COME)):
            self._route.go(Place(thing))  # "second left, then the red door"
            return True
        if last is None or last.thing is None:
            return False
        if before in ("and", ",") and self._route.is_directions and self._marks_one_spot(last, thing, start):
            self._note(thing, start, is_placed=True)
            return True
        is_list = before in ("and", "finally") or (before == "," and cursor.sees("(?:, )?(?:and|then)|, the"))
        is_whole = cursor.word(start - cursor.at) in w.ARTICLES | w.POSSESSIVES or thing.name or thing.number
        if last.do == "turn" or not (before == "then" or (is_list and is_whole and not last.thing.is_junction)):
            return False
        is_detail = last.thing.relations or (thing.is_any and (last.thing.number or last.thing.attributes))
        if before == "and" and is_detail and cursor.word(start - cursor.at - 2) != ",":
            return False  # "the bench by the bank and the pub" may be one stop or two
        self._mentions.add(thing)
        self._route.go(Place(thing))
        return True

    def _marks_one_spot(self, last: Step, thing: Thing, start: int) -> bool:
        """As "by the bank on the left and the bakery on the right" does, and "at Fine Wines and Spirits"."""
        is_placed = thing.side or last.where != "at" or (last.thing and last.thing.relations)
        is_one_name = thing.name.isalpha() and last.thing and last.thing.name
        is_apart = last.do == "stop" and "stop" not in self._cursor.sentence_before(start)
        return bool(is_placed or is_one_name or is_apart)

    def _note(self, thing: Thing, start: int, *, is_placed: bool) -> None:
        last = self._route.last
        # What is seen from the end of a route does not stand beside it.
        is_far = self._route.is_directions and re.search(_FAR_OFF, self._cursor.words_since(start))
        ends_here = not is_far and not self._cursor.sees(v.ORDER_TO_COME)
        if last and last.thing and last.do in ("stop", "go") and ends_here and is_placed and _is_landmark(thing):
            same = thing.kind == last.thing.kind and thing.name in ("", last.thing.name)
            self._route.describe_last(merged(last.thing, thing) if same else _beside(last.thing, thing))
            return
        self._cursor.set_aside_since(start)
        self._mentions.add(thing, start, is_whole=not is_far or self._route.vague_at is not None)


def _is_landmark(thing: Thing) -> bool:
    noun = singular(thing.kind.rpartition(" ")[2])
    return noun not in w.PEOPLE | {"spot", "room"}


def _beside(thing: Thing, other: Thing) -> Thing:
    kind: RelationKind = "opposite" if other.across_street else "next_to"
    return replace(related(thing, Relation(kind, (replace(other, across_street=None),))), side=thing.side)
