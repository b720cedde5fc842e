"""When the robot turns on the spot to look. Its camera shows only a quarter of what is round it."""

import math
from dataclasses import dataclass, replace

from preact_nav_core.geometry import Mask, Pose, wrap_angle
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.observation import Sighting
from preact_nav_core.planning.guidance import Lane

_IN_VIEW_RAD = math.radians(30)
_SAME_SPOT_M = 3.0
_AHEAD_M = 6.0
_ANOTHER_LANE_RAD = math.radians(60)
_BY_THE_LANE_M, _ON_THE_PAVEMENT_M = 4.0, 1.7  # from its middle
_MEASURABLE_M = 6.0


@dataclass(frozen=True)
class Glances:
    """Where the robot last faced along its lane, and where it last faced a near guess. Each look is taken once."""

    along_from: Pose | None = None
    at_guess_from: Pose | None = None

    def noting(self, pose: Pose, lane: Lane | None, sighting: Sighting | None) -> "Glances":
        glances = self
        if lane and _aside_m(lane, pose) < _BY_THE_LANE_M and _apart_rad(lane.pose, pose) < _IN_VIEW_RAD:
            glances = replace(glances, along_from=pose)
        if sighting and _is_measurable(sighting, pose) and abs(pose.bearing_to(sighting.position_m)) < _IN_VIEW_RAD:
            glances = replace(glances, at_guess_from=pose)
        return glances

    def at_guess_rad(self, pose: Pose, sighting: Sighting) -> float | None:
        """On the way round an obstacle, it can leave the view before depth has reached it."""
        is_due = _is_measurable(sighting, pose) and _has_left(self.at_guess_from, pose)
        return pose.bearing_to(sighting.position_m) if is_due else None

    def along_rad(self, lane: Lane, space: FreeSpace, searched: Mask) -> float | None:
        """The first door round a corner is passed in two steps. And from the side, a ramp can look like a wall."""
        pose, last = space.pose, self.along_from
        if last is None or _apart_rad(lane.pose, last) > _ANOTHER_LANE_RAD:
            is_due = _aside_m(lane, pose) < _BY_THE_LANE_M
        else:
            is_open = searched[space.index(pose.to_local(lane.pose.to_world([0.0, _AHEAD_M])))[:2]]
            is_due = _aside_m(lane, pose) < _ON_THE_PAVEMENT_M and _has_left(last, pose) and not is_open
        return wrap_angle(pose.yaw_rad - lane.pose.yaw_rad) if is_due else None


def _is_measurable(sighting: Sighting, pose: Pose) -> bool:
    return sighting.guessed and pose.distance_to(sighting.position_m) < _MEASURABLE_M


def _has_left(spot: Pose | None, pose: Pose) -> bool:
    return spot is None or pose.distance_to(spot.position_m) > _SAME_SPOT_M


def _aside_m(lane: Lane, pose: Pose) -> float:
    return pose.distance_to(lane.pose.position_m)


def _apart_rad(first: Pose, second: Pose) -> float:
    return abs(wrap_angle(first.yaw_rad - second.yaw_rad))
