"""Puts off compiling a large pattern until it may match. Compiling them all would delay a first goal by a second."""

import re
from functools import cached_property

_BRACKET = re.compile(r"\\.|\[[^\]]+\]|\((?:\?<?[=!])?|\)")


class LazyPattern:
    """Most of a pattern's length is in its lookarounds. Without them it is quick to compile, and matches no less."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._relaxed = re.compile(without_lookarounds(pattern))

    @cached_property
    def _exact(self) -> re.Pattern[str]:
        return re.compile(self._pattern)

    def match(self, line: str, start: int) -> re.Match[str] | None:
        return self._relaxed.match(line, start) and self._exact.match(line, start)

    def find_all(self, line: str) -> list[re.Match[str]]:
        return list(self._exact.finditer(line)) if self._relaxed.search(line) else []


def without_lookarounds(pattern: str) -> str:
    if "(?>" in pattern:  # an atomic group that takes more may leave too little for the rest
        return pattern
    kept, start, depth = [], 0, 0
    for bracket in _BRACKET.finditer(pattern):
        if depth:
            depth += bracket[0].startswith("(") - (bracket[0] == ")")
            start = bracket.end()
        elif bracket[0].startswith("(?"):
            kept.append(pattern[start : bracket.start()])
            depth = 1
    relaxed = "(?:)".join([*kept, pattern[start:]])
    # A repeated choice that has lost its guards may match in exponentially many ways.
    return pattern if re.search(r"\) ?\)[*+]", relaxed) else relaxed
