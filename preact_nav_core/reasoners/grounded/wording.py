"""Plans and actions in words."""

import math

from preact_nav_core.geometry import Action, length_m, points_along
from preact_nav_core.geometry.arcs import ARC_STEP_M
from preact_nav_core.harness.records import Subgoal
from preact_nav_core.harness.remarks import direction_in_words, whereabouts
from preact_nav_core.planning.clearance import Clearance, PathCheck
from preact_nav_core.planning.plan import Plan
from preact_nav_core.planning.targets import Target, TargetKind

SUBGOAL_REACHED_M = 1.5  # less than one decision's drive
CONFLICTS = {"obstacle": "an obstacle", "drop": "a kerb or a drop", "no_return": "a patch that gives no depth"}

_INTENTS: dict[TargetKind, str] = {
    "position": "Go to the goal's position",
    "pointed": "Go where the VLM points",
    "sighting": "Go to what looks like the goal",
    "frontier": "Search for the goal",
}
_ENDS: dict[TargetKind, str] = {
    "position": "the goal's position",
    "pointed": "the VLM's point",
    "sighting": "what looks like the goal",
    "frontier": "ground that has not been searched",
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
        anchor = _ENDS[target.kind] if is_last_leg else "the next point on the way"
    x_m, y_m = plan.pose.to_world(leg_m).tolist()
    return Subgoal(
        intent=intent_of(target, step),
        anchor=anchor,
        objective=f"Reach {anchor}",  # memory adds where that lies
        completion=f"Within {SUBGOAL_REACHED_M:g} m of {anchor}",
        question=_QUESTIONS[target.kind],
        place_m=(x_m, y_m),
    )


def why_conflict(check: PathCheck, *, is_in_view: bool) -> str:
    assert check.limit
    assert check.hazard_m is not None
    remembered = "" if is_in_view else " That is known from earlier views."
    where = f"{CONFLICTS[check.limit]} {whereabouts(check.hazard_m)}"
    return f"The path meets {where}. Only {check.clear_m:.1f} m of it is clear.{remembered}"


def why_astray(plan: Plan, action: Action) -> str:
    if plan.look_rad is not None:
        return f"Before it drives on, the robot has to look {direction_in_words(plan.look_rad)}."
    if length_m(plan.route_m) < ARC_STEP_M:
        return "No known way leads any nearer."
    if not action.length_m:
        faces = direction_in_words(action.end_bearing_rad or 0.0)
        return f"The turn would face {faces}, but {_route(plan)} sets off {direction_in_words(plan.way_rad)}."
    path_m = plan.judged_part_m(action)
    own = f"The path leads to a point {whereabouts(path_m[-1])}"
    if plan.strays_to_the_wall(path_m):
        own += ", too near the wall to see its signs"
    return f"{own}, but {_route(plan)} goes by one {whereabouts(points_along(plan.route_m, length_m(path_m)))}."


def why_supported(plan: Plan, clearance: Clearance, action: Action, *, follows_the_route: bool) -> str:
    if action.length_m:
        path = f"The path ends {whereabouts(action.waypoints_m[-1])}, and is {how_clear(clearance, action)}."
        return f"{path} It follows {_route(plan)}." if follows_the_route else path
    turn = f"The turn faces {direction_in_words(action.end_bearing_rad or 0.0)}"
    if plan.look_rad is not None and follows_the_route:
        return f"{turn}, where the robot has to look."
    return f"{turn}, where {_route(plan)} sets off." if follows_the_route else f"{turn}."


def how_clear(clearance: Clearance, action: Action) -> str:
    if clearance.check(action.path_m).limit == "unseen":
        return "clear as far as it has been seen"
    assumed_m = clearance.assumed_m(action.path_m)
    return f"clear ({assumed_m:.1f} m assumed, the rest measured)" if assumed_m else "measured clear"


def expected(action: Action) -> str:
    if not action.length_m:
        return "New ground comes into view."
    return f"The robot reaches the point that is now {whereabouts(action.waypoints_m[-1])}."


def _route(plan: Plan) -> str:
    return f"the route to {_ENDS[plan.target.kind]}" if plan.target else "the way straight on"
