"""The real DINOv2 and SigLIP, in simulated towns."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from builders import action_to

from preact_nav_core.assembly import load_parts
from preact_nav_core.benchmark.controls import Abstains
from preact_nav_core.geometry import Action
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.harness.loop import Harness
from preact_nav_core.language import read_instruction
from preact_nav_core.observation import Observation, Percept
from preact_nav_core.perception.appearance import appearance_of
from preact_nav_core.perception.measurement import Search
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.sandboxes.reprojection import UNKNOWN_GREY, Reprojection
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.episode import run_episode
from preact_nav_core.worlds.sim.simulator import Simulator


@pytest.fixture(scope="module")
def two_views():
    """From the start of the demo's town, and from 1 m on."""
    simulator = Simulator(Settings().changed({"sim.people": False}), 0)
    before = simulator.frame()
    simulator.step(0.5, 0.0, 2.0)
    yield before, simulator.frame()
    simulator.close()


def measured(frame):
    return Percept(Perceiver(Settings()).measure(frame).free_space)


def test_the_default_parts_reach_the_demos_goal_and_know_where_it_is_on_a_second_trip():
    settings, decisions = Settings(), []
    parts = load_parts(settings, chat=Abstains())
    result = run_episode(settings, parts, 0, decisions.append)
    assert result.arrived
    assert decisions[-1].goal_picture.ndim == 3
    goal_m = parts.map.places.sightings[0].position_m

    first = decisions[0].context.observation.frame
    in_the_dark = replace(first, rgb=np.zeros_like(first.rgb), stamp_s=result.simulator.time_s)
    again = Harness(parts, settings.harness, result.goal, "driving", keep_map=True).decide(in_the_dark)
    remembered = again.context.observation.percept.sightings[0]
    assert (parts.map.places.is_remembered(remembered), remembered.unverified) == (True, True)
    assert math.dist(remembered.position_m, goal_m) < settings.perception.same_place_m


@pytest.mark.parametrize(("depth_range_m", "source"), [(4, "guess"), (20, "depth")])
def test_a_goal_past_the_depths_range_is_detected_as_a_guess(depth_range_m, source):
    with closing(Simulator(Settings().changed({"sim.depth_range_m": depth_range_m, "sim.people": False}), 0)) as town:
        frame, scenario = town.frame(), town.scenario
    measurement = Perceiver(Settings()).measure(
        frame, Search(appearance_of(read_instruction(scenario.text).steps[0].thing), None)
    )
    best = max(measurement.detections, key=lambda each: each.log_odds)
    goal_m = scenario.town.goal.pen.point(0, 0)
    assert best.range_source == source
    assert best.bearing_rad == pytest.approx(scenario.start.bearing_to(goal_m), abs=0.1)
    assert best.range_m == pytest.approx(scenario.start.distance_to(goal_m), abs=2 * best.range_variance_m2**0.5)


def test_ground_from_the_picture_agrees_with_ground_from_depth(two_views):
    frame = two_views[0]
    by_depth, by_eye = (
        measured(each).free_space.seen_from(frame.pose, 3.5).cells for each in (frame, replace(frame, depth=None))
    )
    assert (by_eye[by_depth == Cell.FREE] == Cell.FREE).mean() > 0.85
    assert (by_depth[by_eye == Cell.FREE] == Cell.FREE).mean() > 0.85


@pytest.mark.parametrize("with_depth", [True, False])
def test_a_preview_is_nearer_the_later_view_than_the_present_one_is(two_views, with_depth):
    before, after = two_views
    before = before if with_depth else replace(before, depth=None)
    rollout = Reprojection(Settings()).predict(Observation((before,), measured(before)), action_to(0, 1))
    errors = [
        np.abs(each.astype(int) - after.rgb)[rollout.known[-1]].mean() for each in (rollout.frames[-1], before.rgb)
    ]
    assert errors[0] < 0.8 * errors[1]


def test_a_preview_marks_what_the_camera_never_saw(two_views):
    frame = two_views[0]
    turn = Action.turn(np.radians(45), frame.pose, frame.stamp_s)
    rollout = Reprojection(Settings()).predict(Observation((frame,), measured(frame)), turn)
    assert rollout.known[-1][:, :200].mean() > 0.5
    assert not rollout.known[-1][:, -200:].any()
    assert (rollout.frames[-1][~rollout.known[-1]] == UNKNOWN_GREY).all()
