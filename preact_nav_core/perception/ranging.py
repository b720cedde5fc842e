"""How far a range can be trusted."""

from typing import NamedTuple

from preact_nav_core.geometry import Camera
from preact_nav_core.perception.level_ground import mask_range_m
from preact_nav_core.perception.measurement import RangeSource

# Standard deviations.
_WHERE_ON_IT_M = 0.5  # two views seldom pick the same point of a thing
_STEREO_PER_M2 = 0.01  # 2% at 2 m, as stereo cameras for robots are sold, growing with the square of the range
_HORIZON_RAD = 0.02  # the body pitches by about a degree
_GUESS_SHARE = 1 / 3

# By trial on development towns: a guess is a place to drive towards, so a nearer one is corrected sooner.
_FARTHEST_GUESS_M, _FARTHEST_GUESS_WITHOUT_DEPTH_M = 28.0, 11.2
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
