"""How far a range can be trusted."""

from dataclasses import replace
from typing import NamedTuple

from preact_nav_core.geometry import Camera
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m
from preact_nav_core.perception.level_ground import mask_range_m
from preact_nav_core.perception.measurement import Detection, RangeSource

# Standard deviations.
_WHERE_ON_IT_M = 0.5  # two views seldom pick the same point of a thing
_STEREO_PER_M2 = 0.01  # 2% at 2 m, as stereo cameras for robots are sold, growing with the square of the range
_HORIZON_RAD = 0.02  # the body pitches by about a degree
_GUESS_SHARE = 1 / 3

# By trial on development towns: a guess is a place to drive towards, so a nearer one is corrected sooner.
_FARTHEST_GUESS_M, _FARTHEST_GUESS_WITHOUT_DEPTH_M = 28.0, 11.2
_IN_THE_ROAD_M, _ROAD_SHARE = 1.0, 0.15
_NEAREST_M = 0.1  # callers divide by the range


class Range(NamedTuple):
    range_m: float
    variance_m2: float
    source: RangeSource


def ranged(range_m: float, camera: Camera, *, has_depth: bool, measured: bool) -> Range:
    """`range_m` is from a frame's scene, and `measured` says whether its depth image gave it."""
    range_m = max(range_m, _NEAREST_M)
    if measured:
        return Range(range_m, _WHERE_ON_IT_M**2 + (_STEREO_PER_M2 * range_m**2) ** 2, "depth")
    if not has_depth and range_m < mask_range_m(camera):
        error_m = _HORIZON_RAD * range_m**2 / camera.mount.height_m
        return Range(range_m, _WHERE_ON_IT_M**2 + error_m**2, "ground")
    range_m = min(range_m, _FARTHEST_GUESS_M if has_depth else _FARTHEST_GUESS_WITHOUT_DEPTH_M)
    return Range(range_m, (_GUESS_SHARE * range_m) ** 2, "guess")


def off_the_road(detection: Detection, space: FreeSpace, camera: Camera) -> Detection:
    """No building stands in the road. Without depth, one that seems to has been put at the foot of a parked car."""
    if not (detection.is_wide and detection.range_source == "ground"):
        return detection
    cells = space.at(detection.local_m + cell_centres_m(2 * round(_IN_THE_ROAD_M / CELL_M) + 1))
    if (cells == Cell.DROP).mean() < _ROAD_SHARE:
        return detection
    range_m, variance_m2, source = ranged(_FARTHEST_GUESS_M, camera, has_depth=False, measured=False)
    height_m = camera.mount.height_m + (detection.height_m - camera.mount.height_m) * range_m / detection.range_m
    return replace(detection, range_m=range_m, range_variance_m2=variance_m2, range_source=source, height_m=height_m)
