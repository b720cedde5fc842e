"""A whole town round one destination and its look-alikes."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import product

from numpy.random import Generator

from preact_nav_core.worlds.sim import buildings, furniture
from preact_nav_core.worlds.sim.buildings import Lot
from preact_nav_core.worlds.sim.furniture import pick, shuffled
from preact_nav_core.worlds.sim.landmarks import Kind
from preact_nav_core.worlds.sim.sketch import Pen, Piece
from preact_nav_core.worlds.sim.stock import House, Stock, Use
from preact_nav_core.worlds.sim.streets import Streets, lay_streets
from preact_nav_core.worlds.sim.textures import COLOURS
from preact_nav_core.worlds.sim.trades import TRADES, Trade

_STAND_OFF_M = 0.9  # from a place's front to where the route ends
_LOOK_ALIKE_M = (8.0, 17.0)
_OTHER_LANDMARKS, _GAPS = 12, 4
_HINDRANCE_M = 25.0
_GAP_M = (1.25, 1.5)
_AT_KERB = (furniture.tree,) * 3 + (furniture.lamp,) * 2 + (furniture.litter_bin, furniture.bollards, furniture.bench)

Uses = dict[int, Use]  # by the index of the lot


@dataclass(frozen=True, eq=False)
class Place:
    """A landmark, a shop or a house's door. Its pen stands at the middle of its front."""

    use: Use
    pen: Pen
    lot: Lot

    @property
    def stand_m(self) -> tuple[float, float]:
        return self.pen.point(0, -_STAND_OFF_M)


@dataclass(frozen=True, eq=False)
class Site:
    """Streets and empty lots, in no order."""

    pen: Pen
    streets: Streets
    lots: list[Lot]

    def number_of(self, index: int) -> int:
        """Numbers rise along the town's axes, and are odd on one side of a street. No two lots have the same."""
        pen = self.lots[index].pen
        is_odd = pen.quarter_turns < 2

        def order(each: Pen) -> tuple[float, ...]:
            along, across = each.quarter_turns % 2, 1 - each.quarter_turns % 2
            return along, round(each.origin_m[across]), each.origin_m[along]

        row = [lot.pen for lot in self.lots if (lot.pen.quarter_turns < 2) == is_odd]
        return 2 * sum(order(each) < order(pen) for each in row) + 2 - is_odd


@dataclass(frozen=True, eq=False)
class Town:
    streets: Streets
    pieces: list[Piece]
    places: list[Place]  # the destination first, and then those that were put there for its sake
    doors: list[Pen]
    numbers: list[int]  # of the doors
    bins_and_bollards: list[range]  # in `pieces`

    @property
    def goal(self) -> Place:
        return self.places[0]

    @property
    def look_alike(self) -> Place:
        return self.places[1]


def lay_out(rng: Generator) -> Site:
    pen = Pen()
    streets = lay_streets(pen, rng)
    lots = [lot for side in streets.sides for lot in buildings.divide(side, rng)]
    return Site(pen, streets, shuffled(rng, lots))


def build_town(site: Site, uses: Uses, rng: Generator, kept_open: Collection[int] = ()) -> Town:
    """The pavement is never closed before the lots that are `kept_open`."""
    streets, lots, signs_rng = site.streets, site.lots, rng.spawn(1)[0]
    places = [_place(lots[index], use, streets.pavement_m, signs_rng) for index, use in uses.items()]
    spare = [index for index in range(len(lots)) if index not in uses]
    for lot in [lots[index] for index in spare] + [lot for end in streets.ends for lot in buildings.divide(end, rng)]:
        buildings.house(lot)

    # Hindrances go where routes run: the first closure and the first gaps are near the goal.
    spare.sort(key=lambda index: math.dist(lots[index].pen.origin_m, places[0].lot.pen.origin_m) > _HINDRANCE_M)
    may_close = [index for index in spare if index not in kept_open]
    for index in (may_close[0], *may_close[-2:]):
        furniture.closure(lots[index].pen.at(0, -streets.pavement_m / 2, 1), streets.pavement_m - 0.1)
        spare.remove(index)
    for index in spare[:_GAPS]:
        _narrow(lots[index], streets.pavement_m, rng)
    for lot in (lots[index] for index in spare[_GAPS:]):
        if rng.random() < 0.4:
            pick(rng, (furniture.bench, furniture.planter))(lot.pen.at(-lot.width_m / 4, -0.4), rng)
    bins_and_bollards = [indices for lot in lots if (indices := _furnish_kerb(lot, streets.pavement_m, rng))]

    shops = {index for index, use in uses.items() if isinstance(use.what, Trade)}
    doors = [buildings.door(lot, is_shop=index in shops) for index, lot in enumerate(lots)]
    numbers = [site.number_of(index) for index in range(len(lots))]
    for index, (door, number) in enumerate(zip(doors, numbers, strict=True)):
        if index not in shops:
            buildings.number_plate(door, number, signs_rng)
    return Town(streets, site.pen.pieces, places, doors, numbers, bins_and_bollards)


