"""How far the robot has come through an Instruction, and what it looks for now."""

import math

import numpy as np

from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.language import Instruction, Step
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Sighting
from preact_nav_core.perception.appearance import Appearance, appearance_of
from preact_nav_core.planning.conditions import Conditions, all_of
from preact_nav_core.settings.navigation import HarnessSettings

_SAME_PLACE_M = 3.0


class Progress:
    """A goal without words is one step, with no thing."""

    def __init__(self, settings: HarnessSettings, instruction: Instruction | None) -> None:
        self._settings = settings
        self._steps = instruction.steps if instruction else (Step("stop"),)
        self.index = 0
        self._start: Pose | None = None
        self._passed: tuple[Floats, Floats] | None = None  # a point, and the direction in which it was passed
        self._visited: list[tuple[Appearance | None, Floats]] = []

    @property
    def step(self) -> Step:
        return self._steps[self.index]

    @property
    def is_last(self) -> bool:
        return self.index == len(self._steps) - 1

    @property
    def is_done(self) -> bool:
        """The steps before a bare "stop" have brought the robot to the place."""
        return self.is_last and self.index > 0 and self.step.thing is None

    @property
    def wanted(self) -> Appearance | None:
        return appearance_of(self.step.thing) if self.step.thing else None

    @property
    def others(self) -> tuple[Appearance, ...]:
        """Its thing's neighbours, and the next step's thing, which may lie on the way."""
        relations = self.step.thing.relations if self.step.thing else ()
        things = [other for relation in relations for other in relation.others]
        if not self.is_last and (coming := self._steps[self.index + 1].thing):
            things.append(coming)
        return tuple(dict.fromkeys(map(appearance_of, things)))

    @property
    def may_lie_anywhere(self) -> bool:
        """Words such as "next", "on the left" and "past" are about the way ahead, not about what was seen before."""
        thing = self.step.thing
        if any(step.do != "stop" for step in self._steps[: self.index + 1]):
            return False
        if thing is None:
            return True
        is_in_order = any(relation.kind in ("before", "after") for relation in thing.relations)
        return not (thing.side or thing.ordinal or thing.across_street is not None or is_in_order)

    @property
    def aim_m(self) -> tuple[float, float] | None:
        """Where a step of so many metres ends."""
        if self._start is None or not self.step.distance_m:
            return None
        x_m, y_m = self._start.to_world([0.0, self.step.distance_m]).tolist()
        return x_m, y_m

    def judge_places(self, pose: Pose, known: Map) -> None:
        """Call it for each decision, once the map is up to date."""
        self._start = self._start or pose
        thing = self.step.thing
        if thing is None:
            return
        conditions = Conditions(self._settings, known, pose, self._start)

        def fits(place: Sighting, first_seen_from_m: Floats) -> bool | None:
            return all_of([self._is_in_order(place), conditions.are_met(thing, place, first_seen_from_m)])

        known.places.judge(fits)

    def advance(self, pose: Pose, place_m: tuple[float, float]) -> None:
        """The step was finished at this place."""
        assert self._start
        point_m = np.array(place_m)
        self._passed = None if self.step.do == "stop" else (point_m, point_m - self._start.position_m)
        self._visited.append((self.wanted, point_m))
        self._start = pose
        self.index += 1

    def _is_in_order(self, place: Sighting) -> bool:
        """It is none that an earlier step was about, and lies beyond what was to be passed."""
        for appearance, visited_m in self._visited:
            if appearance == self.wanted and math.dist(visited_m, place.position_m) < _SAME_PLACE_M:
                return False
        if self._passed is None or place.guessed:
            return True
        point_m, direction = self._passed
        return float((place.position_m - point_m) @ direction) > -_SAME_PLACE_M * math.hypot(*direction)
