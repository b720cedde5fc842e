"""Everyday things that a goal can name, with no words on them. Each is drawn round its middle, facing -y."""

import math
from collections.abc import Callable
from typing import NamedTuple

from PIL.Image import Image

from preact_nav_core.worlds.sim.sketch import Colour, Pen, Picture
from preact_nav_core.worlds.sim.textures import BLACK, IRON, STEEL, WHITE, WOOD, Canvas, shade, shelves


class Kind(NamedTuple):
    names: tuple[str, ...]
    draw: Callable[[Pen, Colour], None]
    size_m: tuple[float, float, float]
    at_kerb: bool = False


def _letter_face(colour: Colour) -> Image:
    canvas = Canvas(128, 224, colour)
    canvas.rect((0.12, 0.05, 0.88, 0.14), BLACK, shade(colour, 0.6), 4)
    canvas.rect((0.2, 0.42, 0.8, 0.66), WHITE, BLACK)
    canvas.polygon([(0.2, 0.42), (0.8, 0.42), (0.5, 0.58)], BLACK)
    canvas.polygon([(0.25, 0.43), (0.75, 0.43), (0.5, 0.56)], WHITE)
    canvas.rect((0.08, 0.38, 0.92, 0.97), None, shade(colour, 0.6))
    return canvas.image


def _post_box(pen: Pen, colour: Colour) -> None:
    pen.box((0, 0, 0), (0.72, 0.72, 0.22), BLACK)
    pen.box((0, 0, 0.22), (0.68, 0.68, 1.16), colour)
    pen.box((0, 0, 1.36), (0.76, 0.76, 0.06), shade(colour, 0.85))
    pen.add("ball", (0, 0, 1.22), (0.72, 0.72, 0.42), colour)
    pen.wrap(0.26, (0.68, 0.68, 1.08), Picture(_letter_face, (colour,)), (0, 1, 2, 3), 0.03)


def _phone_face(colour: Colour) -> Image:
    canvas = Canvas(160, 360, colour)
    canvas.rect((0.07, 0.02, 0.93, 0.1), WHITE)
    canvas.glass((0.13, 0.14, 0.87, 0.9), (84, 100, 110))
    canvas.rect((0.38, 0.3, 0.66, 0.52), STEEL, BLACK)
    canvas.rect((0.3, 0.31, 0.39, 0.48), BLACK)
    for row in range(8):
        for left, right in ((0.12, 0.3), (0.3, 0.7), (0.7, 0.88)):
            canvas.rect((left, 0.135 + row * 0.096, right, 0.231 + row * 0.096), None, colour, 3)
    return canvas.image


def _phone_box(pen: Pen, colour: Colour) -> None:
    pen.box((0, 0, 0), (1.0, 1.0, 2.3), colour)
    pen.box((0, 0, 2.3), (1.08, 1.08, 0.07), shade(colour, 0.85))
    pen.add("ball", (0, 0, 2.1), (1.06, 1.06, 0.55), colour)
    pen.wrap(0.05, (1.0, 1.0, 2.22), Picture(_phone_face, (colour,)), (0, 1, 3), 0.02)


def _vending_face(colour: Colour) -> Image:
    canvas = Canvas(208, 352, colour)
    canvas.rect((0.06, 0.14, 0.72, 0.76), (206, 220, 228), BLACK, 4)
    shelves(canvas, (0.08, 0.15, 0.7, 0.75), "bottles", 6, 5)
    canvas.rect((0.77, 0.2, 0.95, 0.6), IRON)
    canvas.rect((0.79, 0.22, 0.93, 0.27), (120, 220, 160))
    for row in range(5):
        canvas.rect((0.81, 0.31 + row * 0.055, 0.91, 0.34 + row * 0.055), STEEL)
    canvas.rect((0.12, 0.82, 0.66, 0.92), BLACK, STEEL)
    return canvas.image


def _vending_machine(pen: Pen, colour: Colour) -> None:
    pen.box((0, 0, 0), (1.15, 0.9, 1.95), colour)
    pen.wrap(0.06, (1.15, 0.9, 1.86), Picture(_vending_face, (colour,)), (0, 1, 3), 0.02)


def _locker_face(colour: Colour, columns: int) -> Image:
    canvas = Canvas(80 * columns, 320, colour)
    for column in range(columns):
        rows = (6, 4, 5)[column % 3]
        for row in range(rows):
            left, top = column / columns, 0.16 + 0.82 * row / rows
            canvas.rect((left, top, left + 1 / columns, top + 0.82 / rows), colour, shade(colour, 0.4))
            canvas.rect((left + 0.75 / columns, top + 0.04, left + 0.85 / columns, top + 0.08), IRON)
    if columns > 2:
        canvas.rect((0.41, 0.3, 0.59, 0.6), IRON)
        canvas.rect((0.43, 0.33, 0.57, 0.46), (150, 200, 236))
    return canvas.image


