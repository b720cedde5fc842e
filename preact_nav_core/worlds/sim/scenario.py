"""One episode's task, made from a seed: a town, a start, a sentence and the shortest route."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Pose, length_m, points_along
from preact_nav_core.worlds.sim import people
from preact_nav_core.worlds.sim.animals import Animal, house_animals
from preact_nav_core.worlds.sim.buildings import FASCIA_M, Trade
from preact_nav_core.worlds.sim.clutter import add_clutter
from preact_nav_core.worlds.sim.ground import ROUTE_CLEARANCE_M, Ground, TrueRoutes
from preact_nav_core.worlds.sim.relief import level_terrain, rough_terrain
from preact_nav_core.worlds.sim.sentences import describe
from preact_nav_core.worlds.sim.sketch import Solids
from preact_nav_core.worlds.sim.terrain import Terrain
from preact_nav_core.worlds.sim.town import Place, Town, build_town

ROUTE_M = (10.0, 50.0)
HINT_ERROR_M = (8.0, 11.0)
_IN_SIGHT_ROUTE_M = (10.0, 18.0)
_SHOP_SHARE = 0.35
_RELIEF_STREAM, _CLUTTER_STREAM, _ANIMAL_STREAM = 11, 12, 13  # apart, so that they change nothing else in a seed
_GOLDEN = (math.sqrt(5) - 1) / 2
# "Plainly recognisable", for the default camera: 640 pixels across 90 degrees.
_EYE_M = 0.8
_PLAIN_BEARING_RAD = math.radians(32)
_PLAIN_SIZE_RAD = 0.095  # about 30 pixels
_READABLE_M, _READABLE_SLANT_RAD = 16.0, math.radians(50)


@dataclass(frozen=True, eq=False)
class Scenario:
    """Points are in the town's frame."""

    seed: int
    town: Town
    ground: Ground
    people: list[people.Person]  # as they are at the start
    start: Pose
    text: str
    hint_m: Floats | None  # the rough position; None when the goal is in plain sight
    reference_m: Floats
    terrain: Terrain
    animals: tuple[Animal, ...] = ()


def make_scenario(seed: int, *, rough: bool = True, clutter: bool = True) -> Scenario:
    """The options are `sim.rough` and `sim.clutter`. Streets, people, goal and start do not depend on them."""
    scenario = _plain_scenario(seed)
    town, ground, terrain, route_m = scenario.town, scenario.ground, scenario.terrain, scenario.reference_m
    if rough:
        terrain = rough_terrain(town.streets, ground.solids, route_m, np.random.default_rng([seed, _RELIEF_STREAM]))
    if not clutter:
        return replace(scenario, terrain=terrain)
    rng = np.random.default_rng([seed, _CLUTTER_STREAM])
    town, ground, route_m = add_clutter(town, ground, terrain, scenario.people, route_m, ROUTE_M[1], rng)
    animals = house_animals(town, ground, route_m, np.random.default_rng([seed, _ANIMAL_STREAM]))
    return replace(scenario, town=town, ground=ground, reference_m=route_m, terrain=terrain, animals=tuple(animals))


def _plain_scenario(seed: int) -> Scenario:
    """Every third seed starts in sight of its goal. Lengths are spread evenly over any run of seeds."""
    if seed < 0:
        raise PreactError(f"The seed {seed} is negative. Give a whole number from 0 up.")
    rng = np.random.default_rng(seed)
    in_sight, goal_is_shop = seed % 3 == 0, bool(rng.random() < _SHOP_SHARE)
    shortest_m, longest_m = _IN_SIGHT_ROUTE_M if in_sight else ROUTE_M
    wanted_m = shortest_m + 1 + (longest_m - shortest_m - 2) * ((0.5 + seed * _GOLDEN) % 1)
    while True:
        town = build_town(rng, goal_is_shop=goal_is_shop)
        if scenario := _set_task(seed, town, wanted_m, in_sight, rng):
            return scenario


