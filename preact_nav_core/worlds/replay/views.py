"""A recorded frame as an agent with another heading would see it."""

import math
from dataclasses import replace

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Image, Mount, Pose, wrap_angle
from preact_nav_core.observation import Frame

_GRID_PX = 4  # the warp is smooth, so it is computed at every fourth pixel


def seen_from(frame: Frame, pose: Pose, stamp_s: float) -> Frame:
    """Turning a camera about its centre is exact. Moving it would need the scene, so the offset is not shown."""
    turn_rad = wrap_angle(frame.pose.yaw_rad - pose.yaw_rad)  # the recording's heading, left of the agent's
    depth, scan = frame.depth, frame.scan
    if abs(turn_rad) < 1e-6:
        return replace(frame, stamp_s=stamp_s, pose=pose)
    if depth:
        depth = replace(depth, camera=replace(depth.camera, mount=_swung(depth.camera.mount, turn_rad)))
    if scan:
        scan = replace(scan, mount=_swung(scan.mount, turn_rad))
    rgb = _turned(frame.rgb, frame.camera, turn_rad)
    return replace(frame, stamp_s=stamp_s, pose=pose, rgb=rgb, depth=depth, scan=scan, cloud=None)


def _turned(rgb: Image, camera: Camera, turn_rad: float) -> Image:
    coarse = camera.resized(math.ceil(camera.width / _GRID_PX), math.ceil(camera.height / _GRID_PX))
    recorded = replace(camera, mount=replace(camera.mount, yaw_rad=camera.mount.yaw_rad + turn_rad))
    pixels = recorded.project(camera.mount.position_m + coarse.rays(coarse.pixels))
    sources = cv2.resize(pixels.astype(np.float32), (camera.width, camera.height))
    sources = np.nan_to_num(sources, nan=-2.0).clip(-2, 2 * max(rgb.shape))
    return np.asarray(cv2.remap(rgb, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR), np.uint8)


def _swung(mount: Mount, turn_rad: float) -> Mount:
    cos, sin = math.cos(turn_rad), math.sin(turn_rad)
    forward_m, left_m = cos * mount.forward_m - sin * mount.left_m, sin * mount.forward_m + cos * mount.left_m
    return replace(mount, forward_m=forward_m, left_m=left_m, yaw_rad=wrap_angle(mount.yaw_rad + turn_rad))
