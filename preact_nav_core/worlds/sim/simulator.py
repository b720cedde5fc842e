"""A differential-drive robot in a scenario: velocities in, sensor readings out, and the truth for scoring."""

import copy
import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from preact_nav_core.geometry import Camera, Floats, Mount, Pose, wrap_angle
from preact_nav_core.observation import Cloud, Depth, Frame, Goal, GoalKind, Ranges, Scan
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim import people
from preact_nav_core.worlds.sim.animals import Onlooker
from preact_nav_core.worlds.sim.body import WHEELS, Grip, Stance, Suspension, stand
from preact_nav_core.worlds.sim.renderer import Renderer
from preact_nav_core.worlds.sim.scenario import scenario_for
from preact_nav_core.worlds.sim.sketch import Solids
from preact_nav_core.worlds.sim.stereo import with_stereo_errors

SCAN_MOUNT = Mount(height_m=0.3)
_SCAN_ANGLES_RAD = np.linspace(-math.pi, math.pi, 720, endpoint=False)
_SCAN_RANGE_M = 12.0
_GUARD_WIDTH, _GUARD_REACH_M = 160, 6.0
_LONGEST_STEP_S = 0.1
_PATH_SPACING_M = 0.1
# Standard deviations at `sim.noise=1`.
_SCAN_NOISE_M = 0.01
_SCALE_ERROR, _DRIFT_RAD_PER_M, _SLIP_RAD_PER_ROOT_M = 0.01, 0.0007, 0.002

Struck = Literal["obstacle", "person", "animal", "kerb"]


@dataclass(frozen=True)
class Collision:
    time_s: float
    position_m: tuple[float, float]
    what: Struck
    by_robot: bool  # it was moving towards what it touched


def with_simulated_sensors(settings: Settings) -> Settings:
    """A simulated camera without depth leaves the guard only the picture, unless it was given a scan."""
    if not settings.sim.depth and settings.guard.range_source == "depth":
        return settings.changed({"guard.range_source": "camera"})
    return settings


