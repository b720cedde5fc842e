"""Keeps the robot off roads and crossings until somebody lets it go. It can judge neither traffic nor signals."""

import math

import numpy as np

from preact_nav_core.geometry import Action, Pose
from preact_nav_core.mapping.roadway import Roadway
from preact_nav_core.perception.roads import Surface

_SHORT_OF_IT_M = 0.3
_WORTH_DRIVING_M = 0.3
_LEFT_BEHIND_M = 3.0  # from where it was let go: more than it waits short of the edge
_ON_THE_PAVEMENT = 0.9


class RoadEdge:
    def __init__(self, roadway: Roadway, radius_m: float) -> None:
        self._roadway, self._radius_m = roadway, radius_m
        self._let_go_at: Pose | None = None

    def let_go(self, pose: Pose) -> None:
        """That holds until the robot is on a pavement again."""
        self._let_go_at = pose

    def update(self, pose: Pose) -> None:
        has_left = self._let_go_at and self._let_go_at.distance_to(pose.position_m) > _LEFT_BEHIND_M
        if has_left and self._roadway.share_underfoot(pose, Surface.PAVEMENT) > _ON_THE_PAVEMENT:
            self._let_go_at = None

    def must_wait(self, action: Action) -> bool:
        return self._room_m(action) < _WORTH_DRIVING_M

    def cut(self, action: Action) -> Action:
        if self.must_wait(action):
            return Action.turn(0.0, action.pose, action.stamp_s)
        return action.cut(self._room_m(action))

    def _room_m(self, action: Action) -> float:
        if self._let_go_at or not action.length_m:
            return math.inf
        # The robot's front is ahead of its centre, so the path is looked along a little past its end.
        keep_off_m = self._radius_m + _SHORT_OF_IT_M
        edge_m = self._roadway.edge_m(np.vstack([action.world_path_m, action.end_pose.to_world([0.0, keep_off_m])]))
        return math.inf if edge_m is None else edge_m - keep_off_m
