"""The guard with only a camera, in a simulated town, told by a scripted perception that all ground is free."""

import math
from contextlib import closing

import numpy as np
import pytest
from builders import action_to, frame

from preact_nav_core.control.guard import Guard
from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m
from preact_nav_core.harness.episode import EpisodeOver
from preact_nav_core.perception.parallax import Parallax, _with_tops
from preact_nav_core.perception.ranges import RangeView
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.landmarks import Kind
from preact_nav_core.worlds.sim.world import SimWorld

SETTINGS = Settings().changed({"sim.depth": False, "sim.people": False, "sim.step_m": 5, "sim.width": 256})


def drive(seed, start, **changes):
    """How far it gets of 2.6 m, or the reason why the trip is over."""
    with closing(SimWorld(SETTINGS.changed(changes), seed)) as world:
        world.simulator.pose = start(world.simulator.scenario)
        free = FreeSpace.unknown(5.0, Pose(), 0.0)
        free.cells[:] = Cell.FREE
        world.on_free_space(free)
        try:
            world.execute(action_to(0, 2.6))
        except EpisodeOver as over:
            return over.ending.reason
        return world.simulator.odometry.x_m


def facing_a_landmark(scenario):
    pen = next(place.pen for place in scenario.town.places if isinstance(place.use.what, Kind))
    return Pose(*pen.point(-3.0, 0.3), pen.yaw_rad)


def test_it_stops_for_a_thing_that_perception_missed_and_without_parallax_hits_it():
    assert drive(5, facing_a_landmark, **{"guard.parallax": False}) == "The robot hit an obstacle."
    assert 1 < drive(5, facing_a_landmark) < 2.4


def test_a_clear_pavement_is_driven():
    def along_the_route(scenario):
        first_m, second_m = scenario.reference_m[:2]
        assert math.dist(first_m, second_m) > 2.6
        return Pose(*first_m, math.atan2(*(second_m - first_m)[::-1]))

    assert drive(0, along_the_route) == pytest.approx(2.6, abs=0.2)


@pytest.mark.parametrize("pose", [Pose(0.15), Pose(5), Pose(0, 0, 2), Pose()], ids=["step", "jump", "turn", "still"])
@pytest.mark.parametrize("level", [0, 128])
def test_blank_pictures_show_nothing(pose, level):
    parallax, blank = Parallax(1.0), np.full_like(frame().rgb, level)
    for index, each in enumerate([Pose(), pose, pose]):
        assert not any(map(len, parallax.look(frame(0.5 * index, each, rgb=blank))))


@pytest.mark.parametrize(
    ("height_m", "beyond", "stays"), [(0.6, Cell.FREE, False), (0.6, 0, True), (0, Cell.FREE, True)]
)
def test_a_walker_under_the_view_goes_when_the_ground_behind_is_seen(height_m, beyond, stays):
    guard = Guard(SETTINGS)
    guard.add_obstacles(np.array([[0, 0.7, height_m]]), np.array([0, 0, 1.0]), Pose(), 0.0)
    space = FreeSpace.unknown(5.0, Pose(), 1.0)
    space.cells[cell_centres_m(space.size)[..., 1] > 1.2] = beyond
    guard.see(RangeView.of_cells(space))
    assert bool(len(guard.costmap.hazards(Pose(), 1.0).obstacles_m)) == stays


def test_an_older_picture_does_not_clear_a_walker():
    guard = Guard(SETTINGS)
    guard.add_obstacles(np.array([[0, 0.7, 0.6]]), np.array([0, 0, 1.0]), Pose(), 2.0)
    space = FreeSpace.unknown(5.0, Pose(), 1.0)
    space.cells[:] = Cell.FREE
    guard.see(RangeView.of_cells(space))
    assert len(guard.costmap.hazards(Pose(), 2.0).obstacles_m) == 1


def test_a_robot_that_stands_still_looks_now_and_then():
    parallax = Parallax(1.0)
    parallax.look(frame(0.0))
    assert (parallax.wants(Pose(), 0.1), parallax.wants(Pose(), 1.0)) == (False, True)


def test_only_what_is_tall_can_be_cleared_by_the_ground_behind_it():
    shoe_knee_and_planter_m = np.array([[0, 1, 0.15], [0.1, 1, 0.5], [1, 1, 0.3]])
    assert (_with_tops(shoe_knee_and_planter_m, 0.8)[:, 2] > 0).tolist() == [True, True, False]


@pytest.mark.parametrize(("aside_m", "stops"), [(-0.7, True), (-30, False)])
def test_it_stands_while_someone_walks_closely_past_it(aside_m, stops):
    with closing(SimWorld(SETTINGS.changed({"sim.people": True}), 0)) as world:
        simulator = world.simulator
        first_m, second_m = simulator.scenario.reference_m[:2]
        simulator.pose = Pose(*first_m, math.atan2(*(second_m - first_m)[::-1]))
        walker = simulator.people[0]
        walker.start_m, walker.direction = simulator.pose.to_world([aside_m, 5.3]), -simulator.pose.axes[1]
        walker.along_m, walker.length_m, walker.velocity_mps, walker.dawdle_s = 0.0, 20.0, 1.2, 0.0
        free = FreeSpace.unknown(5.0, Pose(), 0.0)
        free.cells[:] = Cell.FREE
        world.on_free_space(free)
        world.execute(action_to(0, 2.6))
        assert world.guard_stops.for_people == stops
        assert world._follower.driver._guard.costmap.walkers.are_around(simulator.time_s) == stops
