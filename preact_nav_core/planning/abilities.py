"""Which parts of an Instruction the robot can check. A goal with any other is refused, and never followed in part."""

from collections.abc import Iterator
from dataclasses import replace

from preact_nav_core.language import Instruction, NotUnderstoodError, Step, Thing, echo, echo_step, echo_thing

_BACKDROPS = ("building", "wall")  # too large to have one place
_ADVICE = "Name the place by its looks, its side or a neighbour, or give its position."


def as_followed(instruction: Instruction) -> Instruction:
    followed = checkable_part(instruction)
    if cannot := inability(followed):
        raise NotUnderstoodError(f"{cannot} The goal was read as: {echo(followed)}")
    return followed


def inability(instruction: Instruction) -> str:
    """The first thing in it that the robot cannot do, with the remedy, or ""."""
    steps = instruction.steps
    for step, before in zip(steps, [None, *steps], strict=False):
        if what := next(_inabilities(step, before), None):
            return f'The robot cannot {what}, as in "{echo_step(step)}". {_ADVICE}'
    return ""


def checkable_part(instruction: Instruction) -> Instruction:
    """Whose a thing is, and the scenery in a view from the goal, move to `unused`."""
    steps, unused = [], list(instruction.unused)
    for step in instruction.steps:
        thing = step.thing
        if thing and instruction.is_view:
            thing, scenery = _without_scenery(thing)
            unused += scenery
        if thing and thing.owner:
            unused.append(thing.owner)
            thing = replace(thing, owner="")
        steps.append(replace(step, thing=thing))
    return replace(instruction, steps=tuple(steps), unused=tuple(unused))


def _without_scenery(thing: Thing) -> tuple[Thing, list[str]]:
    """The sides in a view are those of someone who has arrived already."""
    scenery = [f"on the {thing.side}"] if thing.side else []
    kept = []
    for relation in thing.relations:
        if all(other.kind.rpartition(" ")[2] in _BACKDROPS for other in relation.others):
            scenery += [echo_thing(other) for other in relation.others]
        else:
            kept.append(relation)
    return replace(thing, side=None, relations=tuple(kept)), scenery


def _inabilities(step: Step, before: Step | None) -> Iterator[str]:
    if step.do == "turn" or step.turn_round_first:
        yield "follow turns"
    if step.where not in ("at", "in_front_of", "before") or step.beside or step.offset_m:
        yield "choose where it stands by a thing"
    if step.thing:
        if step.distance_m:
            yield "tell things apart by their distance"
        yield from _unseen_in(step.thing)
    elif step.do == "stop":
        if before is None or before.do == "pass":
            yield "tell where that is"
    elif not step.distance_m:
        yield "tell how far that is"


def _unseen_in(thing: Thing) -> Iterator[str]:
    if thing.is_junction:
        yield "find junctions"
    if thing.number:
        yield "read numbers"
    if thing.ordinal not in (None, 1):
        yield "count things"
    for relation in thing.relations:
        if relation.negated or relation.side or relation.kind == "behind":
            yield "check that relation"
    neighbours = [other for relation in thing.relations for other in relation.others]
    for other in (*neighbours, *thing.exclusions):
        if other.side or other.across_street is not None or other.relations or other.ordinal:
            yield f"check where {echo_thing(other)} is"
        yield from _unseen_in(other)
