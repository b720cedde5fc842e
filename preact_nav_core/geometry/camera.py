"""Where a sensor sits on the robot, and how a camera maps points to pixels."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.arrays import Floats, Mask

# Columns are the second frame's axes. Body: forward, left, up. Optical: right, down, forward.
_LOCAL_FROM_BODY = np.array([[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]])
_BODY_FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
DISTORTION_MODELS = ("plumb_bob", "rational_polynomial", "equidistant")
# A ray at 90 degrees or more never meets the image plane, so a fisheye's outermost pixels are given this angle.
_WIDEST_RAY_RAD = math.radians(89.0)
_FISHEYE_SAMPLES = 4096  # interpolating between them is good to a thousandth of a pixel


@dataclass(frozen=True)
class Mount:
    """A sensor's place, measured from the ground under the base, with ROS angles: positive pitch looks down."""

    forward_m: float = 0.0
    left_m: float = 0.0
    height_m: float = 0.0
    roll_rad: float = 0.0
    pitch_rad: float = 0.0
    yaw_rad: float = 0.0

    @classmethod
    def from_transform(cls, base_from_sensor: Floats, *, optical: bool) -> "Mount":
        """From a 4x4 ROS transform, whose sensor frame has optical axes or body axes."""
        r = base_from_sensor[:3, :3] @ (_BODY_FROM_OPTICAL.T if optical else np.eye(3))
        angles = (
            math.atan2(r[2, 1], r[2, 2]),
            -math.asin(np.clip(r[2, 0], -1, 1)),
            math.atan2(r[1, 0], r[0, 0]),
        )
        forward_m, left_m, height_m = base_from_sensor[:3, 3].tolist()
        return cls(forward_m, left_m, height_m, *angles)

    def transform(self, *, optical: bool) -> Floats:
        """The 4x4 ROS transform from the sensor's frame to the base."""
        roll, pitch, yaw = (
            cv2.Rodrigues(axis)[0] for axis in np.diag([self.roll_rad, self.pitch_rad, self.yaw_rad]).astype(float)
        )
        matrix = np.eye(4)
        matrix[:3, :3] = yaw @ pitch @ roll @ (_BODY_FROM_OPTICAL if optical else np.eye(3))
        matrix[:3, 3] = self.forward_m, self.left_m, self.height_m
        return matrix

    @cached_property
    def position_m(self) -> Floats:
        """(right, forward, up)."""
        return np.asarray(_LOCAL_FROM_BODY @ [self.forward_m, self.left_m, self.height_m])

    @cached_property
    def local_from_body(self) -> Floats:
        return np.asarray(_LOCAL_FROM_BODY @ self.transform(optical=False)[:3, :3])

    @cached_property
    def local_from_optical(self) -> Floats:
        return np.asarray(self.local_from_body @ _BODY_FROM_OPTICAL)


