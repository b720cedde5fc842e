"""The street plan: nine blocks, two roads each way, pavements and crossings. Every street ends at a building."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from preact_nav_core.worlds.sim import textures
from preact_nav_core.worlds.sim.furniture import KERB_M, pick
from preact_nav_core.worlds.sim.sketch import Pen, Picture

ROAD_M = 6.4
CROSSING_M = 3.0
SET_BACK_M = 0.2  # from the building line to a crossing
JUNCTION_M = KERB_M + 0.11  # the road's depth by a crossing, whose edge is then over twice a robot's highest step
FOOTING_M = JUNCTION_M + 0.01  # kerbs and side walls reach below the road, so that no crack shows
PAVING_M = 3.0  # the paving's picture repeats at this length
_PAVINGS = ((176, 172, 164), (186, 176, 158), (160, 160, 160), (180, 164, 152))
_KERBSTONE = (204, 202, 196)

Rectangle = tuple[float, float, float, float]  # least x, least y, greatest x, greatest y


class Side(NamedTuple):
    """A row of buildings. Its pen stands at their left end, on the building line; the street is at negative y."""

    pen: Pen
    length_m: float


class Road(NamedTuple):
    """Its surface is laid later, with the terrain."""

    pen: Pen  # runs along the centre line
    marks_m: list[float]  # its ends, and the building lines of the streets that cross it
    crossings: list[Pen]  # each stands on a kerb, and runs across the road


@dataclass(frozen=True)
class Streets:
    size_m: tuple[float, float]
    pavement_m: float
    pavements: list[Rectangle]  # whole blocks, with the ground under their buildings
    crossings: list[Rectangle]
    sides: list[Side]
    ends: list[Side]  # the buildings that close each street
    roads: list[Road]
    paving: Picture

    def on_crossing(self, x_m: float, y_m: float) -> bool:
        return any(left <= x_m <= right and bottom <= y_m <= top for left, bottom, right, top in self.crossings)


def lay_streets(pen: Pen, rng: Generator) -> Streets:
    pavement_m = pick(rng, (3.6, 3.8, 4.0))
    street_m = ROAD_M + 2 * pavement_m
    # Where the buildings begin and end along each axis.
    xs, ys = (np.cumsum([0, a, street_m, b, street_m, c]).tolist() for a, b, c in rng.integers(19, 29, (2, 3)))
    paving = Picture(textures.paving, (pick(rng, _PAVINGS), pick(rng, (4, 6, 8))))
    streets = Streets((xs[-1], ys[-1]), pavement_m, [], [], [], [], [], paving)
    for column, row in product((0, 2, 4), repeat=2):
        block = xs[column], ys[row], xs[column + 1], ys[row + 1]
        _block(pen, streets, block, (row > 0, column < 4, row < 4, column > 0))
    for first in (1, 3):
        _road(pen.at(0, ys[first] + street_m / 2), xs, streets, rng)
        _road(pen.at(xs[first] + street_m / 2, 0, 1), ys, streets, rng)
    return streets


def _block(pen: Pen, streets: Streets, block: Rectangle, open_sides: tuple[bool, ...]) -> None:
    left, bottom, right, top = block
    width_m = streets.pavement_m
    south, east, north, west = (width_m * is_open for is_open in open_sides)
    streets.pavements.append((left - west, bottom - south, right + east, top + north))
    pen.box(((left + right) / 2, (bottom + top) / 2, 0), (right - left - 0.1, top - bottom - 0.1, 5.9), (90, 86, 84))
    corners = ((left, bottom), (right, bottom), (right, top), (left, top))
    for turn in np.flatnonzero(open_sides).tolist():
        side = Side(pen.at(*corners[turn], turn), top - bottom if turn % 2 else right - left)
        streets.sides.append(side)
        before_m, after_m = width_m * open_sides[turn - 1], width_m * open_sides[(turn + 1) % 4]
        run_m = side.length_m + after_m  # each side paves the corner at its right end
        side.pen.add("floor", (run_m / 2, (0.1 - width_m) / 2, 0), (run_m, width_m + 0.1, 0), streets.paving, PAVING_M)
        kerb = ((run_m - before_m) / 2, 0.08 - width_m, -FOOTING_M)
        side.pen.box(kerb, (run_m + before_m + 0.004, 0.164, FOOTING_M + 0.003), _KERBSTONE)


def _road(pen: Pen, marks_m: list[float], streets: Streets, rng: Generator) -> None:
    road = Road(pen, marks_m, [])
    streets.roads.append(road)
    length_m, street_m = marks_m[-1], ROAD_M + 2 * streets.pavement_m
    streets.ends.append(Side(pen.at(0, -street_m / 2, 1), street_m))
    streets.ends.append(Side(pen.at(length_m, street_m / 2, 3), street_m))
    for x in (0.0, length_m):
        pen.box((x, 0, -KERB_M), (0.1, ROAD_M, KERB_M), _KERBSTONE)
    for mark_m, inward in zip(marks_m[1:5], (1, -1, 1, -1), strict=True):
        if rng.random() < 0.85:
            x = mark_m + inward * (SET_BACK_M + CROSSING_M / 2)
            road.crossings.append(pen.at(x, -ROAD_M / 2, 1))
            corners = np.array([pen.point(x + s * CROSSING_M / 2, s * ROAD_M / 2) for s in (-1, 1)])
            streets.crossings.append((*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()))
