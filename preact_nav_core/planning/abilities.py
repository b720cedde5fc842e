"""Which parts of an Instruction the robot can check. A goal with any other is refused, and never followed in part."""

import re
from collections.abc import Iterator
from dataclasses import replace

from preact_nav_core.language import Instruction, NotUnderstoodError, Step, Thing, echo, echo_step, echo_thing
from preact_nav_core.language.scenery import distinct_thing
from preact_nav_core.language.steps import LAST, Relation
from preact_nav_core.planning.legs import landmark_of

_SHAPES = re.compile(r"round|rotary|circle|fork|split|\b[ty]\b")
_ALONG = ("before", "after")
_ADVICE = "Name the place by its looks, its side or a neighbour, or give its position."


def as_followed(instruction: Instruction) -> Instruction:
    followed = checkable_part(instruction)
    if cannot := inability(followed):
        raise NotUnderstoodError(f"{cannot} The goal was read as: {echo(followed)}")
    return followed


def inability(instruction: Instruction) -> str:
    """The first thing in it that the robot cannot do, with the remedy, or ""."""
    steps = instruction.steps
    for step, before, after in zip(steps, [None, *steps], [*steps[1:], None], strict=False):
        if step.do == "stop" and not step.thing and before and before.do in ("pass", "turn"):
            return f'The goal does not say where to stop after "{echo_step(before)}". Add a place or a distance.'
        if what := next(_inabilities(step, before, after), None):
            return f'The robot cannot {what}, as in "{echo_step(step)}". {_ADVICE}'
    return ""


def checkable_part(instruction: Instruction) -> Instruction:
    """Whose a thing is, the scenery in a view, and what is not checked beside a name or number go to `unused`."""
    steps, unused = [], list(instruction.unused)
    for step in instruction.steps:
        thing = step.thing
        if thing and instruction.is_view:
            thing, scenery = _without_scenery(thing)
            unused += scenery
        elif thing:
            thing = _with_its_neighbours_side(thing)
        if thing and thing.owner:
            unused.append(thing.owner)
            thing = replace(thing, owner="")
        if thing and (thing.name or thing.number) and not thing.is_junction:
            unused += [*([thing.name] if thing.name and thing.number else []), *thing.colours, *thing.attributes]
        steps.append(replace(step, thing=thing))
    return replace(instruction, steps=tuple(steps), unused=tuple(unused))


def _with_its_neighbours_side(thing: Thing) -> Thing:
    """What stands by a house on the left is on the left, and that can be checked."""
    relations = []
    for relation in thing.relations:
        other = relation.others[0]
        is_by_it = relation.kind in ("next_to", "in_front_of") and not (relation.negated or other.is_junction)
        if is_by_it and other.side and thing.side in (None, other.side) and not thing.is_junction:
            thing, relation = replace(thing, side=other.side), replace(relation, others=(replace(other, side=None),))
        relations.append(relation)
    return replace(thing, relations=tuple(relations))


def _without_scenery(thing: Thing) -> tuple[Thing, list[str]]:
    """The sides in a view are those of someone who has arrived already, and a neighbour must be found to stop."""
    scenery = [f"on the {thing.side}"] if thing.side else []
    kept = []
    for relation in thing.relations:
        neighbours = []
        for other in relation.others:
            is_unseen = other.is_junction and (other.ordinal or _is_special(other))
            neighbour = None if is_unseen else distinct_thing(other)
            if neighbour is not other:
                scenery.append(echo_thing(replace(other, relations=())))
            if any(each.words not in other.words for placed in other.relations for each in placed.others):
                scenery.append(f"where {other.words} is")
            if neighbour:
                neighbours.append(replace(neighbour, side=None, across_street=None, relations=()))
        if len(neighbours) == len(relation.others):
            kept.append(replace(relation, others=tuple(neighbours)))
        elif neighbours and not relation.negated:  # what is between a wall and a tree is by the tree
            kept.append(Relation("next_to", tuple(neighbours)))
    return replace(thing, side=None, relations=tuple(kept)), scenery


def _inabilities(step: Step, before: Step | None, after: Step | None) -> Iterator[str]:
    thing = step.thing
    if step.do == "turn":
        yield from _unclear_in_turn(step, before, after)
    elif step.where in ("behind", "opposite", "between") or step.beside or (step.offset_m and step.where not in _ALONG):
        yield "choose where it stands by a thing"
    if thing and step.distance_m:
        yield "tell things apart by their distance"
    if thing and thing.is_junction:
        yield from _unseen_in_junction(step, thing)
    elif thing:
        yield from _unseen_in(thing)
    elif step.do == "stop":
        if before is None:
            yield "tell where that is"
    elif step.do != "turn" and not step.distance_m:
        yield "tell how far that is"


def _unclear_in_turn(step: Step, before: Step | None, after: Step | None) -> Iterator[str]:
    if step.distance_m or step.offset_m:
        yield "tell junctions apart by their distance"
    if step.thing and step.thing.is_junction and step.where in _ALONG:
        yield "tell which turning that is"
    if before is None and step.thing is None and after and after.distance_m:
        yield "tell a turn on the spot from one at the next junction"


def _unseen_in_junction(step: Step, junction: Thing) -> Iterator[str]:
    if junction.ordinal == LAST:
        yield "tell where a street ends"
    has_another_side = junction.side and (step.do != "turn" or junction.side != step.side)
    if _is_special(junction) or has_another_side or junction.exclusions or junction.across_street:
        yield "tell junctions apart in that way"
    if step.do != "turn" and (step.offset_m or step.where == "after"):
        yield "choose where it stands by a junction"
    if landmark := landmark_of(junction):
        is_plain = all(each.kind == "next_to" and not each.negated for each in junction.relations)
        if (junction.ordinal or 1) > 1 or len(junction.relations) > 1 or not is_plain or landmark.is_junction:
            yield "tell junctions apart in that way"
        yield from _unseen_in(landmark)


def _is_special(junction: Thing) -> bool:
    return bool(junction.name or junction.number or _SHAPES.search(junction.words))


def _unseen_in(thing: Thing) -> Iterator[str]:
    if thing.number and not thing.number[0].isdigit():
        yield "read a letter in place of a number"
    if (thing.name or thing.number) and any(not (each.name or each.number) for each in _variants(thing)):
        yield "check the looks of a place that it knows by its sign"
    if thing.ordinal == LAST:
        yield "tell which is the last"
    if (thing.ordinal or 1) > 1 and any(relation.kind == "before" for relation in thing.relations):
        yield "count backwards"
    neighbours = [other for relation in thing.relations for other in relation.others]
    for other in (*neighbours, *thing.exclusions):
        if other.side or other.across_street is not None or other.relations or other.ordinal:
            yield f"check where {echo_thing(other)} is"
        if other.is_junction and (_is_special(other) or landmark_of(other)):
            yield "tell junctions apart in that way"


def _variants(thing: Thing) -> list[Thing]:
    return [other for other in thing.exclusions if other.colours or other.attributes]