@dataclass(frozen=True)
class Camera:
    """Calibration in pixels, as in sensor_msgs/CameraInfo, and the mounting. Hashable, for caches."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    mount: Mount
    model: str = "plumb_bob"
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.model not in DISTORTION_MODELS:
            raise PreactError(
                f"The camera's distortion model '{self.model}' is not supported. "
                f"Calibrate it as one of: {', '.join(DISTORTION_MODELS)}."
            )

    @classmethod
    def from_fov(cls, width: int, height: int, horizontal_fov_deg: float, mount: Mount) -> "Camera":
        focal = width / 2 / math.tan(math.radians(horizontal_fov_deg) / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2, mount)

    def resized(self, width: int, height: int) -> "Camera":
        """The same camera for a resized image."""
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return replace(self, width=width, height=height, fx=self.fx * across, fy=self.fy * down, cx=cx, cy=cy)

    def at_most(self, width: int) -> "Camera":
        """The same camera for an image shrunk to fit this width."""
        return self if self.width <= width else self.resized(width, max(round(self.height * width / self.width), 1))

    def turned_clockwise(self) -> "Camera":
        """The same camera for an image that is turned by a quarter."""
        distortion = self.distortion
        if self.model != "equidistant" and any(distortion):
            # In OpenCV's order. Radial terms stay; tangential, prism and tilt terms turn with the image.
            k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau_x, tau_y = self._coefficients.tolist()
            turned = (k1, k2, p2, -p1, k3, k4, k5, k6, -s3, -s4, s1, s2, -tau_y, tau_x)
            distortion = turned[: max(len(distortion), 4)]
        mount = replace(self.mount, roll_rad=math.remainder(self.mount.roll_rad - math.pi / 2, math.tau))
        cx, cy = self.height - 1 - self.cy, self.cx
        return Camera(self.height, self.width, self.fy, self.fx, cx, cy, mount, self.model, distortion)

    def contains(self, pixels: Floats) -> Mask:
        """Which pixels round to one of the image's."""
        column, row = pixels[..., 0], pixels[..., 1]
        return (column >= -0.5) & (column < self.width - 0.5) & (row >= -0.5) & (row < self.height - 0.5)

    @property
    def matrix(self) -> Floats:
        return np.array([[self.fx, 0.0, self.cx], [0.0, self.fy, self.cy], [0.0, 0.0, 1.0]])

    @property
    def horizontal_fov_rad(self) -> float:
        if self.model == "equidistant":
            edges = np.array([-0.5 - self.cx, self.width - 0.5 - self.cx]) / self.fx
            left_rad, right_rad = np.sign(edges) * self._fisheye_angles_rad(np.abs(edges))
            return float(right_rad - left_rad)
        left, right = self._unproject(np.array([[-0.5, self.cy], [self.width - 0.5, self.cy]]))
        return math.atan(right[0]) - math.atan(left[0])

    @property
    def pixels(self) -> Floats:
        """Every pixel's (column, row), as height x width x 2."""
        return np.stack(np.meshgrid(np.arange(self.width), np.arange(self.height)), axis=-1).astype(float)

    def rays(self, pixels: ArrayLike) -> Floats:
        """Local directions through pixels, scaled so that a ray times a depth reading reaches the point."""
        grid = np.asarray(pixels, dtype=float)
        plane = self._unproject(grid.reshape(-1, 2)).reshape(grid.shape)
        optical = np.concatenate([plane, np.ones_like(plane[..., :1])], axis=-1)
        return np.asarray(optical @ self.mount.local_from_optical.T)

    def ground_points(self, pixels: ArrayLike) -> Floats:
        """Where pixels meet level ground, as (right, forward); NaN at and above the horizon."""
        rays = self.rays(pixels)
        descent = np.where(rays[..., 2:] < -1e-6, -rays[..., 2:], np.nan)
        return np.asarray(self.mount.position_m[:2] + rays[..., :2] * self.mount.height_m / descent)

    def project(self, local_m: ArrayLike) -> Floats:
        """Pixels of local points, which lie on the ground if they have no z. NaN where the lens sees nothing."""
        points = np.asarray(local_m, dtype=float)
        if points.shape[-1] == 2:
            points = np.concatenate([points, np.zeros_like(points[..., :1])], axis=-1)
        optical = (points - self.mount.position_m) @ self.mount.local_from_optical
        plane = optical[..., :2] / np.where(optical[..., 2:] > 1e-3, optical[..., 2:], np.nan)
        if self._is_pinhole:
            return np.asarray(plane * [self.fx, self.fy] + [self.cx, self.cy])
        # A distortion polynomial folds points from far outside the view back into the image.
        corners = [[0, 0], [self.width, 0], [0, self.height], [self.width, self.height]]
        widest = np.linalg.norm(self._unproject(np.array(corners, dtype=float)), axis=1).max()
        seen = np.linalg.norm(plane, axis=-1) <= 1.05 * widest
        pixels = np.full(plane.shape, np.nan)
        if seen.any():
            pixels[seen] = self._distort(plane[seen])
        return pixels

    @property
    def _is_pinhole(self) -> bool:
        return self.model != "equidistant" and not any(self.distortion)

    @property
    def _coefficients(self) -> Floats:
        size = 4 if self.model == "equidistant" else 14
        return np.array([*self.distortion, *[0.0] * size][:size])

    def _unproject(self, pixels: Floats) -> Floats:
        plane: Floats = (pixels - [self.cx, self.cy]) / [self.fx, self.fy]
        if self._is_pinhole:
            return plane
        if self.model == "equidistant":
            radii = np.maximum(np.linalg.norm(plane, axis=1, keepdims=True), 1e-12)
            angles_rad = np.minimum(self._fisheye_angles_rad(radii), _WIDEST_RAY_RAD)
            return np.asarray(plane * np.tan(angles_rad) / radii)
        return np.asarray(cv2.undistortPoints(pixels[:, None], self.matrix, self._coefficients), float).reshape(-1, 2)

    def _fisheye_angles_rad(self, radii: Floats) -> Floats:
        """Off the axis, for radii in focal lengths. OpenCV's inverse gives nonsense from 90 degrees on."""
        angles_rad = np.linspace(0, math.pi, _FISHEYE_SAMPLES)
        reached = angles_rad * np.polyval([*self._coefficients[::-1], 1.0], angles_rad**2)
        # The polynomial means nothing past the point where it turns back.
        rising = np.logical_and.accumulate(np.diff(reached, prepend=-1.0) > 0)
        return np.asarray(np.interp(radii, reached[rising], angles_rad[rising]))

    def _distort(self, plane: Floats) -> Floats:
        if self.model == "equidistant":
            pixels = cv2.fisheye.distortPoints(plane[:, None], self.matrix, self._coefficients)
        else:
            points, still = np.column_stack([plane, np.ones(len(plane))]), np.zeros(3)
            pixels = cv2.projectPoints(points, still, still, self.matrix, self._coefficients)[0]
        return np.asarray(pixels, float).reshape(-1, 2)
