"""How directly the robot goes to a place that it has seen, with the default models in simulated towns.

python benchmarks/second_trip.py FIRST_SEED LAST_SEED_PLUS_ONE [KEY=VALUE ...]

It drives to the seed's goal, returns to its start by position, and is sent again by the words alone. A town counts if
the first two trips arrive. Add harness.remember_s=0 for a robot that remembers nothing.
"""

import sys
from contextlib import closing
from types import SimpleNamespace

import numpy as np

from preact_nav_core.assembly import load_parts
from preact_nav_core.benchmark.metrics import Scores, score
from preact_nav_core.harness.episode import navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.observation import Goal
from preact_nav_core.settings import Settings, load_settings
from preact_nav_core.worlds.sim.world import SimWorld


def trips(settings: Settings, parts: Parts, seed: int) -> tuple[Scores, Scores] | None:
    with closing(SimWorld(settings, seed)) as world:

        def drive(goal: Goal, keep_map: bool) -> tuple[str, Scores]:
            harness = Harness(parts, settings.harness, goal, "driving", None, world.on_free_space, keep_map=keep_map)
            first = len(world.path_m) - 1
            ending = navigate(world, harness, settings.sim.max_decisions, lambda _: None)
            trip = SimpleNamespace(outcome=ending.outcome, reference_m=world.reference_m, path_m=world.path_m[first:])
            trip.stops_m, trip.is_absent = (), False
            return ending.outcome, score([trip])[0]

        goal = world.simulator.goal()
        _, first = drive(goal, keep_map=False)
        if not first.sr or drive(Goal(position_m=(0.0, 0.0)), keep_map=True)[0] != "stopped":
            print(f"{seed}: left out, as the {'way back' if first.sr else 'first trip'} failed", flush=True)
            return None
        outcome, second = drive(Goal(goal.text), keep_map=True)
        collisions = sum(each.by_robot for each in world.simulator.collisions)
        print(f"{seed}: SPL {first.spl:.0f}, then {second.spl:.0f} ({outcome}); {collisions} collisions", flush=True)
        return first, second


def main() -> None:
    settings = load_settings("cpu", sys.argv[3:])
    parts = load_parts(settings)
    scored = [each for seed in range(*map(int, sys.argv[1:3])) if (each := trips(settings, parts, seed))]
    first, second = (np.mean([pair[trip].spl for pair in scored]) for trip in (0, 1))
    arrivals = sum(pair[1].sr > 0 for pair in scored)
    print(f"{len(scored)} towns: SPL {first:.1f}, then {second:.1f}, with {arrivals} second arrivals.")


if __name__ == "__main__":
    main()
