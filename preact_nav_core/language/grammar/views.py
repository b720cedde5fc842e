"""A sentence that gives no order, and opens with a subject and its verb, describes the view from the goal."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.amounts import NUMBER
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.details import POSTURE
from preact_nav_core.language.grammar.meaning import certain, related, singular
from preact_nav_core.language.grammar.naming import check_is_named
from preact_nav_core.language.grammar.nouns import read_noun
from preact_nav_core.language.grammar.predicates import find_verb
from preact_nav_core.language.grammar.things import ThingReader
from preact_nav_core.language.grammar.tokens import NAME, Token
from preact_nav_core.language.grammar.view_cues import may_be_a_view
from preact_nav_core.language.refusal import NotUnderstoodError
from preact_nav_core.language.steps import Instruction, Relation, Step, Thing
from preact_nav_core.text import noun_of

_NEVER_SEEN = w.words("""
    destination goal target address robot battery delivery parcel package order customer weather rain wind storm sun
    day night time life meeting plan problem price idea question answer thing one hole pothole trench flood hazard
""")
_SCENES = w.words("scene view image picture photo area place location spot surroundings")
_FRONTED = f"(?:{p.SIDE}|{p.AHEAD}|(?:{p.NEXT_TO}|{p.IN_FRONT_OF}|in|at|on|along|across) [^.,]+(?= , ))(?: ,)?"
_PRESENTED = "(?:there (?:is|are)|is|are|stands|the (?:destination|goal) is)(?! (?:the|this|that|§) )"
_SEVERAL = either("""
    several; many; numerous; multiple; various; a few; (?:dozens|lots|rows|stacks|piles|clusters) of
    an? (?:[a-z]+ )?(?:row|line|pair|group|couple|cluster|stack|pile|series|set|number|string|collection|variety) of
""")
_HOLDS = "(?:[a-z]+ed )?(?:with|by|(?:up )?to|towards?|past)|of"
_KNOWN_VERB = f"is|are|has|have|{POSTURE}"
_NEW_CLAUSE = (",", "and", "where", "while", "as")


class View(NamedTuple):
    instruction: Instruction
    is_plain: bool  # it has no verb but "is" or "stands", so the grammar of orders may read more of it


def read_view(text: str, tokens: list[Token]) -> View | None:
    """The goal is the subject. What is not a plain relation of it is scenery, and goes to `unused`."""
    try:
        return _view(text, tokens) if may_be_a_view(tokens) else None
    except NotUnderstoodError:
        return None


def _view(text: str, tokens: list[Token]) -> View | None:
    opening = Cursor(tokens)
    opening.set_aside(_FRONTED)
    is_presented = opening.take(_PRESENTED)
    tokens = tokens[opening.at :]
    verb_at = _verb_in(tokens)
    if verb_at is None and not is_presented:
        return None
    if not all(map(_describes, _later_sentences(tokens))):
        return None
    is_definite = opening.sees("the|this|that|§")
    is_plain = _is_plain(tokens)
    if verb_at and _is_the_stage(tokens[:verb_at]):
        if staged := _staged(tokens[verb_at:]):
            tokens, verb_at, is_plain = staged, None, False
        elif is_definite:
            return None
    end = next(_later_clauses(tokens, verb_at or 0), len(tokens))
    if is_plain and is_definite and end == len(tokens):
        return None  # "the bank is ..." tells the way to it, and every word may count
    subject, predicate = tokens[: verb_at or end], tokens[verb_at or end : end]
    thing, about_it = _subject(subject)
    if thing is None:
        return None
    thing, scenery = _placed(thing, predicate)
    check_is_named(replace(thing, relations=()))
    unused = (*opening.unused(), *about_it, *scenery, *_rest(Cursor(tokens[end:])))
    return View(Instruction(text, (Step("stop", certain(thing)),), is_view=True, unused=unused), is_plain)


def _verb_in(tokens: list[Token]) -> int | None:
    words = [*(token.word for token in tokens), "."]
    return find_verb(words[: words.index(".")])


def _later_sentences(tokens: list[Token]) -> Iterator[list[Token]]:
    return (tokens[index + 1 :] for index, token in enumerate(tokens[:-1]) if token.word == ".")


def _describes(sentence: list[Token]) -> bool:
    """Anything else after a description may be an order, and must not be dropped as scenery."""
    verb_at = _verb_in(sentence)
    if Cursor(sentence).sees("(?:it|there|they) (?:is|are)"):
        return True
    return bool(verb_at) and _NEVER_SEEN.isdisjoint(token.word for token in sentence[:verb_at])


def _later_clauses(tokens: list[Token], start: int) -> Iterator[int]:
    """The mark or word before each further sentence, or clause with a subject of its own."""
    for index in range(start, len(tokens) - 1):
        word = tokens[index].word
        if word == "." or (word in _NEW_CLAUSE and _verb_in(tokens[index + 1 :])):
            yield index


def _is_plain(tokens: list[Token]) -> bool:
    if Cursor(tokens).sees(f"{_SEVERAL}|.* , (?!{POSTURE} )[a-z]+ing"):
        return False
    for start in (0, *(index + 1 for index in _later_clauses(tokens, 0))):
        verb_at = _verb_in(tokens[start:])
        if verb_at and not Cursor(tokens[start + verb_at :]).sees(_KNOWN_VERB):
            return False
    return True


def _is_the_stage(subject: list[Token]) -> bool:
    """In "the sidewalk has a mailbox" the subject is only where the goal is."""
    thing = read_noun(Cursor(subject))
    noun = singular(noun_of(thing.words)) if thing else ""
    return noun in _SCENES or bool(re.fullmatch(p.GROUND, noun))


def _staged(predicate: list[Token]) -> list[Token]:
    """The words from the verb's object on, if that is a new thing."""
    cursor = Cursor(predicate)
    verb = cursor.take_token().word
    if not cursor.take(_HOLDS) and verb in ("is", "are"):
        return []
    start = cursor.at
    thing = None if cursor.sees("the") else read_noun(cursor)
    is_new = Cursor(predicate[start:]).sees(_SEVERAL) or (thing and thing.kind not in w.ADJECTIVES)
    return predicate[start:] if is_new else []


