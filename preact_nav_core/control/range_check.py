"""Tells range data that cannot be believed from open ground."""

import math

import numpy as np

from preact_nav_core.observation import Ranges, Scan

_NEAR_M = 6.0  # nothing this near gets out of a lidar's range between two scans
_WIDE_RAD = math.radians(20)  # more than a post that leaves a lidar's field of view in one scan


class RangeCheck:
    """Some drivers send +inf for every failed reading, so a lidar that is covered or dazzled sees open ground."""

    def __init__(self) -> None:
        self._had_near_returns = False

    def problem(self, ranges: Ranges) -> str:
        """Why they cannot be used, or "" if they can."""
        if np.isnan(ranges.readings_m).all():
            return "It holds no valid reading."
        if not isinstance(ranges, Scan):
            return ""
        returns_m = ranges.ranges_m[np.isfinite(ranges.ranges_m)]
        if len(returns_m):
            beam_rad = np.ptp(ranges.angles_rad) / max(len(ranges.angles_rad) - 1, 1)
            self._had_near_returns = bool((returns_m < _NEAR_M).sum() * beam_rad >= _WIDE_RAD)
        elif self._had_near_returns:
            return "All its returns vanished at once, so it is covered or dazzled. Check its window."
        return ""
