"""The heart of a noun phrase: "the second tall red door", without what follows the noun."""

import re
from dataclasses import replace

from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.amounts import DISTANCE, NUMBER, read_ordinal, value
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.meaning import one_of, thing_of
from preact_nav_core.language.grammar.phrases import COURTESY, DEGREE, ROAD
from preact_nav_core.language.grammar.spelling import is_english
from preact_nav_core.language.grammar.tokens import NAME, Token
from preact_nav_core.language.grammar.verbs import PLAIN_ORDER
from preact_nav_core.language.steps import LAST, Side, Thing

_LONGEST = 8  # words. A longer run is a sentence that was not understood.
_MOVES = w.words("go head walk continue proceed turn take make pass cross bear veer hang keep stay follow")
_SIDES = w.words("left right")
_KIN = f"(?:{'|'.join(w.ACQUAINTANCES)})"
_OWNER = f"(?:my|our|your|his|her|its|their)(?: {_KIN}'s| friends(?= [a-z]+ [a-z]+ )(?! (?:at|in|on|by|near|who) ))?"
_COUNT = f"{NUMBER}(?: more)?(?= (?:\\d-)?[a-z][^ ]* )(?! (?:{'|'.join(w.FUNCTION_WORDS - _SIDES)}|{PLAIN_ORDER}) )"
_GROUP = "(?:(?:double )?sets?|pairs?|groups?|rows?|couple|bunch) of"
_STOP_AS_A_NOUN = w.words("bus tram taxi truck rest shuttle coach trolley metro subway train 4-way four-way the a next")
_COLOUR = f"(?:{'|'.join(w.COLOURS)})"
_ADJECTIVE = f"(?:{'|'.join([*w.COLOURS, *w.ADJECTIVES])})"
# Verbs that end the noun before them.
_PARTICIPLES = w.words(
    "wearing carrying holding selling standing sitting parked stationed located situated facing painted"
)
_PARTICIPLES |= w.words("positioned placed lying mounted")
_PARTICIPLES |= w.words("clears leaves moves passes turns closes opens gets goes arrives crosses intersects")
_NEW_PHRASE = (
    f"(?:saying|reading) §|set (?:between|back)|{NUMBER} (?:doors|houses|shops|stores|buildings) "
    "(?:down|up|along|from|away|past|after)"
)
TIME = rf"\d+(?::\d\d)? ?[ap]m|\d+:\d\d|(?:{NUMBER}|an?|a few) (?:seconds|minutes?|hours?|o'clock)|noon|midnight"
# The noun is left out in "at the third turn left", and "go through one more".
_AFTER_A_COUNT = "(?:[.,]|and|then|on|at|with|where|which|there|you|turn|go|take|make|stop|before|passing|in front)"
_ORDER_AFTER_A_COUNT = f"stop (?:{DEGREE}|{DISTANCE}|at|in front|next to)|(?:take|make|hang) an?|turn (?:left|right)"
# "The first of two gates"
_OF_THEM = f"of(?: the| those| these)?(?: {NUMBER})?(?: immediate| close)?(?= (?:(?:[a-z]+ )?[a-z]+s|[.,]) )"
# Set phrases with a word of grammar inside.
_JOINED = either("""
    first aid; left luggage; fish and chips?; bed and breakfast
    (?:pick up|drop off) (?:point|box|zone); take away
    (?:(?<=the )|(?<=a ))(?:drive through|walk in)
""")


def side_in(words: str) -> Side | None:
    if "left" in words.split():
        return "left"
    return "right" if "right" in words.split() else None


def read_noun(cursor: Cursor) -> Thing | None:
    """Leaves the cursor where it was if there is none."""
    start = cursor.at
    thing = _end_of_road(cursor) or _one_of(cursor) or _more_of_them(cursor) or _noun(cursor)
    if thing is None:
        cursor.back_to(start)
    return thing


def _end_of_road(cursor: Cursor) -> Thing | None:
    found = cursor.take(f"(?:the )?(?:far )?end of (?:(?:the|this|that) )?(?:next |short |long )?{ROAD}")
    return end_of(found.split()[-1]) if found else None


def end_of(road: str) -> Thing:
    return Thing(f"end of the {road}", "junction", ordinal=1 if road == "block" else LAST, is_junction=True)


def _one_of(cursor: Cursor) -> Thing | None:
    if not cursor.take("(?:any one|any|one|either) of(?= (?:the|these|those|my|our) )"):
        return None
    group = _noun(cursor)
    return group and replace(one_of(group), is_any=not group.owner)


def _more_of_them(cursor: Cursor) -> Thing | None:
    more = cursor.take(f"(?:another(?: one)?|{NUMBER} more)(?= {_AFTER_A_COUNT} )")
    if not more:
        return None
    count = int(value(more.removesuffix(" more"))) if more.endswith("more") else 1
    return Thing(f"{count} ones" if count > 1 else "one", "one", ordinal=count or None)


