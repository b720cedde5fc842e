"""Draws a decision: its paths on the camera view and on the free space, and its predicted frames."""

from dataclasses import dataclass

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image, length_m, resample
from preact_nav_core.geometry.free_space import CELL_M, Cell
from preact_nav_core.report.story import COLOURS, Rgb, from_robot, verdicts
from preact_nav_core.runs.records import DecisionRecord
from preact_nav_core.runs.snapshots import DecisionSnapshot, predicted_names

CELL_COLOURS: dict[Cell, Rgb] = {
    Cell.UNKNOWN: (38, 44, 54),
    Cell.FREE: (196, 206, 216),
    Cell.BLOCKED: (176, 64, 110),
    Cell.DROP: (96, 92, 178),
    Cell.ASSUMED: (128, 139, 153),
}
PALETTE = np.array([CELL_COLOURS[cell] for cell in sorted(CELL_COLOURS)], np.uint8)

RIBBON_M = 0.3
_SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class Stroke:
    """A path to draw. What went to the wheels is a wide band under the lines of the reviewed actions."""

    path_m: Floats  # local, from the robot
    verdict: str
    is_driven: bool

    @property
    def colour(self) -> Rgb:
        return COLOURS[self.verdict]

    def outline_m(self) -> Floats:
        """The line, or the edge of the band, in steps so short that a lens bends them truly."""
        path_m = resample(self.path_m, max(0.1, length_m(self.path_m) / 40))
        if not self.is_driven:
            return path_m
        along = np.gradient(path_m, axis=0)
        side_m = along[:, ::-1] * [1, -1] / np.linalg.norm(along, axis=1, keepdims=True).clip(1e-9) * RIBBON_M / 2
        return np.vstack([path_m + side_m, (path_m - side_m)[::-1]])

    def pixels(self, camera: Camera) -> Floats:
        """The outline in the image, less what is behind the camera or far outside its view."""
        pixels = camera.project(self.outline_m())
        return np.asarray(pixels[(np.abs(pixels) < 20 * camera.width).all(axis=1)])


def strokes(line: DecisionRecord) -> list[Stroke]:
    """In drawing order. A turn on the spot has no path."""
    judged = verdicts(line)
    found = [Stroke(from_robot(path), verdict, False) for path, verdict in zip(line["actions_m"], judged, strict=True)]
    if line["released_m"]:
        found.insert(0, Stroke(from_robot(line["released_m"]), judged[line["executed_index"]], True))
    return [stroke for stroke in found if length_m(stroke.path_m) > 0.01]


def camera_overlay(decision: DecisionSnapshot) -> Image:
    camera, view = decision.camera, decision.image("view.jpg")
    view = blank(camera.width, camera.height) if view is None else view
    for stroke in strokes(decision.line):
        _draw(view, stroke, stroke.pixels(camera))
    return view


def plan_window_m(line: DecisionRecord) -> tuple[float, float, float, float]:
    """Left, near, width and depth of a 4:3 view from above that holds all of the decision's paths."""
    depth_m = max(6.0, 1.6 * float(np.abs(line["actions_m"]).max()))
    return -depth_m * 2 / 3, -depth_m / 6, depth_m * 4 / 3, depth_m


def plan_overlay(decision: DecisionSnapshot, width_px: int) -> Image:
    """The measured free space from above, with forward up."""
    left_m, near_m, width_m, depth_m = plan_window_m(decision.line)
    scale = width_px / width_m * np.array([1, -1])
    robot_px = -np.array([left_m, near_m + depth_m]) * scale
    plan = blank(width_px, width_px * 3 // 4)
    if free_space := decision.free_space:
        to_pixels = np.column_stack([np.diag(scale * CELL_M), robot_px - scale * free_space.reach_m])
        cells = cv2.warpAffine(free_space.cells, to_pixels, plan.shape[1::-1], flags=cv2.INTER_NEAREST)
        plan = PALETTE[np.asarray(cells, np.uint8)]
    for stroke in strokes(decision.line):
        _draw(plan, stroke, robot_px + scale * stroke.outline_m())
    cv2.circle(plan, np.rint(robot_px).astype(int).tolist(), 6, (255, 255, 255), cv2.FILLED, cv2.LINE_AA)
    return plan


def predicted_frames(decision: DecisionSnapshot) -> list[Image]:
    """The preview of the selected action, or else of the last one that had any."""
    for index in (decision.line["executed_index"], *reversed(range(len(decision.line["actions_m"])))):
        if frames := [frame for name in predicted_names(index) if (frame := decision.image(name)) is not None]:
            return frames
    return []


def blank(width_px: int, height_px: int) -> Image:
    return np.full((height_px, width_px, 3), CELL_COLOURS[Cell.UNKNOWN], np.uint8)


def _draw(image: Image, stroke: Stroke, pixels: Floats) -> None:
    if len(pixels) < 2:
        return
    points = [np.rint(pixels * 2**_SUBPIXEL_BITS).astype(np.int32)]
    if stroke.is_driven:
        band = cv2.fillPoly(image.copy(), points, stroke.colour, cv2.LINE_AA, _SUBPIXEL_BITS)
        cv2.addWeighted(band, 0.45, image, 0.55, 0, dst=image)
    else:
        cv2.polylines(image, points, False, (20, 24, 30), 4, cv2.LINE_AA, _SUBPIXEL_BITS)
        cv2.polylines(image, points, False, stroke.colour, 2, cv2.LINE_AA, _SUBPIXEL_BITS)
