"""A seed becomes a task of one family, on rough and cluttered ground."""

from dataclasses import replace

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.settings.sim import Family, SimSettings
from preact_nav_core.worlds.sim.animals import house_animals
from preact_nav_core.worlds.sim.clutter import add_clutter
from preact_nav_core.worlds.sim.people import populate
from preact_nav_core.worlds.sim.relief import rough_terrain
from preact_nav_core.worlds.sim.rough_position import ROUTE_M, rough_position_task
from preact_nav_core.worlds.sim.stock import DEVELOPMENT, HELD_OUT
from preact_nav_core.worlds.sim.task import Scenario
from preact_nav_core.worlds.sim.words_alone import LONGEST_ROUTE_M, words_alone_task

# Apart, so that they change nothing else in a seed.
_RELIEF_STREAM, _CLUTTER_STREAM, _ANIMAL_STREAM, _CROWD_STREAM = 11, 12, 13, 14


def scenario_for(seed: int, sim: SimSettings) -> Scenario:
    scenario = make_scenario(seed, sim.family, held_out=sim.held_out, rough=sim.rough, clutter=sim.clutter)
    rng, people = np.random.default_rng([seed, _CROWD_STREAM]), list(scenario.people)
    for _ in range(sim.crowd - 1):
        people += populate(scenario.town.streets, scenario.ground, scenario.reference_m, rng)
    return replace(scenario, people=people)


def make_scenario(
    seed: int, family: Family = "position", *, held_out: bool = False, rough: bool = True, clutter: bool = True
) -> Scenario:
    """Streets, people, goal and start do not depend on `rough` and `clutter`."""
    if seed < 0:
        raise PreactError(f"The seed {seed} is negative. Give a whole number from 0 up.")
    stock = HELD_OUT if held_out else DEVELOPMENT
    if family == "position":
        scenario, longest_m = rough_position_task(seed, stock), ROUTE_M[1]
    else:
        scenario, longest_m = words_alone_task(seed, family, stock), LONGEST_ROUTE_M

    town, ground, terrain, route_m = scenario.town, scenario.ground, scenario.terrain, scenario.reference_m
    if rough:
        terrain = rough_terrain(town.streets, ground.solids, route_m, np.random.default_rng([seed, _RELIEF_STREAM]))
    scenario = replace(scenario, terrain=terrain)
    if not clutter:
        return scenario
    scenario = add_clutter(scenario, longest_m, np.random.default_rng([seed, _CLUTTER_STREAM]))
    rng = np.random.default_rng([seed, _ANIMAL_STREAM])
    return replace(scenario, animals=tuple(house_animals(scenario.town, scenario.ground, scenario.reference_m, rng)))
