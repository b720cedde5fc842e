"""A decision in three dimensions, as the fields of visualization_msgs/Marker."""

import math
import textwrap

import numpy as np
from numpy.typing import ArrayLike

from preact_nav_core.geometry import Floats
from preact_nav_core.recordings.fields import Fields, pose
from preact_nav_core.report.scene import BAND_M, spots, strokes
from preact_nav_core.report.story import COLOURS, step_text
from preact_nav_core.runs.snapshots import DecisionSnapshot

_ARROW, _SPHERE, _LINE_STRIP, _TEXT = 0, 2, 4, 9
_DELETE_ALL = 3
_LETTER_M, _SPACE_EM = 0.22, 0.32  # RViz takes a text's `scale.x` for the width of a space
_LABEL_LETTER_M = 0.36  # labels stand farther from the eye than the status does
_LABEL_ROW_M, _LABELS_MEET_M = 0.6, 2.0
_STATUS_M = 2.4


def markers(decision: DecisionSnapshot, status: str, header: Fields) -> list[Fields]:
    """The first one clears those of the decision before."""
    line, here = decision.line, decision.pose
    found: list[Fields] = [{"action": _DELETE_ALL}, _marker("robot", _ARROW, "plain", (0.5, 0.1, 0.1), pose=pose(here))]
    labels = []
    for group, path_m, colour, label in strokes(line):
        width_m, alpha, z_m = (BAND_M, 0.5, 0.02) if group == "driven" else (0.05, 1.0, 0.05)
        points = [_point(point_m, z_m) for point_m in here.to_world(path_m)]
        found.append(_marker(group, _LINE_STRIP, colour, (width_m, 0.0, 0.0), alpha, points=points))
        labels.append((label, colour, here.to_world(path_m[-1])))
    for spot in spots(line):
        place_m, size_m = here.to_world(spot.local_m), 0.2 if spot.group == "conflicts" else 0.4
        at = {"position": _point(place_m, size_m / 2)}
        found.append(_marker(spot.group, _SPHERE, spot.colour, (size_m, size_m, size_m), pose=at))
        labels.append((spot.label, spot.colour, place_m))
    found += _stacked(sorted(labels, key=lambda label: here.to_local(label[2])[1]))  # farthest ahead on top
    found.append(_text("status", status, "plain", _point(here.position_m, _STATUS_M)))
    if step := step_text(line):
        found.append(_text("instruction", step, "candidate", _point(here.position_m, _STATUS_M + 4 * _LETTER_M)))
    return [marker | {"header": header, "id": number} for number, marker in enumerate(found)]


def _stacked(labels: list[tuple[str, str, Floats]]) -> list[Fields]:
    """Each label stands above the earlier ones that are near it."""
    found = []
    tops: list[tuple[Floats, float]] = []
    for text, colour, place_m in labels:
        if text:
            below_m = [top_m for other_m, top_m in tops if math.dist(other_m, place_m) < _LABELS_MEET_M]
            foot_m, height_m = max(below_m, default=_LABEL_ROW_M), _LABEL_ROW_M * len(_wrapped(text).splitlines())
            tops.append((place_m, foot_m + height_m))
            found.append(_text("labels", text, colour, _point(place_m, foot_m + height_m / 2), _LABEL_LETTER_M))
    return found


def _marker(
    name: str, shape: int, colour: str, size_m: tuple[float, float, float], alpha: float = 1.0, **rest: object
) -> Fields:
    rgba = dict(zip("rgba", [*np.divide(COLOURS[colour], 255), alpha], strict=True))
    return {"ns": name, "type": shape, "color": rgba, "scale": dict(zip("xyz", size_m, strict=True))} | rest


def _text(name: str, text: str, colour: str, at: Fields, letter_m: float = _LETTER_M) -> Fields:
    return _marker(
        name, _TEXT, colour, (_SPACE_EM * letter_m, 0.0, letter_m), pose={"position": at}, text=_wrapped(text)
    )


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(row, 50, max_lines=3, placeholder="...") for row in text.splitlines())


def _point(point_m: ArrayLike, z_m: float) -> Fields:
    return dict(zip("xyz", np.append(point_m, z_m), strict=True))
