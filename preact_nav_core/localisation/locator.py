"""Places points of the map and of the earth in the odometry frame, by the robot's transforms and fixes."""

import math
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Protocol

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.geometry.geodesy import WGS84, Anchor, InFrame, LatLon
from preact_nav_core.localisation.fixes import fix_from
from preact_nav_core.localisation.gps import Georeference, Gps
from preact_nav_core.localisation.heading import heading_in
from preact_nav_core.messages import stamp_of
from preact_nav_core.messages.attitude import has_orientation
from preact_nav_core.messages.frames import Unread
from preact_nav_core.messages.poses import rotation_from
from preact_nav_core.messages.sensors import frame_of
from preact_nav_core.messages.tree import TransformTree
from preact_nav_core.settings import Settings

_EARTH_FRAMES = ("local_enu", "utm", "earth")  # those of robot_localization's navsat_transform_node


class Robot(Protocol):
    pose: Pose | None
    pose_stamp_s: float

    @property
    def tree(self) -> TransformTree: ...

    def pose_at(self, stamp_s: float) -> Pose | None: ...

    def nearest(self, name: Literal["imu"], stamp_s: float) -> Unread | None: ...


class Placed(NamedTuple):
    position_m: Floats
    heading_error_rad: float = 0.0  # at 95%, of its direction from the robot. Infinite if only its distance is known.


class Locator:
    """Every question raises, with the cause, if it cannot be answered now."""

    def __init__(self, settings: Settings, robot: Robot) -> None:
        self.settings, self._robot, self._gps = settings, robot, Gps(settings.gps)
        self.jumps = 0  # of the odometry

    @property
    def pose(self) -> Pose:
        if self._robot.pose is None:
            raise PreactError("No odometry has arrived, so the robot's place is not known.")
        return self._robot.pose

    @property
    def tree(self) -> TransformTree:
        return self._robot.tree

    def note_jump(self) -> None:
        self.jumps += 1
        self._gps.forget()

    def add_fix(self, message: Any) -> None:
        try:
            fix = fix_from(message, self.settings.gps)
            pose = self._robot.pose_at(fix.stamp_s)
            if pose is None:
                raise PreactError("No odometry has the stamp of the fix. Have both stamped by the robot's clock.")
            antenna_m = pose.place(self._antenna_m(frame_of(message), fix.stamp_s))
        except PreactError as error:
            self._gps.reject(str(error))
        else:
            self._gps.add(fix, pose, antenna_m, self._told_heading_rad(pose, fix.place, stamp_of(message)))

    def origin_of(self, frame: str) -> Pose:
        return self.tree.origin_of(frame.lstrip("/"), self._robot.pose_stamp_s)

    def georeference(self, max_error_m: float = math.inf) -> Georeference:
        found = self._gps.georeference(self._robot.pose or Pose(), self._robot.pose_stamp_s)
        if found.error_m > max_error_m:
            advice = "Wait for a better one, or raise gps.max_error_m."
            if not found.is_error_stated:
                advice = "It has no covariance, so gps.unstated_error_m was taken. Set that to the receiver's error."
            raise PreactError(f"The fix is good to {found.error_m:.1f} m, and {max_error_m:g} m is needed. {advice}")
        return found

    def anchor(self, frame: str, x: float, y: float) -> Anchor:
        """A position in a frame that rides on the robot is meant from where the robot is now."""
        frame, tree = frame.lstrip("/"), self.tree
        if frame.lower() == WGS84:
            return LatLon(latitude_deg=y, longitude_deg=x)
        if not tree.is_on_the_robot(frame):
            return InFrame(frame, x, y)
        return InFrame(tree.odometer.frame, *self.origin_of(frame).place((x, y)).tolist())

    def place(self, anchor: Anchor) -> Placed:
        if isinstance(anchor, InFrame):
            return Placed(self.origin_of(anchor.frame).place((anchor.x_m, anchor.y_m)))
        found = self.georeference()
        distance_m, limit_m = found.place.distance_m(anchor), self.settings.gps.max_distance_m
        if distance_m > limit_m:
            raise PreactError(
                f"The goal at {anchor} is {distance_m / 1000:.1f} km from the robot, which is at {found.place}. "
                "Check the order and the signs of the numbers, or raise gps.max_distance_m."
            )
        if found.has_heading:
            return Placed(found.position_of(anchor), 2 * found.east.sigma_rad)
        # Straight ahead is as good a guess as any, and driving there shows where north is.
        return Placed(self.pose.place((distance_m, 0.0)), math.inf)

    def _antenna_m(self, frame: str, stamp_s: float) -> tuple[float, float]:
        """Forward and left of the base. One that no transform places is at the base, as in robot_localization."""
        tree = self.tree
        transform = tree.mountings(stamp_s).from_ground(tree.odometer.base_frame, frame)
        if transform is None or not tree.is_on_the_robot(frame):
            return 0.0, 0.0
        return float(transform[0, 3]), float(transform[1, 3])

    def _told_heading_rad(self, pose: Pose, place: LatLon, stamp_s: float) -> float | None:
        """At this pose, counter-clockwise from true east."""
        settings, tree = self.settings.gps, self.tree
        if settings.heading == "imu":
            return self._imu_heading_rad(stamp_s)
        frames = (settings.east_frame.lstrip("/"),) if settings.east_frame else _EARTH_FRAMES
        for frame in filter(tree.has, frames) if settings.heading == "tf" else ():
            with suppress(PreactError):
                frame_from_base, then = tree.base_in(frame, self._robot.pose_stamp_s)
                return heading_in(frame, frame_from_base, place) + pose.yaw_rad - then.yaw_rad
        return None

    def _imu_heading_rad(self, stamp_s: float) -> float | None:
        unread, tree = self._robot.nearest("imu", stamp_s), self.tree
        if unread is None or abs(unread.stamp_s - stamp_s) > self.settings.replay.max_skew_s:
            return None
        imu, base = unread.read(), tree.odometer.base_frame
        base_from_imu = tree.mountings().from_ground(base, frame_of(imu) or base)
        if base_from_imu is None or not has_orientation(imu):
            return None
        east, north, _ = rotation_from(imu.orientation)[:3, :3] @ base_from_imu[0, :3]
        return math.atan2(north, east) + math.radians(self.settings.gps.imu_yaw_offset_deg)
