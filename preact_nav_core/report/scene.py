"""What there is to draw of a decision, on the ground in the robot's frame. Every view draws the same."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from preact_nav_core.geometry import Floats, Pose, length_m, points_along
from preact_nav_core.planning.targets import TargetKind
from preact_nav_core.report.story import (
    candidate_text,
    candidates_of,
    colour_of,
    from_robot,
    is_a_move,
    turn_text,
    verdicts,
)
from preact_nav_core.runs.records import DecisionRecord

Group = Literal["route", "driven", "paths", "turns", "movers"]

BAND_M = 0.3
FORECAST_S = 3.0
_TURN_RADIUS_M = 1.2
_ROUTES: dict[TargetKind, str] = {
    "position": "Route to the point",
    "pointed": "Route to the VLM's point",
    "sighting": "Route to the candidate",
    "frontier": "Route to unsearched ground",
}


class Stroke(NamedTuple):
    group: Group
    path_m: Floats
    colour: str  # a key of COLOURS
    label: str = ""


class Spot(NamedTuple):
    group: Literal["goal", "subgoal", "sightings", "conflicts", "movers"]
    local_m: Floats
    colour: str
    label: str = ""
    box_px: list[int] | None = None  # in the stored view


def strokes(line: DecisionRecord) -> list[Stroke]:
    """In drawing order. What went to the wheels is a band under the lines of the reviewed actions."""
    found: list[Stroke] = []
    if (route := line.get("route")) and len(route["points_m"]) > 1 and not line["stopped"]:
        found.append(Stroke("route", np.array(route["points_m"]), "route", _ROUTES[route["leads_to"]]))
    judged = verdicts(line)
    if line["released_m"] and is_a_move(line["released_m"]):
        found.append(Stroke("driven", from_robot(line["released_m"]), judged[line["executed_index"]]))
    if line["held"] and line["turn_rad"]:
        found.append(Stroke("turns", _arc_m(line["turn_rad"], 1.4), "plain", f"Turns {turn_text(line['turn_rad'])}"))
    if not line["stopped"]:
        found += _actions(line, judged)
    pose = Pose(**line["pose"])
    for mover in line.get("movers", []):
        ends_m = mover["position_m"] + np.outer([0.0, FORECAST_S], mover["velocity_mps"])
        label = f"Moves at {math.hypot(*mover['velocity_mps']):.1f} m/s"
        found.append(Stroke("movers", pose.to_local(ends_m), "plain", label))
    return found


def spots(line: DecisionRecord) -> list[Spot]:
    pose, subgoal = Pose(**line["pose"]), line["memory"]["subgoal"]
    found = [
        Spot("sightings", pose.to_local(each["position_m"]), colour_of(each), candidate_text(each), each["box_px"])
        for each in candidates_of(line)
    ]
    if goal_m := line["goal"]["position_m"]:
        found.append(Spot("goal", pose.to_local(goal_m), "goal", "Given position"))
    if subgoal and subgoal["place_m"] and not line["stopped"]:
        found.append(Spot("subgoal", pose.to_local(subgoal["place_m"]), "route"))
    found += [Spot("movers", pose.to_local(each["position_m"]), "plain") for each in line.get("movers", [])]
    for waypoints_m, reviews in zip(line["actions_m"], line["reviews"], strict=False):
        path_m, clear_m = from_robot(waypoints_m), reviews[-1]["clear_m"]
        if clear_m is not None and clear_m < length_m(path_m) - BAND_M / 10:
            label = f"Clear for {clear_m:.1f} m"
            found.append(Spot("conflicts", points_along(path_m, clear_m), reviews[-1]["verdict"], label))
    return found


def _actions(line: DecisionRecord, judged: list[str]) -> Iterator[Stroke]:
    turns_rad = line.get("turns_rad") or [None if line["held"] else line["turn_rad"]] * len(judged)
    for index, (waypoints_m, verdict) in enumerate(zip(line["actions_m"], judged, strict=True)):
        name = f"Revision {index}" if index else "Policy"
        if is_a_move(waypoints_m):
            yield Stroke("paths", from_robot(waypoints_m), verdict, name)
        elif turn_rad := turns_rad[index]:
            yield Stroke("turns", _arc_m(turn_rad), verdict, f"{name}: turn {turn_text(turn_rad)}")


def _arc_m(turn_rad: float, scale: float = 1.0) -> Floats:
    bearings_rad = np.linspace(0.0, turn_rad, 16)
    return np.asarray(scale * _TURN_RADIUS_M * np.column_stack([np.sin(bearings_rad), np.cos(bearings_rad)]))
