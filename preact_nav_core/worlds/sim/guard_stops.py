"""How often the guard stopped the robot, and how often it was truly for a person or an animal."""

from preact_nav_core.control.follower import HAZARDS, Status
from preact_nav_core.geometry import Pose, ranges_of
from preact_nav_core.worlds.sim import people
from preact_nav_core.worlds.sim.simulator import Simulator

_DRIVEN_ON_M = 0.25  # a robot that has crept less than this is still at the same stop
_BEYOND_THE_MARGIN_M = 0.4  # the guard stops short of its margin, and a foot reaches past the body
_COULD_BE_SOMEONE = ("obstacle", "moving_obstacle", "no_return")


class GuardStops:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self.count = self.for_people = 0
        self._stopped_at: Pose | None = None
        self._is_for_someone = False

    def note(self, status: Status) -> None:
        """After each step of the follower."""
        if not (status.fault and status.fault.cause in HAZARDS):
            return
        pose = self._simulator.pose
        if self._stopped_at is None or pose.distance_to(self._stopped_at.position_m) > _DRIVEN_ON_M:
            self._stopped_at, self._is_for_someone = pose, False
            self.count += 1
        if not self._is_for_someone and status.fault.cause in _COULD_BE_SOMEONE and self._is_someone_ahead():
            self._is_for_someone = True
            self.for_people += 1

    def _is_someone_ahead(self) -> bool:
        simulator, settings = self._simulator, self._simulator.settings
        near_m = settings.robot.outline.radius_m + settings.guard.moving_margin_m + _BEYOND_THE_MARGIN_M
        local_m = simulator.pose.to_local(simulator.figures_m)
        return bool(((local_m[:, 1] > 0) & (ranges_of(local_m) < near_m + people.RADIUS_M)).any())
