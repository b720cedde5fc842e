import json
import re

import builders
import numpy as np
import pytest
from bags import IMAGE, drive, image, write_mcap, write_rosbag2
from typer.testing import CliRunner

from preact_nav_core.cli import app
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.harness.loop import Parts
from preact_nav_core.observation import Goal
from preact_nav_core.policies.straight import Straight
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.replay.open_loop import OpenLoop
from preact_nav_core.worlds.replay.open_loop_errors import OpenLoopErrors

GATE = Goal("the gate")


@pytest.fixture
def replayed(tmp_path):
    def run(rows, goal=GATE, frame="", limit=None, period_s=None):
        settings, decisions, warnings = Settings(), [], []
        policy = Straight(settings)
        policy.frame_period_s = period_s
        loop = OpenLoop(Recording(write_mcap(tmp_path / "a.mcap", rows), settings), settings, goal, frame, limit)
        loop.run(Parts(builders.Blind(), policy, None, None), lambda *each: decisions.append(each), warnings.append)
        return [each[0] for each in decisions], [each[1] for each in decisions], warnings

    return run


def test_decisions_are_spaced_by_distance_and_history_by_time(replayed):
    decisions, *_ = replayed(drive(61, 1 / 32, place=lambda index: Pose(index / 40)), period_s=0.25)
    assert [each.context.observation.frame.pose.x_m for each in decisions] == [0, 0.5, 1, 1.5]
    assert [frame.stamp_s for frame in decisions[1].context.observation.between] == [100.125, 100.375]


def test_a_stop_is_recorded_and_replay_goes_on(replayed):
    rows = drive(place=lambda index: Pose(7, 0.5 * index, np.pi / 2))
    decisions, *_ = replayed(rows, Goal(position_m=(2.1, 0.3)), "base_link", limit=8)
    assert decisions[0].context.goal.position_m == pytest.approx((6.7, 2.1))
    assert [each.stopped for each in decisions] == [False] * 3 + [True] * 4 + [False]
    with pytest.raises(PreactError, match="no frame 'map'"):
        replayed(rows, Goal(position_m=(2, 0)), "map")


def test_a_damaged_frame_is_passed_over_and_a_jump_starts_a_new_episode(replayed):
    rows = drive(20, 0.5, place=lambda index: Pose(0.5 * (index % 15)))
    rows[3] = "/front/image_raw", IMAGE, 100, image(np.zeros((2, 2, 3), np.uint8), stamp_s=100, height=9)
    decisions, episodes, warnings = replayed(rows)
    assert episodes == ["replay-1"] * 14 + ["replay-2"] * 5
    assert (decisions[14].context.step, "Frame 0" in warnings[0]) == (0, True)


@pytest.mark.parametrize(("count", "far_m"), [(8, 6e6), (8, 100), (2, 6e6)])
def test_a_jump_is_one_step_of_the_route(count, far_m, tmp_path):
    rows = drive(count, place=lambda index: Pose(0.5 * index, far_m * (index >= count / 2)))
    bag, out = write_mcap(tmp_path / "a.mcap", rows), tmp_path / "run"
    options = ["--goal=a gate", "--set=policy.name=straight", "--set=harness.mode=off"]
    CliRunner().invoke(app, ["replay", str(bag), "--out", str(out), *options], catch_exceptions=False)
    route_m = [[0.5 * index, far_m * (index >= count / 2)] for index in range(count)]
    assert json.loads((out / "open_loop.json").read_text())["route_m"] == route_m
    drawn = re.search(r'"recorded_m":(.*?\]\])', (out / "report.html").read_text())[1]
    assert json.loads(drawn) == route_m[: count // 2]


def test_a_goal_may_be_as_far_as_utm_reaches_and_no_further(replayed):
    decisions, *_ = replayed(drive(2), Goal(position_m=(6.1e7, 1e7)))
    assert [each.stopped for each in decisions] == [False, False]
    with pytest.raises(PreactError, match=r"limit of 1e\+08 m"):
        Goal(position_m=(0, -1e300))


def test_a_frame_without_a_position_is_refused(tmp_path):
    with pytest.raises(PreactError, match="--frame map is the frame of a position"):
        CliRunner().invoke(app, ["replay", "bag", f"--out={tmp_path}", "--frame=map"], catch_exceptions=False)


def test_errors_are_the_means_and_maxima_over_waypoints():
    errors, route_m = OpenLoopErrors(), np.array([[0.0, 0.0], [3.0, 0.0]])
    for action in (
        builders.action_to(0, 2),
        builders.action_to(2, 0),
        builders.action_to(0, 4),
        builders.action_to(0, 0),
    ):
        errors.add(action, route_m)
    summary = errors.summary()
    expected = {"samples": 2, "aoe_deg": 45, "maoe_deg": 45, "ade_m": 1.125 * 2**0.5 / 2, "made_m": 2**0.5}
    assert {key: summary[key] for key in expected} == pytest.approx(expected)


def test_the_command_writes_a_run_folder_without_closed_loop_scores(tmp_path):
    bag, out = write_mcap(tmp_path / "a.mcap", drive()), tmp_path / "run"
    options = ["--position", "9", "0", "--max-decisions=2", "--set=policy.name=straight", "--set=harness.mode=off"]
    result = CliRunner().invoke(app, ["replay", str(bag), "--out", str(out), *options], catch_exceptions=False)
    assert str(out / "report.html") in result.stdout
    assert (out / "report.html").is_file()
    assert [json.loads(line)["step"] for line in (out / "decisions.jsonl").read_text().splitlines()] == [0, 1]
    assert not (out / "episodes.jsonl").read_text()
    kept = json.loads((out / "open_loop.json").read_text())
    assert (kept["route_m"][-1], kept["errors"]["policy"]["samples"]) == ([4.5, 0], 2)
    assert len(Recording(out / "run.mcap", Settings()).trajectory) == 2


@pytest.mark.parametrize("has_metadata", [True, False])
def test_a_run_is_not_written_into_its_recording(has_metadata, tmp_path):
    bag = write_rosbag2(tmp_path / "bag", drive())
    if not has_metadata:
        (bag / "metadata.yaml").unlink()
    before, given = sorted(bag.iterdir()), next(bag.glob("*.mcap")) if has_metadata else bag
    with pytest.raises(PreactError, match="would become part of"):
        CliRunner().invoke(app, ["replay", str(given), "--out", str(bag), "--goal=a gate"], catch_exceptions=False)
    assert sorted(bag.iterdir()) == before
