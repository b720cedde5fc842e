"""When the robot turns on the spot to look. Its camera shows only a quarter of what is round it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from preact_nav_core.geometry import Floats, Mask, Pose, wrap_angle
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m
from preact_nav_core.mapping.places import Places
from preact_nav_core.observation import Sighting
from preact_nav_core.planning.guidance import Lane

_IN_VIEW_RAD = math.radians(30)
_SAME_SPOT_M = 3.0
_AHEAD_M = 6.0
_ANOTHER_LANE_RAD = math.radians(60)
_BY_THE_LANE_M, _ON_THE_PAVEMENT_M = 4.0, 1.7  # from its middle
_OVER_THE_ROAD_M = (8.8, 15.0)
_BEFORE_THE_WALL_M, _WALL_AHEAD_M = 0.45, np.linspace(0.0, 2.2, 12)
_SET_BACK_M, _A_FRONT_M = (1.0, 9.0), 3.0  # a front is longer than a skip
_BESIDE_IT_M, _GAP_M2 = 1.5, 2.0
_GOOD_VIEW_M = (2.0, 6.0)
_IN_DOUBT = (0.12, 0.5)  # probabilities
_WORTH_MEASURING = 0.4


@dataclass(frozen=True)
class Glances:
    """What the robot has looked at, so that each look is taken once."""

    along_from: Pose | None = None  # where it last faced along its lane
    across_from: Pose | None = None  # where it last faced the road's other side, or had no need to
    wall_from: Pose | None = None  # where it last faced the wall
    front_from: Pose | None = None  # where it last turned to a detached building
    faced: frozenset[int] = frozenset()  # places that it has had a good view of

    def noting(self, pose: Pose, lane: Lane | None, places: Places) -> "Glances":
        faced = {each.id for each in _near(places, pose) if abs(pose.bearing_to(each.position_m)) < _IN_VIEW_RAD}
        glances = replace(self, faced=self.faced | faced)
        if lane and _apart_rad(lane.pose, pose) < _IN_VIEW_RAD:
            glances = replace(glances, along_from=pose)
        if lane and (self.across_from is None or abs(_across_rad(lane, pose) or 0.0) < _IN_VIEW_RAD):
            glances = replace(glances, across_from=pose)
        if lane and lane.kerb_m and abs(pose.bearing_to(_wall_foot_m(lane).mean(axis=0))) < _IN_VIEW_RAD:
            glances = replace(glances, wall_from=pose)
        return glances

    def at_place_rad(self, pose: Pose, places: Places) -> float | None:
        """A thing at the edge of the view is judged badly, and a guess can leave the view before depth reaches it."""
        for place in _near(places, pose):
            least, most = (_WORTH_MEASURING, math.inf) if place.guessed else _IN_DOUBT
            if least < place.probability < most and place.id not in self.faced:
                return pose.bearing_to(place.position_m)
        return None

    def along_rad(self, lane: Lane, space: FreeSpace, searched: Mask) -> float | None:
        """The first door round a corner is passed in two steps. And after a crossing, the next one is out of view."""
        pose, last = space.pose, self.along_from
        if last is None or _apart_rad(lane.pose, last) > _ANOTHER_LANE_RAD:
            is_due = _aside_m(lane, pose) < _BY_THE_LANE_M
        else:
            ahead_m = pose.to_local(pose.position_m + _AHEAD_M * lane.pose.axes[1])
            is_on_a_pavement = _aside_m(lane, pose) < _ON_THE_PAVEMENT_M or _is_over_the_road(lane, pose)
            has_moved = pose.distance_to(last.position_m) > _SAME_SPOT_M
            is_due = is_on_a_pavement and has_moved and not searched[space.index(ahead_m)[:2]]
        return wrap_angle(pose.yaw_rad - lane.pose.yaw_rad) if is_due else None

    def across_rad(self, lane: Lane, pose: Pose) -> float | None:
        """Ahead of the robot, the other side of the road is far off, and is seen at a slant."""
        last = self.across_from
        return _across_rad(lane, pose) if last and lane.pose.to_local(last.position_m)[1] < -_AHEAD_M else None

    def at_wall_rad(self, lane: Lane, space: FreeSpace) -> float | None:
        """A door behind a kiosk shows only once the robot is abreast of it, and a count would pass it over."""
        pose = space.pose
        if not (lane.watches_wall and lane.kerb_m) or _aside_m(lane, pose) > _ON_THE_PAVEMENT_M:
            return None
        foot_m = _wall_foot_m(lane)
        is_hidden = np.mean(space.at(pose.to_local(foot_m)) == Cell.UNKNOWN) > 1 / 2
        has_moved = self.wall_from is None or pose.distance_to(self.wall_from.position_m) > _SAME_SPOT_M / 2
        return pose.bearing_to(foot_m.mean(axis=0)) if is_hidden and has_moved else None

    def at_front_rad(self, lane: Lane, space: FreeSpace) -> float | None:
        """A detached building shows the street its side first, and its front is out of view by the time it is near."""
        pose = space.pose
        if self.front_from and pose.distance_to(self.front_from.position_m) < _AHEAD_M:
            return None
        street = space.seen_from(replace(pose, yaw_rad=lane.pose.yaw_rad), _SET_BACK_M[1])
        right_m, along_m = np.moveaxis(cell_centres_m(street.size), -1, 0)
        for sign in (-1, 1) if lane.kerb_m is None else (-math.copysign(1, lane.kerb_m),):
            out_m = sign * right_m
            stands = (street.cells == Cell.BLOCKED) & (out_m > _SET_BACK_M[0]) & (along_m > 0) & (along_m < _AHEAD_M)
            if stands.any(axis=1).sum() * CELL_M < _A_FRONT_M:
                continue
            front_m = float(np.median(out_m[stands]))
            is_gap = (street.cells == Cell.FREE) & (out_m > front_m + _BESIDE_IT_M) & (along_m < 0)
            if is_gap.sum() * CELL_M**2 > _GAP_M2:
                return pose.bearing_to(street.pose.to_world([sign * front_m, 0.0]))
        return None


def _wall_foot_m(lane: Lane) -> Floats:
    assert lane.kerb_m
    right_m = math.copysign(_BEFORE_THE_WALL_M, lane.kerb_m) - lane.kerb_m
    return lane.pose.to_world([[right_m, along_m] for along_m in _WALL_AHEAD_M])


def _near(places: Places, pose: Pose) -> list[Sighting]:
    verdicts, (nearest_m, farthest_m) = places.verdicts, _GOOD_VIEW_M
    return [
        each
        for each in places.unjudged
        if verdicts[each.id] is not False and nearest_m < pose.distance_to(each.position_m) < farthest_m
    ]


def _is_over_the_road(lane: Lane, pose: Pose) -> bool:
    return lane.kerb_m is not None and _OVER_THE_ROAD_M[0] < lane.kerbward_m(pose) < _OVER_THE_ROAD_M[1]


def _across_rad(lane: Lane, pose: Pose) -> float | None:
    """None if nothing is sought there. On a way round, it is the stretch of the lane that is left out."""
    if _is_over_the_road(lane, pose):
        return pose.bearing_to(lane.pose.to_world([0.0, _AHEAD_M]))
    if lane.watches_far_side and lane.kerb_m and _aside_m(lane, pose) < _ON_THE_PAVEMENT_M:
        return pose.bearing_to(lane.pose.to_world([math.copysign(_OVER_THE_ROAD_M[0], lane.kerb_m), _AHEAD_M / 2]))
    return None


def _aside_m(lane: Lane, pose: Pose) -> float:
    return pose.distance_to(lane.pose.position_m)


def _apart_rad(first: Pose, second: Pose) -> float:
    return abs(wrap_angle(first.yaw_rad - second.yaw_rad))
