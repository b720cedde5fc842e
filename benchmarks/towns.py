"""What the simulator's seeds hold, and whether each can be solved. Nothing is rendered.

python benchmarks/towns.py [FIRST_SEED LAST_SEED_PLUS_ONE]
"""

import sys

import numpy as np

from preact_nav_core.geometry import Floats, length_m, resample
from preact_nav_core.worlds.sim.clutter import ROOMY_M
from preact_nav_core.worlds.sim.ground import TrueRoutes
from preact_nav_core.worlds.sim.scenario import Scenario, make_scenario
from preact_nav_core.worlds.sim.sketch import MATT, WET

BESIDE_M = 2.0


def things_met(scenario: Scenario, points_m: Floats) -> dict[str, int]:
    """How many of each lie by the route, and whether it goes over a hump."""
    near = [each for each in scenario.town.pieces if np.hypot(*(points_m - each.centre_m[:2]).T).min() < BESIDE_M]
    low_boxes = [each for each in near if each.shape == "box" and each.is_solid and max(each.size_m) < 0.41]
    return {
        "parcels": len({each.centre_m[:2] for each in low_boxes if each.top_m > 0.14}),
        "black things": len({each.centre_m[:2] for each in near if each.paint == MATT}),
        "wet patches": sum(each.paint == WET for each in near),
        "animals": len(scenario.animals),
        "a hump": int(scenario.terrain.height_m(points_m).max() > 0.02),
    }


def main() -> None:
    rows, met = [], []
    for seed in range(*map(int, sys.argv[1:3] or (0, 200))):
        scenario = make_scenario(seed)
        route_m, ground = scenario.reference_m, scenario.ground
        points_m, legs_m = resample(route_m, 0.1), np.diff(resample(route_m, 3.0), axis=0)[:-1]
        turn_rad = np.ptp(np.unwrap(np.arctan2(legs_m[:, 1], legs_m[:, 0])))
        crosses = any(
            ((points_m > crossing[:2]) & (points_m < crossing[2:])).all(axis=1).any()
            for crossing in scenario.town.streets.crossings
        )
        room_m = min(ground.clearance_m(points_m).min(), *(ground.solids.distances_m(p).min() for p in points_m))
        roomy = TrueRoutes(ground, scenario.town.goal.stand_m, 100.0, ROOMY_M)
        detour_m = roomy.lengths_m[np.linalg.norm(roomy.points_m - route_m[0], axis=1).argmin()] - length_m(route_m)
        rows.append((length_m(route_m), room_m, detour_m < 3, scenario.hint_m is None, turn_rad > np.pi / 3, crosses))
        met.append(things_met(scenario, points_m))
    lengths_m, rooms_m, easy, words_only, turning, crossing = np.array(rows).T
    print(f"{len(rows)} seeds, routes of {lengths_m.min():.1f} to {lengths_m.max():.1f} m", end=", ")
    print(f"median {np.median(lengths_m):.1f} m, never nearer than {rooms_m.min():.2f} m to an obstacle or a kerb")
    print(f"{easy.sum():.0f} have a route at most 3 m longer with {ROOMY_M} m of room")
    print(f"words only {words_only.mean():.0%}, turn over 60 degrees {turning.mean():.0%}, cross {crossing.mean():.0%}")
    for name in met[0]:
        counts = np.array([each[name] for each in met])
        print(f"{name}: on {(counts > 0).mean():.0%} of routes, {counts.mean():.1f} a route")


if __name__ == "__main__":
    main()