class Simulator:
    """Odometry starts at zero. Read the camera, and call `close`, from one thread."""

    def __init__(self, settings: Settings, seed: int) -> None:
        self.settings = with_simulated_sensors(settings)
        self.scenario = scenario_for(seed, settings.sim)
        width, fov_deg = settings.sim.width, settings.camera.horizontal_fov_deg
        self.camera = Camera.from_fov(width, round(width * 9 / 16), fov_deg, settings.camera.mount)
        self.time_s = 0.0
        self.odometry = Pose()
        # The truth, in the town's frame.
        self.pose = self.scenario.start
        self.people = copy.deepcopy(self.scenario.people) if settings.sim.people else []
        self.animals = copy.deepcopy(list(self.scenario.animals)) if settings.sim.people else []
        self.collisions: list[Collision] = []
        self.road_s = self.moving_s = 0.0
        self._trail_m = [self.pose.position_m]
        self._on_road = False
        self._radius_m = settings.robot.outline.radius_m
        self._onlooker = Onlooker(self.camera, self._radius_m)
        self._suspension = Suspension()
        self._grip = Grip(np.random.default_rng([seed, 3]), settings.sim.noise * settings.sim.rough)
        self._touching: set[str] = set()
        self._renderers: list[Renderer] = []  # one, made at its first use and shared with every fork
        # Apart, so that how often the camera is read does not change the odometry.
        self._wheel_rng, self._sensor_rng = (np.random.default_rng([seed, stream]) for stream in (1, 2))
        errors = self._wheel_rng.normal(0, settings.sim.noise, 2) * [_SCALE_ERROR, _DRIFT_RAD_PER_M]
        self._scale_error, self._drift_rad_per_m = errors.tolist()

    def goal(self, kinds: frozenset[GoalKind] = frozenset({"text", "position"}), text: str = "") -> Goal:
        """The task, for a policy that takes these kinds of goal. Other words than the seed's get no position."""
        scenario = self.scenario
        if text:
            return Goal(text)
        if "text" in kinds and not self.settings.sim.exact_goal:
            hint_m = scenario.hint_m if "position" in kinds else None
            return Goal(scenario.text, None if hint_m is None else self._in_odometry(hint_m))
        if "position" in kinds:
            return Goal(position_m=self._in_odometry(scenario.reference_m[-1]))
        front = scenario.town.goal.pen
        view = Pose(*front.point(0, -2.0), front.yaw_rad + math.pi / 2)
        return Goal(image=self._renderer.colour(stand(scenario.terrain, view, self._radius_m), 0.0))

    @property
    def path_m(self) -> Floats:
        """Where the robot has really been."""
        return np.array([*self._trail_m, self.pose.position_m])

    @property
    def figures_m(self) -> Floats:
        """Where the people really are, and the animals that are out of doors."""
        animals_m = [animal.position_m for animal in self.animals if animal.along_m]
        return np.vstack([self._people_m, *animals_m])

    @property
    def stance(self) -> Stance:
        """The body's true height and tilt. No reading carries them."""
        return stand(self.scenario.terrain, self.pose, self._radius_m, self._suspension.bounce)

    def step(self, linear_mps: float, angular_radps: float, duration_s: float) -> None:
        steps = math.ceil(duration_s / _LONGEST_STEP_S - 1e-9)
        for _ in range(steps):
            step_s = duration_s / steps
            self.time_s += step_s
            for person in self.people:
                person.step(step_s, self.pose.position_m, self._radius_m)
            for animal in self.animals:
                animal.step(step_s, self.pose, self._onlooker)
            rolled_m = self._move(linear_mps * step_s, angular_radps * step_s)
            if self.settings.sim.rough:
                self._suspension.roll(rolled_m, step_s)
            self.road_s += step_s * self._on_road
            self.moving_s += step_s * bool(linear_mps or angular_radps)

    def frame(self) -> Frame:
        """The picture, with depth if the camera has it, and a scan or a cloud if the guard depends on one."""
        rgb = self._renderer.colour(self.stance, self.time_s)
        sim = self.settings.sim
        depth = self._measured(self.camera, sim.depth_range_m) if sim.depth else None
        scan = self.scan() if self.settings.guard.range_source == "scan" else None
        cloud = self.cloud() if self.settings.guard.range_source == "cloud" else None
        return Frame(self.time_s, self.odometry, rgb, self.camera, depth, scan, cloud)

    def picture(self, columns: int) -> Frame:
        """A small one for the guard, at a fraction of the cost of a frame."""
        camera = self.camera.at_most(columns)
        return Frame(self.time_s, self.odometry, self._renderer.colour(self.stance, self.time_s, camera), camera)

    def depth(self) -> Depth:
        """A small, short-range depth image for the guard, at a fraction of the cost of a frame."""
        camera = self.camera.resized(_GUARD_WIDTH, _GUARD_WIDTH * 9 // 16)
        return self._measured(camera, min(_GUARD_REACH_M, self.settings.sim.depth_range_m))

    def cloud(self) -> Cloud:
        """The valid points of `depth`, placed by the calibration."""
        depth = self.depth()
        camera, valid = depth.camera, np.isfinite(depth.metres)
        offsets_m: Floats = camera.rays(camera.pixels[valid]) * depth.metres[valid][:, None]
        return Cloud(camera.mount.position_m + offsets_m, camera.mount.position_m)

    def scan(self) -> Scan:
        """A full, level circle. Like a real one, it passes over kerbs and whatever else is low."""
        solids, position_m = self._with_animals(self.scenario.ground.solids), self.pose.position_m
        solids = solids.chosen((solids.distances_m(position_m) < _SCAN_RANGE_M) & (solids.tops_m > SCAN_MOUNT.height_m))
        solids = solids.with_circles(self._people_m, people.RADIUS_M, people.HEIGHT_M)
        angles_rad = _SCAN_ANGLES_RAD + self.pose.yaw_rad
        ranges_m = solids.ranges_m(position_m, np.column_stack([np.cos(angles_rad), np.sin(angles_rad)]))
        ranges_m += self._sensor_rng.normal(0, _SCAN_NOISE_M * self.settings.sim.noise, len(ranges_m))
        return Scan(np.where(ranges_m < _SCAN_RANGE_M, ranges_m, np.inf), _SCAN_ANGLES_RAD, _SCAN_RANGE_M, SCAN_MOUNT)

    def ranges(self) -> Ranges | None:
        """From the sensor that the guard depends on, as far as that reaches."""
        source = self.settings.guard.range_source
        if source == "depth":
            return self._measured(self.camera, self.settings.sim.depth_range_m)
        return None if source == "camera" else self.scan() if source == "scan" else self.cloud()

    def fork(self) -> "Simulator":
        """This moment, to be measured later or moved on, with no effect on this simulator. It needs no `close`."""
        twin = copy.copy(self)
        twin.people, twin.animals = list(map(copy.copy, self.people)), list(map(copy.copy, self.animals))
        twin.collisions, twin._trail_m = list(self.collisions), list(self._trail_m)
        twin._suspension, twin._grip = copy.deepcopy((self._suspension, self._grip))
        twin._wheel_rng = twin._sensor_rng = np.random.default_rng([self.scenario.seed, 4, round(self.time_s * 1000)])
        return twin

    def close(self) -> None:
        while self._renderers:
            self._renderers.pop().close()

    @property
    def _renderer(self) -> Renderer:
        if not self._renderers:
            self._renderers.append(Renderer(self.scenario, self.people, self.animals, self.camera))
        renderer = self._renderers[0]
        renderer.people, renderer.animals = self.people, self.animals
        return renderer

    @property
    def _people_m(self) -> Floats:
        return np.array([person.position_m for person in self.people]).reshape(-1, 2)

    def _with_animals(self, solids: Solids) -> Solids:
        for animal in self.animals:
            if animal.along_m:  # out of doors
                solids = solids.with_box(animal.position_m, animal.halves_m, animal.height_m)
        return solids

    def _in_odometry(self, point_m: Floats) -> tuple[float, float]:
        x_m, y_m = Pose().to_world(self.scenario.start.to_local(point_m)).tolist()
        return x_m, y_m

    def _move(self, forward_m: float, turn_rad: float) -> float:
        """Returns how far the wheels rolled."""
        moved = _advanced(self.pose, *self._grip.driven(forward_m, turn_rad))
        if self._bumps(moved):
            forward_m, moved = 0.0, replace(self.pose, yaw_rad=moved.yaw_rad)
        self.pose = moved
        slip_rad = self._wheel_rng.normal(0, _SLIP_RAD_PER_ROOT_M * self.settings.sim.noise) if forward_m else 0.0
        turn_rad += self._drift_rad_per_m * forward_m + slip_rad * math.sqrt(abs(forward_m))
        self.odometry = _advanced(self.odometry, forward_m * (1 + self._scale_error), turn_rad)
        if moved.distance_to(self._trail_m[-1]) >= _PATH_SPACING_M:
            self._trail_m.append(moved.position_m)
        # The road's edge is the only step in the terrain.
        on_road = bool(self.scenario.ground.on_road(moved.to_world(WHEELS * self._radius_m)).any())
        if on_road != self._on_road:
            self._on_road = on_road
            self.collisions.append(Collision(self.time_s, (moved.x_m, moved.y_m), "kerb", by_robot=True))
        return forward_m

    def _bumps(self, moved: Pose) -> bool:
        """Whether the move pushes into something. One unbroken contact is one collision."""
        ground, radius_m = self.scenario.ground, self._radius_m
        ends_m = np.array([self.pose.position_m, moved.position_m])
        gaps_m: dict[Struck, Floats] = {
            "person": np.linalg.norm(ends_m[:, None] - self._people_m, axis=-1) - people.RADIUS_M
        }
        if ground.clearance_m(ends_m[1]) < radius_m + 0.2:
            gaps_m["obstacle"] = np.array([ground.solids.distances_m(end_m) for end_m in ends_m])
        animals = self._with_animals(Solids.none())
        if len(animals.tops_m):
            gaps_m["animal"] = np.array([animals.distances_m(end_m) for end_m in ends_m])
        touched_before, self._touching, pushes = self._touching, set(), False
        for what, (before_m, after_m) in gaps_m.items():
            if (touching := after_m < radius_m).any():
                by_robot = bool((after_m < before_m)[touching].any())
                pushes |= by_robot
                self._touching.add(what)
                if what not in touched_before:
                    self.collisions.append(Collision(self.time_s, (moved.x_m, moved.y_m), what, by_robot))
        return pushes

    def _measured(self, camera: Camera, reach_m: float) -> Depth:
        true_m = self._renderer.depth(camera, self.stance, reach_m)
        return Depth(with_stereo_errors(true_m, reach_m, self.settings.sim.noise, self._sensor_rng), camera)


def _advanced(pose: Pose, forward_m: float, turn_rad: float) -> Pose:
    yaw_rad = pose.yaw_rad + turn_rad / 2
    x_m, y_m = pose.x_m + forward_m * math.cos(yaw_rad), pose.y_m + forward_m * math.sin(yaw_rad)
    return Pose(x_m, y_m, wrap_angle(pose.yaw_rad + turn_rad))
