"""Finds a clause's verb without a list of verbs: by its agreement with the subject, and by the words round it."""

from itertools import takewhile

from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.meaning import singular
from preact_nav_core.language.grammar.spelling import verb_share
from preact_nav_core.language.grammar.tokens import NAME

# By trial on development sentences. Above it, a word that could be a noun is more likely a verb.
_MOSTLY_A_VERB = 2.5
_ALWAYS_VERBS = w.words("is are has have stands sits lies looks seems appears comes starts begins ends can")
# As in "the bins close to the bank".
_NEVER_VERBS = w.words("close level parallel further set steps") | w.ADJECTIVES | set(w.COLOURS)
# The few plurals that go before a noun: "the arts centre".
_PLURAL_MODIFIERS = w.words("""
    sports arts crafts goods kids mens womens ladies farmers customs savings antiques electronics clothes drinks news
    arrivals departures deliveries sales
""")
# A noun is seldom placed by these, so "the awning extends over" has a verb, and "the bike racks near" may have none.
_AFTER_A_VERB = w.words("over onto into toward towards through")
_PLURALS = w.words("people men women children")
_ONE = w.words("a an one another this each")
_OBJECTS = (w.ARTICLES - {"that"}) | w.words("its their several")
_RELATIVES = w.words("that which who")


def find_verb(words: list[str]) -> int | None:
    """The index of the finite verb, if the words open with its subject."""
    is_subordinate = False
    for index, word in enumerate(words[1:], start=1):
        if word in ("where", "while", "as"):
            break
        if word in _RELATIVES or (word == "," and is_subordinate):
            is_subordinate = word != ","
        elif is_subordinate and words[index - 1] in _RELATIVES:
            continue  # the relative clause's own verb
        elif _is_verb(words, index):
            return index
    return None


def _is_verb(words: list[str], index: int) -> bool:
    word, before = words[index], words[index - 1]
    if word in _ALWAYS_VERBS:
        return before not in w.ARTICLES and (word != "can" or words[index + 1 : index + 2] == ["be"])
    is_inflected = word.endswith(("ed", "ing")) or not word.isalpha()
    if is_inflected or word in _NEVER_VERBS or not _is_content(word) or not _may_end_a_subject(before):
        return False
    share = verb_share(singular(word))
    if not share or not _agrees(words, index):
        return False
    rest = list(takewhile(_is_content, words[index + 1 :]))
    after = words[index + 1 + len(rest) :][:1]
    if not rest and _OBJECTS.intersection(after):
        return True
    if _ALWAYS_VERBS.intersection(after) or (rest and word in _PLURAL_MODIFIERS):
        return False
    if _cannot_be_a_noun(words, index):
        return True
    if rest:  # in "traffic signs line the street" the verb is still to come
        is_likely = _is_plural(rest[-1]) or share >= _MOSTLY_A_VERB
        return is_likely and _takes_an_object(word, rest[0]) and not _is_verb(words, index + 1)
    return share >= _MOSTLY_A_VERB and bool(_AFTER_A_VERB.intersection(after))


def _agrees(words: list[str], index: int) -> bool:
    phrase = words[1:index] if words[0] in w.ARTICLES else words[:index]
    head = list(takewhile(lambda word: _is_content(word) or word == "and", phrase))
    nouns = [word for word in head if not _is_a_modifier(word)]
    has_plural = any(map(_is_plural, nouns))
    if _is_plural(words[index]):
        return words[0] in _ONE or not has_plural or "of" in phrase
    if len(head) == len(phrase) and "and" not in head:
        return _is_plural(words[index - 1]) and words[0] not in _ONE
    # After "with" or "and" the word before it may be any noun, and so may this one: "with a garden wall".
    ends_a_phrase = _is_plural(words[index - 1]) or words[index - 1] == ","
    is_marked = ends_a_phrase or not _is_content([*words, "."][index + 1])
    return (has_plural or "and" in phrase or "of" in phrase) and is_marked


def _cannot_be_a_noun(words: list[str], index: int) -> bool:
    """No plural follows "a taxi", and no noun follows "trees"."""
    run = list(takewhile(_is_content, reversed(words[:index])))
    if not run:  # as in "a box, decorated with stickers, leans"
        inserted = words[words.index(",") + 1 : index] if "," in words else []
        return "," in inserted and (inserted[0] in _RELATIVES or inserted[0].endswith(("ed", "ing")))
    if _is_plural(run[0]):
        return _is_plural(words[index]) or run[0] not in _PLURAL_MODIFIERS
    opener = words[index - len(run) - 1] if index > len(run) else ""
    return opener in _ONE and _is_plural(words[index])


def _takes_an_object(word: str, following: str) -> bool:
    """As in "the box carries stickers", but not "the racks painted red" or "the racks two doors down"."""
    is_noun = following.replace("-", "").isalpha() and not (_is_a_modifier(following) or following in _NEVER_VERBS)
    return is_noun and _is_plural(word)


def _may_end_a_subject(word: str) -> bool:
    return word in (",", "left", "right", "it") or (_is_content(word) and not _is_a_modifier(word))


def _is_a_modifier(word: str) -> bool:
    is_derived = word.endswith(("ed", "ing")) and word not in w.NOUNS_IN_ING
    return is_derived or word in w.COLOURS or word in w.NUMBERS or word in w.ADJECTIVES - {"square"}


def _is_content(word: str) -> bool:
    return word == NAME or (word[0].isalnum() and word not in w.FUNCTION_WORDS)


def _is_plural(word: str) -> bool:
    """Or a verb in the third person."""
    return word in _PLURALS or (singular(word) != word and not word.endswith(("'s", "is")))
