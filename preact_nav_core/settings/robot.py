"""Settings of the robot, its sensors and its motion."""

import math
from functools import lru_cache
from typing import Literal

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError, field_validator

from preact_nav_core.geometry import Mount, Pose
from preact_nav_core.geometry.footprint import Footprint
from preact_nav_core.settings.section import Section

_LARGEST_RADIUS_M, _MOST_CORNERS = 2.0, 64


class RobotSettings(Section):
    radius_m: float = Field(default=0.3, gt=0, le=_LARGEST_RADIUS_M)
    """Radius of the circle round the base that holds the whole robot."""
    footprint: str = ""
    """The outline in place of that circle, as in Nav2: `[[x, y], ...]` in metres, with x forward and y left."""
    height_m: float = Field(default=1.0, gt=0, le=3)
    """Anything higher than this can be driven under."""
    max_step_m: float = Field(default=0.05, gt=0, le=0.5)
    """Highest step, up or down, that the wheels can take."""
    max_slope: float = Field(default=0.1, gt=0, le=0.5)
    """Steepest ground that is driven, as rise over run. Ramps and dropped kerbs are built to 1:12 or less."""
    base_height_m: float = Field(default=0.0, ge=0, le=2)
    """Height of the odometry's base frame above the ground, where `tf_static` has no footprint frame."""
    scan_mounted: bool = False
    """Use the `scan_` settings where `tf_static` does not place the lidar. Otherwise such a scan is refused."""
    scan_forward_m: float = Field(default=0.0, ge=-2, le=2)
    """Lidar position ahead of the base."""
    scan_left_m: float = Field(default=0.0, ge=-2, le=2)
    """Lidar position to the left of the base."""
    scan_height_m: float = Field(default=0.0, ge=0, le=5)
    """Lidar height above the ground. A point cloud needs it; a scan does not."""
    scan_yaw_deg: float = Field(default=0.0, ge=-180, le=180)
    """Lidar heading; positive is to the left."""
    scan_zero_is_clear: bool = False
    """The lidar's driver sends 0 where a beam meets nothing. Otherwise 0 is a failed reading."""

    @property
    def outline(self) -> Footprint:
        return _outline(self.radius_m, self.footprint)

    @field_validator("footprint")
    @classmethod
    def _is_a_polygon_round_the_base(cls, footprint: str) -> str:
        _outline(0.0, footprint.strip())
        return footprint.strip()


@lru_cache(maxsize=8)
def _outline(radius_m: float, footprint: str) -> Footprint:
    if footprint in ("", "[]"):
        return Footprint(radius_m)
    try:
        corners = TypeAdapter(list[tuple[float, float]]).validate_json(footprint)
    except ValidationError:
        raise ValueError("Write it like [[0.4, 0.25], [0.4, -0.25], [-0.3, -0.25], [-0.3, 0.25]]") from None
    corners = list(dict.fromkeys(corners))  # some close the polygon with its first corner
    if not 3 <= len(corners) <= _MOST_CORNERS:
        raise ValueError(f"Give 3 to {_MOST_CORNERS} corners")
    outline = Footprint.polygon(Pose().to_local(corners))
    if not outline.radius_m <= _LARGEST_RADIUS_M:
        raise ValueError(f"Give corners in metres, within {_LARGEST_RADIUS_M:g} m of the base")
    if outline.gap_m(np.zeros(2)) > 0:
        raise ValueError("The base, at [0, 0], must lie inside it. Give the corners in order round the robot")
    return outline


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
    controller: Literal["own", "nav2"] = "own"
    """Who turns a path into speeds. With `nav2`, paths go to its FollowPath action and no node publishes `cmd_vel`."""
    nav2_action: str = Field(default="follow_path", pattern=r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$")
    """Name of that action."""
    nav2_controller_id: str = ""
    """One of Nav2's `controller_plugins`. Empty takes its only one."""
    nav2_goal_checker_id: str = ""
    """The same for `goal_checker_plugins`."""
    nav2_progress_checker_id: str = ""
    """The same for `progress_checker_plugins`."""
    nav2_path_handler_id: str = ""
    """The same for `path_handler_plugins`, which came with Lyrical."""
    nav2_turn_radius_m: float = Field(default=0.0, ge=0, le=3)
    """For Ackermann steering: a turn on the spot becomes a forward arc of this radius. 0: the robot can turn so."""
    nav2_max_stray_m: float = Field(default=0.5, ge=0.1, le=5)
    """How far Nav2 may leave the reviewed path, beyond the turn radius. Then the path is dropped."""


class GuardSettings(Section):
    range_source: Literal["scan", "depth", "cloud", "camera"] = "depth"
    """What the guard depends on. The robot stands still while this input is silent."""
    margin_m: float = Field(default=0.1, ge=0.05, le=1)
    """Gap kept between the robot and obstacles or drops, by the guard and by the planner."""
    moving_margin_m: float = Field(default=0.5, ge=0.05, le=2)
    """Gap kept to things that move, such as walking people."""
    crawl_speed_mps: float = Field(default=0.15, ge=0.05, le=1)
    """Speed over ground that has never been seen, as at the start."""
    back_out_m: float = Field(default=0.8, ge=0, le=0.95)
    """How far the robot may go back along its own trail, to see a hazard that is under the view. 0: never."""
    memory_s: float = Field(default=30.0, ge=0.5, le=120)
    """How long ground that was seen free may be driven on."""
    camera_memory_s: float = Field(default=30.0, ge=0.5, le=120)
    """The same, when the range source is `camera`."""
    parallax: bool = True
    """When the range source is `camera`, also stop for what does not move like the ground between two pictures."""
    camera_speed_mps: float = Field(default=0.3, gt=0, le=3)
    """Speed limit when the range source is `camera`."""
