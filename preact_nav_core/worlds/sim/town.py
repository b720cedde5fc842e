"""A whole town round one destination and its look-alikes."""

import math
from dataclasses import dataclass
from itertools import product

from numpy.random import Generator

from preact_nav_core.worlds.sim import buildings, furniture
from preact_nav_core.worlds.sim.buildings import TRADES, Lot, Trade
from preact_nav_core.worlds.sim.furniture import pick
from preact_nav_core.worlds.sim.landmarks import KINDS, Kind
from preact_nav_core.worlds.sim.sketch import Pen, Piece
from preact_nav_core.worlds.sim.streets import Streets, lay_streets
from preact_nav_core.worlds.sim.textures import COLOURS

_STAND_OFF_M = 0.9  # from a place's front to where the route ends
_LOOK_ALIKE_M = (8.0, 17.0)
_OTHER_LANDMARKS, _GAPS = 12, 4
_HINDRANCE_M = 25.0
_GAP_M = (1.25, 1.5)
_AT_KERB = (furniture.tree,) * 3 + (furniture.lamp,) * 2 + (furniture.litter_bin, furniture.bollards, furniture.bench)

LotUse = tuple[Kind | Trade, str]  # what a lot holds, and its colour


@dataclass(frozen=True, eq=False)
class Place:
    """A landmark or a shop. Its pen stands at the middle of its front."""

    what: Kind | Trade
    colour: str
    pen: Pen
    lot: Lot

    @property
    def name(self) -> str:
        return self.what.name if isinstance(self.what, Trade) else self.what.names[0]

    @property
    def stand_m(self) -> tuple[float, float]:
        return self.pen.point(0, -_STAND_OFF_M)


@dataclass(frozen=True, eq=False)
class Town:
    streets: Streets
    pieces: list[Piece]
    places: list[Place]
    goal: Place
    look_alike: Place  # the same kind in another colour, or another shop in the same colour
    doors: list[Pen]
    bins_and_bollards: list[range]  # in `pieces`


def build_town(rng: Generator, *, goal_is_shop: bool) -> Town:
    pen = Pen()
    streets = lay_streets(pen, rng)
    lots = [lot for side in streets.sides for lot in buildings.divide(side, rng)]
    lots = [lots[index] for index in rng.permutation(len(lots))]
    uses = _allot(lots, rng, goal_is_shop)

    places, spare = [], []
    for index, lot in enumerate(lots):
        if index in uses:
            places.append(_place(lot, *uses[index], streets.pavement_m))
        else:
            spare.append(lot)
    for lot in spare + [lot for end in streets.ends for lot in buildings.divide(end, rng)]:
        buildings.house(lot)
    # Hindrances go where routes run: the first closure and the first gaps are near the goal.
    spare.sort(key=lambda lot: math.dist(lot.pen.origin_m, lots[0].pen.origin_m) > _HINDRANCE_M)
    for lot in (spare.pop(0), spare.pop(), spare.pop()):
        furniture.closure(lot.pen.at(0, -streets.pavement_m / 2, 1), streets.pavement_m - 0.1)
    for lot in spare[:_GAPS]:
        _narrow(lot, streets.pavement_m, rng)
    for lot in spare[_GAPS:]:
        if rng.random() < 0.4:
            pick(rng, (furniture.bench, furniture.planter))(lot.pen.at(-lot.width_m / 4, -0.4), rng)
    bins_and_bollards = [indices for lot in lots if (indices := _furnish_kerb(lot, streets.pavement_m, rng))]
    shops = {index for index, (what, _) in uses.items() if isinstance(what, Trade)}
    doors = [buildings.door(lot, is_shop=index in shops) for index, lot in enumerate(lots)]

    goal, look_alike = (next(place for place in places if place.lot is lots[index]) for index in list(uses)[:2])
    return Town(streets, pen.pieces, places, goal, look_alike, doors, bins_and_bollards)


def _allot(lots: list[Lot], rng: Generator, goal_is_shop: bool) -> dict[int, LotUse]:
    """What stands on which lot: the goal first, then its look-alike. No two places fit one description."""
    apart_m = [math.dist(lot.pen.origin_m, lots[0].pen.origin_m) for lot in lots]
    nearby = sorted(range(1, len(lots)), key=lambda index: not _LOOK_ALIKE_M[0] <= apart_m[index] <= _LOOK_ALIKE_M[1])
    colour, other_colour = rng.permutation(list(COLOURS)).tolist()[:2]
    kind, other_kind = (KINDS[index] for index in rng.permutation(len(KINDS))[:2])
    trades = [TRADES[index] for index in rng.permutation(len(TRADES))]

    first: list[LotUse] = [(kind, colour), (kind, other_colour), (other_kind, colour)]
    if goal_is_shop:
        first = [(trades.pop(), colour), (trades.pop(), colour), (trades.pop(), other_colour)]
    uses = dict(zip((0, *nearby), first, strict=False))
    landmarks = [use for use in product(KINDS, COLOURS) if use not in first]
    rest: list[LotUse] = [landmarks[index] for index in rng.permutation(len(landmarks))[:_OTHER_LANDMARKS]]
    rest += [(trade, pick(rng, list(COLOURS))) for trade in trades]
    return uses | dict(zip((index for index in range(len(lots)) if index not in uses), rest, strict=False))


def _place(lot: Lot, what: Kind | Trade, colour: str, pavement_m: float) -> Place:
    if isinstance(what, Trade):
        buildings.shop(lot, what, COLOURS[colour])
        return Place(what, colour, lot.pen, lot)
    buildings.house(lot)
    width_m, depth_m, _ = what.size_m
    pen = lot.pen.at(0, 0.25 + depth_m / 2 - pavement_m, 2) if what.at_kerb else lot.pen.at(-0.4, -0.1 - depth_m / 2)
    what.draw(pen, COLOURS[colour])
    pen.shadow(1.3 * width_m + 0.2, depth_m + 0.45)
    return Place(what, colour, pen.at(0, -depth_m / 2), lot)


def _narrow(lot: Lot, pavement_m: float, rng: Generator) -> None:
    """Planters from the wall and from the kerb, with one gap between them."""
    gap_m = rng.uniform(*_GAP_M)
    inner_m = rng.uniform(0.7, pavement_m - gap_m - 0.7)
    outer_m = pavement_m - gap_m - inner_m
    furniture.planter(lot.pen.at(0, -inner_m / 2, 1), rng, inner_m)
    furniture.planter(lot.pen.at(0, outer_m / 2 - pavement_m, 1), rng, outer_m)


def _furnish_kerb(lot: Lot, pavement_m: float, rng: Generator) -> range:
    """Returns the pieces of the bin or the bollards, if that is what it drew."""
    indices = range(0)
    if rng.random() < 0.65:
        first, draw = len(lot.pen.pieces), pick(rng, _AT_KERB)
        draw(lot.pen.at(lot.width_m / 2 - 0.9, 0.5 - pavement_m, 2), rng)
        if draw in (furniture.litter_bin, furniture.bollards):
            indices = range(first, len(lot.pen.pieces))
    # One side of each street has parking.
    if lot.pen.quarter_turns < 2 and rng.random() < 0.55:
        furniture.car(lot.pen.at(rng.uniform(-0.6, 0.6), -pavement_m - 1.15), rng)
    return indices