def _parcel_locker(pen: Pen, colour: Colour) -> None:
    pen.box((0, 0, 0), (2.4, 0.85, 2.05), colour)
    pen.box((0, -0.08, 2.05), (2.5, 1.05, 0.06), IRON)
    pen.wrap(0.06, (2.4, 0.85, 1.96), Picture(_locker_face, (colour, 5)), (0,), 0.02)
    pen.wrap(0.06, (2.4, 0.85, 1.96), Picture(_locker_face, (colour, 2)), (1, 3), 0.02)


def _cash_face(colour: Colour) -> Image:
    canvas = Canvas(160, 340, colour)
    canvas.rect((0.08, 0.2, 0.92, 0.66), STEEL, IRON, 4)
    canvas.rect((0.18, 0.24, 0.68, 0.42), (60, 130, 210), BLACK, 4)
    canvas.rect((0.73, 0.33, 0.87, 0.35), BLACK)
    for key in range(12):
        left, top = 0.28 + key % 3 * 0.11, 0.45 + key // 3 * 0.033
        canvas.rect((left, top, left + 0.08, top + 0.022), IRON)
    canvas.rect((0.22, 0.6, 0.78, 0.63), BLACK)
    return canvas.image


def _cash_machine(pen: Pen, colour: Colour) -> None:
    pen.box((0, 0, 0), (0.9, 0.85, 1.9), colour)
    pen.box((0, -0.06, 1.9), (0.98, 1.0, 0.06), IRON)
    pen.wrap(0.05, (0.9, 0.85, 1.82), Picture(_cash_face, (colour,)), (0, 1, 3), 0.02)


def _bus_sign(colour: Colour) -> Image:
    canvas = Canvas(128, 128, colour)
    canvas.oval((0.04, 0.04, 0.96, 0.96), WHITE)
    canvas.rect((0.26, 0.2, 0.74, 0.72), BLACK)
    canvas.rect((0.31, 0.29, 0.69, 0.5), WHITE)
    for left in (0.3, 0.6):
        canvas.oval((left, 0.57, left + 0.1, 0.66), WHITE)
        canvas.rect((left, 0.72, left + 0.1, 0.81), BLACK)
    return canvas.image


def _shelter_end(colour: Colour) -> Image:
    canvas = Canvas(96, 352, colour)
    canvas.glass((0.1, 0.03, 0.9, 0.95), (96, 116, 124))
    canvas.rect((0.22, 0.2, 0.78, 0.45), WHITE)
    for row in range(6):
        canvas.rect((0.3, 0.23 + row * 0.035, 0.7, 0.235 + row * 0.035), IRON)
    return canvas.image


def _bus_shelter(pen: Pen, colour: Colour) -> None:
    pen.box((0, 0, 2.2), (3.3, 1.25, 0.12), colour)
    pen.box((0, 0.47, 0.05), (3.0, 0.04, 2.15), (160, 186, 196))
    pen.box((0, 0.44, 0.9), (3.0, 0.04, 0.12), colour)
    pen.box((0, 0.22, 0.42), (2.6, 0.36, 0.07), colour)
    for x in (-0.5, 0.5):
        pen.box((x, 0.45, 0), (0.08, 0.1, 2.2), colour)
        end = pen.at(3 * x, 0.2)
        end.box((0, 0, 0), (0.1, 0.6, 2.2), colour)
        end.box((0, -0.65, 0), (0.1, 0.1, 2.2), colour)
        end.wrap(0.0, (0.1, 0.6, 2.2), Picture(_shelter_end, (colour,)), (1, 3))
        flag = end.at(0, -0.65)
        flag.box((0, 0, 1.55), (0.12, 0.6, 0.6), colour)
        flag.wrap(1.55, (0.12, 0.6, 0.6), Picture(_bus_sign, (colour,)), (1, 3))


def _kiosk_face(colour: Colour, across: int) -> Image:
    canvas = Canvas(40 * across, 320, colour)
    canvas.rect((0.08, 0.18, 0.92, 0.56), (52, 44, 40))
    shelves(canvas, (0.1, 0.2, 0.9, 0.55), "boxes", across, 2)
    canvas.rect((0.04, 0.56, 0.96, 0.59), WOOD)
    shelves(canvas, (0.14, 0.63, 0.86, 0.8), "boxes", across - 1, 1)
    return canvas.image


def _kiosk(pen: Pen, colour: Colour) -> None:
    pen.box((0, 0, 0), (2.2, 1.2, 2.3), colour)
    pen.add("taper", (0, -0.1, 2.3), (2.7, 1.7, 0.4), shade(colour, 0.8))
    pen.wrap(0.05, (2.2, 1.2, 2.2), Picture(_kiosk_face, (colour, 8)), (0,), 0.03)
    pen.wrap(0.05, (2.2, 1.2, 2.2), Picture(_kiosk_face, (colour, 4)), (1, 3), 0.03)


