"""People who walk up and down the pavements. They never step towards a robot that is close."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from preact_nav_core.geometry import Floats, resample
from preact_nav_core.worlds.sim.furniture import pick
from preact_nav_core.worlds.sim.ground import Ground
from preact_nav_core.worlds.sim.sketch import Colour, Pen, Piece
from preact_nav_core.worlds.sim.streets import Streets
from preact_nav_core.worlds.sim.textures import BLACK

RADIUS_M, HEIGHT_M, HIP_M, SHOULDER_M = 0.27, 1.75, 0.9, 1.42
_PERSONAL_M, _BRUSH_M = 0.55, 0.1  # gaps kept to a robot ahead, and to one that is being passed
_PATIENCE_S = 1.5
_NOTICE_M = 3.5
_NEAR_ROUTE_M = 4.0
_COATS = ((52, 62, 92), (128, 52, 48), (70, 92, 72), (198, 188, 168), (44, 44, 48), (150, 120, 84), (112, 140, 170))
_TROUSERS = ((44, 56, 86), (36, 36, 40), (108, 100, 88))
_SKINS = ((236, 196, 168), (198, 146, 108), (124, 84, 60))
_HAIR = ((36, 28, 24), (96, 64, 36), (190, 160, 100), (170, 170, 170))


@dataclass
class Person:
    start_m: Floats
    direction: Floats
    length_m: float
    along_m: float
    velocity_mps: float
    dawdle_s: float  # how long they stand in the way when they first meet the robot
    looks: tuple[Colour, Colour, Colour, Colour]  # coat, trousers, skin, hair
    standing_s: float = 0.0
    waited_s: float = 0.0

    @property
    def position_m(self) -> Floats:
        return self.start_m + self.along_m * self.direction

    @property
    def yaw_rad(self) -> float:
        x, y = self.direction.tolist()
        return math.atan2(y * self.velocity_mps, x * self.velocity_mps)

    @property
    def stride_rad(self) -> float:
        return 0.0 if self.standing_s > 0 or self.waited_s else 0.3 * math.sin(4.5 * self.along_m)

    def would_tread_on(self, centre_m: Floats, radius_m: float) -> bool:
        """Whether a thing of this size would lie in the line that they walk."""
        along_m = min(max(float((centre_m - self.start_m) @ self.direction), 0.0), self.length_m)
        return math.dist(centre_m, self.start_m + along_m * self.direction) < RADIUS_M + radius_m

    def step(self, step_s: float, robot_m: Floats, robot_radius_m: float) -> None:
        if self.standing_s > 0:
            self.standing_s -= step_s
            return
        (x, y), (along_x, along_y) = (robot_m - self.position_m).tolist(), self.direction.tolist()
        ahead_m = (x * along_x + y * along_y) * math.copysign(1, self.velocity_mps)
        aside_m, touching_m = abs(y * along_x - x * along_y), RADIUS_M + robot_radius_m
        if self.dawdle_s and 0 < ahead_m < _NOTICE_M and aside_m < 1.5:
            self.standing_s, self.dawdle_s = self.dawdle_s, 0.0
        elif 0 < ahead_m < touching_m + _PERSONAL_M and aside_m < touching_m + _BRUSH_M:
            self.waited_s += step_s
            if self.waited_s > _PATIENCE_S:
                self.velocity_mps, self.waited_s = -self.velocity_mps, 0.0
        else:
            self.along_m, self.waited_s = self.along_m + self.velocity_mps * step_s, 0.0
            if not 0 <= self.along_m <= self.length_m:
                self.along_m = min(max(self.along_m, 0.0), self.length_m)
                self.velocity_mps, self.standing_s = -self.velocity_mps, 1.0

    def figure(self) -> list[list[Piece]]:
        """The trunk, a leg about its hip and an arm about its shoulder, facing +x."""
        coat, trousers, skin, hair = self.looks
        trunk, leg, arm = Pen(), Pen(), Pen()
        trunk.add("column", (0, 0, HIP_M - 0.08), (0.25, 0.38, 0.56), coat)
        trunk.add("ball", (0, 0, 1.26), (0.26, 0.48, 0.25), coat)
        trunk.column((0, 0, 1.48), 0.1, 0.08, skin)
        trunk.add("ball", (0.01, 0, 1.52), (0.19, 0.17, 0.23), skin)
        trunk.add("ball", (-0.02, 0, 1.58), (0.2, 0.19, 0.19), hair)
        for y in (-0.035, 0.035):
            trunk.box((0.094, y, 1.64), (0.012, 0.02, 0.014), BLACK)
        trunk.shadow(0.6, 0.6)
        leg.column((0, 0, 0.05 - HIP_M), 0.13, 0.45, trousers)
        leg.column((0, 0, 0.45 - HIP_M), 0.165, 0.45, trousers)
        leg.add("ball", (0.04, 0, -HIP_M), (0.27, 0.12, 0.11), BLACK)
        arm.column((0, 0, -0.55), 0.095, 0.55, coat)
        arm.add("ball", (0, 0, -0.65), (0.08, 0.06, 0.13), skin)
        return [trunk.pieces, leg.pieces, arm.pieces]


def populate(streets: Streets, ground: Ground, route_m: Floats, rng: Generator) -> list[Person]:
    """Someone on most pavements by the route, and fewer elsewhere."""
    people, passed_m = [], resample(route_m, 1.0)
    for side in streets.sides:
        y = -streets.pavement_m / 2 + rng.uniform(-0.45, 0.35)
        line_m = resample(np.array([side.pen.point(-2.0, y), side.pen.point(side.length_m + 2.0, y)]), 0.1)
        # The longest stretch with room to walk.
        stops = np.flatnonzero(np.r_[True, ground.clearance_m(line_m) < RADIUS_M + 0.1, True])
        longest = np.diff(stops).argmax()
        lane_m = line_m[stops[longest] : stops[longest + 1] - 1]
        if len(lane_m) < 60:
            continue
        by_route = np.linalg.norm(lane_m[::10, None] - passed_m, axis=-1).min() < _NEAR_ROUTE_M
        length_m = math.dist(lane_m[0], lane_m[-1])
        person = Person(
            lane_m[0],
            (lane_m[-1] - lane_m[0]) / length_m,
            length_m,
            rng.uniform(0, length_m),
            pick(rng, (-1, 1)) * rng.uniform(0.8, 1.3),
            rng.uniform(4, 10) * (rng.random() < 0.4),
            (pick(rng, _COATS), pick(rng, _TROUSERS), pick(rng, _SKINS), pick(rng, _HAIR)),
        )
        if rng.random() < (0.9 if by_route else 0.45) and math.dist(person.position_m, route_m[0]) > 3:
            people.append(person)
    return people
