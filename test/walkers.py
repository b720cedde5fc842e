"""A simulated town with one walker, whose line is given from where the robot starts."""

import numpy as np

from preact_nav_core.geometry import Pose
from preact_nav_core.mapping.movers import Movers
from preact_nav_core.observation import Observation, Percept
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.people import Person
from preact_nav_core.worlds.sim.world import SimWorld

COAT = (200, 0, 200)  # like nothing in a town
EMPTY_TOWN = Settings().changed(
    {"sim.people": False, "sim.clutter": False, "sim.rough": False, "sim.width": 320, "perception.finds_roads": False}
)
SEED = 9


def world_with_walker(from_m, velocity_mps, settings=EMPTY_TOWN):
    """The robot faces along its route, and both arguments are local."""
    world = SimWorld(settings, SEED)
    simulator, speed_mps = world.simulator, float(np.linalg.norm(velocity_mps))
    x_m, y_m = simulator.scenario.reference_m[-1] - simulator.pose.position_m
    simulator.pose = pose = Pose(simulator.pose.x_m, simulator.pose.y_m, float(np.arctan2(y_m, x_m)))
    direction = np.asarray(velocity_mps) @ pose.axes / speed_mps
    simulator.people.append(Person(pose.to_world(from_m), direction, 30.0, 0.0, speed_mps, 0.0, (COAT,) * 4))
    return world


def second_frame(world):
    """The first has no moment before it."""
    world.observe()
    world.observe()
    return world.observe()[-1]


def observed(world):
    frame, movers = second_frame(world), Movers(EMPTY_TOWN)
    movers.update(frame)
    return Observation((frame,), Percept(Perceiver(EMPTY_TOWN).measure(frame).free_space, (), movers.tracks))


def coat_pixels(rgb):
    red, green, blue = np.moveaxis(rgb.astype(int), -1, 0)
    return (red > green + 60) & (blue > green + 60)
