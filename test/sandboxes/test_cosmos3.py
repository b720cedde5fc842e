import json
import math
from email import message_from_bytes

import cv2
import numpy as np
import pytest
from builders import ORIGIN, action_to, frame, observation
from cosmos_builders import save_tiny_cosmos
from diffusers.pipelines.cosmos.pipeline_cosmos3_omni import _ACTION_RESOLUTION_BINS, Cosmos3OmniPipeline
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from loopback import answering
from torch_devices import DEVICES

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action, Mount
from preact_nav_core.sandboxes import load_sandbox
from preact_nav_core.sandboxes.cosmos3 import in_process
from preact_nav_core.sandboxes.cosmos3.caption import caption
from preact_nav_core.sandboxes.cosmos3.request import PROMPT, camera_steps, canvas
from preact_nav_core.settings import Settings, load_settings

LEVEL = Mount(height_m=1.5)
waypoints = arrays(float, (8, 2), elements=st.floats(-10, 10))
mounts = st.builds(Mount, *[st.floats(-0.6, 0.6)] * 6)


class Cancelled(Exception):  # noqa: N818
    pass


def cancel(_done):
    raise Cancelled


def composed(steps):
    """The 61 camera-to-world poses, with the first camera as the world."""
    poses = [np.eye(4)]
    for move, first, second in steps.reshape(-1, 3, 3):
        step = np.eye(4)
        step[:3] = np.column_stack([first, second, np.cross(first, second), move])
        poses.append(poses[-1] @ step)
    return np.array(poses)


@given(waypoints, st.floats(0.1, 20))
def test_the_steps_compose_back_into_the_waypoints(waypoints_m, scale):
    steps = camera_steps(Action(waypoints_m, ORIGIN, 0.0), LEVEL, scale)
    assert steps.shape == (60, 9)
    centres_m = composed(steps)[:, :3, 3] / scale
    assert np.allclose(centres_m[:, 1], 0, atol=1e-6)
    # A waypoint falls on every 7.5th pose. The two poses before an odd one lie on the line to it.
    for index, expected_m in enumerate(waypoints_m, start=1):
        pose, past = divmod(15 * index, 2)
        found_m = centres_m[pose] + past / 2 * (centres_m[pose] - centres_m[pose - 1])
        assert np.allclose(found_m[[0, 2]], expected_m, atol=1e-6)


@given(waypoints, mounts)
def test_any_mounted_camera_rides_on_the_robot(waypoints_m, mount):
    action, base_from_camera = Action(waypoints_m, ORIGIN, 0.0), mount.transform(optical=True)
    last = base_from_camera @ composed(camera_steps(action, mount, 1.0))[-1] @ np.linalg.inv(base_from_camera)
    end = action.end_pose
    assert np.allclose(last[:3, 3], [end.x_m, end.y_m, 0], atol=1e-6)
    assert np.allclose(last[:3, 0], [math.cos(end.yaw_rad), math.sin(end.yaw_rad), 0], atol=1e-6)


def test_a_right_turn_has_nvidias_sign():
    angle_rad = math.radians(30) / 7.5  # the heading reaches the first segment's over 7.5 steps
    first = camera_steps(action_to(1.0, math.sqrt(3)), LEVEL, 1.0)[0]
    assert first[3:] == pytest.approx([math.cos(angle_rad), 0, -math.sin(angle_rad), 0, 1, 0])
    assert first[0] > 0
    assert np.allclose(camera_steps(action_to(0.0, 0.0), LEVEL, 1.0), [0, 0, 0, 1, 0, 0, 0, 1, 0])


def test_a_heading_across_the_rear_takes_the_short_way():
    zigzag_m = np.column_stack([[0.1, 0.0] * 4, -np.arange(1.0, 9)])
    assert np.abs(camera_steps(Action(zigzag_m, ORIGIN, 0.0), LEVEL, 1.0)[8:, 5]).max() < 0.03


