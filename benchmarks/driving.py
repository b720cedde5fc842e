"""How well the driver tracks and guards in the simulator. No models run, and nothing is timed.

python benchmarks/driving.py [FIRST_SEED LAST_SEED_PLUS_ONE [KEY=VALUE ...]]
"""

import sys
from collections import Counter
from contextlib import closing, suppress

import numpy as np

from preact_nav_core.geometry import Action, Floats, resample
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.episode import EpisodeOver
from preact_nav_core.harness.loop import Parts
from preact_nav_core.observation import Frame
from preact_nav_core.perception.measurement import Measurement
from preact_nav_core.policies.straight import Straight
from preact_nav_core.settings import Settings, load_settings
from preact_nav_core.worlds.sim.episode import run_episode
from preact_nav_core.worlds.sim.world import SimWorld


class Blind:
    """`straight` looks at nothing, so only the guard keeps it safe."""

    def reset(self) -> None:
        pass

    def measure(self, frame: Frame, search: object = None) -> Measurement:
        return Measurement(FreeSpace.unknown(1.0, frame.pose, frame.stamp_s))


def straying_m(driven_m: Floats, path_m: Floats) -> float:
    return float(np.linalg.norm(driven_m[:, None] - resample(path_m, 0.01), axis=-1).min(axis=1).max())


def curves(settings: Settings, seed: int) -> list[float]:
    """The true distance from each of four curves, driven one after another wherever the town has room."""
    strayed_m = []
    with closing(SimWorld(settings.changed({"sim.step_m": 10, "sim.end_on_collision": False}), seed)) as world:
        simulator, along_m = world.simulator, np.linspace(0, 2.5, 26)
        # Radii of 0.8 m and 2 m, and an S bend.
        for headings_rad in (along_m / 0.8, along_m / 2, 0.8 * np.sin(2.5 * along_m), along_m / 0.8):
            for side in (1, -1):
                steps_m = 0.1 * np.column_stack([side * np.sin(headings_rad), np.cos(headings_rad)])
                action = Action.along(np.cumsum(steps_m, axis=0) - steps_m[0], simulator.odometry, simulator.time_s)
                path_m, first = simulator.pose.to_world(action.path_m), len(simulator.path_m) - 1
                if simulator.scenario.ground.clearance_m(path_m).min() > 0.5:
                    world.execute(action)
                    strayed_m.append(straying_m(simulator.path_m[first:], path_m))
                    break
    return strayed_m


def follow_reference(settings: Settings, seed: int) -> tuple[bool, int]:
    """Whether the reference route can be driven through the guard, and how many collisions there were."""
    with closing(SimWorld(settings, seed)) as world, suppress(EpisodeOver):
        simulator, route_m = world.simulator, resample(world.reference_m, 0.1)
        for _ in range(settings.sim.max_decisions):
            if simulator.pose.distance_to(route_m[-1]) < 0.5:
                return True, len(simulator.collisions)
            nearest = np.linalg.norm(route_m - simulator.pose.position_m, axis=1).argmin()
            ahead_m = simulator.pose.to_local(route_m[min(nearest + 2, len(route_m) - 1) :][:22])
            world.execute(Action.along(np.vstack([[0, 0], ahead_m]), simulator.odometry, simulator.time_s))
    return False, len(simulator.collisions)


def main() -> None:
    seeds = range(*map(int, sys.argv[1:3] or (100, 130)))
    settings = load_settings("cpu", ["harness.mode=off", *sys.argv[3:]])

    results = [run_episode(settings, Parts(Blind(), Straight(settings), None, None), seed) for seed in seeds]
    hits = Counter(collision.what for result in results for collision in result.simulator.collisions)
    outcomes = Counter(result.ending.outcome for result in results)
    print(f"straight in {len(seeds)} towns: collisions {dict(hits) or 0}, outcomes {dict(outcomes)}", flush=True)

    strayed_m = [each for seed in seeds for each in curves(settings, seed)]
    print(f"{len(strayed_m)} curves: strayed {np.median(strayed_m):.3f} m (median), {max(strayed_m):.3f} m (worst)")

    driven = {seed: follow_reference(settings, seed) for seed in seeds}
    failed = [seed for seed, (arrived, _) in driven.items() if not arrived]
    collisions = sum(count for _, count in driven.values())
    print(f"reference routes: {len(seeds) - len(failed)} of {len(seeds)} driven, {collisions} collisions", *failed)


if __name__ == "__main__":
    main()