def _set_task(seed: int, town: Town, wanted_m: float, in_sight: bool, rng: Generator) -> Scenario | None:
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
        if in_sight and not _in_clear_view(goal, position_m, town, ground.solids):
            continue
        route_m = routes.route_m(node)
        start = Pose(float(x_m), float(y_m), _heading_rad(route_m, goal, in_sight, rng))
        walkers = people.populate(town.streets, ground, route_m, rng)
        standing_m = np.array([person.position_m for person in walkers]).reshape(-1, 2)
        solids = ground.solids.with_circles(standing_m, people.RADIUS_M, people.HEIGHT_M)
        ahead = abs(start.bearing_to(goal.pen.origin_m)) < _PLAIN_BEARING_RAD
        plain = ahead and _in_clear_view(goal, position_m, town, solids)
        room_ahead = ground.is_clear(position_m, start.to_world([0, 1.5]), ROUTE_CLEARANCE_M)
        if room_ahead and (plain or not in_sight) and ROUTE_M[0] <= length_m(route_m) <= ROUTE_M[1]:
            text, terrain = describe(goal, rng), level_terrain(town.streets)
            return Scenario(seed, town, ground, walkers, start, text, None if plain else hint_m, route_m, terrain)
    return None


def _heading_rad(route_m: Floats, goal: Place, in_sight: bool, rng: Generator) -> float:
    """Roughly towards a goal in sight. Otherwise along the street, and the wrong way one time in five."""
    x_m, y_m = (np.array(goal.pen.origin_m) if in_sight else points_along(route_m, 4.0)) - route_m[0]
    yaw_rad = math.atan2(y_m, x_m)
    if not in_sight:
        yaw_rad = round(yaw_rad / (math.pi / 2)) * math.pi / 2 + math.pi * (rng.random() < 0.2)
    return math.remainder(yaw_rad + rng.uniform(-0.35, 0.35), math.tau)


def _in_clear_view(place: Place, eye_m: Floats, town: Town, solids: Solids) -> bool:
    """Whether a landmark is large enough, or a shop's main sign readable, with nothing in front of it."""
    pen, distance_m = place.pen, math.dist(eye_m, place.pen.origin_m)
    facing = Pose(*pen.origin_m, pen.yaw_rad - math.pi / 2)
    slant_rad = abs(facing.bearing_to(eye_m))
    if isinstance(place.what, Trade):
        if distance_m > _READABLE_M or slant_rad > _READABLE_SLANT_RAD:
            return False
        crowns_m = np.array([piece.centre_m[:2] for piece in town.pieces if piece.shape == "ball" and piece.top_m > 4])
        sight_line_m = _EYE_M + (FASCIA_M - 0.4 - _EYE_M) * solids.distances_m(eye_m) / distance_m
        solids = solids.chosen(solids.tops_m > sight_line_m).with_circles(crowns_m.reshape(-1, 2), 0.8, FASCIA_M)
        targets_m, own_m = [pen.point(x, -0.2) for x in np.linspace(-2, 2, 9)], 0.0
    else:
        width_m, depth_m, height_m = place.what.size_m
        across_m = max(width_m * math.cos(slant_rad), depth_m)
        if math.sqrt(across_m * height_m) / distance_m < _PLAIN_SIZE_RAD or slant_rad > math.radians(100):
            return False
        solids = solids.chosen(solids.distances_m(np.array(pen.point(0, depth_m / 2))) > width_m / 2)
        targets_m = [pen.point(x * width_m, y * depth_m) for x in (-0.5, 0, 0.5) for y in (0.0, 0.4, 0.8)]
        own_m = 0.1
    rays_m = np.array(targets_m) - eye_m
    lengths_m = np.linalg.norm(rays_m, axis=1)
    return bool((solids.ranges_m(eye_m, rays_m / lengths_m[:, None]) > lengths_m - own_m).all())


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
