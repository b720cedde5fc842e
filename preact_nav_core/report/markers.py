"""A decision in three dimensions, as the fields of visualization_msgs/Marker."""

import textwrap

import numpy as np
from numpy.typing import ArrayLike

from preact_nav_core.recordings.fields import Fields, pose
from preact_nav_core.report.scene import BAND_M, spots, strokes
from preact_nav_core.report.story import COLOURS, step_text
from preact_nav_core.runs.snapshots import DecisionSnapshot

_ARROW, _SPHERE, _LINE_STRIP, _TEXT = 0, 2, 4, 9
_DELETE_ALL = 3
_LETTER_M, _SPACE_M = 0.22, 0.07  # RViz takes a text's `scale.x` for the width of a space
# Labels that often share a place on the ground stand at different heights.
_LABEL_HEIGHTS_M = {"conflicts": 0.3, "paths": 0.6, "turns": 0.6, "route": 0.9}
_OTHER_LABELS_M, _STATUS_M = 1.4, 2.4


def markers(decision: DecisionSnapshot, status: str, header: Fields) -> list[Fields]:
    """The first one clears those of the decision before."""
    line, here = decision.line, decision.pose
    found: list[Fields] = [{"action": _DELETE_ALL}, _marker("robot", _ARROW, "plain", (0.5, 0.1, 0.1), pose=pose(here))]
    labels = []
    for group, path_m, colour, label in strokes(line):
        width_m, alpha, z_m = (BAND_M, 0.5, 0.02) if group == "driven" else (0.05, 1.0, 0.05)
        points = [_point(point_m, z_m) for point_m in here.to_world(path_m)]
        found.append(_marker(group, _LINE_STRIP, colour, (width_m, 0.0, 0.0), alpha, points=points))
        labels.append((label, colour, _point(here.to_world(path_m[-1]), _LABEL_HEIGHTS_M.get(group, _OTHER_LABELS_M))))
    for spot in spots(line):
        place_m, size_m = here.to_world(spot.local_m), 0.2 if spot.group == "conflicts" else 0.4
        at = {"position": _point(place_m, size_m / 2)}
        found.append(_marker(spot.group, _SPHERE, spot.colour, (size_m, size_m, size_m), pose=at))
        labels.append((spot.label, spot.colour, _point(place_m, _LABEL_HEIGHTS_M.get(spot.group, _OTHER_LABELS_M))))
    found += [_text("labels", text, colour, at) for text, colour, at in labels if text]
    found.append(_text("status", status, "plain", _point(here.position_m, _STATUS_M)))
    if step := step_text(line):
        found.append(_text("instruction", step, "candidate", _point(here.position_m, _STATUS_M + 4 * _LETTER_M)))
    return [marker | {"header": header, "id": number} for number, marker in enumerate(found)]


def _marker(
    name: str, shape: int, colour: str, size_m: tuple[float, float, float], alpha: float = 1.0, **rest: object
) -> Fields:
    rgba = dict(zip("rgba", [*np.divide(COLOURS[colour], 255), alpha], strict=True))
    return {"ns": name, "type": shape, "color": rgba, "scale": dict(zip("xyz", size_m, strict=True))} | rest


def _text(name: str, text: str, colour: str, at: Fields) -> Fields:
    wrapped = "\n".join(textwrap.fill(row, 50, max_lines=3, placeholder="...") for row in text.splitlines())
    return _marker(name, _TEXT, colour, (_SPACE_M, 0.0, _LETTER_M), pose={"position": at}, text=wrapped)


def _point(point_m: ArrayLike, z_m: float) -> Fields:
    return dict(zip("xyz", np.append(point_m, z_m), strict=True))
