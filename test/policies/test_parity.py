"""Upstream's recorded outputs, from 8-bit frames through `load_policy` and `propose`."""

import numpy as np
import parity_fill as fill
import pytest
import torch
from builders import ORIGIN, frame, observation
from policy_builders import read_tensors, recorded, save_lightning, words
from scipy.special import expit
from torch_devices import DEVICES
from transformers import AutoTokenizer

from preact_nav_core.devices import placement, pretrained
from preact_nav_core.geometry import Pose
from preact_nav_core.observation import Goal
from preact_nav_core.policies.networks.clip_text import token_ids

pytestmark = pytest.mark.parity


@pytest.fixture(params=DEVICES)
def device(request, monkeypatch):
    """In float32 throughout, as the outputs were recorded."""

    def exact(settings):
        return placement(settings.changed({"device": request.param}))._replace(dtype=torch.float32)

    monkeypatch.setattr("preact_nav_core.policies.frozen.placement", exact)
    return request.param


def with_full_size(name):
    return pytest.mark.parametrize("name", [f"{name}_small", pytest.param(name, marks=pytest.mark.slow)])


def propose(policy, images, goal, poses=None):
    """The proposal, and the outputs of the network behind it."""
    poses = poses or [ORIGIN] * len(images)
    frames = [frame(100 + index * policy.frame_period_s, poses[index], rgb) for index, rgb in enumerate(images)]
    outputs = []
    with policy.network.register_forward_hook(lambda _network, _inputs, given: outputs.extend(given)):
        proposal = policy.propose(observation(frames[-1], between=frames[:-1]), goal)
    return proposal, [each.cpu().numpy() for each in outputs]


def matcher(record):
    return lambda actual, expected: np.testing.assert_allclose(actual, expected, **record["tolerance"])


def right_forward(rows):
    return [(-left, forward) for forward, left, *_ in rows]


@with_full_size("urbannav")
def test_urbannav(stand_ins, device, name):
    record = recorded(name)
    seed, matches, policy = record["seed"], matcher(record), stand_ins.policy(name, step_m=1.0)
    (case,) = record["cases"].values()
    proposal, (_, logit) = propose(policy, fill.frames(seed, 8), Goal(words(fill.token_ids(seed))))
    matches(proposal.action.waypoints_m, case["outputs"]["waypoints"])
    matches(logit, case["outputs"]["arrival_logit"])
    matches(proposal.stop_score, expit(case["outputs"]["arrival_logit"]))


@with_full_size("citywalker")
def test_citywalker(stand_ins, device, name, tmp_path):
    record, step_m, here = recorded(name), 0.5, Pose(3.0, -2.0, 2.5)
    seed, matches = record["seed"], matcher(record)
    poses = [Pose(*here.to_world(step_m * place), here.yaw_rad) for place in fill.history(seed, 5)]
    goal = Goal(position_m=tuple(here.to_world(step_m * fill.goal(seed))))
    tensors = read_tensors(stand_ins.values(name)["policy.checkpoint"])
    for label, case in record["cases"].items():
        record["config"]["model"]["obs_encoder"] |= {"crop": case["crop"], "resize": case["resize"]}
        save_lightning(tensors, record["config"], path := tmp_path / f"{label}.ckpt")
        policies = [stand_ins.policy(name, checkpoint=str(path), step_m=step_m)]
        path.unlink()
        if label == "finetune":
            policies.append(stand_ins.policy(name, square_crop=True, step_m=step_m))
        for policy in policies:
            proposal, (steps, logit) = propose(policy, fill.frames(seed, 5), goal, poses)
            matches(steps, case["outputs"]["waypoints"])
            matches(logit, case["outputs"]["arrival_logit"])
            path_m = step_m * np.vstack([[0, 0], case["outputs"]["waypoints"]])
            times_s = np.linspace(0, 5, 9)[1:]
            matches(proposal.action.waypoints_m.T, [np.interp(times_s, range(6), axis) for axis in path_m.T])


def test_nomad(stand_ins, device, monkeypatch):
    record = recorded("nomad")
    seed, matches, policy = record["seed"], matcher(record), stand_ins.policy("nomad", step_m=1.0, explore=True)
    names, draws = ["initial", *(f"step{step}" for step in range(9, 0, -1))], []
    for module in ("preact_nav_core.policies.nomad", "diffusers.schedulers.scheduling_ddpm"):
        monkeypatch.setattr(f"{module}.randn_tensor", lambda *_, **__: draws.pop(0).to(device))
    for case in record["cases"].values():
        goal = Goal("anywhere") if case["goal_mask"] else Goal(image=fill.image(seed, "goal", 480, 640))
        expected = case["outputs"]
        for sample in range(2):
            draws += [torch.from_numpy(fill.noise(seed, name, (2, 8, 2))[[sample]]) for name in names]
            policy.reset()
            proposal, (increments, distance) = propose(policy, fill.frames(seed, 4, 480, 640), goal)
            assert not draws
            matches(increments, expected["normalised_deltas"][sample])
            matches(distance, expected["distance"])
            matches(proposal.action.waypoints_m, right_forward(expected["waypoints"][sample]))
            assert proposal.stop_score == (None if case["goal_mask"] else pytest.approx(expit(3 - distance[0])))


def test_omnivla_edge(stand_ins, device):
    record = recorded("omnivla_edge")
    seed, matches, policy = record["seed"], matcher(record), stand_ins.policy("omnivla_edge")
    text, position_m = words(fill.token_ids(seed)), tuple(ORIGIN.to_world(0.1 * fill.goal(seed)))
    image = fill.image(seed, "goal")
    goals = {
        4: Goal(position_m=position_m),
        5: Goal(position_m=position_m, image=image),
        6: Goal(image=image),
        7: Goal(text),
        8: Goal(text, position_m),
    }
    # Our goals have no heading, and the recorded one does.
    with policy.network.local_goal.register_forward_pre_hook(
        lambda _, given: torch.cat([given[0][:2], given[0].new_tensor([0.8, 0.6])])
    ):
        for case in record["cases"].values():
            policy.reset()
            proposal, (actions, distance) = propose(policy, fill.frames(seed, 6), goals[case["modality_id"]])
            matches(actions, case["outputs"]["actions"])
            matches(distance, case["outputs"]["distance"])
            matches(proposal.action.waypoints_m / 0.1, right_forward(case["outputs"]["actions"]))
            assert proposal.stop_score is None


def test_clip_tokens():
    # OWL-ViT has CLIP's tokenizer and vocabulary. Only its choice of "!" for padding differs.
    tokenizer = pretrained(AutoTokenizer, "google/owlvit-base-patch32", pad_token="<|endoftext|>")
    for case in recorded("clip_tokens")["cases"]:
        assert token_ids(tokenizer, case["text"]) == case["ids"]
    assert token_ids(tokenizer, "Joe\u2019s bar") == token_ids(tokenizer, "Joe's bar")
