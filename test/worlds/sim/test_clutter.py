import math
from contextlib import closing

import numpy as np
import pytest

from preact_nav_core.geometry import Pose, length_m, resample
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.scenario import make_scenario
from preact_nav_core.worlds.sim.simulator import Simulator
from preact_nav_core.worlds.sim.sketch import DARK, MATT, SHADOW, WET

EXACT = Settings().changed({"sim.width": 160, "sim.noise": 0})
SEED = 2  # its route has two animals, a wet patch, a black bollard and parcels


@pytest.mark.parametrize("seed", range(4))
def test_clutter_keeps_the_task_and_leaves_room(seed):
    full, plain = make_scenario(seed), make_scenario(seed, rough=False, clutter=False)
    assert (full.start, full.text, full.town.goal.stand_m) == (plain.start, plain.text, plain.town.goal.stand_m)
    assert length_m(full.reference_m) <= length_m(plain.reference_m) + 1.5
    assert not plain.animals
    assert not any(piece.paint in DARK for piece in plain.town.pieces)

    added = [piece for piece in full.town.pieces[len(plain.town.pieces) :] if piece.paint != SHADOW]
    assert added
    route_m = resample(full.reference_m, 0.05)
    for piece in added:
        outside_m = np.maximum(np.abs(route_m - piece.centre_m[:2]) - np.array(piece.extent_m) / 2, 0)
        gaps_m = np.linalg.norm(outside_m, axis=1)
        assert gaps_m[0] >= 1.5
        assert gaps_m.min() > 0.35
    round_start_m = [full.start.to_world([1.49 * math.sin(turn), 1.49 * math.cos(turn)]) for turn in range(44)]
    round_start_m = np.clip(round_start_m, 0.1, np.array(full.town.streets.size_m) - 0.1)
    paved = ~full.ground.on_road(round_start_m)
    assert full.terrain.height_m(round_start_m)[paved] == pytest.approx(0)


@pytest.fixture(scope="module")
def drawn():
    """Shared, because a town takes seconds to prepare for drawing."""
    with closing(Simulator(EXACT, SEED)) as simulator:
        simulator.people.clear()
        del simulator.animals[1:]
        yield simulator


@pytest.mark.parametrize(("paint", "shape"), [(WET, "disc"), (MATT, "column"), (MATT, "box")])
def test_dark_things_give_no_depth_and_only_solid_ones_are_hit(drawn, paint, shape):
    simulator = Simulator(EXACT.changed({"sim.people": False}), SEED)
    ground = simulator.scenario.ground
    piece = [each for each in simulator.scenario.town.pieces if (each.paint, each.shape) == (paint, shape)][-1]
    views = (Pose(*piece.centre_m[:2], turn * math.pi / 4) for turn in range(8))
    view = next(view for view in views if ground.is_clear(view.to_world([0, -1.5]), view.to_world([0, -0.9]), 0.35))
    simulator.pose = drawn.pose = Pose(*view.to_world([0, -1.5]), view.yaw_rad)
    depth = drawn.depth()
    column, row = np.rint(depth.camera.project([0, 1.5, piece.centre_m[2]])).astype(int)
    assert np.isnan(depth.metres[row, column])
    assert np.isfinite(depth.metres[-1, column])
    assert np.isnan(depth.metres).mean() < 0.1
    simulator.step(0.5, 0, 3)
    assert [each.what for each in simulator.collisions] == ([] if paint == WET else ["obstacle"])


def by_an_animal(away_m, simulator=None):
    """The robot faces the place where the first animal will stand."""
    simulator = simulator or Simulator(EXACT, SEED)
    simulator.people.clear()
    animal = simulator.animals[0]
    spot = Pose(*(animal.home_m + animal.walk_m * animal.direction), animal.yaw_rad + math.pi / 2)
    simulator.pose = Pose(*spot.to_world([0, -away_m]), spot.yaw_rad)
    return simulator, animal


def test_an_animal_comes_out_is_seen_and_goes_home(drawn):
    simulator, animal = by_an_animal(2.5, drawn)
    before_m = simulator.depth().metres
    simulator.step(0, 0, animal.walk_m / animal.speed_mps + 1)
    depth = simulator.depth()
    column, row = np.rint(depth.camera.project([0, 2.5, animal.height_m * 0.55])).astype(int)
    assert before_m[row, column] - depth.metres[row, column] > 0.3
    assert depth.metres[row, column] == pytest.approx(2.5, abs=0.1)
    simulator.step(0, 0, 25)
    assert animal.along_m == 0


@pytest.mark.parametrize("away_m", [0.0, 0.7, 1.2])
def test_an_animal_does_not_step_under_the_view(away_m):
    simulator, animal = by_an_animal(away_m)
    for _ in range(300):
        simulator.step(0, 0, 0.1)
        assert simulator.pose.distance_to(animal.position_m) > 1.3
    assert animal.stay_s <= 0


@pytest.mark.parametrize("speed_mps", [0.15, -0.15])
def test_driving_or_backing_into_an_animal_is_the_robots_fault(speed_mps):
    simulator, animal = by_an_animal(math.copysign(0.8, speed_mps))
    animal.along_m = animal.walk_m
    simulator.step(speed_mps, 0, 5)
    assert [(each.what, each.by_robot) for each in simulator.collisions] == [("animal", True)]
    assert abs(simulator.odometry.x_m) == pytest.approx(0.8 - 0.3 - animal.halves_m.min(), abs=0.02)
    simulator.step(-speed_mps, 0, 1)
    assert len(simulator.collisions) == 1
