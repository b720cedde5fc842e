"""The simulator as a world for the loop. Its clock never reads the real one, so runs repeat exactly."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from preact_nav_core.control.clocks import Now
from preact_nav_core.control.driver import Command
from preact_nav_core.control.follower import PERIOD_S, Follower
from preact_nav_core.geometry import Action, Floats
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.episode import EpisodeOver, ending_after
from preact_nav_core.observation import EARLIER_S, Frame, Ranges, RangeShot
from preact_nav_core.perception.parallax import COLUMNS
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.guard_stops import GuardStops
from preact_nav_core.worlds.sim.simulator import Simulator

_TICKS_PER_MEASUREMENT = 4  # 5 Hz, the least that a robot's sensors may have
_MOMENTS_KEPT = 8
_PATIENCE_S = 3.0  # spent waiting for the way to clear, before deciding again
_LONGEST_MOVE_S = 120.0
_NEARLY_DONE_M = 0.15
_COLLISIONS = {
    "kerb": "went off a kerb",
    "person": "hit a person",
    "animal": "hit an animal",
    "obstacle": "hit an obstacle",
}


class SimWorld:
    """Every action goes through the robot's own `Follower`. Make, use and close a world in one thread."""

    def __init__(self, settings: Settings, seed: int, frame_period_s: float | None = None) -> None:
        self.simulator = Simulator(settings, seed)
        self._settings, self._frame_period_s = self.simulator.settings, frame_period_s
        # `shadow` protects a real robot. Here there is none, and nobody else to drive.
        self._follower = Follower(self._settings.changed({"shadow": False}), self._now)
        self.guard_stops = GuardStops(self.simulator)
        self._between: list[Frame] = []
        self._last_frame_s = 0.0
        self._past: deque[Simulator] = deque(maxlen=_MOMENTS_KEPT)  # only the one that is wanted is drawn
        self._driven_m = 0.0  # of the coming or current action, which begins where its frame was taken

    @property
    def reference_m(self) -> Floats:
        return self.simulator.scenario.reference_m

    @property
    def path_m(self) -> Floats:
        return self.simulator.path_m

    def on_free_space(self, space: FreeSpace) -> None:
        """What the loop's perception measured."""
        if self._settings.guard.range_source == "camera":
            self._follower.driver.see(space)

    def observe(self) -> Sequence[Frame]:
        """The time spent thinking about these frames passes here, so it counts whether or not an action follows."""
        frames, self._between = [*self._between, replace(self.simulator.frame(), earlier=self._earlier())], []
        self._last_frame_s = self.simulator.time_s
        self._driven_m = 0.0
        for tick in range(round(self._settings.sim.think_s / PERIOD_S)):
            self._tick(measure=tick % _TICKS_PER_MEASUREMENT == 0)
        return frames

    def execute(self, action: Action) -> None:
        follower = self._follower
        follower.follow(action.world_path_m, action.end_pose.yaw_rad, self.simulator.time_s)
        waited_s, until_s = 0.0, self.simulator.time_s + action.wait_s
        step_m = min(self._settings.sim.step_m, action.renew_after_m)
        for tick in range(round(_LONGEST_MOVE_S / PERIOD_S)):
            self._tick(measure=tick % _TICKS_PER_MEASUREMENT == 0)
            if follower.status.state == "waiting":
                waited_s += PERIOD_S
            far_enough = self._driven_m >= step_m and follower.driver.remaining_m > _NEARLY_DONE_M
            is_done = not follower.has_path and self.simulator.time_s >= until_s
            if far_enough or is_done or waited_s >= _PATIENCE_S:
                break
        self._driven_m = 0.0

    def held_by(self) -> str:
        return self._follower.held_by

    def guard_hazards(self) -> FreeSpace:
        return self._follower.driver.hazards(self.simulator.time_s)

    def stop(self) -> None:
        self._follower.stop()

    def close(self) -> None:
        self.simulator.close()

    def _now(self) -> Now:
        return Now(*[self.simulator.time_s] * 3)

    def _tick(self, *, measure: bool) -> None:
        simulator, follower = self.simulator, self._follower
        follower.odometry(simulator.odometry, simulator.time_s)
        follower.watchdogs.heard("camera", simulator.time_s)  # its pictures are drawn only when the loop wants one
        if measure:
            self._past.append(simulator.fork())
            self._measure()
        command = follower.step() or Command()
        self.guard_stops.note(follower.status)
        if follower.status.state == "aborted" and (fault := follower.status.fault):
            ending = ending_after(fault.cause, fault.reason)
            raise EpisodeOver(ending.outcome, ending.reason)

        self._keep_frame()
        simulator.step(command.linear_mps, command.angular_radps, PERIOD_S)
        if not follower.driver.is_backing_out:
            self._driven_m += command.linear_mps * PERIOD_S
        self._end_on_collision()

    def _measure(self) -> None:
        simulator, source = self.simulator, self._settings.guard.range_source
        if source != "camera":
            sensors: dict[str, Callable[[], Ranges]] = {
                "depth": simulator.depth,
                "scan": simulator.scan,
                "cloud": simulator.cloud,
            }
            ranges = sensors[source]()
            self._follower.watchdogs.heard(source, simulator.time_s)
            self._follower.see(ranges, simulator.odometry, simulator.time_s)
        elif self._follower.driver.wants_picture(simulator.odometry, simulator.time_s):
            self._follower.driver.see_picture(simulator.picture(COLUMNS))

    def _earlier(self) -> RangeShot | None:
        wanted_s = self.simulator.time_s - EARLIER_S
        past = min(self._past, key=lambda each: abs(each.time_s - wanted_s), default=None)
        ranges = past and past.ranges()
        return RangeShot(past.time_s, past.odometry, ranges) if past and ranges else None

    def _keep_frame(self) -> None:
        if self._frame_period_s and self.simulator.time_s - self._last_frame_s > self._frame_period_s - PERIOD_S / 2:
            self._between.append(self.simulator.frame())
            self._last_frame_s += self._frame_period_s

    def _end_on_collision(self) -> None:
        caused = [collision for collision in self.simulator.collisions if collision.by_robot]
        if caused and self._settings.sim.end_on_collision:
            raise EpisodeOver("collided", f"The robot {_COLLISIONS[caused[0].what]}.")
