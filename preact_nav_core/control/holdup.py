"""What the guard last stopped for, so that a goal that ends `blocked` can name it."""

from preact_nav_core.control.nav2.faults import BLOCKED
from preact_nav_core.control.watchdogs import Fault
from preact_nav_core.geometry import Pose
from preact_nav_core.settings import Settings

_NEAR_M = 1.0  # the robot backs away from a hazard by less than this


class Holdup:
    """The follower's status will not do: a robot that is held keeps turning to look for another way."""

    def __init__(self, settings: Settings) -> None:
        self._source = settings.guard.range_source
        self._last: tuple[Fault, Pose] | None = None

    def note(self, hazard: Fault, pose: Pose | None) -> None:
        if pose:
            self._last = hazard, pose

    def near(self, pose: Pose | None) -> str:
        """In words, or "" if nothing held the robot near there."""
        if self._last is None or pose is None:
            return ""
        hazard, where = self._last
        if where.distance_to(pose.position_m) > _NEAR_M:
            return ""
        if hazard.cause == BLOCKED.cause:
            return f"{hazard.reason} ({hazard.cause})"
        return f"The guard, which reads the {self._source}, held the robot. {hazard.reason} ({hazard.cause})"
