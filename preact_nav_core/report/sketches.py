"""A decision's scene as the camera sees it, and from above."""

import math
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Floats, length_m, resample
from preact_nav_core.report.scene import BAND_M, Spot, Stroke, spots, strokes
from preact_nav_core.report.sketch import Sketch, Style
from preact_nav_core.runs.records import DecisionRecord
from preact_nav_core.runs.snapshots import DecisionSnapshot

_STYLES: dict[str, Style] = {"route": "dashed", "movers": "dashed", "driven": "band"}
_DEPTHS_M = (6.0, 9.0, 12.0, 18.0)  # few, so that the scale seldom changes from one decision to the next
_ROUTE_SHOWN_M = 5.0
_ROBOT = np.array([[0, -1], [0.7, 0.8], [0, 0.4], [-0.7, 0.8], [0, -1]])


class Window(NamedTuple):
    """A 4:3 view from above, with forward up."""

    px_per_m: float
    robot_px: Floats

    def pixels(self, local_m: Floats) -> Floats:
        return np.asarray(self.robot_px + self.px_per_m * local_m * [1, -1])


def camera_sketch(decision: DecisionSnapshot, longest_px: int, font_px: int) -> Sketch:
    stored = decision.camera
    scale = longest_px / max(stored.width, stored.height)
    camera = stored.resized(round(scale * stored.width), round(scale * stored.height))
    sketch = Sketch(camera.width, camera.height, font_px)
    drawn = [(stroke, camera.project(_outline_m(stroke))) for stroke in strokes(decision.line)]
    for stroke, points_px in drawn:
        if stroke.group != "turns":
            _add_stroke(sketch, stroke, points_px)
    for spot in spots(decision.line):
        if spot.box_px:
            left, top, right, bottom = (scale * each for each in spot.box_px)
            sketch.box(spot.colour, left, top, right, bottom)
            is_room_above = top > 2 * font_px
            anchor_px = [(left + right) / 2, top] if is_room_above else [right, (top + bottom) / 2]
            sketch.label(spot.label, spot.colour, np.array(anchor_px))
        elif len(inside_px := sketch.holds(camera.project(spot.local_m[None]))):
            _add_spot(sketch, spot, inside_px[0])
            if spot.colour == "candidate":
                sketch.label(f"{spot.label.splitlines()[0]}\nby the map", spot.colour, inside_px[0] - [0, font_px / 4])
    for stroke, points_px in reversed(drawn):
        inside_px = sketch.holds(points_px)
        if stroke.group == "turns":
            side = float(stroke.path_m[-1, 0] > 0)
            text = f"{stroke.label} >" if side else f"< {stroke.label}"
            sketch.label(text, stroke.colour, np.array([side * camera.width, 0.9 * camera.height]))
        elif stroke.label and len(inside_px):
            # A long label at the route's end would hide what it leads to.
            sketch.label("Route" if stroke.group == "route" else stroke.label, stroke.colour, inside_px[-1])
        elif stroke.group == "paths":  # too short or too far aside for the camera
            across = (1 + np.clip(math.atan2(*stroke.path_m[-1]) / (camera.horizontal_fov_rad / 2), -1, 1)) / 2
            text = f"{stroke.label}: {length_m(stroke.path_m):.1f} m, out of view"
            sketch.label(text, stroke.colour, np.array([across * camera.width, camera.height]))
    return sketch


