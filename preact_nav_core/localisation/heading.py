"""Which way east lies in the odometry frame. One antenna cannot tell."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Floats, length_m, wrap_angle
from preact_nav_core.geometry.geodesy import LatLon
from preact_nav_core.messages.poses import planar

# Wheel odometry that is not well calibrated: a third of a degree for each metre, and 5% of the distance.
DRIFT_RAD_PER_M, _SLIP = 0.005, 0.05
_LEAST_SIGMA_M = 0.05  # a mast sways, and stamps are never exact
_FEWEST_POINTS = 4
_DISAGREEING_SIGMAS = 3.0
_UTM_FALSE_EASTING_M, _EARTH_RADIUS_M = 500_000.0, 6_381_000.0


class East(NamedTuple):
    yaw_rad: float = 0.0
    sigma_rad: float = math.inf


class TrackPoint(NamedTuple):
    """The antenna at one fix."""

    odometry_m: Floats
    earth_m: Floats  # east and north of any one place nearby
    sigma_m: float


def east_by_track(track: Sequence[TrackPoint]) -> East:
    """By the stretch that tells it best: a short one is lost in the fixes' noise, and a long one is bent by drift."""
    counts = {min(_FEWEST_POINTS * 2**doublings, len(track)) for doublings in range(len(track).bit_length())}
    fits = [_fit(track[-count:]) for count in counts if count >= _FEWEST_POINTS]
    return min(fits, key=lambda each: each.sigma_rad, default=East())


def better(measured: East, other: East) -> East:
    """The surer one, unless the other contradicts what was measured: a compass beside a motor is sure and wrong."""
    apart_rad = abs(wrap_angle(measured.yaw_rad - other.yaw_rad))
    disagree = apart_rad > _DISAGREEING_SIGMAS * math.hypot(measured.sigma_rad, other.sigma_rad)
    return measured if disagree or measured.sigma_rad <= other.sigma_rad else other


def heading_in(frame: str, frame_from_base: Floats, place: LatLon) -> float:
    """The base's heading, counter-clockwise from true east, by its pose in a frame that is fixed to the earth."""
    latitude_rad, longitude_rad = math.radians(place.latitude_deg), math.radians(place.longitude_deg)
    if frame == "earth":  # earth-centred, as in REP 105
        x, y, z = frame_from_base[:3, 0].tolist()
        cos, sin = math.cos(longitude_rad), math.sin(longitude_rad)
        north = z * math.cos(latitude_rad) - (x * cos + y * sin) * math.sin(latitude_rad)
        return math.atan2(north, y * cos - x * sin)
    pose = planar(frame_from_base)
    if frame != "utm":
        return pose.yaw_rad
    # Grid north leans from true north by up to 3 degrees. The easting gives that, whichever zone was chosen.
    across_rad = (pose.x_m - _UTM_FALSE_EASTING_M) / _EARTH_RADIUS_M
    return pose.yaw_rad - math.atan(across_rad * math.tan(latitude_rad))


def _fit(track: Sequence[TrackPoint]) -> East:
    """The rotation that lays the fixes best on the odometry, if they have the same shape."""
    odometry_m, earth_m, sigmas_m = (np.array(column) for column in zip(*track, strict=True))
    weights = np.maximum(sigmas_m, _LEAST_SIGMA_M) ** -2.0
    sigma_m, weights = math.sqrt(len(weights) / weights.sum()), weights / weights.sum()
    driven, fixed = ((points_m - weights @ points_m) @ [1, 1j] for points_m in (odometry_m, earth_m))
    yaw_rad = float(np.angle(weights @ (driven * fixed.conj())))

    misfit_m = math.sqrt(weights @ np.abs(driven - fixed * np.exp(1j * yaw_rad)) ** 2 / 2)
    extent_m = math.sqrt(12 * weights @ np.abs(driven) ** 2)  # a straight line's length
    path_m = length_m(odometry_m)
    if not extent_m or misfit_m > 2 * sigma_m + _SLIP * extent_m:
        return East()
    # As if only its two ends were known: a receiver's errors wander, so many fixes do not average them away.
    return East(yaw_rad, math.sqrt(2) * max(sigma_m, misfit_m) / extent_m + DRIFT_RAD_PER_M * path_m / 2)
