"""A pavement with exact truth, ray-cast for each kind of range sensor, and the real follower driving along it."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from preact_nav_core.control.clocks import Now
from preact_nav_core.control.follower import PERIOD_S, Follower
from preact_nav_core.geometry import Camera, Mount, Pose
from preact_nav_core.observation import Cloud, Depth, Scan, Tilt
from preact_nav_core.settings import Settings

LEVEL = ((-99.0, 0.0), (99.0, 0.0))
DEPTH_RANGE_M, SCAN_RANGE_M = 8.0, 12.0


@dataclass
class Box:
    """Its near face is at `x_m`. It stands on level ground; a dark one gives no return."""

    x_m: float
    height_m: float
    width_m: float = 0.4
    length_m: float = 0.3
    y_m: float = 0.0
    bottom_m: float = 0.0
    dark: bool = False

    @property
    def corners_m(self):
        low = self.x_m, self.y_m - self.width_m / 2, self.bottom_m
        return np.array([low, (self.x_m + self.length_m, self.y_m + self.width_m / 2, self.height_m)])

    def distances(self, origin_m, rays):
        ends = (self.corners_m[:, None] - origin_m) / rays
        entry, leaving = ends.min(axis=0).max(axis=1), ends.max(axis=0).min(axis=1)
        return np.where((entry > 0) & (entry <= leaving), entry, np.inf)

    def outline_m(self):
        (left, near, _), (right, far, _) = self.corners_m
        return np.stack(np.meshgrid(np.linspace(left, right, 12), np.linspace(near, far, 12)), axis=-1).reshape(-1, 2)


def ramp(slope, start_m=2.0, length_m=1.5):
    return (-99.0, 0.0), (start_m, 0.0), (start_m + length_m, slope * length_m), (99.0, slope * length_m)


def kerb(height_m, at_m=2.5):
    return ramp(height_m / 1e-3, at_m, 1e-3)


@dataclass
class Pavement:
    """`profile` is the ground's (x, height) corners. `spoil` changes each reading in place, and `shake` is a pitch."""

    profile: tuple = LEVEL
    boxes: list = field(default_factory=list)
    spoil: object = None
    shake: object = None
    changes: dict = field(default_factory=dict)
    gives_tilt: bool = False

    def __post_init__(self):
        self.settings = Settings().changed(self.changes)
        self.pose, self.time_s, self.commands, self.least_gap_m = Pose(), 0.0, [], math.inf
        self.backed_out_m = 0.0
        self.follower = Follower(self.settings, lambda: Now(self.time_s, self.time_s, self.time_s))
        self.rng = np.random.default_rng(0)
        self._camera = Camera.from_fov(128, 72, 90, self.settings.camera.mount)
        self._pixel_rays = self._camera.rays(self._camera.pixels).reshape(-1, 3)

    @property
    def cause(self):
        fault = self.follower.status.fault
        return fault and fault.cause

    def drive(self, to_m=4.5, seconds=20.0, path_m=None, yaw_rad=0.0, patience_s=0.5):
        """Until the path ends, or the guard has held the robot for `patience_s`. Gives the last cause."""
        path_m = [self.pose.position_m, (to_m, 0.0)] if path_m is None else path_m
        self.follower.follow(np.array(path_m, float), yaw_rad, self.time_s)
        held_s = 0.0
        for tick in range(round(seconds / PERIOD_S)):
            self.tick(measure=tick % 4 == 0)
            held_s = held_s + PERIOD_S if self.follower.status.state == "waiting" else 0.0
            if not self.follower.has_path or held_s >= patience_s:
                break
        return self.cause

    def tick(self, measure=True):
        follower, source = self.follower, self.settings.guard.range_source
        follower.odometry(self.pose, self.time_s)
        for name in ("camera", source):
            follower.watchdogs.heard(name, self.time_s)
        if measure:
            follower.see(getattr(self, source)(), self.pose, self.time_s)
        if command := follower.step():
            assert command.linear_mps >= 0
            self.commands.append(command)
            self.backed_out_m += command.linear_mps * PERIOD_S * follower.driver.is_backing_out
            x_m, y_m = self.pose.to_world([0, command.linear_mps * PERIOD_S])
            self.pose = Pose(x_m, y_m, self.pose.yaw_rad + command.angular_radps * PERIOD_S)
        self.time_s += PERIOD_S
        for box in self.boxes:
            gaps_m = self.settings.robot.outline.gap_m(self.pose.to_local(box.outline_m()))
            self.least_gap_m = min(self.least_gap_m, gaps_m.min())

    def depth(self):
        metres = self._cast(self._camera.mount.position_m, self._pixel_rays).reshape(72, 128)
        metres[metres > DEPTH_RANGE_M] = np.nan
        metres += self.rng.normal(0, 0.002, metres.shape) * metres**2
        return Depth(self._spoilt(metres).astype(np.float32), self._camera, self._tilt())

    def scan(self):
        angles_rad = np.linspace(-math.pi, math.pi, 360, endpoint=False)
        rays = np.column_stack([-np.sin(angles_rad), np.cos(angles_rad), np.full(360, 1e-9)])
        ranges_m = self._cast(np.array([0, 0, 0.3]), rays)
        return Scan(
            self._spoilt(np.where(ranges_m > SCAN_RANGE_M, np.inf, ranges_m)), angles_rad, SCAN_RANGE_M, Mount()
        )

    def cloud(self):
        """A lidar with 32 rings."""
        up_rad, round_rad = np.meshgrid(np.radians(np.linspace(-40, 10, 32)), np.radians(np.arange(0.3, 360)))
        rays = np.stack([np.sin(round_rad), np.cos(round_rad), np.tan(up_rad)], axis=-1).reshape(-1, 3)
        origin_m = np.array([0, 0, 0.8])
        along = self._cast(origin_m, rays)
        return Cloud(origin_m + (rays * along[:, None])[along < 20], origin_m, self._tilt())

    def _spoilt(self, readings):
        if self.spoil:
            self.spoil(readings, self)
        return readings

    def _tilt(self):
        return Tilt(0.0, self._pitch_rad()) if self.gives_tilt else None

    def _height_m(self, x_m):
        return np.interp(x_m, *np.transpose(self.profile))

    def _pitch_rad(self):
        behind_m, ahead_m = self._height_m(self.pose.x_m + np.array([-0.2, 0.2]) * math.cos(self.pose.yaw_rad))
        return math.atan2(behind_m - ahead_m, 0.4) + (self.shake(self.pose.x_m) if self.shake else 0.0)

    def _cast(self, local_m, rays):
        """How far along each local ray something is met: NaN if that is dark."""
        cos, sin = math.cos(self._pitch_rad()), math.sin(self._pitch_rad())
        to_world = np.eye(3)
        to_world[:2, :2] = self.pose.axes
        to_world = np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]]) @ to_world
        origin_m = local_m @ to_world + [self.pose.x_m, self.pose.y_m, self._height_m(self.pose.x_m)]
        rays = rays @ to_world

        nearest = np.full(len(rays), np.inf)
        with np.errstate(divide="ignore", invalid="ignore"):
            for (x0, z0), (x1, z1) in zip(self.profile, self.profile[1:], strict=False):
                slope = (z1 - z0) / (x1 - x0)
                along = (z0 + slope * (origin_m[0] - x0) - origin_m[2]) / (rays[:, 2] - slope * rays[:, 0])
                x_m = origin_m[0] + along * rays[:, 0]
                nearest = np.where((along > 0) & (x_m >= x0) & (x_m <= x1), np.minimum(along, nearest), nearest)
            dark = np.zeros(len(rays), bool)
            for box in self.boxes:
                along = box.distances(origin_m, rays)
                dark, nearest = np.where(along < nearest, box.dark, dark), np.minimum(along, nearest)
        return np.where(dark, np.nan, nearest)


def hole(x_m, width_m, length_m, y_m=0.0):
    """Water or darkness in it gives no return."""
    return replace(Box(x_m, 0.001, width_m, length_m, y_m), dark=True)
