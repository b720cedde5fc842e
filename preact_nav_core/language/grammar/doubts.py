"""Words that were set aside though they speak of a place. The goal is refused if they may be what decides it."""

import re
from typing import NamedTuple

from preact_nav_core.language.grammar.cursor import Cursor
from preact_nav_core.language.grammar.mentions import Mention
from preact_nav_core.language.grammar.route import Route

SECOND_THOUGHTS = re.compile(
    r"\b(?:instead|rather|except|avoid|wrong|actually|meant?|unless|otherwise|changed|cancel|moved|closed|never mind"
    r"|^(?!.*\b(?:see|confirm|check|ask|know|wonder\w*)\b).*\bif|other (?:one|way)|on the way(?! to the next)"
    r"|but first|before that(?=$| (?:go|stop|turn|i|we|you) )"
    r"|not (?:the|that|this|there|at|to|go|stop|want|cross|use|take)|(?:come|go) back|upstairs|downstairs"
    r"|(?<!after )(?:you (?:will )?turn|(?:make|take) an?) (?:left|right))\b"
)

_OF_THE_GOAL = re.compile(r"^(?:it|they) (?:is|are|will|should)\b|\b(?:one|ones|who|number|floor|lives?|want the)\b")


class _Doubt(NamedTuple):
    at: int
    steps_before: int
    mention: Mention | None  # the thing that it was about, which an order may yet take up
    is_of_the_goal: bool


class Doubts:
    def __init__(self, cursor: Cursor, route: Route) -> None:
        self._cursor, self._route = cursor, route
        self._doubts: list[_Doubt] = []

    def add(self, at: int, mention: Mention | None = None) -> None:
        is_of_the_goal = bool(_OF_THE_GOAL.search(self._cursor.words_since(at)))
        self._doubts.append(_Doubt(at, len(self._route.steps), mention, is_of_the_goal))

    def check(self, *, is_named_by_order: bool) -> None:
        """Between two landmarks, or before an order that names its own place, talk of places is only a hint."""
        for doubt in self._doubts:
            later = self._route.steps[doubt.steps_before :]
            goes_on = any(step.thing or step.do != "stop" for step in later)
            taken_up = doubt.mention and doubt.mention.at is None
            is_hint = doubt.steps_before or (is_named_by_order and not doubt.is_of_the_goal)
            if not (taken_up or (goes_on and is_hint)):
                self._cursor.at = doubt.at
                raise self._cursor.refusal("Put what matters about the place into the order itself.")
