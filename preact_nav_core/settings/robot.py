"""Settings of the robot, its sensors and its motion."""

import math
from typing import Literal

from pydantic import Field

from preact_nav_core.geometry import Mount
from preact_nav_core.settings.section import Section


class RobotSettings(Section):
    radius_m: float = Field(default=0.3, gt=0, le=2)
    """Radius of the circle round the base that holds the whole robot."""
    height_m: float = Field(default=1.0, gt=0, le=3)
    """Anything higher than this can be driven under."""
    max_step_m: float = Field(default=0.05, gt=0, le=0.5)
    """Highest step, up or down, that the wheels can take."""
    base_height_m: float = Field(default=0.0, ge=0, le=2)
    """Height of the odometry's base frame above the ground, where `tf_static` has no footprint frame."""
    scan_mounted: bool = False
    """Use the `scan_` settings where `tf_static` does not place the lidar. Otherwise such a scan is refused."""
    scan_forward_m: float = Field(default=0.0, ge=-2, le=2)
    """Lidar position ahead of the base."""
    scan_left_m: float = Field(default=0.0, ge=-2, le=2)
    """Lidar position to the left of the base."""
    scan_yaw_deg: float = Field(default=0.0, ge=-180, le=180)
    """Lidar heading; positive is to the left."""


class CameraSettings(Section):
    """Used where `tf_static` and `camera_info` are silent."""

    forward_m: float = Field(default=0.0, ge=-2, le=2)
    """Camera position ahead of the base."""
    left_m: float = Field(default=0.0, ge=-2, le=2)
    """Camera position to the left of the base."""
    height_m: float = Field(default=0.8, gt=0, le=5)
    """Camera height above the ground."""
    pitch_deg: float = Field(default=10.0, ge=-45, le=80)
    """Camera tilt; positive looks down."""
    horizontal_fov_deg: float = Field(default=90.0, ge=20, le=170)
    """Field of view of a recording without calibration."""

    @property
    def mount(self) -> Mount:
        return Mount(self.forward_m, self.left_m, self.height_m, pitch_rad=math.radians(self.pitch_deg))


class FollowerSettings(Section):
    max_speed_mps: float = Field(default=0.5, gt=0, le=3)
    """Speed limit."""
    max_acceleration_mps2: float = Field(default=0.8, ge=0.1, le=10)
    """Limit on speeding up and slowing down. The guard may brake harder."""
    max_turn_rate_radps: float = Field(default=1.0, gt=0, le=6)
    """Limit on the turn rate."""
    max_turn_acceleration_radps2: float = Field(default=3.0, ge=0.1, le=30)
    """Limit on changes of the turn rate."""
    lookahead_m: float = Field(default=0.45, ge=0.2, le=3)
    """Least distance along the path to the point that the robot steers at."""


class GuardSettings(Section):
    range_source: Literal["scan", "depth", "camera"] = "depth"
    """What the guard depends on. The robot stands still while this input is silent."""
    margin_m: float = Field(default=0.1, ge=0.05, le=1)
    """Gap kept between the robot and obstacles or drops, by the guard and by the planner."""
    moving_margin_m: float = Field(default=0.5, ge=0.05, le=2)
    """Gap kept to things that move, such as walking people."""
    memory_s: float = Field(default=30.0, ge=0.5, le=120)
    """How long ground that was seen free may be driven on."""
    camera_memory_s: float = Field(default=10.0, ge=0.5, le=120)
    """The same, when the range source is `camera`."""
    camera_speed_mps: float = Field(default=0.3, gt=0, le=3)
    """Speed limit when the range source is `camera`."""