def _subject(tokens: list[Token]) -> tuple[Thing | None, list[str]]:
    cursor = Cursor(tokens)
    # Without an article, a word that the dictionary lacks would be taken for a name.
    if cursor.take(_SEVERAL) or not cursor.sees(f"{p.DETERMINER}|{NUMBER}|{NAME}"):
        cursor = Cursor([Token("some", ""), *tokens[cursor.at :]])
    things = ThingReader(cursor)
    thing = things.read()
    if thing is None or singular(noun_of(thing.kind)) in _NEVER_SEEN | _SCENES:
        return None, []
    ends_in_a_phrase = any(" " in attribute for attribute in thing.attributes)
    if cursor.sees(f"and {p.DETERMINER}") or not ends_in_a_phrase:  # not "a shop selling hats and scarves"
        thing = related(thing, *(Relation("next_to", (other,)) for other in things.further(depth=1)))
    return thing, _rest(cursor)


def _placed(thing: Thing, predicate: list[Token]) -> tuple[Thing, list[str]]:
    """After an object, a place may be the object's. The ground is no such object."""
    if not predicate:
        return thing, []
    cursor = Cursor(predicate)
    if not cursor.sees("has|have|features"):
        cursor.take_token()
        cursor.take("be")
        cursor.skip(f"{POSTURE}|[a-z]+(?:ed|ly)(?= (?:{'|'.join(sorted(w.PREPOSITIONS - {'with', 'by'}))}) )")
        if cursor.sees(p.THE_GROUND):
            cursor.back_to(0)
            cursor.set_aside(f"[^.]*? {p.THE_GROUND}")
    start = cursor.at
    if start and cursor.take("over|against") and (other := ThingReader(cursor).read(depth=1)):
        return related(thing, Relation("next_to", (other,))), _rest(cursor)
    cursor.at = start
    if start == 0 or cursor.word() in w.FUNCTION_WORDS - {"with", "of"} or cursor.sees(f",|{p.NEXT_TO}|{p.OPPOSITE}"):
        thing = ThingReader(cursor).described(thing)
    if cursor.at == start and not cursor.unused() and not cursor.sees("[.]"):
        cursor.back_to(0)
    return thing, _rest(cursor)


def _rest(cursor: Cursor) -> list[str]:
    """All that was set aside, with the words that are left."""
    cursor.skip("[.,]|and")
    if not cursor.done:
        cursor.set_aside(".*[^ .,]")
    return list(cursor.unused())
