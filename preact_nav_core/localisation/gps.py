"""Ties the odometry frame to the earth, by the fixes of one antenna."""

import math
import threading
from collections import deque
from dataclasses import dataclass

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Pose, wrap_angle
from preact_nav_core.geometry.geodesy import LatLon
from preact_nav_core.localisation.fixes import SIGMAS_AT_95, Fix
from preact_nav_core.localisation.heading import DRIFT_RAD_PER_M, East, TrackPoint, better, east_by_track
from preact_nav_core.settings.localisation import GpsSettings

_TRACK_STEP_M, _TRACK_POINTS = 0.25, 128
_AVERAGED_S, _MOST_AVERAGED = 2.0, 100
_FROZEN_M = 1.0  # NMEA's coarsest step is a fifth of this
_FLAT_M = 10_000.0  # over which north turns by a tenth of a degree
_DRIFT_PER_TURN = 0.03  # skid steering does worse, which the next few metres of track put right
_TOLD_SIGMA_RAD = 0.1  # a calibrated compass
_STEERABLE_RAD = 0.5  # at twice this, the robot still gets nearer to its goal
_NOTHING_HEARD = "No NavSatFix has arrived on gps/fix. Start the receiver's driver, or remap that topic."


@dataclass(frozen=True, eq=False)
class Georeference:
    """One point, known both on the earth and in the odometry frame."""

    place: LatLon
    point_m: Floats
    east: East
    error_m: float  # of where the base now is, at 95%
    is_error_stated: bool

    @property
    def has_heading(self) -> bool:
        return self.east.sigma_rad <= _STEERABLE_RAD

    def origin_of(self, place: LatLon) -> Pose:
        """Of the frame that has x east and y north from a place. It is right near the robot, however far that is."""
        east_m, north_m = place.offset_m(self.place).tolist()
        return self._own.compose(Pose(-east_m, -north_m))

    def position_of(self, place: LatLon) -> Floats:
        return self._own.place(self.place.offset_m(place))

    def place_of(self, point_m: Floats) -> LatLon:
        """Of a point on the robot. Without a heading it is the antenna's, and `error_m` allows for that."""
        return self.place.moved(*self._own.inverse().place(point_m)) if self.has_heading else self.place

    @property
    def _own(self) -> Pose:
        return Pose(float(self.point_m[0]), float(self.point_m[1]), self.east.yaw_rad)


class Gps:
    """Threads may share it."""

    def __init__(self, settings: GpsSettings) -> None:
        self._timeout_s, self._lock = settings.timeout_s, threading.RLock()
        self._problem = _NOTHING_HEARD
        self.forget()

    def forget(self) -> None:
        """For when the odometry has jumped."""
        with self._lock:
            self._origin: LatLon | None = None
            self._last: tuple[Fix, Pose] | None = None
            self._unchanged_from_m: Floats = np.zeros(2)
            self._recent: deque[tuple[float, TrackPoint]] = deque(maxlen=_MOST_AVERAGED)
            self._track: deque[TrackPoint] = deque(maxlen=_TRACK_POINTS)
            self._measured = self._told = East()

    def reject(self, problem: str) -> None:
        """Say why the last message was of no use."""
        self._problem = problem

    def add(self, fix: Fix, pose: Pose, antenna_m: Floats, heading_rad: float | None) -> None:
        """With the base's pose and the antenna's position by odometry, and the heading from east if one is told."""
        with self._lock:
            if self._last and fix.stamp_s < self._last[0].stamp_s - _AVERAGED_S:  # the clock went back
                self.forget()
            if self._last is None or fix.place != self._last[0].place:
                self._unchanged_from_m = antenna_m
            elif math.dist(antenna_m, self._unchanged_from_m) > _FROZEN_M:
                self.reject("The fix stays the same while the odometry moves. Check the receiver, and the wheels.")
                return
            point = TrackPoint(antenna_m, self._on_the_plane(fix.place), fix.sigma_m)
            self._allow_for_drift(pose)
            self._last, self._problem = (fix, pose), ""
            self._recent.append((fix.stamp_s, point))
            while self._recent[0][0] < fix.stamp_s - _AVERAGED_S:
                self._recent.popleft()

            if not self._track or math.dist(self._track[-1].odometry_m, antenna_m) >= _TRACK_STEP_M:
                self._track.append(point)
                self._measured = better(east_by_track(list(self._track)), self._measured)
            if heading_rad is not None and math.isfinite(heading_rad):
                self._told = East(wrap_angle(pose.yaw_rad - heading_rad), _TOLD_SIGMA_RAD)

    def georeference(self, pose: Pose, now_s: float) -> Georeference:
        """Raises without a fresh fix."""
        with self._lock:
            if self._last is None or self._origin is None:
                raise PreactError(self._problem or "No fix has arrived since the odometry jumped. Try again.")
            fix, origin, east = self._last[0], self._origin, better(self._measured, self._told)
            if abs(age_s := now_s - fix.stamp_s) > self._timeout_s:
                why = self._problem or "Check the receiver's driver."
                raise PreactError(f"The last good fix on gps/fix is {age_s:.1f} s old. {why}")
            recent = [point for _, point in self._recent]

        odometry_m, earth_m, sigmas_m = (np.array(column) for column in zip(*recent, strict=True))
        weights = sigmas_m**-2.0
        # The mean is steadier than one fix, but no truer: their errors are mostly shared.
        sigma_m, weights = math.sqrt(len(weights) / weights.sum()), weights / weights.sum()
        point_m, mean_m = weights @ odometry_m, weights @ earth_m
        unexplained_m = np.linalg.norm(earth_m - mean_m, axis=1) - np.linalg.norm(odometry_m - point_m, axis=1)
        scatter_m = math.sqrt(weights @ unexplained_m**2)
        if scatter_m > 2 * sigma_m:  # they leap about, whatever the receiver claims
            sigma_m = scatter_m
        carried_m = pose.distance_to(point_m) * min(2 * east.sigma_rad, 1.0)
        error_m = SIGMAS_AT_95 * sigma_m + carried_m
        return Georeference(origin.moved(*mean_m), point_m, east, error_m, fix.is_error_stated)

    def _on_the_plane(self, place: LatLon) -> Floats:
        if self._origin and math.hypot(*(offset_m := self._origin.offset_m(place))) < _FLAT_M:
            return offset_m
        self._origin = place
        self._recent.clear()
        self._track.clear()
        return np.zeros(2)

    def _allow_for_drift(self, pose: Pose) -> None:
        before = self._last[1] if self._last else pose
        turn_rad = abs(wrap_angle(pose.yaw_rad - before.yaw_rad))
        drift_rad = DRIFT_RAD_PER_M * before.distance_to(pose.position_m) + _DRIFT_PER_TURN * turn_rad
        self._measured, self._told = (
            East(each.yaw_rad, each.sigma_rad + drift_rad) for each in (self._measured, self._told)
        )
