"""A stand-in for a world model that renders the simulator's true future. Its figures are upper bounds."""

import numpy as np

from preact_nav_core.benchmark.oracles import Oracle
from preact_nav_core.geometry import Action, Floats, Image, Pose
from preact_nav_core.harness.records import Rollout
from preact_nav_core.harness.seams import Progress
from preact_nav_core.observation import FORECAST_TIMES_S, Forecast, Observation
from preact_nav_core.sandboxes.trajectory import pose_after, preview_times_s
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim import people
from preact_nav_core.worlds.sim.animals import Animal
from preact_nav_core.worlds.sim.simulator import Simulator


class OracleSandbox(Oracle):
    """The robot makes the whole action with no guard, and people and animals answer to that as they would."""

    def __init__(self, settings: Settings) -> None:
        self._limits = settings.follower

    def watch(self, simulator: Simulator) -> None:
        self._simulator = simulator

    def predict(self, observation: Observation, action: Action, progress: Progress | None = None) -> Rollout:
        future = self._simulator.fork()
        town_from_odometry = future.pose.compose(future.odometry.inverse())
        frame_times_s = preview_times_s(action, self._limits)
        figures: list[people.Person | Animal] = [*future.people, *future.animals]
        frames: dict[float, Image] = {}
        places_m: dict[float, Floats] = {}
        for after_s in sorted({*frame_times_s, *FORECAST_TIMES_S.tolist()}):
            future.pose = town_from_odometry.compose(pose_after(action, after_s, self._limits))
            future.step(0.0, 0.0, observation.frame.stamp_s + after_s - future.time_s)
            places_m[after_s] = np.reshape([each.position_m for each in figures], (-1, 2))
            if after_s in frame_times_s:
                frames[after_s] = future.picture(future.camera.width).rgb
        paths_m = np.stack([places_m[each] for each in FORECAST_TIMES_S.tolist()], axis=1)
        return Rollout(
            tuple(frames[each] for each in frame_times_s), None, _forecasts(future, paths_m, town_from_odometry)
        )


def _forecasts(future: Simulator, paths_m: Floats, town_from_odometry: Pose) -> tuple[Forecast, ...]:
    radii_m = [people.RADIUS_M] * len(future.people) + [float(each.halves_m.max()) for each in future.animals]
    return tuple(map(Forecast, town_from_odometry.inverse().place(paths_m), radii_m))
