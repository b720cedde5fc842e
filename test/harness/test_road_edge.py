"""Roads that only their looks give away: a street that is level all over, with scripted surfaces."""

from dataclasses import replace

import numpy as np
import pytest
from builders import ORIGIN
from street import Street

from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m, cell_ranges_m
from preact_nav_core.harness.episode import navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.mapping.roadway import Roadway
from preact_nav_core.observation import Goal
from preact_nav_core.perception.measurement import Measurement
from preact_nav_core.perception.roads import Roads, Surface
from preact_nav_core.policies.straight import Straight
from preact_nav_core.settings import Settings

CENTRES_M = cell_centres_m(121)
IN_VIEW = (cell_ranges_m(121) > 1.0) & (np.abs(CENTRES_M[..., 0]) < CENTRES_M[..., 1])


def measured(pose, surface_at):
    surfaces = (surface_at(pose.to_world(CENTRES_M)[..., 0]) * IN_VIEW).astype(np.uint8)
    level = FreeSpace(np.full_like(surfaces, Cell.FREE), pose, 0.0)
    space = replace(level, cells=np.where(surfaces == Surface.ROAD, Cell.DROP, level.cells).astype(np.uint8))
    return Measurement(space, roads=Roads(replace(level, cells=surfaces), level))


def across(surface, *spans_m):
    return lambda x_m: np.where(np.any([(x_m > a) & (x_m < b) for a, b in spans_m], axis=0), surface, Surface.PAVEMENT)


class Crossings(Street):
    resumes = 0

    def __init__(self, *spans_m):
        super().__init__()
        self._surface_at, self.waited_at_m = across(Surface.CROSSING, *spans_m), []

    def measure(self, view, search):
        return measured(view.pose, self._surface_at)

    def wait_out_pause(self):
        return False

    def wait_at_road(self):
        self.resumes += 1
        self.waited_at_m.append(self.trail[-1].x_m)

    def waits_on_the_way_m(self, radius_m):
        settings = Settings()
        parts = Parts(self, Straight(settings), None, None)
        harness = Harness(parts, settings.harness, Goal(position_m=(30, 0)), "driving", radius_at_roads_m=radius_m)
        assert navigate(self, harness, 40, self.decisions.append).outcome == "stopped"
        return self.waited_at_m


@pytest.mark.parametrize("radius_m", [0.3, 0.7])
def test_it_waits_once_before_each_crossing_with_its_front_on_the_pavement(radius_m):
    waits_m = Crossings((5, 11), (18.3, 24)).waits_on_the_way_m(radius_m)
    gaps_m = np.subtract([5, 18.3], waits_m) - radius_m
    assert ((gaps_m > 0.1) & (gaps_m < 0.8)).all()


def test_it_waits_neither_for_a_stain_nor_when_it_may_cross_by_itself():
    assert Crossings((5, 5.2)).waits_on_the_way_m(0.3) == []
    assert Crossings((5, 11)).waits_on_the_way_m(None) == []


def test_a_robot_that_starts_on_a_road_may_drive_on_it_but_must_be_let_go():
    roadway = Roadway()
    assert roadway.add(measured(ORIGIN, across(Surface.ROAD, (-9, 9)))).free_space.at([0, 2]) == Cell.FREE
    assert roadway.edge_m(np.array([[0, 0], [3, 0]])) == pytest.approx(1.0, abs=0.15)


def test_facing_the_road_from_the_kerb_does_not_open_it():
    roadway, road = Roadway(), across(Surface.ROAD, (0.4, 9))
    roadway.add(measured(Pose(0, 0, np.pi / 2), road))
    assert roadway.add(measured(Pose(), road)).free_space.at([0, 2]) == Cell.DROP
