"""Pictures of simulated streets from many cameras, with the surface that each pixel shows."""

import math
from contextlib import closing

import cv2
import numpy as np
import paint

from preact_nav_core.geometry import Camera, Mount, Pose
from preact_nav_core.perception.surfaces import Named
from preact_nav_core.worlds.sim.body import stand
from preact_nav_core.worlds.sim.ground import PIXEL_M
from preact_nav_core.worlds.sim.renderer import Renderer
from preact_nav_core.worlds.sim.scenario import make_scenario

PAVEMENT, CROSSING, ROAD, OTHER = Named
_SIZE = 640, 400
_LEVEL_M = 0.035
_REPAINTED, _BY_A_CROSSING = 0.75, 0.35  # of the views


def views(seed, count):
    """Yields a camera, a picture and its labels."""
    rng = np.random.default_rng(seed)
    scenario = make_scenario(seed)
    lens = Camera.from_fov(*_SIZE, rng.uniform(50, 100), Mount())
    with closing(Renderer(scenario, scenario.people, (), lens)) as renderer:
        for _ in range(count):
            mount = Mount(height_m=rng.uniform(0.45, 1.6), pitch_rad=math.radians(rng.uniform(-3, 16)))
            camera = Camera(lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy, mount)
            renderer.mount = mount
            yield camera, *_view(scenario, renderer, camera, rng)


def _view(scenario, renderer, camera, rng):
    stance = stand(scenario.terrain, _pose(scenario, rng), 0.3)
    rgb = renderer.colour(stance, rng.uniform(0, 70)).astype(float)
    ranges_m = np.nan_to_num(renderer.depth(camera, stance, 60.0), nan=np.inf, posinf=np.inf).clip(max=60.0)
    local_m = camera.mount.position_m + camera.rays(camera.pixels) * ranges_m[..., None]
    points_m = local_m @ stance.town_from_local.T + stance.origin_m
    places_m = points_m[..., :2]
    ground_m = scenario.terrain.height_m(places_m[::2, ::2].reshape(-1, 2)).reshape(places_m[::2, ::2].shape[:2])
    is_level = np.abs(points_m[..., 2] - ground_m.repeat(2, 0).repeat(2, 1)) < _LEVEL_M + 0.002 * ranges_m

    streets = scenario.town.streets
    kerb_m = _past_the_kerb_m(streets.pavements, places_m)
    labels = np.select([kerb_m <= 0, _past_the_kerb_m(streets.crossings, places_m) <= 0], [PAVEMENT, CROSSING], ROAD)
    is_kerb_face = (np.abs(kerb_m) < PIXEL_M / 2) & (points_m[..., 2] < 0)
    labels = np.where(is_kerb_face, ROAD, np.where(is_level & (ranges_m < 60), labels, OTHER))
    if rng.random() < _REPAINTED:
        rgb, labels = _repainted(rng, rgb, labels, places_m, ranges_m, kerb_m, is_kerb_face)
    return paint.photographed(rng, rgb), labels.astype(np.uint8)


def _pose(scenario, rng):
    """Mostly on a pavement and facing along it, as a robot is."""
    streets = scenario.town.streets
    kerb_m = streets.pavement_m
    while True:
        if rng.random() < _BY_A_CROSSING:
            pen = rng.choice(np.array([pen for road in streets.roads for pen in road.crossings], object))
            pose = Pose(*pen.point(rng.uniform(-3, 7), rng.uniform(-2, 2)), pen.yaw_rad + rng.normal(0, 0.9))
        else:
            side = streets.sides[rng.integers(len(streets.sides))]
            out_m = rng.uniform(0.5, kerb_m) if rng.random() < 0.8 else kerb_m + rng.uniform(0, 4)
            turn_rad = rng.normal(0, 0.35) + math.pi * rng.integers(2) if rng.random() < 0.75 else rng.uniform(0, 7)
            pose = Pose(*side.pen.point(rng.uniform(-3, side.length_m + 3), -out_m), side.pen.yaw_rad + turn_rad)
        if scenario.ground.solids.distances_m(pose.position_m).min() > 0.5:
            return pose


def _past_the_kerb_m(rectangles, places_m):
    """Outside the nearest rectangle; negative inside one."""
    places_m = places_m.astype(np.float32)
    x_m, y_m = places_m[..., 0], places_m[..., 1]
    gaps_m = [np.maximum(np.maximum(a - x_m, x_m - c), np.maximum(b - y_m, y_m - d)) for a, b, c, d in rectangles]
    return np.min(gaps_m, axis=0)


def _repainted(rng, rgb, labels, places_m, ranges_m, kerb_m, is_kerb_face):
    road_colour = paint.tone(rng, 45, 165)
    pavement_colour = paint.tone(rng, 70, 190) if rng.random() < 0.6 else road_colour
    road = paint.laid(paint.asphalt(rng, road_colour), places_m, ranges_m)
    tile = (paint.asphalt if rng.random() < 0.45 else paint.paving)(rng, pavement_colour)
    pavement = paint.laid(tile, places_m, ranges_m)

    kerb_colour = np.multiply(pavement_colour, rng.uniform(0.9, 1.4))
    pavement[kerb_m > -rng.uniform(0.1, 0.3)] = kerb_colour
    line_colour = [(205, 185, 110), (215, 215, 210)][rng.integers(2)]
    for out_m in [(), (), (0.3,), (0.25, 0.42), (rng.uniform(0.8, 2),)][rng.integers(5)]:
        road[np.abs(kerb_m - out_m) < 0.045] = line_colour
    is_paint = (rgb.min(axis=-1) > 130) & (labels != PAVEMENT)
    road[is_paint] = rng.uniform(170, 240)
    road[is_kerb_face] = kerb_colour * rng.uniform(0.4, 0.9)

    ground = np.where((labels == PAVEMENT)[..., None], pavement, road)
    is_ground = labels != OTHER
    if rng.random() < 0.2:
        is_verge = (labels == PAVEMENT) & (np.abs(kerb_m + rng.choice([0.8, 3.5])) < rng.uniform(0.4, 0.7))
        ground[is_verge] = paint.laid(paint.grass(rng), places_m, ranges_m, tile_m=1.5)[is_verge]
        labels = np.where(is_verge, OTHER, labels)
    painted = np.where(is_ground[..., None], ground * paint.shade(rng, places_m), rgb)
    return cv2.GaussianBlur(painted, (3, 3), 0.5), labels