@pytest.mark.parametrize("tier", [256, 480])
def test_the_canvases_are_the_pipelines(tier):
    for height, width in _ACTION_RESOLUTION_BINS[str(tier)].values():
        assert canvas((width // 8, height // 8), tier) == (width, height)


@pytest.mark.parametrize("fps", [10, 16, 24, 30])
def test_the_caption_is_the_pipelines(fps):
    for tier in ("256", "480"):
        for height, width in _ACTION_RESOLUTION_BINS[tier].values():
            assert caption(PROMPT, (width, height), 61, fps) == Cosmos3OmniPipeline._build_action_json_prompt(
                PROMPT, view_point="ego_view", num_frames=61, fps=fps, height=height, width=width
            )


@pytest.fixture(scope="module", params=DEVICES)
def tiny(request, tmp_path_factory):
    values = save_tiny_cosmos(tmp_path_factory.mktemp("cosmos"))
    return load_sandbox(Settings().changed(values | {"device": request.param}))


def test_the_real_pipeline_repeats_itself_even_after_a_cancel_and_follows_the_action(tiny):
    reports = []
    first = tiny.predict(observation(), action_to(-1, 3), reports.append)
    assert [each.shape for each in first.frames] == [frame().rgb.shape] * 4
    assert reports == sorted(reports)
    assert set(reports) == {0, 0.25, 0.5, 0.75, 1}
    config = tiny._engine.pipeline.scheduler.config
    assert (config.flow_shift, config.use_karras_sigmas) == (10, False)

    passes = []
    with (
        tiny._engine.pipeline.transformer.register_forward_hook(lambda *_: passes.append(1)),
        pytest.raises(Cancelled),
    ):
        tiny.predict(observation(), action_to(-1, 3), lambda done: done and cancel(done))
    assert len(passes) == 1
    assert np.array_equal(tiny.predict(observation(), action_to(-1, 3)).frames, first.frames)
    assert not np.array_equal(tiny.predict(observation(), action_to(1, 3)).frames, first.frames)


def test_the_guardrail_is_never_dropped_silently(monkeypatch):
    monkeypatch.setattr(in_process, "is_cosmos_guardrail_available", lambda: False)
    with pytest.raises(PreactError, match="pip install cosmos_guardrail"):
        load_sandbox(load_settings("paper"))


class Omni:
    """vLLM-Omni's video jobs as its documentation gives them. Frame n of the video has n times 4 of red."""

    def __init__(self, folder, states, frames=61):
        writer = cv2.VideoWriter(str(folder / "video.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, (64, 48))
        for index in range(frames):
            writer.write(np.full((48, 64, 3), (0, 0, 4 * index), np.uint8))
        writer.release()
        self.video, self.states, self.calls = (folder / "video.mp4").read_bytes(), states, []

    def __call__(self, request, body):
        self.calls.append(f"{request.command} {request.path}")
        if request.command == "POST":
            form = message_from_bytes(f"Content-Type: {request.headers['Content-Type']}\n\n".encode() + body)
            self.form = {
                part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
                for part in form.get_payload()
            }
            return 200, {"id": "job", "status": "queued"}
        if request.path.endswith("/content"):
            return 200, self.video
        status, job = self.states.pop(0) if len(self.states) > 1 else self.states[0]
        return status, {"id": "job", **job}

    def predict(self, progress=None, deadline_s=60):
        with answering(self) as url:
            settings = load_settings("paper", [f"sandbox.url={url}/v1", f"sandbox.deadline_s={deadline_s}"])
            return load_sandbox(settings).predict(observation(), action_to(1, 3), progress)


RUNNING, DONE = (200, {"status": "in_progress", "progress": 40}), (200, {"status": "completed"})


def test_a_server_gets_the_papers_request_and_gives_its_frames(tmp_path):
    omni, reports = Omni(tmp_path, [RUNNING, DONE]), []
    rollout = omni.predict(reports.append)
    assert np.allclose(np.mean(rollout.frames, axis=(1, 2)), [[4 * n, 0, 0] for n in (10, 20, 40, 60)], atol=3.9)
    assert (sorted(set(reports)), omni.calls[0], omni.calls[-1]) == (
        [0, 0.4, 1],
        "POST /v1/videos",
        "DELETE /v1/videos/job",
    )
    numbers = {"num_frames": 61, "num_inference_steps": 30, "guidance_scale": 1, "flow_shift": 10, "seed": 0}
    assert {name: float(omni.form[name]) for name in numbers} == numbers
    assert omni.form["size"] == b"832x480"
    assert cv2.imdecode(np.frombuffer(omni.form["input_reference"], np.uint8), cv2.IMREAD_COLOR).shape == (480, 832, 3)
    extra = json.loads(omni.form["extra_params"])
    assert (extra["action_mode"], extra["domain_name"]) == ("forward_dynamics", "camera_pose")
    assert np.allclose(extra["action"], camera_steps(action_to(1, 3), frame().camera.mount, 10.0))
    assert (omni.form["prompt"].decode(), omni.form["fps"]) == (caption(PROMPT, (832, 480), 61, 30), b"30")


@pytest.mark.parametrize(
    ("state", "frames", "options", "error", "said"),
    [
        (RUNNING, 61, {"progress": lambda done: done and cancel(done)}, Cancelled, None),
        (RUNNING, 61, {"deadline_s": 2}, PreactError, "sandbox.deadline_s"),
        ((500, {"status": "failed", "error": {"message": "no memory"}}), 61, {}, PreactError, "no memory"),
        ((200, {"status": "failed", "error": {"message": "no memory"}}), 61, {}, PreactError, "no memory"),
        (DONE, 30, {}, PreactError, "30 readable frames"),
    ],
)
def test_a_job_that_ends_badly_is_removed_from_the_server(tmp_path, state, frames, options, error, said):
    omni = Omni(tmp_path, [state], frames)
    with pytest.raises(error, match=said):
        omni.predict(**options)
    assert omni.calls[-1] == "DELETE /v1/videos/job"