def with_look_alikes(lots: list[Lot], stock: Stock, rng: Generator, *, goal_is_shop: bool) -> Uses:
    """The goal, and near it the same kind in another colour and another kind in its colour."""
    apart_m = [math.dist(lot.pen.origin_m, lots[0].pen.origin_m) for lot in lots]
    nearby = sorted(range(1, len(lots)), key=lambda index: not _LOOK_ALIKE_M[0] <= apart_m[index] <= _LOOK_ALIKE_M[1])
    colour, other_colour = shuffled(rng, list(COLOURS))[:2]
    kind, other_kind = shuffled(rng, stock.kinds)[:2]
    trades = shuffled(rng, stock.trades)

    first = [Use(kind, colour), Use(kind, other_colour), Use(other_kind, colour)]
    if goal_is_shop:
        first = [Use(trades.pop(), each) for each in (colour, colour, other_colour)]
    uses = dict(zip((0, *nearby), first, strict=False))
    landmarks = [use for pair in product(stock.all_kinds, COLOURS) if (use := Use(*pair)) not in first]
    return _filled(uses, len(lots), landmarks, [*trades, *stock.other_trades], stock, rng)


def with_the_rest(uses: Uses, lot_count: int, stock: Stock, rng: Generator) -> Uses:
    """More landmarks and shops, of no kind or trade that `uses` has."""
    taken = {use.what for use in uses.values()}
    landmarks = [Use(*pair) for pair in product(stock.all_kinds, COLOURS) if pair[0] not in taken]
    trades = [trade for trade in shuffled(rng, (*stock.trades, *stock.other_trades)) if trade not in taken]
    return _filled(uses, lot_count, landmarks, trades, stock, rng)


def _filled(
    uses: Uses, lot_count: int, landmarks: list[Use], trades: list[Trade], stock: Stock, rng: Generator
) -> Uses:
    rest = shuffled(rng, landmarks)[:_OTHER_LANDMARKS]
    shops_left = min(len(TRADES), len(stock.all_names)) - sum(isinstance(use.what, Trade) for use in uses.values())
    rest += [Use(trade, pick(rng, list(COLOURS))) for trade in trades[:shops_left]]
    uses = uses | dict(zip((index for index in range(lot_count) if index not in uses), rest, strict=False))

    given = {use.name for use in uses.values()}
    names = [name for name in shuffled(rng.spawn(1)[0], stock.all_names) if name not in given]
    return {
        index: use._replace(name=names.pop()) if isinstance(use.what, Trade) and not use.name else use
        for index, use in uses.items()
    }


def _place(lot: Lot, use: Use, pavement_m: float, signs_rng: Generator) -> Place:
    match use.what:
        case Trade() as trade:
            buildings.shop(lot, trade, COLOURS[use.colour], use.name, signs_rng)
            return Place(use, lot.pen, lot)
        case House():
            buildings.house(lot)
            return Place(use, buildings.door(lot, is_shop=False), lot)
        case Kind() as kind:
            buildings.house(lot)
            width_m, depth_m, _ = kind.size_m
            pen = lot.pen.at(-0.4, -0.1 - depth_m / 2)
            if kind.at_kerb:
                pen = lot.pen.at(0, 0.25 + depth_m / 2 - pavement_m, 2)
            kind.draw(pen, COLOURS[use.colour])
            pen.shadow(1.3 * width_m + 0.2, depth_m + 0.45)
            return Place(use, pen.at(0, -depth_m / 2), lot)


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
