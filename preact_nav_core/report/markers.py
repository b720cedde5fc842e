"""A decision in three dimensions, as the fields of visualization_msgs/Marker."""

import textwrap

import numpy as np
from numpy.typing import ArrayLike

from preact_nav_core.recordings.fields import Fields, pose
from preact_nav_core.report.overlay import RIBBON_M, strokes
from preact_nav_core.report.story import Rgb, subgoal_text
from preact_nav_core.runs.snapshots import DecisionSnapshot

_ARROW, _SPHERE, _LINE_STRIP, _TEXT = 0, 2, 4, 9
_DELETE_ALL = 3
_WHITE, _SUBGOAL, _SIGHTING, _GOAL = (255, 255, 255), (181, 140, 255), (255, 157, 46), (255, 79, 163)


def markers(decision: DecisionSnapshot, status: str, header: Fields) -> list[Fields]:
    """The first one clears those of the decision before."""
    line, here = decision.line, decision.pose
    subgoal = line["memory"]["subgoal"]
    subgoal_m = subgoal["place_m"] if subgoal else None
    found: list[Fields] = [{"action": _DELETE_ALL}, _marker("robot", _ARROW, _WHITE, (0.5, 0.1, 0.1), pose=pose(here))]
    for stroke in strokes(line):
        name, width_m, alpha, z_m = ("driven", RIBBON_M, 0.5, 0.02) if stroke.is_driven else ("paths", 0.05, 1.0, 0.05)
        points = [_point(point_m, z_m) for point_m in here.to_world(stroke.path_m)]
        found.append(_marker(name, _LINE_STRIP, stroke.colour, (width_m, 0.0, 0.0), alpha, points=points))
    places = [("goal", _GOAL, line["goal"]["position_m"]), ("subgoal", _SUBGOAL, subgoal_m)]
    places += [("sightings", _SIGHTING, sighting["position_m"]) for sighting in line["sightings"]]
    found += [
        _marker(name, _SPHERE, colour, (0.4, 0.4, 0.4), pose={"position": _point(place_m, 0.2)})
        for name, colour, place_m in places
        if place_m
    ]
    labels = (
        ("status", _WHITE, status, _point(here.position_m, 1.2)),
        ("subgoal", _SUBGOAL, subgoal_text(line), _point(subgoal_m or here.position_m, 2.4)),
    )
    found += [
        _marker(name, _TEXT, colour, (0.0, 0.0, 0.22), pose={"position": at}, text=_wrapped(text))
        for name, colour, text, at in labels
        if text
    ]
    return [marker | {"header": header, "id": number} for number, marker in enumerate(found)]


def _marker(
    name: str, shape: int, colour: Rgb, size_m: tuple[float, float, float], alpha: float = 1.0, **rest: object
) -> Fields:
    rgba = dict(zip("rgba", [*np.divide(colour, 255), alpha], strict=True))
    return {"ns": name, "type": shape, "color": rgba, "scale": dict(zip("xyz", size_m, strict=True))} | rest


def _point(point_m: ArrayLike, z_m: float) -> Fields:
    return dict(zip("xyz", np.append(point_m, z_m), strict=True))


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(row, 50, max_lines=3, placeholder="...") for row in text.splitlines())
