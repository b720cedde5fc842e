"""A place in a list of tokens, which moves on as patterns match."""

import re
from functools import cache
from itertools import accumulate

from preact_nav_core.language.grammar.patterns import LazyPattern
from preact_nav_core.language.grammar.tokens import NAME, Token
from preact_nav_core.language.refusal import PLAIN_ADVICE, NotUnderstoodError, not_understood


def either(text: str) -> str:
    """A pattern for any of the phrases that `;` or new lines separate. The longest are tried first."""
    phrases = [phrase.strip() for phrase in re.split(r"[;\n]", text) if phrase.strip()]
    phrases.sort(key=lambda phrase: -phrase.count(" "))
    return f"(?:{'|'.join(phrases)})"


@cache
def _compiled(pattern: str) -> LazyPattern:
    return LazyPattern(f"(?:{pattern}) ")


class Cursor:
    """Patterns are regular expressions over whole words, with one space between them. The text ends in a full stop."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = [*tokens, Token(".", "")]
        self._line = "".join(f"{token.word} " for token in self._tokens)
        self._offsets = [0, *accumulate(len(token.word) + 1 for token in self._tokens)]
        self.at = 0
        self._unused: list[tuple[int, int]] = []

    @property
    def done(self) -> bool:
        return self.at >= len(self._tokens)

    def word(self, ahead: int = 0) -> str:
        index = self.at + ahead
        return self._tokens[index].word if 0 <= index < len(self._tokens) else "."

    def sees(self, pattern: str) -> str:
        match = _compiled(pattern).match(self._line, self._offsets[self.at])
        return match[0].strip() if match else ""

    def take(self, pattern: str) -> str:
        found = self.sees(pattern)
        self.at += len(found.split())
        return found

    def skip(self, pattern: str) -> None:
        while self.take(pattern):
            pass

    def take_token(self) -> Token:
        self.at += 1
        return self._tokens[self.at - 1]

    def back_to(self, start: int) -> None:
        self.at = start
        self._unused = [span for span in self._unused if span[0] < start]

    def words_since(self, start: int) -> str:
        """Lower case, and with typing slips put right."""
        tokens = self._tokens[start : self.at]
        return " ".join(token.text.lower() if token.word == NAME else token.word for token in tokens)

    def sentence_before(self, index: int) -> list[str]:
        """The words of its sentence that come before a token."""
        return self._line[: self._offsets[index]].rpartition(". ")[2].split()

    def set_aside(self, pattern: str) -> str:
        """Take words that go into no step. The user is shown them."""
        start = self.at
        found = self.take(pattern)
        self.set_aside_since(start)
        return found

    def set_aside_since(self, start: int) -> None:
        if start < self.at:
            self._unused = [span for span in self._unused if span[0] < start]
            self._unused.append((start, self.at))

    def mark_used(self, index: int) -> None:
        self._unused = [span for span in self._unused if not span[0] <= index < span[1]]

    def unused(self) -> tuple[str, ...]:
        return tuple(self._typed(*span) for span in self._unused)

    def refusal(self, advice: str = PLAIN_ADVICE, start: int | None = None) -> NotUnderstoodError:
        """Quotes from `start`, or from here, to the end of the clause."""
        end = min(self.at, len(self._tokens) - 1)
        start = end if start is None else start
        while self._tokens[end].word not in (".", ","):
            end += 1
        return not_understood(self._typed(start, end) or self._typed(0, end + 1), advice)

    def _typed(self, start: int, end: int) -> str:
        text = " ".join(token.fillers + token.text for token in self._tokens[start:end] if token.text)
        return re.sub(r" ([,.!?;:])", r"\1", text).strip(" ,")
