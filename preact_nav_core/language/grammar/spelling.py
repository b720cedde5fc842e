"""Which words are English, and what a mistyped one meant."""

import re
from functools import cache

from spellchecker import SpellChecker

from preact_nav_core.language.grammar.words import ABBREVIATIONS, ACRONYMS, FOREIGN, words

# The dictionary is American, and spells café with its accent.
_ALSO_ENGLISH = ACRONYMS | ABBREVIATIONS
_ALSO_ENGLISH |= words(
    "cafe cafes kerb centre metre metres kilometre kilometres colour coloured theatre neighbour ok km storefront"
)
# By trial. A rarer word is no likelier than a name that the dictionary lacks.
_LEAST_COUNT = 500
_LEAD = 3  # over the next likeliest word
_LONGEST_WORD = 20

# Slips that are words themselves, and are known by their neighbours.
_SLIPS = {
    r"(the|and|in|on|to|at|an?|turn) \1": r"\1",
    r"too(?= the\b)|(?<=come )too": "to",
    r"(?<=on )you(?= (?:left|right)\b)|(?<=to )you(?= (?:left|right)\b)": "your",
    r"(?:no|one)(?= (?:your|the) (?:left|right)\b)(?<!the one)": "on",
    r"(?<=through )on(?= (?:more )?(?:light|intersection)\b)": "one",
    r"(?<=next )(?:to|through)(?= (?:lights|intersections)\b)": "two",
    r"(?<=few )stops|(?<=couple )stops|(?<=couple of )stops": "steps",
    r"(go|straight|(?<!ve )(?<!ing )just|walk|head|continue) passed": r"\1 past",
    r"(went|gone|are) to far": r"\1 too far",
    r"(go|head|you get)(?= the (?:\w+ )?(?:set of )?(?:lights?|intersection|corner|end)\b)": r"\1 to",
    r"(?<=, )the(?= (?:take|make|go)\b)": "then",
    r"(?<=through )and(?= intersection\b)": "an",
    r"(with|in|to|into) it is(?= [a-z]+)(?! (?:where|the|your)\b)": r"\1 its",
    r"(behind|beside) (?:of|to)": r"\1",
    r"across of": "across from",
    r"in front off": "in front of",
    r"an other": "another",
    r"tot he": "to the",
    r"(go|straight) though": r"\1 through",
    r"(side|cross) (walk)|(pick)[ -](up)(?= truck)|(store) (fronts?)": r"\1\2\3\4\5\6",
}


def mended(text: str) -> str:
    for slip, meant in _SLIPS.items():
        # A capital further on marks a name, which stays as it was typed.
        text = re.sub(rf"\b(?!\w+ [A-Z])(?i:{slip})\b", meant, text)
    return text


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


def verb_share(stem: str) -> float:
    """How many times commoner a word is with -ed or -ing than with -s: large for "wait", and small for "cone"."""
    dictionary = _dictionary()
    roots = {stem, stem.removesuffix("e")}
    if re.search("(?<![aeiou])[aeiou][^aeiouwxy]$", stem):  # "stop" doubles its last letter, and "open" does not
        roots = {stem + stem[-1], *([stem] if len(stem) > 4 else [])}
    forms = {root + ending for root in roots for ending in ("ed", "ing")} | {re.sub("y$", "i", stem) + "ed"}
    with_s = {f"{stem}s", re.sub("y$", "i", stem) + "es"}
    return float(sum(dictionary[each] for each in forms) / (1 + max(dictionary[each] for each in with_s)))
