"""What users stored or wrote with the released commit still works."""

import json
import os
import shutil
import subprocess
import sys

import cv2
import pytest
from pydantic import TypeAdapter
from released import RELEASED, example
from small_models import small_models

from preact_nav_core.recordings.recording import Recording
from preact_nav_core.runs import DecisionRecord, EpisodeRecord, Run
from preact_nav_core.runs.records import RunInfo
from preact_nav_core.settings import Settings


def command(*arguments, cwd=None):
    program = [sys.executable, "-c", "from preact_nav_core.cli import main; main()", *map(str, arguments)]
    done = subprocess.run(program, capture_output=True, text=True, cwd=cwd, env=os.environ, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASED / "run", tmp_path / "runs/first")


def test_every_line_and_picture_of_a_run_folder_is_read(folder):
    run = Run(folder)
    decisions, episodes = list(run.decisions()), list(run.episodes())
    assert (run.info["format_version"], len(decisions), len(episodes)) == (1, 8, 2)
    TypeAdapter(RunInfo).validate_python(run.info, strict=True)
    TypeAdapter(list[DecisionRecord]).validate_python(decisions, strict=True)
    TypeAdapter(list[EpisodeRecord]).validate_python(episodes, strict=True)

    snapshots = [run.with_images(line) for line in (*decisions, *episodes)]
    pictures = [each.image(name) for each in snapshots for name in each.images]
    assert len(pictures) == len(list(folder.glob("images/*/*")))
    assert all(picture is not None for picture in pictures)
    assert len(Recording(folder / "run.mcap", Settings()).trajectory) == len(decisions)


def test_a_run_folder_gives_its_page_tables_and_video(folder, tmp_path):
    command("report", folder)
    page = (folder / "report.html").read_text()
    assert page.count('"headline":') == 8
    assert "random_vlm" in (folder / "results/scores.csv").read_text()

    command("report", folder, "--video", tmp_path / "run.mp4")
    assert cv2.VideoCapture(str(tmp_path / "run.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 8


def test_a_benchmark_resumes_by_its_own_command_and_loses_nothing(folder):
    pairs = ("sim.width=160", "sim.max_decisions=4", "bench.images=all", "reasoner.review_all=true")
    options = [f"--set={pair}" for pair in pairs]
    command("bench", "sim", "--seeds", "0:1", "--methods", "random_vlm", "--out", folder, *options)
    for name in ("decisions.jsonl", "episodes.jsonl", "run.json"):
        assert (folder / name).read_bytes() == (RELEASED / "run" / name).read_bytes()


def test_a_converted_bag_opens_whole():
    recording = Recording(RELEASED / "bag", Settings())
    frames = [recording.frame(index) for index in range(len(recording.trajectory))]
    assert [frame.rgb[2, -1, 1] for frame in frames] == pytest.approx(range(6), abs=1)
    assert [frame.pose.x_m for frame in frames[:3]] == pytest.approx([0, 1, 2])
    assert (frames[0].camera.mount.height_m, recording.warnings) == (pytest.approx(0.8), [])


def test_the_manuals_reader_of_runs(folder, tmp_path, monkeypatch, capsys):
    lines = [line | {"held": True} for line in Run(folder).decisions()]
    (folder / "decisions.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    monkeypatch.chdir(tmp_path)
    exec(example("run-folder"), {})
    assert capsys.readouterr().out.count("(90, 160, 3)") == 8


def test_the_manuals_simulator(capsys):
    exec(example("simulator"), {})
    assert "(360, 640, 3) Pose(x_m=0.5" in capsys.readouterr().out


def test_the_manuals_policy(tmp_path):
    (tmp_path / "my_policies.py").write_text(example("adding-a-policy"))
    pairs = ("policy.name=my_policies:Beeline", "sim.width=160", "harness.mode=off", "sim.max_decisions=2")
    command("sim", *(f"--set={pair}" for pair in (*pairs, *small_models())), "--out", "run", cwd=tmp_path)
    first, second = Run(tmp_path / "run").decisions()
    assert second["pose"]["x_m"] > first["pose"]["x_m"] + 1
