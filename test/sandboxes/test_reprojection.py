"""Previews of a simulated street, held against its true future."""

import math
from contextlib import closing

import numpy as np
import pytest
from builders import action_to
from walkers import EMPTY_TOWN, coat_pixels, observed, second_frame, world_with_walker

from preact_nav_core.benchmark.oracle_sandbox import OracleSandbox
from preact_nav_core.geometry import Action
from preact_nav_core.sandboxes.reprojection import Reprojection


def predicted_and_true(world, action_at):
    observation, oracle = observed(world), OracleSandbox(EMPTY_TOWN)
    oracle.watch(world.simulator)
    frame = observation.frame
    action = action_at(frame.pose, frame.stamp_s)
    return frame, Reprojection(EMPTY_TOWN).predict(observation, action), oracle.predict(observation, action)


@pytest.mark.parametrize(("from_m", "velocity_mps"), [((1.8, 3.5), (-0.6, 0.0)), ((0.9, 6.5), (0.0, -0.8))])
def test_a_walker_is_drawn_where_they_will_be(from_m, velocity_mps):
    with closing(world_with_walker(from_m, velocity_mps)) as world:
        frame, predicted, true = predicted_and_true(world, lambda *at: action_to(0.0, 1.5, *at))
    now, guessed, real = (np.argwhere(coat_pixels(rgb)) for rgb in (frame.rgb, predicted.frames[-1], true.frames[-1]))
    assert np.abs(real.mean(axis=0) - now.mean(axis=0)).max() > 30
    assert np.abs(real.mean(axis=0) - guessed.mean(axis=0)).max() < 15
    assert len(guessed) == pytest.approx(len(real), rel=0.5)
    assert not predicted.known[0][coat_pixels(frame.rgb)].all()  # what the walker hid
    assert np.linalg.norm(predicted.forecasts[0].path_m[12] - true.forecasts[0].path_m[12]) < 0.6


def test_each_frame_of_a_turn_on_the_spot_has_turned_farther():
    with closing(world_with_walker((0.0, -20.0), (0.0, -1.0))) as world:
        _, predicted, true = predicted_and_true(world, lambda *at: Action.turn(math.radians(60), *at))
    assert (np.diff([1.0, *(known.mean() for known in predicted.known)]) < -0.05).all()
    for guessed, real, known in zip(predicted.frames, true.frames, predicted.known, strict=True):
        assert np.abs(guessed.astype(int) - real)[known].mean() < 12


def test_the_oracle_leaves_the_simulator_as_it_was():
    readings = []
    for previews in (0, 1):
        with closing(world_with_walker((0.0, 5.0), (0.0, -1.0))) as world:
            if previews:
                predicted_and_true(world, lambda *at: action_to(0.0, 3.0, *at))
            else:
                second_frame(world)
            readings.append(world.observe()[-1])
    np.testing.assert_array_equal(readings[0].rgb, readings[1].rgb)
    np.testing.assert_array_equal(readings[0].depth.metres, readings[1].depth.metres)
