"""From a point in a picture to a place, by depth or by the ground."""

import math

import numpy as np

from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.observation import Frame
from preact_nav_core.perception.scene import scene_of
from preact_nav_core.perception.shots import Shot, range_of
from preact_nav_core.perception.spots import SCENE_COLUMNS
from preact_nav_core.planning.lead import Advice
from preact_nav_core.reasoners.leader.question import Answer

_ON_THE_GROUND_M = 0.4
_FARTHEST_M = 12.0  # of a point on the way
_SURELY_ROAD_M = 5.0  # from farther, a crossing at the foot of a ramp looks like a drop


def advice_of(answer: Answer, frame: Frame, space: FreeSpace) -> Advice:
    pose, camera = frame.pose, frame.camera
    advice = Advice(answer.kind, pose, turn_rad=answer.turn_rad or 0.0)
    if answer.kind == "arrived":
        return advice._replace(place_m=(pose.x_m, pose.y_m), is_located=True)
    if answer.kind == "turn" and not answer.turn_rad:
        return advice._replace(fault="It gave no angle to turn by.")
    if answer.kind not in ("goal_here", "go_by"):
        return advice
    if answer.shares is None or not ((answer.shares >= 0) & (answer.shares <= 1)).all():
        return advice._replace(fault="It had no point inside the picture.")

    shot = Shot(frame.rgb, camera, frame.depth is not None, scene_of(frame, space, SCENE_COLUMNS))
    spot = shot.spot_at(answer.shares * [camera.width, camera.height])
    range_m, _, source = range_of(spot, camera, shot.has_depth)
    if answer.kind == "go_by":
        range_m = min(range_m, _FARTHEST_M)
    local_m = spot.position_m[:2] * range_m / max(math.hypot(*spot.position_m[:2]), 1e-6)
    x_m, y_m = pose.to_world(local_m).tolist()
    advice = advice._replace(place_m=(x_m, y_m), is_located=source != "guess")
    if answer.kind == "go_by" and spot.position_m[2] > _ON_THE_GROUND_M:
        return advice._replace(fault="Its point was not on the ground.")
    if answer.kind == "go_by" and range_m < _SURELY_ROAD_M and np.all(space.at(local_m) == Cell.DROP):
        return advice._replace(fault="Its point was on the road, or beyond a drop.")
    return advice
