"""Houses and shops. A lot's pen stands in the middle of its front, on the building line."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from preact_nav_core.worlds.sim import textures
from preact_nav_core.worlds.sim.furniture import pick
from preact_nav_core.worlds.sim.sketch import Colour, Pen, Picture
from preact_nav_core.worlds.sim.streets import Side

FASCIA_M = 3.2  # height of the middle of a shop's main sign
_STOREY_M = 3.0


class Trade(NamedTuple):
    sign: str
    name: str
    goods: str


TRADES = (
    Trade("BAKERY", "bakery", "loaves"),
    Trade("PHARMACY", "pharmacy", "boxes"),
    Trade("BOOKS", "bookshop", "books"),
    Trade("FLORIST", "florist", "flowers"),
    Trade("CAFE", "cafe", "cups"),
    Trade("GROCERY", "grocery store", "fruit"),
    Trade("PIZZA", "pizza restaurant", "cups"),
    Trade("BARBER", "barber shop", "bottles"),
    Trade("HARDWARE", "hardware store", "boxes"),
    Trade("WINE", "wine shop", "bottles"),
    Trade("LAUNDRY", "laundry", "clothes"),
    Trade("TOYS", "toy shop", "boxes"),
    Trade("SHOES", "shoe shop", "boxes"),
    Trade("OPTICIAN", "optician", "boxes"),
    Trade("SUSHI", "sushi restaurant", "cups"),
    Trade("TAILOR", "tailor", "clothes"),
    Trade("MUSIC", "music shop", "books"),
    Trade("BUTCHER", "butcher", "loaves"),
    Trade("DENTIST", "dentist", "boxes"),
    Trade("PETS", "pet shop", "boxes"),
    Trade("SPORTS", "sports shop", "clothes"),
    Trade("ANTIQUES", "antiques shop", "cups"),
    Trade("JEWELLER", "jeweller", "boxes"),
    Trade("CAMERAS", "camera shop", "boxes"),
    Trade("CHEESE", "cheese shop", "loaves"),
    Trade("GIFTS", "gift shop", "boxes"),
)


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


def shop(lot: Lot, trade: Trade, colour: Colour) -> None:
    pen, width_m = lot.pen, lot.width_m - 0.5
    pen.panel((0, 0.004, 0), lot.width_m, 3.7, Picture(textures.wall, (lot.material, "")), _STOREY_M)
    pen.panel((0, -0.01, 0), width_m, 2.7, Picture(textures.shop_front, (trade.sign, trade.goods, colour)))
    pen.box((0, -0.06, FASCIA_M - 0.5), (width_m, 0.16, 1.0), textures.shade(colour, 0.7))
    pen.panel((0, -0.14, FASCIA_M - 0.5), width_m, 1.0, Picture(textures.sign, (trade.sign, colour, 6.5)))
    # These two face along the pavement.
    hanging = pen.at(width_m / 2 - 0.1, -0.95)
    hanging.box((0, 0, 2.1), (0.06, 1.8, 0.56), textures.IRON)
    hanging.wrap(2.1, (0.06, 1.8, 0.56), Picture(textures.sign, (trade.sign, colour, 3.2)), (1, 3))
    board = pen.at(-1.3, -0.5)
    board.box((0, 0, 0), (0.12, 0.84, 1.2), textures.IRON)
    picture = Picture(textures.standing_sign, (trade.sign, trade.goods, colour))
    board.wrap(0.1, (0.12, 0.84, 1.08), picture, (1, 3), 0.02)
    board.shadow(0.45, 1.0)
    _upper_floors(lot, 3.7)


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
