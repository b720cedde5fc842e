"""A thing's words are what the camera looks for. What is left of a phrase that was not understood is refused."""

import re

from preact_nav_core.language.grammar.words import NUMBERS, words
from preact_nav_core.language.refusal import not_understood
from preact_nav_core.language.steps import Thing

_NOT_THINGS = ("one", "ones", "set", "thing", "stuff", "place", "somewhere", "level", "safe distance")
# "In a hurry", "at your leisure", "the direction of the bank"
_ABSTRACT = words("""
    order colour color hurry rush time case fact way name side direction addition particular convenience leisure
    pace speed yourself delivery vicinity proximity located situated chance opportunity attention behalf meantime
    reach sight
""")
_COMPARED = re.compile(r"\b(?:further|farther|nearer|closer|other) ones?$|^(?:further|farther|nearer|closer)\b")
_UNREAD_SIGN = re.compile(r"\bwith (?:an?|the) (?:\w+ )?(?:name|number|words?|address)\b(?! plate)")


def check_is_named(thing: Thing | None) -> None:
    if thing is None:
        return
    is_anothers = thing.owner in ("its", "your") and thing.kind in ("stop", "spot", "place", "destination", "goal")
    is_vague = (thing.kind in _NOT_THINGS or thing.kind in _ABSTRACT) and not (thing.name or thing.number)
    is_misread = _COMPARED.search(thing.kind) or (
        thing.number and thing.kind.partition(" ")[0] in NUMBERS.keys() - {"one"}
    )
    if is_anothers or is_vague or is_misread or _UNREAD_SIGN.search(thing.words):
        raise not_understood(thing.words, "Name the thing that is meant.")
    for other in [other for relation in thing.relations for other in relation.others]:
        check_is_named(other)
