"""Houses and shops. A lot's pen stands in the middle of its front, on the building line."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from preact_nav_core.worlds.sim import textures
from preact_nav_core.worlds.sim.furniture import pick
from preact_nav_core.worlds.sim.sketch import Colour, Pen, Picture
from preact_nav_core.worlds.sim.streets import Side
from preact_nav_core.worlds.sim.trades import Trade

FASCIA_M = 3.2  # height of the middle of a shop's main sign, unless that is set higher
_STOREY_M = 3.0
_HANGING_SIGN_SHARE = 0.6
_PLATES = (textures.WHITE, (30, 52, 120), (214, 190, 120))


class Lot(NamedTuple):
    pen: Pen
    width_m: float
    material: str
    storeys: int
    side: Side


def divide(side: Side, rng: Generator) -> list[Lot]:
    count = round(side.length_m / 6.8)
    width_m = side.length_m / count
    return [
        Lot(side.pen.at(x, 0), width_m, pick(rng, list(textures.WALLS)), int(rng.integers(2, 5)), side)
        for x in ((np.arange(count) + 0.5) * width_m).tolist()
    ]


def door(lot: Lot, *, is_shop: bool) -> Pen:
    return lot.pen.at(0 if is_shop else lot.width_m / 4, 0)


def house(lot: Lot) -> None:
    pen, bay_m = lot.pen, lot.width_m / 2
    for x, opening in ((-bay_m / 2, "window"), (bay_m / 2, "door")):
        pen.panel((x, 0, 0), bay_m, _STOREY_M, Picture(textures.wall, (lot.material, opening)))
    pen.box((-lot.width_m / 8 - 0.45, 0, 0), (lot.width_m * 0.75 - 0.9, 0.06, 0.35), (112, 108, 104))
    _upper_floors(lot, _STOREY_M)


def shop(lot: Lot, trade: Trade, colour: Colour, name: str, rng: Generator) -> None:
    """Every shop shows its name and its trade, but not in the same places."""
    pen, width_m, name = lot.pen, lot.width_m - 0.5, name.upper()
    both = f"{name} {trade.sign}"
    main, in_window = pick(rng, ((both, trade.sign), (both, name), (both, ""), (name, trade.sign)))
    pen.panel((0, 0.004, 0), lot.width_m, 3.7, Picture(textures.wall, (lot.material, "")), _STOREY_M)
    pen.panel((0, -0.01, 0), width_m, 2.7, Picture(textures.shop_front, (in_window, trade.goods, colour)))
    foot_m = FASCIA_M - 0.5 + pick(rng, (0.0, 0.0, 0.6))
    pen.box((0, -0.06, foot_m), (width_m, 0.16, 1.0), textures.shade(colour, 0.7))
    pen.panel((0, -0.14, foot_m), width_m, 1.0, Picture(textures.sign, (main, colour, 6.5)))

    # These two face along the pavement.
    if rng.random() < _HANGING_SIGN_SHARE:
        hanging, foot_m = pen.at(width_m / 2 - 0.1, -0.95), pick(rng, (2.1, 2.6))
        hanging.box((0, 0, foot_m), (0.06, 1.8, 0.56), textures.IRON)
        picture = Picture(textures.sign, (pick(rng, (name, trade.sign)), colour, 3.2))
        hanging.wrap(foot_m, (0.06, 1.8, 0.56), picture, (1, 3))
    board = pen.at(-1.3, -0.5)
    board.box((0, 0, 0), (0.12, 0.84, 1.2), textures.IRON)
    picture = Picture(textures.standing_sign, (pick(rng, (name, trade.sign, "WELCOME")), trade.goods, colour))
    board.wrap(0.1, (0.12, 0.84, 1.08), picture, (1, 3), 0.02)
    board.shadow(0.45, 1.0)
    _upper_floors(lot, 3.7)


def number_plate(door: Pen, number: int, rng: Generator) -> None:
    """On a house's door, over it or beside it."""
    x, foot_m = pick(rng, ((0.0, 1.45), (0.0, 2.2), (-1.15, 1.3)))
    height_m = rng.uniform(0.25, 0.35)
    picture = Picture(textures.sign, (str(number), pick(rng, _PLATES), 1.5))
    door.panel((x, -0.02, foot_m), 1.5 * height_m, height_m, picture)


def _upper_floors(lot: Lot, from_m: float) -> None:
    pen, height_m = lot.pen, (lot.storeys - 1) * _STOREY_M
    colour = textures.WALLS[lot.material]
    pen.panel((0, 0, from_m), lot.width_m, height_m, Picture(textures.wall, (lot.material, "window")))
    pen.pieces[-1] = pen.pieces[-1]._replace(repeats=(2.0, lot.storeys - 1.0))
    pen.box((0, 2.02, 0), (lot.width_m - 0.04, 4.0, from_m + height_m), textures.shade(colour, 0.9))
    pen.box((0, -0.02, from_m - 0.05), (lot.width_m, 0.1, 0.14), (206, 200, 188))
    pen.box((0, 1.9, from_m + height_m), (lot.width_m + 0.05, 4.3, 0.3), (196, 190, 178))
    pen.add("taper", (0, 2.0, from_m + height_m + 0.3), (lot.width_m, 4.0, 1.2), (78, 76, 84))
    pen.column((lot.width_m / 2 - 0.1, -0.04, 0), 0.08, from_m + height_m, textures.IRON)
