"""Plans and actions in words."""

import math

import numpy as np

from preact_nav_core.geometry import Action, Floats, length_m
from preact_nav_core.geometry.arcs import ARC_STEP_M
from preact_nav_core.harness.records import Subgoal
from preact_nav_core.planning.clearance import Clearance
from preact_nav_core.planning.plan import Plan
from preact_nav_core.planning.targets import Target, TargetKind

SUBGOAL_REACHED_M = 1.5  # less than one decision's drive
_AHEAD_DEG, _BEHIND_DEG = 15, 120

_INTENTS: dict[TargetKind, str] = {
    "position": "Go to the goal's position",
    "pointed": "Go where the VLM points",
    "sighting": "Go to what looks like the goal",
    "frontier": "Search for the goal",
}
_QUESTIONS: dict[TargetKind, str] = {
    "position": "NONE",
    "pointed": "NONE",
    "sighting": "Is it the goal or a look-alike?",
    "frontier": "Does the way go on?",
}


def intent_of(target: Target, step: str) -> str:
    """`step` is the Instruction's current one, in words."""
    return f"{_INTENTS[target.kind]}: {step}" if step else _INTENTS[target.kind]


def subgoal_of(plan: Plan, target: Target, anchor: str | None, step: str) -> Subgoal:
    """The end of the plan's first leg. `anchor` is the VLM's name for that place."""
    leg_m = plan.leg_end_m
    if anchor is None:
        is_last_leg = math.dist(leg_m, target.route_m[-1]) < SUBGOAL_REACHED_M
        end = "the VLM's point" if target.kind == "pointed" else f"the {target.kind}"
        anchor = end if is_last_leg else "the next point on the way"
    x_m, y_m = plan.pose.to_world(leg_m).tolist()
    return Subgoal(
        intent=intent_of(target, step),
        anchor=anchor,
        objective=f"Reach {anchor}, {np.linalg.norm(leg_m):.0f} m {side(leg_m)}",
        completion=f"Within {SUBGOAL_REACHED_M:g} m of {anchor}",
        question=_QUESTIONS[target.kind],
        place_m=(x_m, y_m),
    )


def why_astray(plan: Plan) -> str:
    if plan.look_rad is not None:
        return f"A look {side(np.array([math.sin(plan.look_rad), math.cos(plan.look_rad)]))} comes first."
    if length_m(plan.route_m) < ARC_STEP_M:
        return "No known way leads any nearer."
    return f"It leaves the way on, which lies {side(plan.leg_end_m)}."


def how_clear(clearance: Clearance, action: Action) -> str:
    if clearance.check(action.path_m).limit == "unseen":
        return "clear as far as it has been seen"
    assumed_m = clearance.assumed_m(action.path_m)
    return f"clear ({assumed_m:.1f} m assumed, the rest measured)" if assumed_m else "measured clear"


def expected(action: Action) -> str:
    if not action.length_m:
        return "New ground comes into view."
    return f"The robot is {action.length_m:.1f} m on, {side(action.waypoints_m[-1])}."


def side(local_m: Floats) -> str:
    degrees = math.degrees(math.atan2(*local_m))
    if abs(degrees) > _BEHIND_DEG:
        return "behind"
    if abs(degrees) < _AHEAD_DEG:
        return "ahead"
    return "to the right" if degrees > 0 else "to the left"