def _noun(cursor: Cursor) -> Thing | None:
    if cursor.sees(f"{DISTANCE}|{TIME}"):
        return None
    owner = cursor.take(_OWNER)
    article = "" if owner else cursor.take("|".join(w.ARTICLES))
    cursor.take("(?<=that )other")
    if cursor.sees("other|same|previous|usual|wrong|correct"):
        return None  # it points at something that was not said
    is_nearest = bool(cursor.sees("nearest|closest"))
    ordinal = read_ordinal(cursor)
    before_count = cursor.at
    is_of_many = bool(ordinal and cursor.take(_OF_THEM))
    count = "" if (ordinal or article) and cursor.sees("one") else cursor.take(_COUNT)
    cursor.take(_GROUP)
    side = side_in(cursor.take("(?:left|right)(?: hand)?(?! (?:of|side of|next to|luggage) )"))
    if cursor.word() in w.COMPARING and cursor.word(1) not in ("of", "friend") and _is_content(cursor.word(1)):
        raise cursor.refusal("The robot cannot compare things. Give a colour, a side, a number or a neighbour.")
    is_an_order = ordinal and not count and cursor.sees(_ORDER_AFTER_A_COUNT)
    tokens = [] if is_an_order else _content(cursor, has_article=bool(owner or article or ordinal or count))
    if not tokens and ordinal and cursor.sees(_AFTER_A_COUNT):
        return Thing("one", "one", ordinal=ordinal, side=side)
    if not tokens or len(tokens) > _LONGEST:
        return None
    thing = thing_of(tokens, has_article=bool(owner or article))
    if thing.is_junction and (count or article == "another"):
        ordinal = int(value(count.removesuffix(" more") or "1")) or None
        if ordinal and ordinal > 1:
            thing = replace(thing, words=f"{ordinal} {thing.words}")
    elif count and not article and not thing.kind.endswith(("s", "people", "men")):  # "12 baker street"
        cursor.at, end = before_count, cursor.at
        thing = thing_of([cursor.take_token() for _ in range(before_count, end)], has_article=False)
    elif count:
        thing = replace(thing, attributes=(count, *thing.attributes))
    if is_of_many and not thing.is_junction:
        thing = one_of(thing)
    if ordinal and thing.kind in ("street", "road", "turn"):
        thing = replace(thing, is_junction=True)
    is_any = is_nearest or (article in ("a", "an", "any", "some") and not ordinal)
    is_any &= not (thing.is_junction or thing.number)
    return replace(thing, ordinal=ordinal, side=side, owner=owner, is_any=is_any)


def _content(cursor: Cursor, *, has_article: bool) -> list[Token]:
    tokens: list[Token] = []
    while True:
        if joined := cursor.take(_JOINED):
            tokens.append(Token(joined, joined))
        elif tokens and tokens[-1].word in w.COLOURS and cursor.sees(f"and {_COLOUR}"):
            tokens.append(cursor.take_token())
        elif tokens and _only_adjectives(tokens) and cursor.sees(f", {_ADJECTIVE}"):
            cursor.take(",")
        elif _goes_on(cursor, tokens, has_article=has_article):
            tokens.append(cursor.take_token())
        else:
            return tokens


def _only_adjectives(tokens: list[Token]) -> bool:
    return all(re.fullmatch(_ADJECTIVE, token.word) for token in tokens)


def _is_content(word: str) -> bool:
    return word in (NAME, "#") or (word[0].isalnum() and word not in w.FUNCTION_WORDS)


def _goes_on(cursor: Cursor, tokens: list[Token], *, has_article: bool) -> bool:
    word = cursor.word()
    needs_noun = _only_adjectives(tokens)
    if word in w.ALSO_MODIFIERS:
        return has_article and needs_noun and _is_content(cursor.word(1))
    if word == "a" and tokens and tokens[-1].word in w.NUMBERED:  # "gate A"
        return not _is_content(cursor.word(1))
    if not _is_content(word) or cursor.sees(
        f"{DISTANCE}|close (?:to|by|enough)|(?:short|shy) of|(?:parallel|adjacent) to|half|[1-3]/[2-4]"
    ):
        return False
    if tokens and (_is_an_adverb(cursor) or cursor.sees(_NEW_PHRASE)):
        return False
    if not tokens and not has_article:
        return word not in w.VERBS and word != "can" and not cursor.sees(PLAIN_ORDER)
    if tokens and tokens[-1].word in ("light", "lights", "intersection", "corner") and word in _MOVES:
        return False
    if word == "stop":
        return needs_noun or cursor.word(-1) in _STOP_AS_A_NOUN or bool(cursor.sees("stop (?:sign|light|line)s?"))
    if needs_noun:
        return True
    if cursor.sees(f"{PLAIN_ORDER}|other than|apart from|excluding"):
        return False
    return not _is_participle(cursor)


def _is_an_adverb(cursor: Cursor) -> bool:
    """It ends the noun, for the camera must not look for a "red door asap"."""
    word = cursor.word()
    is_derived = word.endswith("ly") and len(word) > 6 and is_english(word[:-2])
    return bool(is_derived or cursor.sees(COURTESY)) and not _is_content(cursor.word(1))


def _is_participle(cursor: Cursor) -> bool:
    """As in "the man sitting on the wall", but not "the coffee vending machine"."""
    word = cursor.word()
    if word in ("stand", "sit", "lie", "line", "lines") and cursor.word(-1).endswith("s") and cursor.word(-1) != "bus":
        return cursor.word(-2) not in ("a", "an")  # "two bins stand by the wall", but not "a news stand"
    if word in _PARTICIPLES or (word.endswith("ing") and cursor.word(-1) in w.PEOPLE and word != "crossing"):
        return True
    if word in w.NOUNS_IN_ING or not word.endswith(("ing", "ed")):
        return word in ("crossing", "turning") and bool(cursor.sees(r"\w+ (?:the|left|right)"))
    return not _is_content(cursor.word(1))
