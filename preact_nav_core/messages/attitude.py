"""The base's tilt against gravity, from an orientation."""

import math
from typing import Any

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.messages.poses import rotation_from
from preact_nav_core.observation import Tilt

_STEEPEST_DEG = 30.0  # past the most that robot.max_slope allows, so more is a fault of axes or of the filter


def tilt_of(up: Floats) -> Tilt:
    """From the unit vector against gravity, in the base's ROS axes."""
    forward, left, upward = up.tolist()
    return Tilt(math.atan2(left, upward), math.atan2(-forward, math.hypot(left, upward)))


def lean_deg(tilt: Tilt) -> float:
    """The angle between the base's z axis and the vertical."""
    return math.degrees(math.acos(math.cos(tilt.roll_rad) * math.cos(tilt.pitch_rad)))


def is_believable(tilt: Tilt) -> bool:
    return lean_deg(tilt) <= _STEEPEST_DEG


def is_planar(rotation: Floats) -> bool:
    """Exactly a turn about z, which no measured attitude is."""
    return not (rotation[2, 0] or rotation[2, 1]) and bool(rotation[2, 2] > 0)


def has_orientation(imu: Any) -> bool:
    """A covariance of -1 says that there is none. Other drivers leave it and the quaternion as they found them."""
    turn, covariance = imu.orientation, imu.orientation_covariance
    return bool(covariance[0] != -1 and (turn.x or turn.y or turn.z or (turn.w and any(covariance))))


def tilt_from_imu(imu: Any, base_from_imu: Floats) -> Tilt:
    """Raises if the orientation of a sensor_msgs/Imu cannot be believed."""
    tilt = tilt_of(base_from_imu[:3, :3] @ rotation_from(imu.orientation)[2, :3])
    if not is_believable(tilt):
        raise PreactError(
            f"By its orientation the base leans {lean_deg(tilt):.0f} degrees. "
            "Check its transform in tf_static, and that its world has z up (REP 145)."
        )
    return tilt
