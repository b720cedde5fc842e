"""When a search is given up."""

from preact_nav_core.geometry import Pose
from preact_nav_core.settings.navigation import HarnessSettings

_LONGEST_DECISION_S = 30.0  # any longer was a pause


class SearchLimit:
    """For one thing. The way to its rough position is no search, and nor is the way to a likely sighting."""

    def __init__(self, settings: HarnessSettings) -> None:
        self._settings = settings
        self._centre: Pose | None = None
        self._last: tuple[Pose, float] | None = None
        self._searched_m = self._searched_s = 0.0

    def reached(self, pose: Pose, stamp_s: float, *, has_begun: bool, has_lead: bool) -> str:
        """Call it for each decision. The limit that the search has reached, in words, or ""."""
        last, self._last = self._last, (pose, stamp_s)
        if has_begun:
            self._centre = self._centre or pose
        if self._centre is None or last is None or has_lead:
            return ""
        self._searched_m += last[0].distance_to(pose.position_m)
        self._searched_s += min(stamp_s - last[1], _LONGEST_DECISION_S)

        limits = self._settings
        if self._searched_m >= limits.search_m:
            return f"in {limits.search_m:g} m of driving (harness.search_m)"
        if self._searched_s >= limits.search_s:
            return f"in {limits.search_s:g} s (harness.search_s)"
        if self._centre.distance_to(pose.position_m) >= limits.search_radius_m:
            return f"within {limits.search_radius_m:g} m (harness.search_radius_m)"
        return ""
