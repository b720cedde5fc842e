"""Stamps, calibration, depth and laser scans."""

import math
from typing import Any

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Mount
from preact_nav_core.messages.images import decode_depth_m
from preact_nav_core.observation import Depth, Scan

_WIDEST_SWEEP_RAD = 1.5 * math.tau  # some drivers overlap a turn a little; degrees would give 57 times as much


def stamp_of(message: Any) -> float:
    """The header stamp in seconds."""
    stamp = message.header.stamp
    return float(stamp.sec + stamp.nanosec / 1e9)


def frame_of(message: Any) -> str:
    """The header's frame, without the slash that ROS 1 may put first."""
    return str(message.header.frame_id).lstrip("/")


def camera_from(
    info: Any | None, width: int, height: int, mount: Mount, fallback_fov_deg: float, *, rectified: bool = False
) -> Camera:
    """The camera of a `width` x `height` image. A CameraInfo that is missing or uncalibrated gives the fallback."""
    if info is None or not is_calibrated(info):
        return Camera.from_fov(width, height, fallback_fov_deg, mount)
    rectified = rectified and _field(info, "p")[0] > 0
    fx, fy, cx, cy = intrinsics_of(info, rectified=rectified)
    distortion = () if rectified else tuple(_field(info, "d").tolist())
    model = {"fisheye": "equidistant", "": "plumb_bob"}.get(info.distortion_model, info.distortion_model)
    if rectified or (model != "equidistant" and not any(distortion)):
        model = "plumb_bob"
    roi = info.roi
    size = (roi.width or info.width or width, roi.height or info.height or height)
    camera = Camera(*size, fx, fy, cx - roi.x_offset, cy - roi.y_offset, mount, model, distortion)
    return camera if size == (width, height) else camera.resized(width, height)


def intrinsics_of(info: Any, *, rectified: bool) -> tuple[float, float, float, float]:
    """fx, fy, cx and cy. P describes a rectified image, and K a raw one."""
    name = "p" if rectified and _field(info, "p")[0] > 0 else "k"
    (fx, _, cx), (_, fy, cy) = _field(info, name).reshape(3, -1)[:2, :3].tolist()
    return fx, fy, cx, cy


def is_calibrated(info: Any) -> bool:
    matrix = _field(info, "k")
    return bool(np.isfinite(matrix).all() and matrix[0] > 0 and matrix[4] > 0)


def depth_from(image: Any, info: Any | None, mount: Mount, fallback_fov_deg: float) -> Depth:
    """For depth without a CameraInfo of its own, pass the colour camera's: the two are then taken as registered."""
    metres = decode_depth_m(image)
    return Depth(metres, camera_from(info, metres.shape[1], metres.shape[0], mount, fallback_fov_deg))


def scan_from(message: Any, mount: Mount, *, zero_is_clear: bool = False) -> Scan:
    """Finite readings outside the sensor's limits become REP 117's values. Many drivers send 0 for no reading."""
    ranges_m = np.array(message.ranges, dtype=float)
    if zero_is_clear:
        ranges_m[ranges_m == 0] = np.inf
    ranges_m[np.isfinite(ranges_m) & ((ranges_m <= 0) | (ranges_m < message.range_min))] = np.nan
    ranges_m[ranges_m > message.range_max] = np.inf
    angles_rad = message.angle_min + message.angle_increment * np.arange(len(ranges_m))
    return Scan(ranges_m, angles_rad, float(message.range_max), mount)


def check_scan(message: Any) -> None:
    """Raises unless its beams can be placed."""
    count, step_rad = len(message.ranges), message.angle_increment
    sweep_rad = abs(step_rad) * (count - 1)
    if not math.isfinite(message.angle_min) or (count > 1 and not 0 < sweep_rad <= _WIDEST_SWEEP_RAD):
        raise PreactError(
            f"The scan has {count} beams from angle_min={message.angle_min:g} in steps of {step_rad:g}, "
            "which is no sweep. Have the lidar's driver give both in radians."
        )
    if not message.range_max > message.range_min:
        raise PreactError(
            f"The scan has range_min={message.range_min:g} and range_max={message.range_max:g}, "
            "so no reading is valid. Set both in the lidar's driver."
        )


def _field(info: Any, name: str) -> Any:
    """ROS 1 spells CameraInfo's matrices in capitals."""
    return np.asarray(getattr(info, name if hasattr(info, name) else name.upper()), dtype=float)