def _hydrant(pen: Pen, colour: Colour) -> None:
    dark = shade(colour, 0.75)
    pen.column((0, 0, 0), 0.44, 0.07, dark)
    pen.column((0, 0, 0.07), 0.3, 0.66, colour)
    pen.column((0, 0, 0.7), 0.4, 0.05, dark)
    pen.add("ball", (0, 0, 0.6), (0.32, 0.32, 0.32), colour)
    pen.column((0, 0, 0.9), 0.07, 0.08, dark)
    for turn, diameter_m in ((0, 0.19), (1, 0.14)):
        outlet = pen.at(0, 0, turn)
        outlet.add("roller", (0, 0, 0.53 - diameter_m / 2), (diameter_m, 0.48, diameter_m), colour)
        outlet.add("roller", (0, 0, 0.5), (0.06, 0.56, 0.06), STEEL)


def _dumpster(pen: Pen, colour: Colour) -> None:
    pen.box((0, 0, 0.18), (1.6, 0.95, 0.95), colour)
    pen.box((0, 0, 1.05), (1.7, 1.05, 0.1), shade(colour, 0.8))
    for x in (-0.6, -0.2, 0.2, 0.6):
        pen.box((x, 0, 0.2), (0.07, 1.02, 0.85), shade(colour, 0.8))
    for side in (-1, 1):
        pen.add("taper", (0.42 * side, 0, 1.15), (0.82, 1.05, 0.13), IRON)
        pen.box((0.85 * side, 0, 0.65), (0.12, 0.7, 0.16), shade(colour, 0.6))
        for y in (-0.36, 0.36):
            pen.add("roller", (0.65 * side, y, 0), (0.18, 0.08, 0.18), BLACK)


def _parasol(pen: Pen, colour: Colour) -> None:
    pen.column((0, 0, 0), 0.5, 0.08, IRON)
    pen.column((0, 0, 0), 0.06, 2.5, STEEL)
    pen.column((0, 0, 0.7), 0.9, 0.04, WHITE)
    pen.column((0, 0, 1.82), 1.9, 0.13, shade(colour, 0.85))
    pen.add("cone", (0, 0, 1.95), (1.9, 1.9, 0.45), colour)


def _clock_face(colour: Colour) -> Image:
    canvas = Canvas(192, 192, colour)
    canvas.oval((0.04, 0.04, 0.96, 0.96), BLACK)
    canvas.oval((0.07, 0.07, 0.93, 0.93), WHITE)
    for hour in range(12):
        x, y = 0.5 + 0.36 * math.sin(hour * math.tau / 12), 0.5 + 0.36 * math.cos(hour * math.tau / 12)
        canvas.oval((x - 0.025, y - 0.025, x + 0.025, y + 0.025), BLACK)
    canvas.polygon([(0.48, 0.47), (0.52, 0.53), (0.78, 0.3)], BLACK)
    canvas.polygon([(0.53, 0.46), (0.48, 0.54), (0.3, 0.37)], BLACK)
    return canvas.image


def _clock(pen: Pen, colour: Colour) -> None:
    pen.box((0, 0, 0), (0.5, 0.5, 0.7), colour)
    pen.column((0, 0, 0.7), 0.22, 1.1, colour)
    pen.box((0, 0, 1.8), (0.75, 0.75, 0.75), colour)
    pen.wrap(1.8, (0.75, 0.75, 0.75), Picture(_clock_face, (colour,)), (0, 1, 2, 3))
    pen.add("cone", (0, 0, 2.55), (0.9, 0.9, 0.35), shade(colour, 0.8))


KINDS = (
    Kind(("post box", "mailbox"), _post_box, (0.76, 0.76, 1.6), at_kerb=True),
    Kind(("phone box", "telephone booth"), _phone_box, (1.0, 1.0, 2.6)),
    Kind(("vending machine", "drinks machine"), _vending_machine, (1.15, 0.9, 1.95)),
    Kind(("parcel locker",), _parcel_locker, (2.4, 0.85, 2.1)),
    Kind(("cash machine", "ATM"), _cash_machine, (0.9, 0.85, 1.95)),
    Kind(("bus shelter", "bus stop"), _bus_shelter, (3.1, 1.0, 2.5), at_kerb=True),
    Kind(("kiosk", "news kiosk"), _kiosk, (2.2, 1.2, 2.6)),
)
HELD_OUT_KINDS = (
    Kind(("fire hydrant", "hydrant"), _hydrant, (0.56, 0.56, 1.0), at_kerb=True),
    Kind(("dumpster",), _dumpster, (1.8, 1.05, 1.3)),
    Kind(("parasol", "sun umbrella"), _parasol, (0.9, 0.9, 2.4), at_kerb=True),
    Kind(("street clock", "clock"), _clock, (0.75, 0.75, 2.9), at_kerb=True),
)
