"""One goal's position and the fence round it, placed afresh for each decision."""

import math
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.geodesy import Anchor, InFrame, LatLon
from preact_nav_core.harness.seams import Located
from preact_nav_core.localisation.fence_watch import watch
from preact_nav_core.localisation.locator import Locator, Placed
from preact_nav_core.observation import Goal

if TYPE_CHECKING:
    from preact_nav_core.geometry.fence import Fence
    from preact_nav_core.localisation.geofence import Geofence

_FINDS_NORTH_WITHIN_M = 30.0  # the length of track that is kept


class Destination:
    def __init__(self, goal: Goal, anchor: Anchor | None, locator: Locator, geofence: "Geofence | None") -> None:
        """`goal` has a position if there is an anchor. Raises if the goal must be refused."""
        self._anchor, self._locator, self._geofence = anchor, locator, geofence
        self._settings, self._is_exact = locator.settings, goal.exact_position_m is not None
        self._northless_from: Pose | None = None
        self._error_m = 0.0
        self._fence, fault = watch(geofence, locator)
        if fault:
            raise PreactError(fault.reason)
        if anchor:
            placed = self._place(anchor, strictly=True)
            goal = replace(goal, position_m=_pair(placed))
            if self._fence:
                self._check_inside(anchor, placed, self._fence)
        if isinstance(anchor, InFrame) and anchor.frame == locator.tree.odometer.frame:
            self._anchor = None  # nothing moves it
        self.goal, self.position_m = goal, goal.position_m

    @property
    def record(self) -> dict[str, Any] | None:
        """The position as it was given."""
        if self._anchor is None:
            return None
        error = {"error_m": round(self._error_m, 2)} if isinstance(self._anchor, LatLon) else {}
        return asdict(self._anchor) | error

    def why_lost(self) -> str:
        """Why the robot must stand, or "". A rough position stays where it was last placed, and holds nothing."""
        problem = self._update()
        return problem if self._is_exact else ""

    def locate(self) -> Located:
        is_sure = not self.why_lost()
        self._fence = watch(self._geofence, self._locator)[0] or self._fence
        return Located(self.position_m, is_sure, self._fence)

    def _update(self) -> str:
        try:
            if self._anchor:
                self.position_m = _pair(self._place(self._anchor, strictly=False))
        except PreactError as error:
            return str(error)
        return ""

    def _place(self, anchor: Anchor, *, strictly: bool) -> Placed:
        """On the way, a poor fix will do to steer by. It never does at the goal."""
        locator, settings = self._locator, self._settings
        try:
            placed = locator.place(anchor)
            if isinstance(anchor, LatLon):
                allowed_m = settings.gps.max_error_m
                if not self._is_exact:
                    allowed_m = max(allowed_m, settings.perception.rough_position_m)
                if not strictly:
                    left_m = locator.pose.distance_to(placed.position_m) - settings.harness.goal_radius_m
                    allowed_m = max(allowed_m, left_m / 2)
                self._error_m = locator.georeference(allowed_m).error_m
                self._mind_north(placed)
        except PreactError as error:
            raise PreactError(f"The goal's position cannot be placed. {error}") from error
        return placed

    def _mind_north(self, placed: Placed) -> None:
        pose = self._locator.pose
        self._northless_from = None if math.isfinite(placed.heading_error_rad) else self._northless_from or pose
        if self._northless_from and self._northless_from.distance_to(pose.position_m) > _FINDS_NORTH_WITHIN_M:
            raise PreactError(
                f"After {_FINDS_NORTH_WITHIN_M:g} m the fixes still do not show where north is. "
                "Check them against the odometry, or give a heading: see gps.heading."
            )

    def _check_inside(self, anchor: Anchor, placed: Placed, fence: "Fence") -> None:
        """Only what is surely out of reach is refused. The fence binds the trip in any case."""
        assert self._geofence
        settings = self._settings
        reach_m = settings.harness.goal_radius_m if self._is_exact else settings.perception.rough_position_m
        doubt_m = 0.0
        if isinstance(anchor, LatLon) and not self._geofence.is_on_earth:  # else both err alike
            turned_m = min(placed.heading_error_rad, 2.0) * self._locator.pose.distance_to(placed.position_m)
            doubt_m = self._error_m + turned_m
        keep_off_m = fence.margin_m + fence.error_m
        depth_m = float(fence.depth_m(placed.position_m[None], keep_off_m + reach_m + doubt_m + 1)[0]) + doubt_m
        if depth_m <= (0 if self._is_exact else -reach_m):
            raise PreactError(f"The goal at {anchor} is outside the geofence, or in a keep-out zone. Give another.")
        if self._is_exact and depth_m + reach_m < keep_off_m:
            raise PreactError(
                f"The goal at {anchor} is {depth_m:.1f} m from the geofence, and the robot keeps {keep_off_m:.1f} m "
                "from that. Give one farther in."
            )


def _pair(placed: Placed) -> tuple[float, float]:
    return float(placed.position_m[0]), float(placed.position_m[1])
