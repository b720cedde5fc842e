import json
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from mcap.reader import make_reader
from pydantic import TypeAdapter
from run_builders import add_episode, decision, ended, write_run

from preact_nav_core.errors import PreactError
from preact_nav_core.report.writer import RunWriter
from preact_nav_core.runs import DecisionRecord, DecisionSnapshot, EpisodeRecord, Run, snapshot
from preact_nav_core.settings import Settings


def opened(folder, settings=None, about=None, bag=False, **options):
    return RunWriter(folder, settings or Settings(), "sim", about, bag=bag, **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_decision_keeps_the_fixed_fields_and_survives_transport():
    made = decision(3, "revised", rgb=np.zeros((1080, 1920, 3), np.uint8))
    kept = pickle.loads(pickle.dumps(snapshot(made, "walk")))
    line = json.loads(json.dumps(kept.line, allow_nan=False))
    assert (line["episode"], line["step"], line["executed_index"], line["held"]) == ("walk", 3, 1, False)
    assert line["time_to_act_s"] == 0.3
    np.testing.assert_allclose(line["actions_m"], [action.waypoints_m for action in made.actions], atol=1e-6)
    assert DecisionSnapshot(line, kept.images).camera.matrix == pytest.approx(
        made.context.observation.frame.camera.resized(640, 360).matrix
    )
    assert kept.image("view.jpg").shape == (360, 640, 3)


def test_a_number_that_is_not_finite_is_written_as_null():
    assert snapshot(replace(decision(), stop_score=np.float32("nan")), "walk").line["stop_score"] is None


def test_paths_have_a_point_every_half_metre_and_their_ends():
    line = ended(path_m=np.array([[0, 0], [0, 1.2]]), collisions=2).line
    assert line["path_m"] == [[0, 0], [0, 0.5], [0, 1], [0, 1.2]]
    assert line["collisions"] == 2


def test_no_credential_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    url = "http://me:hunter2@127.0.0.1:8000/v1"
    settings = Settings()
    settings = settings.model_copy(update={"reasoner": settings.reasoner.model_copy(update={"url": url})})
    with opened(tmp_path, settings) as writer:
        writer.add_decision(snapshot(replace(decision(), warnings=(f"No reply from {url}?key=hunter2",)), "walk"))
    assert Run(tmp_path).info["settings"]["reasoner.url"] == "http://127.0.0.1:8000/v1"
    assert not any(b"hunter2" in data for data in contents(tmp_path).values())


@pytest.mark.parametrize("name", ["run.json", "report.html", "images", "run.mcap", "episodes.jsonl"])
def test_nothing_in_the_folder_is_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(PreactError, match="already holds"):
        opened(tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_a_failed_start_leaves_the_folder_as_it_was(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(PreactError, match="no model"), opened(tmp_path, bag=True):
        raise PreactError("no model")
    assert contents(tmp_path) == {tmp_path / "notes.txt": b"mine"}


def test_ctrl_c_still_builds_the_page(tmp_path):
    def interrupted():
        with opened(tmp_path) as writer:
            add_episode(writer, outcome=None)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert "the red door" in (tmp_path / "report.html").read_text()


def test_a_killed_run_keeps_its_lines_and_resumes_to_the_same_result(tmp_path):
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    script = f"""
import os, pathlib
from run_builders import *
writer = RunWriter(pathlib.Path({str(killed)!r}), Settings(), "sim")
add_episode(writer, "a")
add_episode(writer, "b", steps=7, outcome=None)
os.kill(os.getpid(), 9)
"""
    child = subprocess.run([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)})
    assert child.returncode == -signal.SIGKILL
    with (killed / "episodes.jsonl").open("a") as file:
        file.write('{"id": "b", "sou')
    assert len(list(Run(killed).decisions())) == 12

    with opened(killed, bag=True, resume=True) as writer:
        assert writer.finished == {("a", "full")}
        add_episode(writer, "b")
    with opened(whole) as writer:
        add_episode(writer, "a")
        add_episode(writer, "b")
    for name in ("decisions.jsonl", "episodes.jsonl"):
        assert (killed / name).read_text() == (whole / name).read_text()
    assert len(contents(killed / "images")) == len(contents(whole / "images"))
    with (killed / "run.mcap").open("rb") as file:
        assert len(list(make_reader(file).iter_messages(["/odom"]))) == 10


def test_resuming_needs_the_same_settings(tmp_path):
    with opened(tmp_path, about={"seeds": [1, 2]}) as writer:
        add_episode(writer)
    before, other = contents(tmp_path), Settings().changed({"harness.budget": 3})
    with pytest.raises(PreactError, match=r"harness\.budget=2, not 3"):
        opened(tmp_path, other, {"seeds": [1, 2]}, resume=True)
    with pytest.raises(PreactError, match="seeds"):
        opened(tmp_path, about={"seeds": [1]}, resume=True)
    assert contents(tmp_path) == before
    opened(tmp_path, other, {"seeds": (1, 2)}, resume=True, may_differ={"harness.budget"}).close()


def test_chosen_episodes_are_dropped_on_resuming(tmp_path):
    with opened(tmp_path) as writer:
        add_episode(writer, "a", outcome="error")
        add_episode(writer, "b")
    with opened(tmp_path, resume=True, drop=lambda line: line["outcome"] == "error") as writer:
        assert writer.finished == Run(tmp_path).offsets.keys() == {("b", "full")}
    assert [line["id"] for line in Run(tmp_path).episodes()] == ["b"]


def test_a_second_writer_is_refused(tmp_path):
    with opened(tmp_path), pytest.raises(PreactError, match="Another run"):
        opened(tmp_path, resume=True)


def test_episodes_can_be_written_at_once_whatever_their_ids(tmp_path):
    ids = ["../up", "a/b", "a b", "A B", "é" * 300, ""]
    with opened(tmp_path / "run") as writer, ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda each: add_episode(writer, each), ids))
    run = Run(tmp_path / "run")
    for each in ids:
        assert [kept.line["step"] for kept in run.decisions_at(run.offsets[each, "full"])] == list(range(5))
    assert len(list((tmp_path / "run/images").iterdir())) == len(ids)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_the_reader_says_what_is_wrong(tmp_path):
    with pytest.raises(PreactError, match="not a run folder"):
        Run(tmp_path)
    lines = write_run(tmp_path) / "decisions.jsonl"
    lines.write_text("\n{oops\n" + lines.read_text())
    with pytest.raises(PreactError, match="Line 2 of"):
        list(Run(tmp_path).decisions())
    (tmp_path / "run.json").write_text('{"format_version": 1}')
    with pytest.raises(PreactError, match="lacks about, command"):
        Run(tmp_path)
    (tmp_path / "run.json").write_text('{"format_version": 2}')
    with pytest.raises(PreactError, match=r"format_version 2.*Upgrade"):
        Run(tmp_path)


def test_only_images_inside_the_folder_are_read(tmp_path):
    (tmp_path / "private.jpg").write_text("mine")
    run = Run(write_run(tmp_path / "run"))
    assert run.with_images({"images": {"view.jpg": "../private.jpg", "map.jpg": "images/gone.jpg"}}).images == {}


def test_the_record_types_name_every_field_that_is_written(tmp_path):
    run = Run(write_run(tmp_path))
    for kind, lines in ((DecisionRecord, run.decisions()), (EpisodeRecord, run.episodes())):
        written = list(lines)
        assert TypeAdapter(list[kind]).validate_python(written, strict=True) == written


def test_a_jump_in_a_path_stays_one_step():
    path_m = [[0, 0], [1, 0], [5e5, 6e6], [5e5, 6e6 + 0.5]]
    assert ended(path_m=path_m).line["path_m"] == [[0, 0], [0.5, 0], *path_m[1:]]
