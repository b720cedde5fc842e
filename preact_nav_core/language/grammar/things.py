"""A whole noun phrase: the noun, its details, and the other things that place it."""

from dataclasses import replace

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.amounts import DISTANCE
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.details import POSTURE, read_activity, read_detail, with_attribute
from preact_nav_core.language.grammar.meaning import another, is_person, merged, related, without
from preact_nav_core.language.grammar.mentions import Mentions
from preact_nav_core.language.grammar.nouns import read_noun, side_in
from preact_nav_core.language.grammar.relations import FAR_FROM, RELATIONS
from preact_nav_core.language.grammar.verbs import A_TURN, ERRAND, GO, ORDER, PASS, STOP, TAKE
from preact_nav_core.language.steps import Relation, RelationKind, Thing

_DEEPEST = 4
_AGAIN = "the (?:one|man|woman|guy|girl|lady) (?:wearing|with|in|on)"  # "Tom the man in the hat"
ANOTHER_CLAUSE = f"{ORDER}|{ERRAND}|{GO}|{STOP}|{TAKE}|{PASS}|{A_TURN}(?= (?:[.,]|at|and|then) )"
_GOES_ON = f",(?: (?:both|all))?|and(?= (?:is|has|not|{p.NEXT_TO}) )|but(?= (?:just )?(?:before|after|past) (?:the|§) )"
_WHICH = (
    "that you can see|(?:that |which )?you (?:will|can|should) (?:find|see)"
    f"(?= (?:{p.DEGREE} )?(?:{p.NEXT_TO}|{p.OPPOSITE}|between) )|(?:that|which|who)"
    "(?: (?:is|are|looks|should be|will be|should|will))?"
)
_IS_THERE = f"(?:is|are|may be|will be|should be)(?: {POSTURE})?(?: now)?|starts|begins|ends"
# "Has stopped" is no feature, and "has painted shutters" is one.
_HAS = either(r"""
    where there (?:is|are|(?:will|should) be); where you (?:will |should |can )?see; with; (?:has )?got
    (?:has|have)(?! (?:been|some|broken down|\w+[^e]ed(?! [a-z]+s )) ); having; featuring; features(?= an? )
    wears; wearing; carrying; holding; dressed in
""")
_ON_IT = either(f"""
    (?:on|by|above|over|beside|at|outside|in front of|in) (?:its \\w+|top|the (?:front|back|door|roof|window|wall))
    (?:(?:{POSTURE}|walking) )?(?:on|above|over|at|in|{p.NEXT_TO}|{p.IN_FRONT_OF}|{p.BEHIND}) it
    (?:outside|inside|underneath|above|out front|on)(?= (?:[.,]|and|near) )
""")
# These mark out a second place and not a feature of the first: "stop at the door with the bank on your left".
_STANDS_APART = f"{p.SIDE}|{p.AT_A_CORNER}|{p.ACROSS}|{p.AHEAD}"


