"""Paints a decision: its scene on the camera view and on the costmap, and its predicted frames."""

import cv2
import numpy as np
import PIL.Image
from PIL import ImageDraw

from preact_nav_core.geometry import Image, resample
from preact_nav_core.geometry.free_space import CELL_M, Cell
from preact_nav_core.pictures import resized
from preact_nav_core.report.sketch import PADDING_EM, ROW_EM, Shape, Sketch, font, without_accents
from preact_nav_core.report.sketches import camera_sketch, plan_sketch, window_of
from preact_nav_core.report.story import COLOURS, Rgb
from preact_nav_core.runs.snapshots import DecisionSnapshot, predicted_names

CELL_COLOURS: dict[Cell, Rgb] = {
    Cell.UNKNOWN: (38, 44, 54),
    Cell.FREE: (196, 206, 216),
    Cell.BLOCKED: (176, 64, 110),
    Cell.DROP: (96, 92, 178),
    Cell.ASSUMED: (128, 139, 153),
    Cell.NO_RETURN: (150, 110, 60),
}
PALETTE = np.array([CELL_COLOURS[cell] for cell in sorted(CELL_COLOURS)], np.uint8)

_INK = (20, 24, 30)
_SUBPIXEL_BITS = 4
_DASH_PX = 7.0
_OPACITY = 0.45


def camera_overlay(decision: DecisionSnapshot, longest_px: int, font_px: int = 13) -> Image:
    sketch, view = camera_sketch(decision, longest_px, font_px), decision.image("view.jpg")
    size_px = sketch.width_px, sketch.height_px
    return _painted(blank(*size_px) if view is None else resized(view, *size_px), sketch)


def plan_overlay(decision: DecisionSnapshot, width_px: int, font_px: int = 13) -> Image:
    """The costmap from above, or else the frame's own free space."""
    window = window_of(decision.line, width_px)
    sketch = plan_sketch(decision, window, width_px, font_px)
    plan = blank(sketch.width_px, sketch.height_px)
    if ground := decision.costmap or decision.free_space:
        first_cell_px = window.pixels(np.full(2, -ground.reach_m))
        to_pixels = np.column_stack([np.diag([1, -1]) * window.px_per_m * CELL_M, first_cell_px])
        cells = cv2.warpAffine(ground.cells, to_pixels, plan.shape[1::-1], flags=cv2.INTER_NEAREST)
        plan = PALETTE[np.asarray(cells, np.uint8)]
    return _painted(plan, sketch)


def predicted_frames(decision: DecisionSnapshot) -> list[Image]:
    """The preview of the selected action, or else of the last one that had any."""
    for index in (decision.line["executed_index"], *reversed(range(len(decision.line["actions_m"])))):
        if frames := [frame for name in predicted_names(index) if (frame := decision.image(name)) is not None]:
            return frames
    return []


def blank(width_px: int, height_px: int) -> Image:
    return np.full((height_px, width_px, 3), CELL_COLOURS[Cell.UNKNOWN], np.uint8)


def _painted(image: Image, sketch: Sketch) -> Image:
    for shape in sketch.shapes:
        _paint(image, shape)
    picture = PIL.Image.fromarray(image)
    draw, size_px = ImageDraw.Draw(picture), sketch.font_px
    for rows, colour, (left, top, width, height) in sketch.labels:
        draw.rounded_rectangle((left, top, left + width, top + height), 3, COLOURS.get(colour, _INK))
        for index, row in enumerate(rows):
            at_px = left + PADDING_EM * size_px, top + (index + 0.5) * ROW_EM * size_px
            draw.text(at_px, without_accents(row), _INK if colour else COLOURS["plain"], font(size_px), "lm")
    return np.asarray(picture)


def _paint(image: Image, shape: Shape) -> None:
    pieces_px, colour = [shape.points_px], COLOURS[shape.colour]
    if shape.style == "dashed":
        ends_px = resample(shape.points_px, _DASH_PX)
        pieces_px = list(ends_px[: len(ends_px) // 2 * 2].reshape(-1, 2, 2))
    pieces = [np.rint(each * 2**_SUBPIXEL_BITS).astype(np.int32) for each in pieces_px]
    smooth = cv2.LINE_AA, _SUBPIXEL_BITS
    match shape.style:
        case "band":
            cv2.addWeighted(
                cv2.fillPoly(image.copy(), pieces, colour, *smooth), _OPACITY, image, 1 - _OPACITY, 0, image
            )
        case "faint":
            over = cv2.polylines(image.copy(), pieces, False, colour, 1, *smooth)
            cv2.addWeighted(over, _OPACITY, image, 1 - _OPACITY, 0, image)
        case "leader":
            cv2.polylines(image, pieces, False, colour, 1, *smooth)
        case "solid":
            cv2.polylines(image, pieces, False, _INK, 2, *smooth)
            cv2.fillPoly(image, pieces, colour, *smooth)
        case _:
            cv2.polylines(image, pieces, False, _INK, 3, *smooth)
            cv2.polylines(image, pieces, False, colour, 2, *smooth)
