"""The list of things after "pass" or "through"."""

import re
from dataclasses import replace

from preact_nav_core.language.grammar.cursor import Cursor
from preact_nav_core.language.grammar.meaning import another, counted_off
from preact_nav_core.language.grammar.things import ANOTHER_CLAUSE, ThingReader
from preact_nav_core.language.steps import Thing


def read_passed(cursor: Cursor, reader: ThingReader) -> list[Thing]:
    things: list[Thing] = []
    start = cursor.at
    while not (things and cursor.sees(ANOTHER_CLAUSE)):
        at = cursor.at
        thing = reader.read()
        if thing is None or (things and cursor.sees("is|are|will|should|may")):
            break
        if things:
            thing = another(things[-1], thing)
        things += _in_turn(thing) if re.search("(?<!just) past ", cursor.words_since(at)) else [thing]
        start = cursor.at
        if not cursor.take("(?:, )?(?:and then|and|as well as|then)|,"):
            break
    cursor.back_to(start)
    return [counted_off(thing) for thing in things]


def _in_turn(thing: Thing) -> list[Thing]:
    """In "through the lights past the bank", the bank is the next thing to pass."""
    if not thing.is_junction or not thing.relations or thing.relations[-1].kind != "after":
        return [thing]
    return [replace(thing, relations=thing.relations[:-1]), *thing.relations[-1].others]
