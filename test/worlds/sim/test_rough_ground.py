import math
from contextlib import closing

import numpy as np
import pytest

from preact_nav_core.geometry import Pose, resample
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.body import Grip, Suspension, stand
from preact_nav_core.worlds.sim.scenario import make_scenario
from preact_nav_core.worlds.sim.simulator import Simulator

BARE = Settings().changed({"sim.width": 160, "sim.noise": 0, "sim.people": False, "sim.clutter": False})


def crossing(scenario):
    """Its pen stands on one kerb, with x across the road."""
    return scenario.town.streets.roads[0].crossings[0]


@pytest.mark.parametrize("seed", range(4))
def test_every_crossing_is_ramped_and_stands_above_the_road(seed):
    scenario = make_scenario(seed, clutter=False)
    for pen in (pen for road in scenario.town.streets.roads for pen in road.crossings):
        middle_m, *sides_m = (
            scenario.terrain.height_m([pen.point(x, y) for x in np.arange(0.05, 6.4, 0.1)]) for y in (0, -1.51, 1.51)
        )
        assert middle_m.min() == pytest.approx(-0.12)
        assert middle_m[[0, -1]] == pytest.approx(0, abs=0.005)
        assert 1 / 15 <= np.abs(np.diff(middle_m)).max() / 0.1 <= 1 / 12
        assert (middle_m - np.array(sides_m)).min() > 0.1


@pytest.mark.parametrize("seed", range(4))
def test_the_only_steps_are_at_the_roads_edge(seed):
    scenario = make_scenario(seed, clutter=False)
    rng, route_m = np.random.default_rng(seed), resample(scenario.reference_m, 0.005)
    here_m = (route_m + rng.uniform(-3, 3, route_m.shape)).clip(0.2, np.array(scenario.town.streets.size_m) - 0.2)
    there_m = here_m + 0.1 * np.array([Pose(yaw_rad=yaw).axes[1] for yaw in rng.uniform(0, 7, len(here_m))])
    rises_m = np.abs(scenario.terrain.height_m(here_m) - scenario.terrain.height_m(there_m))
    from_road, to_road = scenario.ground.on_road(here_m), scenario.ground.on_road(there_m)
    assert rises_m[~from_road & ~to_road].max() <= 0.1 / 12
    assert rises_m[from_road != to_road].min() > 0.09


def test_the_body_lies_on_a_ramp():
    scenario = make_scenario(1, clutter=False)
    pen = crossing(scenario)
    upper_m, lower_m = scenario.terrain.height_m([pen.point(0.5, 0), pen.point(1.0, 0)])
    slope_rad = math.atan((upper_m - lower_m) / 0.5)
    down, across = (
        stand(scenario.terrain, Pose(*pen.point(1, 0), pen.yaw_rad + turn), 0.3) for turn in (0, math.pi / 2)
    )
    assert slope_rad > 0.06
    assert down.height_m == pytest.approx(lower_m)
    assert down.tilt == pytest.approx((0, slope_rad))
    assert across.tilt == pytest.approx((slope_rad, 0))
    for stance in (down, across):
        on_body_m = stance.origin_m + np.array([[0.2, 0, 0], [0, 0.2, 0]]) @ stance.town_from_local.T
        assert on_body_m[:, 2] == pytest.approx(scenario.terrain.height_m(on_body_m[:, :2]))


def test_depth_shows_the_terrain_from_a_body_whose_tilt_it_does_not_tell():
    with closing(Simulator(BARE, 1)) as simulator:
        pen = crossing(simulator.scenario)
        simulator.pose = Pose(*pen.point(0.2, 0), pen.yaw_rad + 0.3)
        simulator.step(0.5, 0, 1.0)
        depth, stance = simulator.depth(), simulator.stance
    camera = depth.camera
    assert (depth.tilt, camera.mount) == (None, BARE.camera.mount)
    assert stance.tilt.pitch_rad > 0.03
    near = depth.metres < 3
    local_m = camera.mount.position_m + camera.rays(camera.pixels[near]) * depth.metres[near][:, None]
    town_m = stance.origin_m + local_m @ stance.town_from_local.T
    assert np.abs(town_m[:, 2] - simulator.scenario.terrain.height_m(town_m[:, :2])).max() < 0.005
    assert np.ptp(town_m[:, 2]) > 0.1


def test_a_crossing_can_be_driven_both_ways_but_not_left_sideways():
    simulator = Simulator(BARE, 1)
    pen = crossing(simulator.scenario)
    simulator.pose = Pose(*pen.point(-0.5, 0), pen.yaw_rad)
    simulator.step(0.5, 0, 14.8)
    simulator.step(-0.5, 0, 12.0)
    assert not simulator.collisions
    simulator.step(0, math.pi / 2, 1.0)
    simulator.step(-0.5, 0, 3.2)
    assert [(each.what, each.by_robot) for each in simulator.collisions] == [("kerb", True)]


def test_the_body_rears_bounces_dives_and_settles():
    suspension = Suspension()

    def pitches_deg(speeds_mps):
        return np.degrees([suspension.roll(speed * 0.05, 0.05) or suspension.bounce.pitch_rad for speed in speeds_mps])

    assert pitches_deg(np.arange(0, 0.2, 0.04))[-1] < -0.3
    assert 1.0 < np.abs(pitches_deg([0.5] * 400)[40:]).max() <= 1.2
    assert pitches_deg([0.0])[0] == pytest.approx(2.0, abs=0.3)
    assert pitches_deg([0.0] * 30)[-1] == pytest.approx(0, abs=0.001)


@pytest.mark.parametrize("step_m", [0.025, -0.025])
def test_wheels_slip_briefly_and_only_lose_way(step_m):
    grip = Grip(np.random.default_rng(0), 1.0)
    forward_m, turns_rad = np.array([grip.driven(step_m, 0.0) for _ in range(20_000)]).T
    shares = forward_m / step_m
    assert (shares.max(), shares.min()) == pytest.approx((1, 0.68), abs=0.02)
    assert 0.01 < (shares < 1).mean() < 0.03
    assert 0 < np.abs(turns_rad).max() <= math.radians(5) * 0.025
    assert Grip(np.random.default_rng(0), 0.0).driven(100.0, 0.1) == (100.0, 0.1)
