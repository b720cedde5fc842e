"""Gets the VLM's word on the places that perception is unsure of, and labels them in the map."""

import math

from preact_nav_core.harness.records import Context
from preact_nav_core.mapping.places import Places
from preact_nav_core.mapping.tracks import DOUBTFUL
from preact_nav_core.reasoners.grounded.questions import Questions

_NEW_VIEW_M = 1.0  # the robot comes this much nearer before an unanswered question is put again


class Confirmation:
    """`check_all` also asks about places that perception is sure of."""

    def __init__(self, questions: Questions, *, check_all: bool) -> None:
        self._questions = questions
        self._most_probable = 1.0 if check_all else DOUBTFUL[1]
        self._asked_from_m: dict[int, float] = {}
        self._answered: set[int] = set()

    def ask(self, context: Context, places: Places) -> bool | None:
        """Whether the best place is the goal, if the VLM was asked now and is sure."""
        best = next(iter(places.sightings), None)
        if best is None or best.id in self._answered or not DOUBTFUL[0] <= best.probability <= self._most_probable:
            return None
        range_m = context.observation.frame.pose.distance_to(best.position_m)
        if range_m >= self._asked_from_m.get(best.id, math.inf) - _NEW_VIEW_M:
            return None

        calls_before = len(context.calls)
        answer = self._questions.shows_goal(context, best)
        if len(context.calls) > calls_before:
            self._asked_from_m[best.id] = range_m
        if answer is not None:
            self._answered.add(best.id)
            places.label(best, is_goal=answer)
        return answer
