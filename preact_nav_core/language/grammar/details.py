"""What follows a noun and needs no second thing: its side, its number, its sign, what it is doing."""

import re
from dataclasses import replace

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.amounts import ORDINAL
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.meaning import is_person, merged, without_addressee
from preact_nav_core.language.grammar.nouns import read_noun, side_in
from preact_nav_core.language.grammar.tokens import NAME
from preact_nav_core.language.grammar.verbs import FINITE, ORDER
from preact_nav_core.language.steps import Thing

COLOUR = f"(?:(?:{'|'.join(w.SHADES)}) )?(?:{'|'.join(w.COLOURS)})"
POSTURE = either(f"""
    parked; stationed; located; situated; standing; sitting; waiting; placed; positioned; set; found; visible; seen
    lying; mounted
    lines? {p.THE_GROUND}; stands?; sits?; lies?; grows?; walking(?= (?:on|in|over|near|by|right|along) )
""")
_SIGN_SAYS = either("""
    called; named; marked; labell?ed; (?:that |which )?(?:says|reads); saying; reading
    with the (?:name|words?)(?! plate )
    with (?:an?|the) sign(?: (?:that |which )?(?:says|reads|saying|reading)|(?= § ))
""")
_NUMBER_IS = r"(?:(?:at|with|with the|marked) )?(?:number|no|#|numbered)(?= \d+[a-z]? )"
_BOUNDARY = either(f"""
    {p.END}; and; then; so; to(?! {p.DETERMINER} ); or; but; if; when; once; because; until; after; before; past; at
    {ORDER}; {p.SIDE}; {p.NEXT_TO}; {p.IN_FRONT_OF}; {p.BEHIND}; {p.OPPOSITE}; {p.OWN_SIDE}; {p.ACROSS}; {p.COURTESY}
    {p.ON_THE_GROUND}; between; is; are; will; i; we; you; not; instead; except
""")
_NOTHING_NEW = either(f"""
    {p.AHEAD}; there(?! {FINITE} ); here(?! is ); of mine; for (?:us|me); as well(?! as )
    {p.SOON_AFTER}; (?:at )?(?:the|your) destination(?= [.,] ); close(?= [.,] ); alone; (?:in )?between them
    (?:a (?:little |bit )+|just )(?:further|farther) (?:on|along|down|up)(?: {p.THE_GROUND})?(?= [.,] )
    (?:both|all)(?= {p.SIDE} ); (?:that |which )?you (?:will )?(?:pass|cross)(?= (?:[.,]|there|you) )
""")
_UNDERFOOT = f"{p.ON_THE_GROUND}|{p.FRACTION}|on the ground floor(?! of )"
# The name is enough.
_COUNTED_BACK = f"the {ORDINAL} (?:(?:to|from) (?:the )?last [^ .,]+|[^ .,]+ from the {p.FAR_END})"
_ACTIVITY = r"(?!(?:making|taking|going|passing|stopping|keeping|heading|leaving|during|following|excluding) )\w+ing"

# These tell which thing is meant, and would be lost among its looks.
_NOT_LOOKS = re.compile(
    r"\b(?:names?|number|words?|says?|no|never|nowhere|side|further|farther"
    r"|follows|precedes|calls?|shares|replace[sd]|used|second|third|fourth|fifth)\b"
)


def read_detail(cursor: Cursor, thing: Thing) -> Thing | None:
    return _position(cursor, thing) or _aside(cursor, thing) or _label(cursor, thing) or _colour(cursor, thing)


def _position(cursor: Cursor, thing: Thing) -> Thing | None:
    start = cursor.at
    if found := cursor.take(p.SIDE):
        if thing.side not in (None, side_in(found)):
            raise cursor.refusal("Give one side.", start)
        return replace(thing, side=side_in(found))
    if (found := cursor.sees(p.AT_A_CORNER)) and not re.fullmatch("(?:on|at) (?:the )?corner", found):
        cursor.take(p.AT_A_CORNER)
        return (
            thing if thing.is_junction or "and" in found.split() else replace(thing, side=thing.side or side_in(found))
        )
    if (thing.is_junction or thing.kind == "one") and cursor.take(p.SOON_AFTER):
        return replace(thing, ordinal=thing.ordinal or 1)
    if cursor.word(-1) == "," and (found := cursor.take("(?:left|right)(?: hand)? side(?= [.,] )")) and not thing.side:
        return replace(thing, side=side_in(found))
    cursor.back_to(start)
    if cursor.take(p.ACROSS):
        return replace(thing, across_street=True)
    if cursor.take(p.OWN_SIDE):
        return replace(thing, across_street=False)
    if cursor.take("(?:the )?(?:closest|nearest)(?: to (?:us|me|you|here)|(?= (?:[.,]|and|on) ))|next door(?! to )"):
        return replace(thing, ordinal=1)
    return None


