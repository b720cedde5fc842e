import math
import re
from pathlib import Path

import numpy as np
import pytest

import preact_nav_core
from preact_nav_core.geometry import length_m, resample
from preact_nav_core.harness.episode import has_visited
from preact_nav_core.language import read_instruction
from preact_nav_core.planning.abilities import as_followed
from preact_nav_core.worlds.sim.scenario import make_scenario
from preact_nav_core.worlds.sim.stock import DEVELOPMENT, HELD_OUT, House

FAMILIES = ("plain", "name", "relation", "ordinal", "negation", "route", "stops", "absent")


def twins_of(scenario):
    goal = scenario.town.goal
    return [place for place in scenario.town.places[1:] if place.use[:2] == goal.use[:2]]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(2))
def test_a_task_is_in_words_alone_that_can_be_followed_along_a_clear_route(family, seed):
    scenario = make_scenario(seed, family, rough=False)
    route_m = resample(scenario.reference_m, 0.1)
    assert (scenario.hint_m, scenario.is_absent) == (None, family == "absent")
    assert as_followed(read_instruction(scenario.text)).steps[-1].thing
    assert scenario.start.distance_to(route_m[0]) < 0.3
    assert math.dist(route_m[-1], scenario.town.goal.pen.origin_m) <= 1
    assert length_m(route_m) <= 80
    assert not scenario.ground.on_road(route_m).any()
    assert has_visited(route_m, scenario.stops_m)
    assert len(scenario.stops_m) == (family == "stops")
    assert bool(twins_of(scenario)) or family not in ("name", "relation", "ordinal", "route")


@pytest.mark.parametrize("seed", range(6))
def test_an_ordinal_counts_the_twins_on_the_way(seed):
    scenario = make_scenario(seed, "ordinal", rough=False, clutter=False)
    start, goal = scenario.start, scenario.town.goal
    nearer = [each for each in twins_of(scenario) if start.distance_to(each.stand_m) < start.distance_to(goal.stand_m)]
    assert read_instruction(scenario.text).steps[-1].thing.ordinal == len(nearer) + 1


@pytest.mark.parametrize("seed", range(6))
def test_a_name_or_a_number_is_the_goals_and_no_others(seed):
    scenario = make_scenario(seed, "name", rough=False, clutter=False)
    town = scenario.town
    assert len(set(town.numbers)) == len(town.numbers)
    if isinstance(town.goal.use.what, House):
        door = np.argmin([math.dist(each.origin_m, town.goal.pen.origin_m) for each in town.doors])
        assert re.findall(r"\d+", scenario.text) == [str(town.numbers[door])]
    else:
        assert [place for place in town.places if place.use.name and place.use.name in scenario.text] == [town.goal]


@pytest.mark.parametrize("seed", range(6))
def test_an_absent_thing_is_nowhere(seed):
    scenario = make_scenario(seed, "absent", rough=False, clutter=False)
    thing = read_instruction(scenario.text).steps[-1].thing
    thing = thing.relations[0].others[0] if thing.relations else thing
    for use in (place.use for place in scenario.town.places):
        names = [f"{use.colour} {name}" for name in use.what.names] if hasattr(use.what, "names") else [use.what.name]
        assert thing.name.lower() not in use.name.lower() if thing.name else thing.words not in map(str.lower, names)


def test_a_third_is_held_out_and_no_development_town_has_any_of_it():
    for part in ("kinds", "trades", "names"):
        held_out, known = set(getattr(HELD_OUT, part)), set(getattr(DEVELOPMENT, part))
        assert 2 * len(held_out) >= len(known)
        assert not held_out & known
    uses = [place.use for place in make_scenario(0, "plain", rough=False, clutter=False).town.places]
    assert {use.what for use in uses} <= {*DEVELOPMENT.kinds, *DEVELOPMENT.trades}
    goal = make_scenario(0, "plain", held_out=True, rough=False, clutter=False).town.goal
    assert goal.use.what in (*HELD_OUT.kinds, *HELD_OUT.trades)


def test_a_form_that_no_town_has_room_for_gives_way_to_another():
    assert make_scenario(2002, "relation", held_out=True, rough=False, clutter=False).text


def test_nothing_that_sees_or_plans_lists_the_towns_things():
    rooms = (Path(preact_nav_core.__file__).parent / room for room in ("perception", "mapping", "planning"))
    quoted = {
        words for room in rooms for path in room.glob("*.py") for words in re.findall(r'"([a-z ]+)"', path.read_text())
    }
    things = {name.lower() for kind in HELD_OUT.all_kinds for name in kind.names}
    things |= {trade.name for trade in (*HELD_OUT.trades, *HELD_OUT.other_trades)}
    assert not quoted & things
