"""Reads a sensor_msgs/NavSatFix."""

import math
from typing import Any, NamedTuple

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.geodesy import LatLon
from preact_nav_core.messages import stamp_of
from preact_nav_core.settings.localisation import GpsSettings

SIGMAS_AT_95 = 2.45  # the radius that holds 95% of a round normal distribution in a plane
_STATUS_NO_FIX, _STATUS_FIX = -1, 0
_COVARIANCE_UNKNOWN = 0


class Fix(NamedTuple):
    stamp_s: float
    place: LatLon  # of the antenna
    sigma_m: float  # along the worst direction
    is_error_stated: bool = True


def fix_from(message: Any, settings: GpsSettings) -> Fix:
    """Raises if it is no fix."""
    status = message.status.status
    if status == _STATUS_NO_FIX:
        raise PreactError("The receiver has no fix. Take the robot under open sky.")
    if status < _STATUS_FIX:
        raise PreactError(f"The fix has the status {status}, which is not set. Have its driver fill in status.status.")
    place = LatLon(float(message.latitude), float(message.longitude))

    east, shared, _, _, north = (float(each) for each in message.position_covariance[:5])
    variance_m2 = (east + north) / 2 + math.hypot((east - north) / 2, shared)  # the larger eigenvalue
    if message.position_covariance_type == _COVARIANCE_UNKNOWN or east == north == 0:
        return Fix(stamp_of(message), place, settings.unstated_error_m / SIGMAS_AT_95, is_error_stated=False)
    if not (min(east, north) >= 0 and math.isfinite(variance_m2)):
        raise PreactError(f"The fix has variances of {east:g} and {north:g} m², which cannot be. Check its driver.")
    return Fix(stamp_of(message), place, math.sqrt(variance_m2))
