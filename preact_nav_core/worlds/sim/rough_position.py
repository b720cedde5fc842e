"""The family of goals that lie anywhere in the town, and come with a rough position unless they are in plain sight."""

import math

import numpy as np
from numpy.random import Generator

from preact_nav_core.geometry import Floats, Pose, length_m, points_along
from preact_nav_core.worlds.sim import people
from preact_nav_core.worlds.sim.ground import ROUTE_CLEARANCE_M, Ground, TrueRoutes
from preact_nav_core.worlds.sim.relief import level_terrain
from preact_nav_core.worlds.sim.sentences import Speaker
from preact_nav_core.worlds.sim.stock import Stock
from preact_nav_core.worlds.sim.task import Scenario
from preact_nav_core.worlds.sim.town import Place, Town, build_town, lay_out, with_look_alikes
from preact_nav_core.worlds.sim.visibility import in_clear_view

ROUTE_M = (10.0, 50.0)
HINT_ERROR_M = (8.0, 11.0)
_IN_SIGHT_ROUTE_M = (10.0, 18.0)
_SHOP_SHARE = 0.35
_GOLDEN = (math.sqrt(5) - 1) / 2
_PLAIN_BEARING_RAD = math.radians(32)


def rough_position_task(seed: int, stock: Stock) -> Scenario:
    """Every third seed starts in sight of its goal. Lengths are spread evenly over any run of seeds."""
    rng = np.random.default_rng(seed)
    in_sight, goal_is_shop = seed % 3 == 0, bool(rng.random() < _SHOP_SHARE)
    shortest_m, longest_m = _IN_SIGHT_ROUTE_M if in_sight else ROUTE_M
    wanted_m = shortest_m + 1 + (longest_m - shortest_m - 2) * ((0.5 + seed * _GOLDEN) % 1)
    while True:
        site = lay_out(rng)
        town = build_town(site, with_look_alikes(site.lots, stock, rng, goal_is_shop=goal_is_shop), rng)
        if scenario := _set_task(seed, town, stock, wanted_m, in_sight, rng):
            return scenario


def _set_task(seed: int, town: Town, stock: Stock, wanted_m: float, in_sight: bool, rng: Generator) -> Scenario | None:
    ground, goal = Ground(town), town.goal
    hint_m = _rough_position(town, ground, rng)
    if hint_m is None or ground.clearance_m(goal.stand_m) < ROUTE_CLEARANCE_M:
        return None
    routes = TrueRoutes(ground, goal.stand_m, wanted_m + 1)
    roomy = ground.clearance_m(routes.points_m) > 1.0
    starts = np.flatnonzero(roomy & (np.abs(routes.lengths_m - wanted_m) < 1))
    for node in rng.permutation(starts)[:40].tolist():
        x_m, y_m = position_m = routes.points_m[node]
        if math.dist(position_m, goal.stand_m) < 8 or town.streets.on_crossing(x_m, y_m):
            continue
        if in_sight and not in_clear_view(goal, position_m, town, ground.solids):
            continue
        route_m = routes.route_m(node)
        start = Pose(float(x_m), float(y_m), _heading_rad(route_m, goal, in_sight, rng))
        walkers = people.populate(town.streets, ground, route_m, rng)
        standing_m = np.array([person.position_m for person in walkers]).reshape(-1, 2)
        solids = ground.solids.with_circles(standing_m, people.RADIUS_M, people.HEIGHT_M)
        ahead = abs(start.bearing_to(goal.pen.origin_m)) < _PLAIN_BEARING_RAD
        plain = ahead and in_clear_view(goal, position_m, town, solids)
        room_ahead = ground.is_clear(position_m, start.to_world([0, 1.5]), ROUTE_CLEARANCE_M)
        if room_ahead and (plain or not in_sight) and ROUTE_M[0] <= length_m(route_m) <= ROUTE_M[1]:
            text, terrain = Speaker(stock, rng).describe(goal), level_terrain(town.streets)
            return Scenario(seed, town, ground, walkers, start, text, None if plain else hint_m, route_m, terrain)
    return None


def _heading_rad(route_m: Floats, goal: Place, in_sight: bool, rng: Generator) -> float:
    """Roughly towards a goal in sight. Otherwise along the street, and the wrong way one time in five."""
    x_m, y_m = (np.array(goal.pen.origin_m) if in_sight else points_along(route_m, 4.0)) - route_m[0]
    yaw_rad = math.atan2(y_m, x_m)
    if not in_sight:
        yaw_rad = round(yaw_rad / (math.pi / 2)) * math.pi / 2 + math.pi * (rng.random() < 0.2)
    return math.remainder(yaw_rad + rng.uniform(-0.35, 0.35), math.tau)


def _rough_position(town: Town, ground: Ground, rng: Generator) -> Floats | None:
    """As far from the goal as from its look-alike, and in the open if either such point is."""
    goal_m, other_m = np.array(town.goal.stand_m), np.array(town.look_alike.stand_m)
    half_m = math.dist(goal_m, other_m) / 2
    if not 3.5 <= half_m < HINT_ERROR_M[1]:  # stopping at the look-alike must never count as arriving
        return None
    error_m = rng.uniform(max(HINT_ERROR_M[0], half_m), HINT_ERROR_M[1])
    across_m = (other_m - goal_m)[::-1] * [-1, 1] / (2 * half_m) * math.sqrt(error_m**2 - half_m**2)
    points_m = [(goal_m + other_m) / 2 + side * across_m for side in rng.permutation([-1, 1])]
    return np.asarray(min(points_m, key=lambda point_m: bool(ground.solids.distances_m(point_m).min() <= 0)))
