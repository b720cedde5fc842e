"""An Instruction's steps as legs, each of which ends at one thing, junction or point."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from preact_nav_core.language import Instruction, Step, Thing

_JUST_PAST_M = 3.0
_LIGHTS = Thing("traffic light", "traffic light")


class Leg(NamedTuple):
    step: Step
    is_by_the_last: bool = False  # its junction or its offset is reckoned from where the leg before ended
    step_index: int = 0  # of the Instruction's step that it is a part of

    @property
    def seeks_junction(self) -> bool:
        return self.step.do == "turn" or bool(self.step.thing and self.step.thing.is_junction)


def legs_of(instruction: Instruction) -> list[Leg]:
    legs = [leg._replace(step_index=index) for index, step in enumerate(instruction.steps) for leg in _legs(step)]
    legs = [leg for leg in legs if leg.step.thing or leg.step.do != "stop"]
    if not legs or legs[-1].step.do != "stop":
        legs.append(Leg(Step("stop"), step_index=len(instruction.steps) - 1))
    return legs


def landmark_of(junction: Thing) -> Thing | None:
    """What a junction is known by, if not by its number: the bank on its corner, or its lights."""
    if junction.relations:
        return junction.relations[0].others[0]
    return _LIGHTS if any(word in junction.words for word in ("light", "signal")) else None


def _legs(step: Step) -> Iterator[Leg]:
    thing = step.thing
    landmark = landmark_of(thing) if thing and thing.is_junction else thing
    is_offset = bool(step.offset_m or step.where == "after")
    if step.do == "stop" and (thing.is_junction if thing else step.distance_m):
        step = replace(step, do="go")
    if thing and landmark and (thing.is_junction or step.do == "turn" or is_offset):
        yield Leg(Step("pass", landmark, turn_round_first=step.turn_round_first))
        step = replace(step, turn_round_first=False)
        if thing.is_junction:
            step = replace(step, thing=replace(thing, relations=()))
        elif step.do == "turn":
            step = replace(step, thing=None)
        else:
            step = Step("go", where=step.where, offset_m=step.offset_m or _JUST_PAST_M)
        yield Leg(step, is_by_the_last=True)
    else:
        yield Leg(step)
