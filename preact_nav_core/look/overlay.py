"""Draws the ground and the findings on a photograph."""

from collections.abc import Sequence

import cv2
import numpy as np

from preact_nav_core.geometry import Image
from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.look.findings import Finding
from preact_nav_core.observation import Frame

_TINTS = {Cell.FREE: (40, 220, 90), Cell.BLOCKED: (240, 50, 50), Cell.DROP: (50, 90, 255)}
_OPACITY = 0.35
_GROUND_COLUMNS = 480
_FOUND, _DOUBTED, _INK = (255, 230, 0), (210, 210, 210), (20, 24, 30)
_LONGEST_LABEL = 40


def overlay(frame: Frame, space: FreeSpace, findings: Sequence[Finding]) -> Image:
    camera = frame.camera.at_most(_GROUND_COLUMNS)
    cells = space.at(camera.ground_points(camera.pixels))
    cells = np.asarray(cv2.resize(cells, frame.rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT))
    picture = frame.rgb.copy()
    for cell, tint in _TINTS.items():
        picture[cells == cell] = (1 - _OPACITY) * picture[cells == cell] + _OPACITY * np.array(tint)
    for finding in sorted(findings, key=lambda each: each.probability):
        _draw(picture, finding)
    return picture


def _draw(picture: Image, finding: Finding) -> None:
    if finding.detection is None:
        return
    left, top, right, bottom = finding.detection.box_px
    colour, scale = _FOUND if finding.found else _DOUBTED, max(picture.shape[1] / 1600, 0.45)
    cv2.rectangle(picture, (left, top), (right, bottom), colour, round(4 * scale))

    label = f"{finding.probability:.2f} {finding.goal[:_LONGEST_LABEL]}"
    (width, height), below = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    left, top = max(min(left, picture.shape[1] - width), 0), max(top - height - below, 0)
    cv2.rectangle(picture, (left, top), (left + width, top + height + below), colour, cv2.FILLED)
    cv2.putText(picture, label, (left, top + height), cv2.FONT_HERSHEY_SIMPLEX, scale, _INK, 1, cv2.LINE_AA)