class ThingReader:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self.mentions = Mentions(cursor)

    def read(self, depth: int = 0) -> Thing | None:
        """Leaves the cursor where it was if there is none."""
        cursor = self._cursor
        if depth > _DEEPEST:
            raise cursor.refusal("Place the goal by fewer things.")
        is_definite = bool(cursor.sees("the|this|that|these|those|my|§"))
        is_bare = not cursor.sees(p.DETERMINER)
        thing = self.mentions.read_pronoun()
        if thing is None and (thing := read_noun(cursor)):
            if is_bare:
                self.mentions.bare.add(thing.words)
            thing = self.mentions.completed(thing, is_definite=is_definite and depth == 0)
        return thing and self.described(thing, depth)

    def described(self, thing: Thing, depth: int = 0) -> Thing:
        """The thing with all that the next words say of it."""
        while more := self._more(thing, depth):
            thing = more
        return thing

    def described_at(self, start: int, thing: Thing) -> Thing:
        """With a detail that came before the noun: "on the left is a bank"."""
        end, self._cursor.at = self._cursor.at, start
        thing = read_detail(self._cursor, thing) or thing
        self._cursor.at = end
        return thing

    def _more(self, thing: Thing, depth: int) -> Thing | None:
        cursor = self._cursor
        start = cursor.at
        # What follows a comma belongs to the main thing.
        after_comma = depth == 0 and bool(cursor.take(_GOES_ON))
        is_again = after_comma or (depth == 0 and bool(cursor.sees(_AGAIN)))
        which = cursor.take(_WHICH) or (after_comma and cursor.word(-1) == "and" and cursor.take("is"))
        postured = cursor.take(POSTURE)
        more = (
            self._exclusion(thing, depth, is_clause=bool(which))
            or read_detail(cursor, thing)
            or self._feature(thing, depth, in_words=not after_comma)
            or self._relation(thing, depth, after_comma=after_comma)
            or ((is_again or which) and self._same_again(thing, depth, is_clause=bool(which)))
            or (thing if postured else None)
            or (None if after_comma and not which else read_activity(cursor, thing, is_clause=bool(which)))
        )
        if not more:
            cursor.back_to(start)
        return more or None

    def _exclusion(self, thing: Thing, depth: int, *, is_clause: bool) -> Thing | None:
        cursor = self._cursor
        start = cursor.at
        lacks = cursor.take("without(?! [a-z]+ing )|with no|(?:does|do) not have|has no")
        noun_at = cursor.at
        if lacks and read_noun(cursor):
            feature_words = cursor.words_since(noun_at)
            return without(thing, with_attribute(Thing(thing.kind, thing.kind), f"with {feature_words}"))
        cursor.back_to(start)
        if thing.exclusions and not depth and cursor.take("but") and (meant := read_noun(cursor)):
            return merged(thing, meant)  # "not the red one but the blue one"
        cursor.back_to(start)
        if depth and not is_clause:
            return None
        if not thing.is_junction and cursor.take(FAR_FROM) and (far := self.read(depth + 1)):
            return related(thing, Relation("next_to", (another(thing, far),), negated=True))
        cursor.back_to(start)
        if not cursor.take(f"{p.INSTEAD_OF}|but(?= the )"):
            return None
        bare = Thing(thing.kind or thing.words, thing.kind, is_junction=thing.is_junction)
        if placed := self._relation(bare, depth, after_comma=True):
            negated = tuple(replace(relation, negated=True) for relation in placed.relations)
            return replace(thing, relations=thing.relations + negated)
        other = None if cursor.sees("number") else read_detail(cursor, bare)
        cursor.take("to|at")
        if other := other or read_noun(cursor):
            return without(thing, self.described(another(thing, other), depth + 1))
        cursor.back_to(start)
        return None

    def _feature(self, thing: Thing, depth: int, *, in_words: bool) -> Thing | None:
        cursor = self._cursor
        start = cursor.at
        lead = cursor.take(f"{_HAS}|of|for(?= § )") or (self._is_dressed(thing) and cursor.take("in"))
        feature = read_noun(cursor) if lead else None
        if feature is None:
            cursor.back_to(start)
            return None
        features = [feature]
        while feature := self._next_noun():
            features.append(feature)
        is_apart = lead in ("with", "has") and not is_person(thing) and cursor.sees(_STANDS_APART) and features[0].name
        if thing.is_junction or is_apart or (lead == "of" and _is_a_way_in(thing)):
            words = f"{thing.words} {cursor.words_since(start)}" if lead == "of" else thing.words
            cursor.take(p.AT_A_CORNER)
            features[-1] = self.described(features[-1], depth + 1)
            features += self.further(depth + 1)
            return related(replace(thing, words=words), *(Relation("next_to", (each,)) for each in features))
        cursor.take(_ON_IT)
        attribute = cursor.words_since(start)
        if lead in ("has", "have", "having", "featuring", "features", "got", "has got"):
            attribute = attribute.replace(lead, "with", 1)
        return with_attribute(thing, attribute, in_words=in_words)

    def _is_dressed(self, thing: Thing) -> bool:
        if self._cursor.sees(f"in (?:[a-z]+ ){{1,3}}(?:{'|'.join(w.CLOTHES)})"):
            return True
        return is_person(thing) and not self._cursor.sees("in (?:front|between)")

    def further(self, depth: int) -> list[Thing]:
        """The rest of a list."""
        things = []
        while noun := self._next_noun():
            things.append(self.described(noun, depth))
        return things

    def _next_noun(self) -> Thing | None:
        """After "and". It must not be the start of another clause."""
        cursor = self._cursor
        start = cursor.at
        noun = read_noun(cursor) if cursor.take(f"and(?! (?:{ANOTHER_CLAUSE}) )") else None
        if (
            noun is None
            or noun.kind in ("one", "junction")
            or cursor.sees(f"is|are|will|should|may|might|{p.DETERMINER}|me|it")
        ):
            cursor.back_to(start)
            return None
        return noun

    def _relation(self, thing: Thing, depth: int, *, after_comma: bool) -> Thing | None:
        cursor = self._cursor
        start = cursor.at
        if (depth or thing.is_junction) and cursor.take(p.AT_A_CORNER):
            return thing
        cursor.skip(f"{p.DEGREE}(?! of )")
        if cursor.sees(f"{DISTANCE} (?:before|after|past|behind)"):
            raise cursor.refusal("The robot cannot tell things apart by their distance from another.")
        found = self._preposition(thing, after_comma=after_comma)
        other = self.read(depth + 1) if found else None
        if not found or other is None or (found[0] == "where" and not cursor.take(_IS_THERE)):
            cursor.back_to(start)
            return None
        words, kind = found
        other = another(thing, other)
        if other.is_junction and words.endswith("round"):
            raise cursor.refusal("Say which way to turn there.", start)
        if thing.is_junction and other.is_junction and words in ("at", "in"):  # "the corner at the third light"
            return merged(thing, other)
        others = [self.described(other, depth + 1) if words == "where" else other]
        if kind == "between":
            others = self._both(other, depth, start)
        return related(thing, Relation(kind, tuple(others), side=side_in(words)))

    def _preposition(self, thing: Thing, *, after_comma: bool) -> tuple[str, RelationKind] | None:
        cursor = self._cursor
        # "... to the light, at the next one turn left" and "after that" begin the next order.
        if cursor.sees("(?:before|after) (?:that|this|it|turning|reaching) (?:[.,]|and|go|turn|take|stop)|on \\w+ way"):
            return None
        if cursor.sees("before crossing (?:the|it)"):
            return None
        if cursor.sees("at|on|in") and after_comma and thing.is_junction:
            return None
        if _is_a_way_in(thing) and cursor.take("to(?= (?:the|an?|§) )(?! the (?:left|right) )"):
            return "to", "next_to"
        for pattern, kind in RELATIONS.items():
            if words := cursor.take(pattern):
                return words, kind
        return None

    def _both(self, first: Thing, depth: int, start: int) -> list[Thing]:
        if self._cursor.take("and") and (second := self.read(depth + 1)):
            return [first, another(first, second)]
        if first.kind.endswith("s"):  # "between the two trees"
            one = replace(first, attributes=tuple(each for each in first.attributes if each not in ("two", "2")))
            return [one, one]
        raise self._cursor.refusal('Name two things after "between".', start)

    def _same_again(self, thing: Thing, depth: int, *, is_clause: bool) -> Thing | None:
        """As in "the bakery, the one with the red sign". A junction's neighbour may be named in the same way."""
        cursor = self._cursor
        start = cursor.at
        other = read_noun(cursor) if cursor.sees("the|an?|§|\\d+") else None
        if other and thing.is_junction and cursor.take(p.AT_A_CORNER):
            return related(thing, Relation("next_to", (other,)))
        if other and thing.is_junction and not other.is_junction and is_clause:
            cursor.set_aside_since(start)  # "which is a busy one"
            return thing
        if other and (is_clause or self._is_alias(thing, other, start)):
            return merged(thing, self.described(other, depth + 1))
        cursor.back_to(start)
        return None

    def _is_alias(self, thing: Thing, other: Thing, start: int) -> bool:
        """Whether a noun after a comma is the same thing again, and not the next of a list."""
        cursor = self._cursor
        is_its_kind = not thing.kind and not other.name and cursor.word(start - cursor.at) in ("a", "an")
        is_one_name = not other.kind and " and " not in other.words and cursor.sees("[.]")
        is_its_name = thing.kind and not (thing.name or thing.is_junction) and is_one_name
        is_who = is_person(other) and (thing.kind == "person" or thing.words in self.mentions.bare)
        return bool(is_its_kind or is_its_name or is_who or other.kind == "one" or (other.number and not other.kind))


def _is_a_way_in(thing: Thing) -> bool:
    return thing.kind.rpartition(" ")[2] in w.WAYS_IN
