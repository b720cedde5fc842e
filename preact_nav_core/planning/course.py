"""The street that the robot has been sent along: its direction, its pavement, and the junctions passed."""

import math
from dataclasses import replace
from itertools import compress, pairwise

from numpy.typing import ArrayLike

from preact_nav_core.geometry import Floats, Pose, wrap_angle
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.language.steps import Side
from preact_nav_core.planning.street import skew_rad, street_axis
from preact_nav_core.planning.verge import VIEW_M, Verge, first_run_m

_STEERING = 0.6  # share of a measured error that is corrected in one decision
_ON_THE_PAVEMENT_M = 3.0  # from its middle
_TRAIL_STEP_M = 3.0
_ALONG_RAD, _ASKEW_RAD = math.radians(60), math.radians(50)

_LEAST_SIDE_ROAD_M = 1.0
_CORNER_M = 2.0  # from a side street's kerb or wall to where one turns into it
_ONE_JUNCTION_M = 16.0  # a street's width, with its pavements
_SIDE_STREET_M = (-5.0, 15.0)  # its two rows of buildings, from where one turns into it
_ROUND_THE_CORNER_M = 2.5
_BEHIND_THE_WALL = 1.45  # in halves of the pavement's width, from its middle
_AT_A_CORNER_M = 4.0
_CORNERS_M = (0.0, 10.0)
_OVER_THE_ROAD_M = 3.0  # from the kerb: past a parked car


