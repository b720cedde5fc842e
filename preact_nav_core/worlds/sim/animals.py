"""Dogs and cats. Each comes out of a door as the robot nears, stands on the route a while, and goes back in."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from preact_nav_core.geometry import Camera, Floats, Pose, resample
from preact_nav_core.worlds.sim.furniture import pick
from preact_nav_core.worlds.sim.ground import Ground
from preact_nav_core.worlds.sim.sketch import Colour, Pen, Piece
from preact_nav_core.worlds.sim.textures import BLACK, shade
from preact_nav_core.worlds.sim.town import Town

_HEIGHT_M, _TALLEST_CAT_M = (0.2, 0.4), 0.28
_LENGTH, _WIDTH = 1.5, 0.45  # in heights
_FURS = ((188, 140, 84), (232, 226, 212), (110, 78, 52), (128, 128, 132), (204, 124, 56))
_INDOORS_M = 0.5
_FARTHEST_BLIND_M = 3.0  # for a camera that hardly looks at the ground
_SHY_M = 0.5  # least gap that it keeps to the robot, whatever the camera sees
# By trial on development towns: most trips meet one, and it is often still there when the robot arrives.
_NOTICE_M, _STAY_S, _SPEED_MPS = (4.0, 6.0), (6.0, 16.0), (0.5, 0.9)
_MOST, _APART_M, _FROM_ENDS_M, _ROOM_M = 2, 8.0, 3.0, 0.7


@dataclass(frozen=True)
class Onlooker:
    """The robot, as far as it matters to an animal."""

    camera: Camera
    radius_m: float

    @cached_property
    def near_m(self) -> float:
        """Within this distance, something low may be under the camera's view or about to be touched."""
        corner_m = self.camera.ground_points([0, self.camera.height - 1])
        blind_m = float(np.fmin(np.linalg.norm(corner_m), _FARTHEST_BLIND_M))
        return max(blind_m, self.radius_m + _SHY_M)

    def sees(self, pose: Pose, point_m: Floats, height_m: float) -> bool:
        return bool(self.camera.contains(self.camera.project([*pose.to_local(point_m), height_m])))


@dataclass
class Animal:
    home_m: Floats  # behind a door
    direction: Floats  # out of the door, along one of the town's axes
    walk_m: float
    height_m: float
    speed_mps: float
    notice_m: float  # it comes out when the robot is this near to where it will stand
    stay_s: float  # what is left of it; then it goes home
    fur: Colour
    along_m: float = 0.0

    @property
    def position_m(self) -> Floats:
        return self.home_m + self.along_m * self.direction

    @property
    def yaw_rad(self) -> float:
        x, y = self.direction.tolist()
        return math.atan2(y, x) + math.pi * (self.stay_s <= 0)

    @property
    def halves_m(self) -> Floats:
        """Half of its footprint, along the town's x and y."""
        lengthwise = np.abs(self.direction) > 0.5
        return np.where(lengthwise, _LENGTH, _WIDTH) * (self.height_m / 2)

    def step(self, step_s: float, robot: Pose, onlooker: Onlooker) -> None:
        if self.stay_s <= 0:
            self._walk(-self.speed_mps * step_s, robot, onlooker)
        elif self.along_m or robot.distance_to(self.home_m + self.walk_m * self.direction) < self.notice_m:
            walked = self._walk(self.speed_mps * step_s, robot, onlooker)
            if self.along_m and not walked:
                self.stay_s -= step_s

    def _walk(self, step_m: float, robot: Pose, onlooker: Onlooker) -> bool:
        """Near the robot it steps only away, and only in view: no guard could know of any other step."""
        along_m = min(max(self.along_m + step_m, 0.0), self.walk_m)
        if along_m == self.along_m:
            return False
        next_m = self.home_m + along_m * self.direction
        distance_m = robot.distance_to(next_m)
        if distance_m < onlooker.near_m + self.height_m * _LENGTH / 2:
            away = distance_m > robot.distance_to(self.position_m)
            if not (away and onlooker.sees(robot, next_m, self.height_m / 2)):
                return False
        self.along_m = along_m
        return True

    def figure(self) -> list[Piece]:
        """Facing +x, and filling its footprint from nose to tail."""
        pen, unit_m, dark = Pen(), self.height_m, shade(self.fur, 0.6)

        def ball(x: float, y: float, z: float, size: tuple[float, float, float], colour: Colour) -> None:
            length_m, width_m, height_m = (side * unit_m for side in size)
            pen.add("ball", (x * unit_m, y * unit_m, z * unit_m), (length_m, width_m, height_m), colour)

        ball(-0.1, 0, 0.3, (1.1, _WIDTH, 0.48), self.fur)
        ball(0.47, 0, 0.56, (0.4, 0.36, 0.36), self.fur)
        ball(0.65, 0, 0.6, (0.2, 0.17, 0.16), dark)
        ball(-0.67, 0, 0.55, (0.16, 0.1, 0.42), dark)
        for side in (-1, 1):
            ball(0.63, 0.08 * side, 0.77, (0.05, 0.05, 0.05), BLACK)
            if self.height_m < _TALLEST_CAT_M:
                base_m = (0.45 * unit_m, 0.1 * side * unit_m, 0.85 * unit_m)
                pen.add("cone", base_m, (0.14 * unit_m, 0.14 * unit_m, 0.15 * unit_m), dark)
            else:
                ball(0.42, 0.17 * side, 0.68, (0.16, 0.1, 0.32), dark)
            for x in (-0.42, 0.22):
                pen.column((x * unit_m, 0.11 * side * unit_m, 0), 0.13 * unit_m, 0.45 * unit_m, self.fur)
        pen.shadow(_LENGTH * unit_m, 1.3 * _WIDTH * unit_m)
        return pen.pieces


def house_animals(town: Town, ground: Ground, route_m: Floats, rng: Generator) -> list[Animal]:
    """Behind doors that the route passes, where the pavement has room to go round one."""
    animals: list[Animal] = []
    passed_m = resample(route_m, 0.2)
    for index in rng.permutation(len(town.doors)).tolist():
        door = town.doors[index]
        outs_m = [-y for x, y in door.local(passed_m).tolist() if abs(x) < 0.2 and 0 < -y < town.streets.pavement_m]
        if not outs_m:
            continue
        out_m = max(outs_m[0] + rng.uniform(-0.3, 0.3), 1.0)
        spot_m = np.array(door.point(0, -out_m))
        by_an_end = min(math.dist(spot_m, end_m) for end_m in route_m[[0, -1]]) < _FROM_ENDS_M
        crowded = any(math.dist(spot_m, other.home_m) < _APART_M for other in animals)
        doorway_clear = not ground.solids.overlap(door.point(-0.2, -0.15), door.point(0.2, -1.0))
        roomy = ground.clearance_m(spot_m) >= _ROOM_M and ground.is_clear(door.point(0, -1.0), spot_m, 0.3)
        if by_an_end or crowded or not (doorway_clear and roomy):
            continue
        home_m = np.array(door.point(0, _INDOORS_M))
        walk_m = out_m + _INDOORS_M
        animal = Animal(
            home_m,
            direction=(spot_m - home_m) / walk_m,
            walk_m=walk_m,
            height_m=rng.uniform(*_HEIGHT_M),
            speed_mps=rng.uniform(*_SPEED_MPS),
            notice_m=rng.uniform(*_NOTICE_M),
            stay_s=rng.uniform(*_STAY_S),
            fur=pick(rng, _FURS),
        )
        animals.append(animal)
    return animals[:_MOST]
