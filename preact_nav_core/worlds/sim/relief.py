"""Shapes the ground: roads, crossings with their ramps, and humps in the pavements."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from preact_nav_core.geometry import Floats, resample
from preact_nav_core.worlds.sim import textures
from preact_nav_core.worlds.sim.furniture import KERB_M, pick
from preact_nav_core.worlds.sim.sketch import Colour, Facet, Pen, Picture, Solids, Triple
from preact_nav_core.worlds.sim.streets import (
    CROSSING_M,
    FOOTING_M,
    JUNCTION_M,
    PAVING_M,
    ROAD_M,
    SET_BACK_M,
    Road,
    Side,
    Streets,
)
from preact_nav_core.worlds.sim.terrain import Terrain

START_CLEAR_M = 1.5  # level and bare round the start: more than the default camera's blind metre
_RUN_PER_RISE = (12.0, 15.0)  # 1:12 is the steepest kerb ramp that accessibility rules allow
_DIP_RUN_M = 15 * (JUNCTION_M - KERB_M)  # the road falls into a junction at 1:15
_PAINT_M = 0.004  # lines are drawn this far above the road
_TABLE, _YELLOW = (120, 120, 122), (206, 184, 84)
# Humps, by trial on development towns: most routes meet one.
_HUMP_LENGTH_M, _HUMP_HEIGHT_M, _HUMP_INSET_M = (3.0, 6.0), (0.06, 0.12), (0.2, 1.0)
_HUMP_TOP_M = 0.8  # least width of the level top, so that the robot is never on both flanks
_HUMP_SHARE, _HUMP_TRIES = 0.3, 30

Profile = list[tuple[float, float]]  # (distance along a pen's x axis, height), joined by straight lines


def level_terrain(streets: Streets) -> Terrain:
    """Crossings are as high as the pavements."""
    surfaces: list[Facet] = []
    trim: list[Facet] = []
    for road in streets.roads:
        _lay_road(road, [(0.0, -KERB_M), (road.marks_m[-1], -KERB_M)], surfaces, trim)
        for pen in road.crossings:
            _lay_crossing(pen, [(0.0, 0.0), (ROAD_M, 0.0)], surfaces, trim)
    return Terrain(streets.pavements, surfaces, trim)


def rough_terrain(streets: Streets, solids: Solids, route_m: Floats, rng: Generator) -> Terrain:
    """Ramps lead down to each crossing. The road dips lower still, so a crossing's edge stays a drop."""
    surfaces: list[Facet] = []
    trim: list[Facet] = []
    for road in streets.roads:
        _lay_road(road, _dips(road), surfaces, trim)
        for pen in road.crossings:
            _lay_crossing(pen, _ramps(pen, route_m[0], rng), surfaces, trim)
    passed_m = resample(route_m, 1.0)
    for side in streets.sides:
        surfaces += _hump(side, streets, solids, passed_m, rng)
    return Terrain(streets.pavements, surfaces, trim)


def _dips(road: Road) -> Profile:
    profile = [(0.0, -KERB_M)]
    for first_m, last_m in (road.marks_m[1:3], road.marks_m[3:5]):
        from_m, to_m = first_m + SET_BACK_M, last_m - SET_BACK_M
        profile += [(from_m - _DIP_RUN_M, -KERB_M), (from_m, -JUNCTION_M)]
        profile += [(to_m, -JUNCTION_M), (to_m + _DIP_RUN_M, -KERB_M)]
    return [*profile, (road.marks_m[-1], -KERB_M)]


def _ramps(pen: Pen, start_m: Floats, rng: Generator) -> Profile:
    """A ramp begins at the kerb, or farther out if the robot starts there."""
    along_m, aside_m = pen.local(start_m).tolist()
    top_m, far_top_m = 0.0, ROAD_M
    if abs(aside_m) < CROSSING_M / 2 + START_CLEAR_M:
        if along_m < ROAD_M / 2:
            top_m = max(top_m, along_m + START_CLEAR_M)
        else:
            far_top_m = min(far_top_m, along_m - START_CLEAR_M)
    run_m, far_run_m = (KERB_M * rng.uniform(*_RUN_PER_RISE) for _ in range(2))
    table = [(top_m + run_m, -KERB_M), (far_top_m - far_run_m, -KERB_M)]
    return [(0.0, 0.0), (top_m, 0.0), *table, (far_top_m, 0.0), (ROAD_M, 0.0)]


