"""A task from one of the families of goals in words alone."""

import math
import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from preact_nav_core.geometry import Pose
from preact_nav_core.worlds.sim import people
from preact_nav_core.worlds.sim.families import Brief, NoRoomError, briefer
from preact_nav_core.worlds.sim.ground import ROUTE_CLEARANCE_M, Ground, route_through_m
from preact_nav_core.worlds.sim.relief import level_terrain
from preact_nav_core.worlds.sim.stock import Stock
from preact_nav_core.worlds.sim.task import Scenario
from preact_nav_core.worlds.sim.town import Place, Town, build_town, lay_out, with_the_rest
from preact_nav_core.worlds.sim.visibility import in_clear_view
from preact_nav_core.worlds.sim.way import Way, set_off

LONGEST_ROUTE_M = 80.0
_TOWNS_FOR_A_FORM = 100  # some fit none, as when every kind is too small to show from across the road
_WAY_M = 60.0  # so much of each way is never closed
_ROOM_AT_START_M = 1.0
_ASKEW_RAD = 0.35
_IN_VIEW_RAD, _READABLE_M = math.radians(45), 20.0


def words_alone_task(seed: int, family: str, stock: Stock) -> Scenario:
    rng = np.random.default_rng([seed, zlib.crc32(family.encode())])
    while True:
        brief_for = briefer(family, stock, rng)
        for _ in range(_TOWNS_FOR_A_FORM):
            way = set_off(lay_out(rng), rng)
            with suppress(NoRoomError):
                return _scenario(seed, brief_for(way), stock, rng)


def _scenario(seed: int, brief: Brief, stock: Stock, rng: Generator) -> Scenario:
    town = _town(brief, stock, rng)
    ground, way = Ground(town), brief.ways[0]
    start = replace(way.pose, yaw_rad=way.pose.yaw_rad + rng.uniform(-_ASKEW_RAD, _ASKEW_RAD))
    has_room = ground.clearance_m(start.position_m) > _ROOM_AT_START_M
    if not (has_room and ground.is_clear(start.position_m, start.to_world([0, 1.5]), ROUTE_CLEARANCE_M)):
        raise NoRoomError
    if _is_across(town.goal, brief.ways[-1]) and not _shows_from(brief.ways[-1], town, ground):
        raise NoRoomError

    stops_m = tuple(place.stand_m for place in town.places[1 : 1 + brief.stops])
    if ground.clearance_m([*stops_m, town.goal.stand_m]).min() < ROUTE_CLEARANCE_M:
        raise NoRoomError
    route_m = route_through_m(ground, [start.position_m, *stops_m, town.goal.stand_m], LONGEST_ROUTE_M)
    if route_m is None:
        raise NoRoomError
    walkers = people.populate(town.streets, ground, route_m, rng)
    terrain, is_absent = level_terrain(town.streets), brief.absent is not None
    return Scenario(seed, town, ground, walkers, start, brief.text, None, route_m, terrain, (), stops_m, is_absent)


def _town(brief: Brief, stock: Stock, rng: Generator) -> Town:
    site = brief.ways[0].site
    if brief.absent:
        stock = stock.without(brief.absent)
    uses = with_the_rest(brief.uses, len(site.lots), stock, rng)
    return build_town(site, uses, rng, [lot for way in brief.ways for lot in way.own(-2.0, _WAY_M)])


def _is_across(place: Place, way: Way) -> bool:
    return abs(float(way.pose.to_local(place.pen.origin_m)[0])) > way.site.streets.pavement_m


def _shows_from(way: Way, town: Town, ground: Ground) -> bool:
    """Words alone cannot lead to a thing that is hidden from the way that they tell of."""
    for x_m, y_m in way.line_m(_WAY_M).tolist():
        eye = Pose(x_m, y_m, way.pose.yaw_rad)
        is_in_view = abs(eye.bearing_to(town.goal.pen.origin_m)) < _IN_VIEW_RAD
        if is_in_view and in_clear_view(town.goal, eye.position_m, town, ground.solids, _READABLE_M):
            return True
    return False
