"""The four checkpoint policies as the loop and the robot meet them."""

import numpy as np
import pytest
import torch
from builders import frame, observation
from policy_builders import GOALS, PICTURE
from transformers import Dinov2Model

from preact_nav_core.control.driver import Driver
from preact_nav_core.devices import Placement, pretrained
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.harness.briefing import check_goal
from preact_nav_core.observation import Goal
from preact_nav_core.policies import load_policy
from preact_nav_core.policies.networks import pixels
from preact_nav_core.policies.networks.dinov2 import Dinov2
from preact_nav_core.settings import Settings

CPU = Placement(torch.device("cpu"), torch.float32)


@pytest.mark.parametrize("name", GOALS)
def test_a_left_turn_gives_a_positive_yaw_rate(stand_ins, name):
    settings, pose = Settings().changed(stand_ins.turning_left(name)), Pose(4.0, -7.0, 2.0)
    action = load_policy(settings).propose(observation(frame(0.0, pose)), GOALS[name]).action
    open_ground, driver = FreeSpace.unknown(4.0, pose, 0.0), Driver(settings)
    open_ground.cells[:] = Cell.FREE
    driver.see(open_ground)
    driver.follow(action.world_path_m, action.end_pose.yaw_rad)
    command = driver.command(pose, 0.0)
    assert command.angular_radps > 0
    assert command.linear_mps > 0


def test_only_the_step_length_scales_the_waypoints(stand_ins):
    def waypoints_m(changes):
        policy = load_policy(Settings().changed(stand_ins.values("nomad") | changes))
        return policy.propose(observation(), GOALS["nomad"]).action.waypoints_m

    usual_m = waypoints_m({})
    assert np.array_equal(waypoints_m({"follower.max_speed_mps": 0.1}), usual_m)
    assert np.allclose(waypoints_m({"policy.step_m": 0.5}), 2 * usual_m)


def test_nomad_samples_afresh_for_each_decision_and_repeats_for_each_goal(stand_ins):
    policy, twin = stand_ins.policy("nomad"), stand_ins.policy("nomad", own_stop=False)
    assert twin.network is policy.network
    first, second, twins = (each.propose(observation(), GOALS["nomad"]) for each in (policy, policy, twin))
    policy.reset()
    again = policy.propose(observation(), GOALS["nomad"])
    assert not np.allclose(first.action.waypoints_m, second.action.waypoints_m)
    assert np.array_equal(first.action.waypoints_m, again.action.waypoints_m)
    assert np.array_equal(first.action.waypoints_m, twins.action.waypoints_m)
    assert (first.stop_score is None, twins.stop_score is None) == (False, True)


def test_goals_that_a_network_cannot_read_are_refused(stand_ins):
    with pytest.raises(PreactError, match="does not take a goal's text"):
        check_goal(Goal("the bakery"), stand_ins.policy("nomad"), "grounded")
    with pytest.raises(PreactError, match="text together with a goal image"):
        stand_ins.policy("omnivla_edge").propose(observation(), Goal("w5", image=PICTURE))


def test_each_decision_encodes_only_its_new_frame(stand_ins):
    policy, passes = stand_ins.policy("nomad"), []
    with policy.network.obs_encoder.register_forward_hook(lambda *_: passes.append(1)):
        for step in range(6):
            policy.propose(observation(frame(step * 0.25)), GOALS["nomad"])
    assert len(passes) == 6


def test_a_distant_goal_is_brought_within_the_training_range(stand_ins):
    policy, places = stand_ins.policy("citywalker_small"), []
    with policy.network.register_forward_pre_hook(lambda _, given: places.append(given[1])):
        policy.propose(observation(frame(0.0, Pose(yaw_rad=np.pi))), Goal(position_m=(-400.0, 300.0)))
    assert places[0][-1].tolist() == pytest.approx([30, 40])
    assert not places[0][:-1].signbit().any()


def test_another_camera_is_trimmed_not_stretched():
    rgb = np.zeros((960, 1280, 3), np.uint8)
    rgb[380:580, 540:740] = 255
    rows, columns = np.nonzero(pixels.fitted(rgb, pixels.WALKING_VIDEO)[..., 0] > 127)
    assert (np.ptp(rows) + 1, np.ptp(columns) + 1) == (100, 100)


def test_the_hubs_dinov2_gives_transformers_feature_where_no_resampling_is_needed():
    image = pixels.thumbnail(PICTURE, 518, CPU.device)
    with torch.inference_mode():
        expected = pretrained(Dinov2Model, "facebook/dinov2-small")(image).pooler_output[0]
        assert torch.allclose(Dinov2.named("", 384, CPU)(image), expected, atol=1e-4)
    with pytest.raises(PreactError, match="Use facebook/dinov2-large"):
        Dinov2.named("facebook/dinov2-small", 1024, CPU)