class Course:
    """`pose` is on the pavement's middle line, abreast of the robot, and faces along the street."""

    VIEW_M = VIEW_M

    def __init__(self, pose: Pose, *, is_aligned: bool = False) -> None:
        self.pose = pose
        self.junctions_m: list[Floats] = []  # in the order met, each where one would turn
        self.kerb_m: float | None = None  # to the right of the middle line
        self._is_aligned = is_aligned
        self._trail: list[Pose] = []  # of `pose`, on its first way out
        self._left_m: Floats | None = None  # the last junction that a step was about
        self._turned_by = 0  # 1 after a turn to the left, and -1 to the right

    def along_m(self, point_m: ArrayLike) -> float:
        return float(self.pose.to_local(point_m)[1])

    def right_m(self, point_m: ArrayLike) -> float:
        """From the middle line where that passed it, as a street may bend and a heading has its error."""
        offsets_m = [pose.to_local(point_m) for pose in (self.pose, *self._trail)]
        return float(min(offsets_m, key=lambda offset_m: abs(offset_m[1]))[0])

    def corners_m(self, *, near: bool, far: bool) -> list[Floats]:
        """Of the buildings before each junction, or after it, or both."""
        return [
            each_m + by_m * self.pose.axes[1] for each_m in self._known_m for by_m in compress(_CORNERS_M, (near, far))
        ]

    def borders(self, point_m: ArrayLike) -> bool:
        """Whether it is in this street, on either side of the road."""
        nearest_m, farthest_m = _SIDE_STREET_M
        right_m = self.right_m(point_m)
        if self.kerb_m is None:
            return abs(right_m) < farthest_m
        return nearest_m < right_m * math.copysign(1, self.kerb_m) < farthest_m

    def is_round_a_corner(self, point_m: ArrayLike) -> bool:
        """Whether it stands in a side street, behind the line of the buildings on the robot's own side."""
        if self.kerb_m is None or self.right_m(point_m) / self.kerb_m > -_BEHIND_THE_WALL:
            return False
        nearest_m, farthest_m = _SIDE_STREET_M
        past_m = (self.along_m(point_m) - self.along_m(each_m) for each_m in self._known_m)
        return any(nearest_m / 2 < each_m < farthest_m - _ROUND_THE_CORNER_M for each_m in past_m)

    def is_across(self, point_m: ArrayLike) -> bool | None:
        """Whether it lies beyond the road. None until a kerb has been seen."""
        if self.kerb_m is None:
            return None
        return (self.right_m(point_m) - self.kerb_m) * math.copysign(1, self.kerb_m) > _OVER_THE_ROAD_M

    def leads_to(self, point_m: ArrayLike) -> bool:
        """After a turn, whether it is in the street that was taken. The robot turned at that street's near side."""
        if not self._turned_by or self._left_m is None:
            return True
        nearest_m, farthest_m = _SIDE_STREET_M
        is_in_line = nearest_m < self._turned_by * self.right_m(point_m) < farthest_m
        return is_in_line and self.along_m(point_m) - self.along_m(self._left_m) > _ROUND_THE_CORNER_M

    def was_followed_to(self, point_m: ArrayLike) -> bool:
        """Whether the robot left out no stretch of its pavement before this point, but for a junction."""
        passed_m = [self.along_m(pose.position_m) for pose in self._trail]
        passed_m = [each_m for each_m in passed_m if each_m < self.along_m(point_m)]
        return all(
            after_m - before_m < _ONE_JUNCTION_M + _TRAIL_STEP_M
            for before_m, after_m in pairwise([*passed_m, self.along_m(point_m)])
        )

    def leave(self, junction_m: Floats) -> None:
        """Later steps count from the junction after this one."""
        self._left_m = junction_m
        self.junctions_m = [each_m for each_m in self.junctions_m if self._is_past(each_m, junction_m)]

    def turned(self, junction_m: Floats, side: Side) -> "Course":
        sign = 1 if side == "left" else -1
        x_m, y_m = junction_m.tolist()
        course = Course(Pose(x_m, y_m, wrap_angle(self.pose.yaw_rad + sign * math.pi / 2)), is_aligned=True)
        course._left_m, course._turned_by = junction_m, sign
        return course

    def reversed(self) -> "Course":
        return Course(replace(self.pose, yaw_rad=wrap_angle(self.pose.yaw_rad + math.pi)), is_aligned=self._is_aligned)

    def moved_to(self, robot: Pose) -> "Course":
        """On the pavement where the robot has come to be, in the same direction if that is the same street."""
        if abs(self.right_m(robot.position_m)) > _SIDE_STREET_M[1]:
            return Course(robot)
        return Course(replace(robot, yaw_rad=self.pose.yaw_rad), is_aligned=self._is_aligned)

    def update(self, known: FreeSpace) -> None:
        """`known` is the costmap round the robot."""
        robot = known.pose
        self._move(0.0, self.along_m(robot.position_m))
        self._align(known)
        if not self.borders(robot.position_m):
            return
        street = known.seen_from(replace(robot, yaw_rad=self.pose.yaw_rad), VIEW_M)
        sides = Verge(street, "left"), Verge(street, "right")
        is_on_own_pavement = abs(self._aside_m(robot)) < _ON_THE_PAVEMENT_M
        faces_along = abs(wrap_angle(robot.yaw_rad - self.pose.yaw_rad)) < _ALONG_RAD
        if is_on_own_pavement:
            # At a corner, and while it crosses the street, the robot is between other edges.
            is_at_a_corner = any(abs(self.along_m(each_m)) < _AT_A_CORNER_M for each_m in self.junctions_m)
            if self.kerb_m is None or (faces_along and not is_at_a_corner):
                self._centre(robot, *sides)
            if self._is_aligned and (not self._trail or self.along_m(self._trail[-1].position_m) < -_TRAIL_STEP_M):
                self._trail.append(self.pose)
        if faces_along:
            self._note_junction(*sides, 0.0 if is_on_own_pavement else self._aside_m(robot))

    @property
    def _known_m(self) -> list[Floats]:
        """The junctions that are still to count, and the one that was left."""
        return self.junctions_m if self._left_m is None else [self._left_m, *self.junctions_m]

    def _aside_m(self, robot: Pose) -> float:
        return float(self.pose.to_local(robot.position_m)[0])

    def _move(self, right_m: float, forward_m: float) -> None:
        self.pose = self.pose.moved([right_m, forward_m])

    def _align(self, known: FreeSpace) -> None:
        """A robot may start askew, even facing the wall. Later, side streets must not draw the course into them."""
        robot, yaw_rad = known.pose, self.pose.yaw_rad
        if self._is_aligned:
            yaw_rad += _STEERING * (skew_rad(known.seen_from(replace(robot, yaw_rad=yaw_rad), VIEW_M)) or 0.0)
        elif (axis := street_axis(known.seen_from(robot, VIEW_M), robot.position_m)) is not None:
            turn_rad = math.remainder(math.atan2(axis[1], axis[0]) - yaw_rad, math.pi)
            # What stands across the way can outweigh the little of the street that one view shows.
            yaw_rad += turn_rad if abs(turn_rad) < _ASKEW_RAD else math.remainder(turn_rad, math.pi / 2)
            self._is_aligned = True
        self.pose = replace(self.pose, yaw_rad=wrap_angle(yaw_rad))

    def _centre(self, robot: Pose, left: Verge, right: Verge) -> None:
        left_m, right_m = (side.kerb_m or side.wall_m for side in (left, right))
        if left_m and right_m:
            self._move(_STEERING * (self._aside_m(robot) + (right_m - left_m) / 2), 0.0)
        # At a junction the road may be on either side, so a kerb counts only with a wall opposite, or as the first.
        for sign, side, other in ((-1, left, right), (1, right, left)):
            if side.kerb_m and not other.kerb_m and (other.wall_m or self.kerb_m is None):
                self.kerb_m = self._aside_m(robot) + sign * side.kerb_m

    def _note_junction(self, left: Verge, right: Verge, aside_m: float) -> None:
        """Road on both sides of the way, or a wide gap in the buildings."""
        ahead_m = first_run_m(left.has_road & right.has_road, _LEAST_SIDE_ROAD_M)
        if ahead_m is not None:
            ahead_m -= _CORNER_M
        elif openings_m := [each_m for side in (left, right) if (each_m := side.opening_m()) is not None]:
            ahead_m = min(openings_m) + _CORNER_M
        else:
            return
        junction_m = self.pose.to_world([aside_m, ahead_m])
        if all(self._is_past(junction_m, each_m) for each_m in self._known_m):
            self.junctions_m.append(junction_m)

    def _is_past(self, junction_m: Floats, other_m: Floats) -> bool:
        return self.along_m(junction_m) - self.along_m(other_m) > _ONE_JUNCTION_M