def _lay_road(road: Road, profile: Profile, surfaces: list[Facet], trim: list[Facet]) -> None:
    pen, marks_m = road.pen, road.marks_m
    sunk_m = 0.002 * pen.quarter_turns  # or two roads would flicker where they cross
    parts_m = _strip(profile, (0.0, marks_m[-1]), 0.0, ROAD_M, -sunk_m)
    surfaces.extend(pen.facet(part_m, Picture(textures.asphalt), 4.0, (0.0, -ROAD_M / 2)) for part_m in parts_m)

    def paint(span_m: tuple[float, float], y: float, width_m: float, colour: Colour) -> None:
        trim.extend(pen.facet(corners_m, colour) for corners_m in _strip(profile, span_m, y, width_m, _PAINT_M))

    for start_m, end_m in list(pairwise(marks_m))[::2]:
        for x in np.arange(start_m + 2, end_m - 1, 4.0).tolist():
            paint((x - 0.9, x + 0.9), 0.0, 0.12, textures.WHITE)
        for y in (0.3 - ROAD_M / 2, ROAD_M / 2 - 0.3):
            paint((start_m, end_m), y, 0.08, _YELLOW)


def _lay_crossing(pen: Pen, profile: Profile, surfaces: list[Facet], trim: list[Facet]) -> None:
    along_road = pen.at(0, 0, -1)  # the way that the stripes run
    for corners_m in _strip(profile, (0.0, ROAD_M), 0.0, CROSSING_M):
        turned_m = [(-y, x, z) for x, y, z in corners_m]
        surfaces.append(along_road.facet(turned_m, Picture(textures.zebra), ROAD_M / 6, (-CROSSING_M / 2, 0.0)))
        for left, right in (corners_m[:2], corners_m[2:]):
            feet_m = [(x, y, -FOOTING_M) for x, y, _ in (left, right)]
            trim.append(pen.facet([*feet_m, right, left], _TABLE))


def _strip(
    profile: Profile, span_m: tuple[float, float], y: float, width_m: float, lift_m: float = 0.0
) -> list[list[Triple]]:
    """The corners of each flat part of a band along the profile."""
    knots_m, heights_m = zip(*profile, strict=True)
    xs = sorted({*span_m, *(x for x in knots_m if span_m[0] < x < span_m[1])})
    points_m = [(x, float(np.interp(x, knots_m, heights_m)) + lift_m) for x in xs]
    near, far = y - width_m / 2, y + width_m / 2
    return [[(x0, near, z0), (x1, near, z1), (x1, far, z1), (x0, far, z0)] for (x0, z0), (x1, z1) in pairwise(points_m)]


def _hump(side: Side, streets: Streets, solids: Solids, route_m: Floats, rng: Generator) -> list[Facet]:
    """On each pavement of the route that has room, and on some others. Its flanks give cross-fall."""
    pen, pavement_m = side.pen, streets.pavement_m
    local_m = pen.local(route_m).tolist()
    passed_m = [x for x, y in local_m if 0 < x < side.length_m and -pavement_m < y < 0]
    if not passed_m and rng.random() > _HUMP_SHARE:
        return []
    for _ in range(_HUMP_TRIES):
        middle_m = pick(rng, passed_m) if passed_m else rng.uniform(0, side.length_m)
        half_m = rng.uniform(*_HUMP_LENGTH_M) / 2
        left, right = max(middle_m - half_m, 0.0), min(middle_m + half_m, side.length_m)
        near, far = rng.uniform(*_HUMP_INSET_M) - pavement_m, -rng.uniform(*_HUMP_INSET_M)
        start_x, start_y = local_m[0]
        by_start = max(left - start_x, start_x - right, near - start_y, start_y - far) < START_CLEAR_M
        if by_start or solids.overlap(pen.point(left, near), pen.point(right, far)):
            continue
        return _mound(pen, (left, near, right, far), streets, rng)
    return []


def _mound(pen: Pen, base: tuple[float, float, float, float], streets: Streets, rng: Generator) -> list[Facet]:
    left, near, right, far = base
    run_per_rise = rng.uniform(*_RUN_PER_RISE)
    longest_run_m = (min(right - left, far - near) - _HUMP_TOP_M) / 2
    run_m = min(rng.uniform(*_HUMP_HEIGHT_M) * run_per_rise, longest_run_m)

    def ring(inset_m: float) -> list[Triple]:
        x0, y0, x1, y1 = left + inset_m, near + inset_m, right - inset_m, far - inset_m
        z = inset_m / run_per_rise
        return [(x0, y0, z), (x1, y0, z), (x1, y1, z), (x0, y1, z)]

    low, high = ring(0.0), ring(run_m)
    flanks = [[low[i - 1], low[i], high[i], high[i - 1]] for i in range(4)]
    return [pen.facet(face, streets.paving, PAVING_M, (0.0, -streets.pavement_m)) for face in (*flanks, high)]
