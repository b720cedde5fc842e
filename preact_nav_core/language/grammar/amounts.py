"""Numbers, ordinals and distances."""

import re

from preact_nav_core.language.grammar.cursor import Cursor
from preact_nav_core.language.grammar.words import NUMBERS, ORDINALS
from preact_nav_core.language.steps import LAST

_WORD = f"(?:{'|'.join(NUMBERS)})"
_SMALL = f"{_WORD}(?:[ -]{_WORD})?"
_SPELT = f"(?:(?:an? |{_WORD} )?hundred(?: (?:and )?{_SMALL})?|{_SMALL})"
NUMBER = rf"(?:\d{{1,3}}(?:,\d{{3}})+|\d{{0,6}}\.\d+|\d{{1,6}}|{_SPELT})"
_VAGUE = {"half a": 0.5, "a couple of": 2, "a couple": 2, "a few": 3, "several": 4, "an extra": 1, "a": 1}
COUNT = f"(?:{NUMBER}(?: and a half| or so| (?:or|to) {NUMBER})?|{'|'.join(_VAGUE)})"
FRONTAGES = "(?:buildings?|stores?|storefronts?)"
_UNITS_M = {
    "(?:met(?:re|er)s?|m)": 1.0,
    "(?:kilomet(?:re|er)s?|km)": 1000.0,
    "(?:centimet(?:re|er)s?|cm)": 0.01,
    "(?:foot|feet|ft)": 0.3048,
    "yards?": 0.9144,
    "miles?": 1609.344,
    "(?:steps?|paces?)": 0.75,  # an adult's
    f"{FRONTAGES}(?= (?:or {NUMBER} )?(?:before|after|past|short of) )": 8.0,  # the width of a town plot
}
_ROUGHLY = "(?:(?:for|another|about|around|roughly|approximately|exactly|just) ){0,3}"
_UNIT = f"(?:{'|'.join(_UNITS_M)})"
DISTANCE = f"{_ROUGHLY}(?!a {FRONTAGES} (?!or )){COUNT} (?:more )?{_UNIT}"
ORDINAL = rf"(?:{'|'.join(ORDINALS)}|[1-9]\d?(?:st|nd|rd|th))"
_FIRST = "(?:next|following|nearest|closest|immediate|upcoming|initial)"
_LAST = "(?:last|final|farthest|furthest)"


def value(number: str) -> float:
    if re.fullmatch(r"[\d.,]+", number):
        return float(number.replace(",", ""))
    total = 0
    for word in re.split("[ -]", number):
        total = max(total, 1) * 100 if word == "hundred" else total + NUMBERS.get(word, 0)
    return total


def read_distance(cursor: Cursor) -> float | None:
    """In metres. Of "two or three steps" it takes the first."""
    if not cursor.sees(DISTANCE):
        return None
    start = cursor.at
    cursor.skip("for|another|about|around|roughly|approximately|exactly|just")
    number = cursor.take(NUMBER)
    count = value(number) if number else _VAGUE[cursor.take("|".join(_VAGUE))]
    if cursor.take("and a half"):
        count += 0.5
    cursor.skip(f"(?:or|to) {NUMBER}|or so|more")
    unit_m = next(metres for unit, metres in _UNITS_M.items() if cursor.take(unit))
    cursor.take(f"or (?:{NUMBER}|so)(?! {_UNIT} )|more(?! than )")
    if count == 0:
        raise cursor.refusal("Give a distance above zero.", start)
    return round(count * unit_m, 2)


def read_ordinal(cursor: Cursor) -> int | None:
    if cursor.sees(f"{ORDINAL}(?: (?:to|from) |[ -])(?:the )?last|next to last|penultimate"):
        raise cursor.refusal("Count from the near end.")
    if cursor.sees("first aid|second hand"):
        return None
    return ordinal_in(cursor.take(f"{ORDINAL}|{_FIRST}(?! to )|{_LAST}"))


def ordinal_in(words: str) -> int | None:
    for word in words.split():
        if re.fullmatch(ORDINAL, word):
            return ORDINALS.get(word) or int(word[:-2])
        if re.fullmatch(_FIRST, word):
            return 1
        if re.fullmatch(_LAST, word):
            return LAST
    return None
