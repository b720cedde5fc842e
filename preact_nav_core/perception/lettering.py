"""How well the text of a sign fits a name, a number or a trade. Every answer is in log odds, or None for no bearing."""

import re
import unicodedata

from rapidfuzz.distance import Levenshtein

from preact_nav_core.language.grammar.spelling import is_english

# By trial on development towns.
_EXACT = 4.0
_LETTERS_PER_SLIP = 7  # one wrong letter in so many leaves even odds: Harper's is not Harker's
_SLIPS = (1, 1, 2)  # in halves: a letter too many, one missing, and a wrong one
_WORTH_A_LOOK = -0.7
_RUN_TOGETHER_LETTERS = 6  # so long a name is not found by chance inside a longer word
_TELLING_LETTERS = 5
_STEM_LETTERS = 4
_SURE, _LEGIBLE = 0.95, 0.85  # the reader's own confidence
_LEGIBLE_NUMBER, _TELLING = -0.1, 1.2  # bricks are read as digits, so one doubtful digit needs a second reading
ANOTHER_NUMBER = -3.5
TRADE = 2.5  # a bakery's name fits one place, but BAKERY is also written in a supermarket's window

_PREMISES = ("shop", "store", "restaurant", "bar", "room", "agency", "salon", "place", "building", "house", "office")
_NUMBER = re.compile(r"(?:no\.?|nr\.?|#)? ?(\d{1,5}[a-z]?)\.?")
# A street's name, a direction, a ban or an advertisement is not the place that it speaks of.
_ELSEWHERE = re.compile(
    r"\b(?:street|st|road|rd|lane|avenue|ave|square|way|no|now|next|\d+ ?(?:m|km|min|yds?))\b|[<>\u2190-\u21ff]"
)


def name_fit(name: str, text: str) -> float | None:
    wanted, words = _words(re.sub(r"['\u2019]s\b", "", name)), _words(re.sub(r"['\u2019][sS]\b", "", text))
    letters = "".join(wanted)
    if not letters or any((word.isdigit() or len(word) == 1) and word not in words for word in wanted[1:]):
        return None  # Gate 2 is no slip for Gate 1
    slips = min((_slips(letters, run) for run in _runs(words, len(letters))), default=len(letters))
    fit = _EXACT * (1 - slips * _LETTERS_PER_SLIP / len(letters))
    if fit > _WORTH_A_LOOK:
        return fit
    shows_a_part = len(wanted) > 1 and any(len(word) >= _TELLING_LETTERS and word in words for word in wanted)
    return _WORTH_A_LOOK if shows_a_part or fit > 2 * _WORTH_A_LOOK else None


def number_fit(number: str, text: str, confidence: float) -> float | None:
    found = _NUMBER.fullmatch(text.strip().lower())
    if not found or confidence < _LEGIBLE:
        return None
    if found[1] != "".join(_words(number)):
        return ANOTHER_NUMBER if confidence >= _SURE else None
    return _LEGIBLE_NUMBER + _TELLING * ((confidence >= _SURE) + (len(found[1]) > 1))


def trade_fit(kind: str, text: str) -> float | None:
    """SHOES fits a shoe shop, and BOOKS a bookshop. SHOP fits neither."""
    wanted = [re.sub(r"(?<=.{3})(shop|store)$", "", word) for word in _words(kind) if word not in _PREMISES]
    words = _words(text)
    if (
        wanted
        and not _ELSEWHERE.search(text.lower())
        and all(any(_shows(word, each) for each in words) for word in wanted)
    ):
        return TRADE
    return None


def telling_words(text: str, confidence: float) -> list[str]:
    """Those that may say what the place behind a sign is."""
    if confidence < _LEGIBLE or _ELSEWHERE.search(text.lower()):
        return []
    return [word for word in _words(text) if word.isalpha() and len(word) >= _STEM_LETTERS]


def _shows(wanted: str, word: str) -> bool:
    stem = wanted.removesuffix("s")
    if word.removesuffix("s") == stem:
        return True
    if len(stem) < _STEM_LETTERS:
        return False
    if len(stem) >= _RUN_TOGETHER_LETTERS - 1 and word.removesuffix("s").endswith(stem):
        return True
    return _slips(stem, word.removesuffix("s")) * _LETTERS_PER_SLIP <= len(stem)


def _slips(wanted: str, read: str) -> float:
    return float(Levenshtein.distance(wanted, read, weights=_SLIPS)) / 2


def _runs(words: list[str], length: int) -> list[str]:
    """Whatever may be the name: the reader drops spaces and apostrophes, and adds some."""
    runs = []
    for first in range(len(words)):
        whole = ["".join(words[first:last]) for last in range(first + 1, len(words) + 1)]
        runs += [*whole, *(each.removesuffix("s") for each in whole)]
        rest = whole[-1][length:]
        is_word = any(len(each) >= _STEM_LETTERS and is_english(each) for each in (rest, rest.removeprefix("s")))
        if length >= _RUN_TOGETHER_LETTERS and is_word:
            runs.append(whole[-1][:length])
    return runs


def _words(text: str) -> list[str]:
    plain = "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))
    return [word for word in re.findall(r"\w+", plain) if word not in ("and", "the")]
