import math

import numpy as np
import pytest

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import length_m, resample
from preact_nav_core.worlds.sim.scenario import make_scenario
from preact_nav_core.worlds.sim.sketch import Pen, Solids
from preact_nav_core.worlds.sim.trades import Trade


@pytest.mark.parametrize("seed", range(24))
def test_every_task_is_fair(seed):
    scenario = make_scenario(seed)
    town, route_m = scenario.town, scenario.reference_m
    goal, other = town.goal, town.look_alike

    assert 10 <= length_m(route_m) <= 50
    assert scenario.start.distance_to(route_m[0]) == 0
    assert math.dist(route_m[-1], goal.pen.origin_m) <= 1.0
    points_m = resample(route_m, 0.1)
    assert not scenario.ground.on_road(points_m).any()
    assert min(scenario.ground.solids.distances_m(point_m).min() for point_m in points_m) > 0.35

    if isinstance(goal.use.what, Trade):
        assert goal.use.what.name in scenario.text
        assert [place for place in town.places if place.use.what == goal.use.what] == [goal]
        assert other.use.colour == goal.use.colour
    else:
        assert any(f"{goal.use.colour} {name}" in scenario.text for name in goal.use.what.names)
        assert [
            place for place in town.places if (place.use.what, place.use.colour) == (goal.use.what, goal.use.colour)
        ] == [goal]
        assert other.use.what == goal.use.what
    assert math.dist(other.stand_m, goal.stand_m) > 6

    if scenario.hint_m is None:
        assert abs(scenario.start.bearing_to(goal.pen.origin_m)) < math.radians(35)
    else:
        assert seed % 3
        assert 8 <= math.dist(scenario.hint_m, route_m[-1]) <= 11
        assert math.dist(scenario.hint_m, other.stand_m) == pytest.approx(math.dist(scenario.hint_m, route_m[-1]))


def test_the_demo_is_short_and_needs_only_words():
    scenario = make_scenario(0)
    assert scenario.hint_m is None
    assert 12 <= length_m(scenario.reference_m) <= 20


def test_a_seed_always_gives_the_same_town():
    first, again, other = map(make_scenario, (5, 5, 6))
    assert (first.town.pieces, first.start, first.text) == (again.town.pieces, again.start, again.text)
    assert first.town.pieces != other.town.pieces


def test_a_negative_seed_is_refused():
    with pytest.raises(PreactError, match="-1 is negative"):
        make_scenario(-1)


def test_footprints_are_what_is_drawn_low_down():
    pen = Pen()
    pen.at(3, 0, 1).box((0, 0, 0), (4, 1, 1), (0, 0, 0))
    pen.column((0, 2, 0), 1.0, 1.0, (0, 0, 0))
    pen.box((-2, 0, 2.1), (1, 1, 1), (0, 0, 0))
    solids = Solids.of(pen.pieces)
    assert solids.distances_m(np.zeros(2)) == pytest.approx([2.5, 1.5])
    assert solids.ranges_m(np.zeros(2), np.array([[1.0, 0], [0, 1], [-1, 0]])) == pytest.approx([2.5, 1.5, np.inf])