def _aside(cursor: Cursor, thing: Thing) -> Thing | None:
    """Words that leave the thing as it is."""
    if cursor.take(_NOTHING_NEW) or cursor.set_aside(_UNDERFOOT):
        return thing
    if thing.name and cursor.set_aside(_COUNTED_BACK):
        return thing
    if cursor.sees(f"(?:on|at|to) the (?:{ORDINAL}|top|upper) (?:floor|storey|level)|upstairs|downstairs"):
        raise cursor.refusal("The robot stays on one floor. Name a door at its own level.")
    return None


def _label(cursor: Cursor, thing: Thing) -> Thing | None:
    start = cursor.at
    if cursor.take(_NUMBER_IS):
        return without_addressee(replace(thing, number=cursor.take_token().word.upper()))
    if cursor.take("with (?:an?|the)(?= § (?:sign|logo) )"):
        name = cursor.take_token().text
        cursor.take_token()
        return replace(thing, words=f"{thing.words} called {name.lower()}", name=name)
    if not cursor.take(_SIGN_SAYS):
        return None
    texts = []
    while cursor.word() == NAME or not cursor.sees(f"{_BOUNDARY}|on|with|in|that is|which|rather than|other than"):
        token = cursor.take_token()
        texts.append(token.fillers + token.text)
    if not texts:
        raise cursor.refusal("Put the sign's words in quotation marks.", start)
    cursor.take("on (?:it|its sign|the (?:sign|door|front))")
    name = " ".join(filter(None, texts))
    if re.fullmatch(r"\d+[A-Za-z]?", name):
        return replace(thing, number=name.upper())
    if is_person(thing):
        return thing
    return replace(thing, words=f"{thing.words} called {name.lower()}", name=name)


def _colour(cursor: Cursor, thing: Thing) -> Thing | None:
    """As in "the door that is painted red", and "the girl in pink"."""
    if is_person(thing) and (found := cursor.take(f"(?:dressed )?in {COLOUR}(?= {_BOUNDARY} | (?:with|on) )")):
        return with_attribute(thing, found)
    start = cursor.at
    cursor.take("painted|colou?red|in")
    if cursor.sees(f"{COLOUR}|{'|'.join(w.ADJECTIVES - {'parked', 'standing', 'moving'})}"):
        looks = read_noun(cursor)
        if looks and looks.kind in w.ADJECTIVES:
            looks = replace(looks, kind="", attributes=(*looks.attributes, looks.kind))
        if looks and not looks.kind:
            cursor.take("in colou?r")
            return merged(thing, looks)
    cursor.back_to(start)
    return None


def read_activity(cursor: Cursor, thing: Thing, *, is_clause: bool) -> Thing | None:
    """As in "the man reading a book", or after "that" in "the shop that sells bread"."""
    start = cursor.at
    verb = rf"(?:has (?:just )?)?(?!(?:{'|'.join(w.FUNCTION_WORDS)}) )[a-z]+" if is_clause else _ACTIVITY
    if thing.is_junction or not cursor.take(f"{verb}|(?:made|covered|full|filled|decorated|lined) (?:of|in|with)"):
        return None
    while not cursor.sees(_BOUNDARY):
        cursor.take_token()
    has_name = any(cursor.word(index - cursor.at) == NAME for index in range(start, cursor.at))
    if _NOT_LOOKS.search(cursor.words_since(start)) or (has_name and is_clause):
        cursor.back_to(start)
        return None
    return with_attribute(thing, cursor.words_since(start), in_words=False)


def with_attribute(thing: Thing, attribute: str, *, in_words: bool = True) -> Thing:
    words = f"{thing.words} {attribute}" if in_words else thing.words
    return replace(thing, words=words, attributes=(*thing.attributes, attribute))
