"""A rule is a pattern over whole words, and the words to put in its place. A digit there stands for a group."""

from bisect import bisect_left
from functools import cache
from itertools import accumulate, groupby

from preact_nav_core.language.grammar.patterns import LazyPattern
from preact_nav_core.language.grammar.tokens import Token
from preact_nav_core.language.grammar.words import FUNCTION_WORDS

# The text begins and ends with a full stop.
FIRST = r"(?<=^\. )"
SENTENCE = r"(?<=\. )"
CLAUSE = r"(?:(?<=[.,] )|(?<= and )|(?<= then )|(?<= but )|(?<= so )|(?<= please ))"
PAUSE = r"(?= [.,] )"
ENDS = r"(?= (?:[.,]|and|then|please|thanks|for me) )"
LAST = r"(?= (?:(?:[.,]|please|thanks|thank you|cheers) )*\. $)"
WORD = rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS))}) )[^ .,]+"
NOUN = rf"{WORD}(?: {WORD}){{0,3}}"
PHRASE = r"[^ .,]+(?: [^ .,]+){0,24}?"  # within one clause
WORDS = r"[^ .]+(?: [^ .]+){0,30}?"  # within one sentence
A_THING = r"(?:the|an?|any|that|§|number|house|building|#|\d+)"  # how one begins


@cache
def _compiled(pattern: str) -> LazyPattern:
    return LazyPattern(f"(?<= )(?:{pattern})(?= )")


def reworded(tokens: list[Token], pattern: str, plain: str) -> list[Token]:
    line = f". {''.join(f'{token.word} ' for token in tokens)}. "
    matches = _compiled(pattern).find_all(line)
    if not matches:
        return tokens
    offsets = list(accumulate((len(token.word) + 1 for token in tokens), initial=2))[:-1]
    result = list(tokens)
    for match in reversed(matches):
        whole, *groups = (range(bisect_left(offsets, start), bisect_left(offsets, end)) for start, end in match.regs)
        result[whole.start : whole.stop] = _replacement(tokens, whole, groups, plain)
    return result


def _replacement(tokens: list[Token], whole: range, groups: list[range], plain: str) -> list[Token]:
    """New words carry the text of those that they replace, so that the user is quoted what was typed."""
    kept = {index for word in plain.split() if word.isdigit() for index in groups[int(word) - 1]}
    typed = [
        " ".join(tokens[index].fillers + tokens[index].text for index in run if tokens[index].text)
        for is_kept, run in groupby(whole, key=kept.__contains__)
        if not is_kept
    ]
    result: list[Token] = []
    for is_group, words in groupby(plain.split(), key=str.isdigit):
        if is_group:
            result += [tokens[index] for word in words for index in groups[int(word) - 1]]
        else:
            first, *others = words
            result += [Token(first, typed.pop(0) if typed else ""), *(Token(other, "") for other in others)]
    return result
