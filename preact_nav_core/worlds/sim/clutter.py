"""Low and dark things by the route: parcels, black bollards and bins, and wet patches."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from preact_nav_core.geometry import Floats, length_m, points_along
from preact_nav_core.worlds.sim import people
from preact_nav_core.worlds.sim.furniture import pick
from preact_nav_core.worlds.sim.ground import Ground, route_through_m
from preact_nav_core.worlds.sim.relief import START_CLEAR_M
from preact_nav_core.worlds.sim.sketch import MATT, SHADOW, WET, Pen, Piece
from preact_nav_core.worlds.sim.task import Scenario
from preact_nav_core.worlds.sim.terrain import Terrain
from preact_nav_core.worlds.sim.textures import shade
from preact_nav_core.worlds.sim.town import Town

ROOMY_M = 0.54  # the default robot, the margin of its guard, and a map cell to spare
_DETOUR_M = 1.5  # most that clutter may add to a route
_PARCEL_M, _PATCH_M = (0.15, 0.4), (0.4, 0.9)
_CARDBOARD = ((176, 136, 90), (196, 160, 112), (226, 222, 212))
# By trial on development towns: a trip meets a few things, and each leaves a way round.
_ROUTE_PER_THING_M, _ASIDE_M, _APART_M, _TRIES = 6.0, 1.2, 2.5, 20
_DARK_SHARE = 0.3
_STAND_CLEAR_M = 2.0  # round the places where a trip may end


def add_clutter(scenario: Scenario, longest_m: float, rng: Generator) -> Scenario:
    """With the shortest route round it. Things are taken away until there is one."""
    town, route_m = scenario.town, scenario.reference_m
    pieces = _darkened(town, route_m[0], rng)
    things = _scatter(town, scenario.ground, scenario.terrain, scenario.people, route_m, rng)
    allowed_m = min(length_m(route_m) + _DETOUR_M, longest_m)
    while things:
        cluttered = replace(town, pieces=pieces + [piece for thing in things for piece in thing])
        ground = Ground(cluttered)
        way_m = route_through_m(ground, [route_m[0], *scenario.stops_m, town.goal.stand_m], allowed_m, ROOMY_M)
        if way_m is not None:
            return replace(scenario, town=cluttered, ground=ground, reference_m=way_m)
        things.pop()
    town = replace(town, pieces=pieces)
    return replace(scenario, town=town, ground=Ground(town))


def _darkened(town: Town, start_m: Floats, rng: Generator) -> list[Piece]:
    pieces = list(town.pieces)
    for indices in town.bins_and_bollards:
        gap_m = min(math.dist(pieces[i].centre_m[:2], start_m) - pieces[i].size_m[0] / 2 for i in indices)
        if rng.random() < _DARK_SHARE and gap_m > START_CLEAR_M:
            for index in indices:
                if pieces[index].paint != SHADOW:
                    pieces[index] = pieces[index]._replace(paint=MATT)
    return pieces


def _scatter(
    town: Town, ground: Ground, terrain: Terrain, walkers: Sequence[people.Person], route_m: Floats, rng: Generator
) -> list[list[Piece]]:
    route_length_m = length_m(route_m)
    kinds = (_parcel, _patch, _parcel, _bollard)
    first = int(rng.integers(len(kinds)))
    things: list[list[Piece]] = []
    for index in range(math.ceil(route_length_m / _ROUTE_PER_THING_M)):
        for _ in range(_TRIES):
            place_m = points_along(route_m, rng.uniform(0, route_length_m)) + rng.uniform(-_ASIDE_M, _ASIDE_M, 2)
            pen = Pen(origin_m=(float(place_m[0]), float(place_m[1])))
            kinds[(first + index) % len(kinds)](pen, rng)
            body = pen.pieces[0]
            radius_m = math.hypot(*body.extent_m) / 2

            kept_clear = [(tuple(route_m[0]), START_CLEAR_M + radius_m)]
            kept_clear += [(place.stand_m, _STAND_CLEAR_M) for place in (town.goal, town.look_alike)]
            kept_clear += [(thing[0].centre_m[:2], _APART_M) for thing in things]
            crowded = any(math.dist(place_m, other_m) < gap_m for other_m, gap_m in kept_clear)
            in_a_lane = body.is_solid and any(person.would_tread_on(place_m, radius_m) for person in walkers)
            if not crowded and not in_a_lane and _on_level_pavement(place_m, radius_m, town, ground, terrain):
                things.append(pen.pieces)
                break
    return things


def _on_level_pavement(place_m: Floats, radius_m: float, town: Town, ground: Ground, terrain: Terrain) -> bool:
    if ground.clearance_m(place_m) < radius_m + 0.1 or town.streets.on_crossing(*place_m.tolist()):
        return False
    corners_m = place_m + radius_m * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    return bool(np.allclose(terrain.height_m(corners_m), 0))


def _parcel(pen: Pen, rng: Generator) -> None:
    width_m, depth_m, height_m = rng.uniform(*_PARCEL_M, 3).tolist()
    if rng.random() < _DARK_SHARE:
        pen.box((0, 0, 0), (width_m, depth_m, height_m), MATT)
    else:
        colour = pick(rng, _CARDBOARD)
        pen.box((0, 0, 0), (width_m, depth_m, height_m), colour)
        pen.box((0, 0, 0), (0.05, depth_m + 0.004, height_m + 0.002), shade(colour, 0.7))  # tape
    pen.shadow(1.5 * width_m, 1.5 * depth_m)


def _bollard(pen: Pen, rng: Generator) -> None:
    pen.column((0, 0, 0), rng.uniform(0.12, 0.2), rng.uniform(0.6, 1.0), MATT)


def _patch(pen: Pen, rng: Generator) -> None:
    width_m, depth_m = rng.uniform(*_PATCH_M, 2).tolist()
    pen.add("disc", (0, 0, 0.01), (width_m, depth_m, 0.0), WET)  # just above any shadow
