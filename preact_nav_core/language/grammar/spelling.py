"""Which words are English, and what a mistyped one meant."""

import re
from functools import cache

from spellchecker import SpellChecker

from preact_nav_core.language.grammar.words import ABBREVIATIONS, ACRONYMS, FOREIGN, words

# The dictionary is American, and spells café with its accent.
_ALSO_ENGLISH = ACRONYMS | ABBREVIATIONS
_ALSO_ENGLISH |= words(
    "cafe cafes kerb centre metre metres kilometre kilometres colour coloured theatre neighbour ok km"
)
# By trial. A rarer word is no likelier than a name that the dictionary lacks.
_LEAST_COUNT = 500
_LEAD = 3  # over the next likeliest word
_LONGEST_WORD = 20


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker(distance=1)


def is_english(word: str) -> bool:
    parts = word.removesuffix("'s").split("-")
    return all(part in _ALSO_ENGLISH or part in _dictionary() or not part.isalpha() for part in parts)


def corrected(word: str) -> str:
    """The one common word that is a slip of the finger away, or else the word itself."""
    is_plain = word.isascii() and word.isalpha() and len(word) <= _LONGEST_WORD
    if not is_plain or word in FOREIGN or is_english(word):
        return word
    dictionary = _dictionary()
    near = [each for each in dictionary.candidates(word) or () if _is_slip(word, each)]
    near.sort(key=dictionary.__getitem__, reverse=True)
    counts = [dictionary[each] for each in near] + [0, 0]
    if counts[0] < max(_LEAST_COUNT, _LEAD * counts[1]):
        return word
    return near[0]


def _is_slip(typed: str, meant: str) -> bool:
    """Short words lie close together: "lidl" is not a slip for "lid"."""
    if sorted(typed) == sorted(meant):
        return True
    if typed[0] != meant[0]:
        return False
    if len(typed) < len(meant):
        # "joes" lacks an apostrophe, and is not "jokes".
        return len(typed) >= 4 and not (typed.endswith("s") and is_english(typed[:-1]))
    if len(typed) > len(meant):
        return len(typed) >= 6 or re.sub(r"(.)\1", r"\1", typed) == meant
    return len(typed) >= 7