def window_of(line: DecisionRecord, width_px: int) -> Window:
    """The closest view that holds the paths, the start of the route and, if it is near, the likeliest candidate."""
    points_m: list[Floats] = [np.zeros((1, 2))]
    for stroke in strokes(line):
        if stroke.group != "movers":
            is_near = np.linalg.norm(stroke.path_m, axis=1) < _ROUTE_SHOWN_M
            points_m.append(stroke.path_m[is_near] if stroke.group == "route" else stroke.path_m)
    best_m = next((each.local_m for each in spots(line) if each.colour == "candidate"), None)
    if best_m is not None and np.linalg.norm(best_m) < _DEPTHS_M[-1] / 2:
        points_m.append(best_m[None])
    wanted_m, size_px = np.vstack(points_m), np.array([width_px, width_px * 3 // 4], float)
    for depth_m in _DEPTHS_M:
        for behind in (1 / 6, 1 / 2):
            window = Window(float(size_px[1] / depth_m), size_px * [0.5, 1 - behind])
            if (np.abs(window.pixels(wanted_m) / size_px - 0.5) < 0.46).all():
                return window
    return window


def plan_sketch(decision: DecisionSnapshot, window: Window, width_px: int, font_px: int) -> Sketch:
    sketch = Sketch(width_px, width_px * 3 // 4, font_px)
    spacing_m = 2 if window.px_per_m * 2 > 3.5 * font_px else 5
    rings_m = range(spacing_m, math.ceil(sketch.height_px / window.px_per_m), spacing_m)
    for radius_m in rings_m:
        sketch.ring("faint", "plain", window.robot_px, radius_m * window.px_per_m)
    # Outside this wedge, what is drawn is remembered.
    half_rad = decision.camera.horizontal_fov_rad / 2
    edge_m = 2 * _DEPTHS_M[-1] * np.array([math.sin(half_rad), math.cos(half_rad)])
    sketch.add("faint", "plain", window.pixels(np.array([edge_m * [-1, 1], [0, 0], edge_m])))

    drawn = [(stroke, window.pixels(_outline_m(stroke))) for stroke in strokes(decision.line)]
    for stroke, points_px in drawn:
        _add_stroke(sketch, stroke, points_px)
    sketch.add("solid", "plain", window.robot_px + 0.7 * font_px * _ROBOT)
    places = spots(decision.line)
    shown = [(spot, at_px) for spot in places for at_px in sketch.holds(window.pixels(spot.local_m[None]))]
    for spot, at_px in shown:
        _add_spot(sketch, spot, at_px)
    for stroke, points_px in reversed(drawn):
        if stroke.label and len(inside_px := sketch.holds(points_px)):
            sketch.label(stroke.label, stroke.colour, inside_px[-1])
    for spot, at_px in shown:
        if spot.label:
            sketch.label(spot.label.splitlines()[0], spot.colour, at_px - [0, font_px / 4])
    for radius_m in rings_m:
        for point_px in sketch.holds(window.pixels(np.array([[-radius_m, 0.0]]))):
            sketch.label(f"{radius_m} m", "", point_px + np.array([0, font_px]))
    return sketch


def _outline_m(stroke: Stroke) -> Floats:
    """The line, or the edge of the band, in steps so short that a lens bends them truly."""
    path_m = resample(stroke.path_m, max(0.1, length_m(stroke.path_m) / 40))
    if stroke.group != "driven":
        return path_m
    along = np.gradient(path_m, axis=0)
    side_m = along[:, ::-1] * [1, -1] / np.linalg.norm(along, axis=1, keepdims=True).clip(1e-9) * BAND_M / 2
    return np.vstack([path_m + side_m, (path_m - side_m)[::-1]])


def _add_stroke(sketch: Sketch, stroke: Stroke, points_px: Floats) -> None:
    sketch.add(_STYLES.get(stroke.group, "line"), stroke.colour, points_px)
    if stroke.group in ("turns", "movers") and len(points_px) > 1:
        x, y = points_px[-1] - points_px[-2]
        along = np.array([x, y]) / max(math.hypot(x, y), 1e-9) * sketch.font_px * 0.6
        aside = along[::-1] * [0.6, -0.6]
        sketch.add("solid", stroke.colour, points_px[-1] + np.array([along, aside, -aside, along]))


def _add_spot(sketch: Sketch, spot: Spot, at_px: Floats) -> None:
    radius_px = 0.4 * sketch.font_px
    if spot.group == "conflicts":
        for slope in (1, -1):
            sketch.add("line", spot.colour, at_px + radius_px * np.array([[-1, -slope], [1, slope]]))
    else:
        sketch.ring("solid" if spot.group == "movers" else "line", spot.colour, at_px, radius_px)
