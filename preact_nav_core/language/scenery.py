"""Tells the things in a view that a detector can find from those that have no outline or no one place."""

from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.cursor import Cursor
from preact_nav_core.language.grammar.meaning import certain, singular
from preact_nav_core.language.grammar.nouns import read_noun
from preact_nav_core.language.grammar.tokens import tokenize
from preact_nav_core.language.steps import Thing
from preact_nav_core.text import noun_of


def distinct_thing(thing: Thing) -> Thing | None:
    """The thing itself, or the shop in "the eaves of a shop". None for scenery."""
    if thing.name or thing.number:
        return thing
    noun = noun_of(thing.kind)
    forms = {noun, singular(noun)}
    if forms & (w.AREAS | w.STRUCTURES):
        return None
    whole = _whole_of(thing)
    if whole and forms & (w.PARTS | w.WAYS_IN):
        return distinct_thing(whole)
    is_a_mere_part = forms & w.PARTS and thing.words == noun  # not "a shopping centre" or "a blue window"
    return None if is_a_mere_part else thing


def _whole_of(part: Thing) -> Thing | None:
    _, _, words = " ".join((part.words, *part.attributes)).partition(" of ")
    own = next((each.removeprefix("of ") for each in part.attributes if each.startswith("of ")), words)
    whole = read_noun(Cursor(tokenize(own))) if own else None
    return whole and certain(whole)
