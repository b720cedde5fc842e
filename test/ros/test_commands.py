"""The commands and launch files, as a user runs them."""

import ast
import importlib.util
import json
import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import datasets
import numpy as np
import PIL.Image
import pytest
from ros_rig import PLAIN, Rig, until
from small_models import small_models
from stand_in_robot import RED
from websockets.sync.client import connect

from preact_nav_core.recordings.cdr import Encoder
from preact_nav_core.runs import Run
from preact_nav_core.settings import load_settings
from preact_nav_ros import graphs
from preact_nav_ros.processes import Graph

PREACT_NAV = [sys.executable, "-c", "from preact_nav_core.cli import main; main()"]
SET_PLAIN = [word for pair in PLAIN for word in ("--set", pair)]
SMALL = [f"--set={pair}" for pair in small_models()]
SCRIPTED = ["--set", "policy.name=scripted_parts:Policy", "--set", "harness.mode=off", *SMALL]


def run(*words):
    return subprocess.run([*PREACT_NAV, *map(str, words)], capture_output=True, text=True, timeout=400)


@contextmanager
def started(*words):
    process = subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(120)
        process.stdout.close()


def children(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def shared_memory(pid):
    """Its own segments, whose locks it holds. It also maps those of whoever has written to it, from any test."""
    held = map(os.path.realpath, Path(f"/proc/{pid}/fd").iterdir())
    return {
        Path(match[1]) for path in held if (match := re.fullmatch(r"(/dev/shm/fast(?:rtps|dds)_[0-9a-f]+)_el", path))
    }


def test_up_robot_and_goal_drive_cancel_and_leave_nothing_behind(tmp_path):
    with Rig(None, nodes=()) as rig:
        where = ["--namespace", rig.namespace]
        with started(*PREACT_NAV, "up", "robot", "--out", tmp_path, *where, *SET_PLAIN) as up:
            arrival = run("goal", "--position", 2, 0, "--frame", "base_link", *where)
            assert (arrival.returncode, "believes that it arrived" in arrival.stdout) == (0, True), arrival.stderr
            assert "in odom, with a confidence of 1.00" in arrival.stdout
            assert 'is now "dock"' in run("name", "The Dock", *where).stdout
            with started(*PREACT_NAV, "goal", "the far door", *where) as goal:
                rig.wait_until_moving()
                assert run("pause", *where).stdout == "The robot is paused.\n"
                rig.wait_for_stop("paused")
                assert run("resume", *where).returncode == 0
                rig.wait_until_moving()
            assert goal.returncode == 130
            rig.wait_for_stop("goal_ended")

            nodes = children(up)
            follower = next(pid for pid in nodes if "follower" in Path(f"/proc/{pid}/cmdline").read_text())
            assert "torch" not in Path(f"/proc/{follower}/maps").read_text()
            segments = set().union(*map(shared_memory, nodes))
            assert sum(segment.exists() for segment in segments) >= len(nodes)
            with started(*PREACT_NAV, "goal", "the far door", *where):
                rig.wait_until_moving()
                up.send_signal(signal.SIGINT)
                assert f"Report: {tmp_path}" in up.stdout.read()
        until(lambda: rig.robot.last.is_zero)
    assert (up.returncode, len(nodes)) == (0, 5)
    assert not any(map(is_running, nodes))
    assert not any(segment.exists() for segment in segments)
    assert [episode["outcome"] for episode in Run(tmp_path).episodes()] == ["stopped", "cancelled", "cancelled"]


def test_up_live_takes_a_goal_from_a_viewer_and_sends_it_the_views(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # The port is no setting, and the usual one may be a viewer's.
    moved = f"import preact_nav_core.report.live as live; live.PORT = {port}"
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nif 'recorder' in sys.orig_argv: {moved}")
    paths = f"PYTHONPATH={tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}"
    with Rig(None, nodes=()) as rig:
        words = ["up", "robot", "--live", "--out", tmp_path / "run", "--namespace", rig.namespace, *SET_PLAIN]
        words += ["--set", "viewer.accept_goals=true"]
        with started("env", paths, *PREACT_NAV, *words) as up:
            assert any(f"ws://127.0.0.1:{port}" in line for line in up.stdout)
            rig.client.wait_until_ready()
            with connect(
                f"ws://127.0.0.1:{port}", subprotocols=["foxglove.sdk.v1"], proxy=None, max_size=None
            ) as viewer:
                viewer.recv(60)
                ids = {channel["topic"]: channel["id"] for channel in json.loads(viewer.recv(60))["channels"]}
                wanted = {"id": 7, "channelId": ids["/views/camera"]}
                viewer.send(json.dumps({"op": "subscribe", "subscriptions": [wanted]}))
                kind = "std_msgs/msg/String"
                offered = {"id": 1, "topic": "/goal_text", "encoding": "cdr", "schemaName": kind}
                viewer.send(json.dumps({"op": "advertise", "channels": [offered]}))
                goal = struct.pack("<BI", 1, 1) + Encoder().encode(kind, {"data": "the far door"})
                until(lambda: viewer.send(goal) or not rig.stays_still(3), rig.describe)
                until(lambda: viewer.recv(60)[:5] == struct.pack("<BI", 1, 7))


@pytest.mark.parametrize("killed", ["up", "follower"])
def test_a_lone_follower_leaves_the_robot_standing_and_no_node_running_whichever_is_killed(killed):
    with Rig(None, nodes=()) as rig:
        words = ["up", "robot", "--nodes", "follower", "--namespace", rig.namespace, *SET_PLAIN]
        with started(*PREACT_NAV, *words) as up:
            until(lambda: rig.status.state and not rig.status.cause, rig.describe)
            until(lambda: rig.node.count_publishers(f"/{rig.namespace}/cmd_vel") == 2)
            until(lambda: rig.robot.send_path([(0, 0), (9, 0)]) and not rig.stays_still(0.5))
            follower, brake = children(up)
            os.kill(up.pid if killed == "up" else int(follower), signal.SIGKILL)
            until(lambda: rig.robot.last.is_zero and not is_running(follower) and not is_running(brake))


def test_up_sim_runs_an_episode_and_fails_unless_the_robot_truly_arrives(tmp_path):
    done = run("up", "sim", "--out", tmp_path, "--goal", "one decision", "--set", "sim.width=160", *SCRIPTED)
    assert (done.returncode, f"Report: {tmp_path}" in done.stdout) == (0, True), done.stderr
    (episode,) = Run(tmp_path).episodes()
    assert np.linalg.norm(np.subtract(episode["path_m"][-1], episode["path_m"][0])) > 0.5

    out = tmp_path / "short"
    done = run("up", "sim", "--out", out, "--set", "sim.max_decisions=1", "--set", "sim.width=160", *SET_PLAIN)
    assert (done.returncode, "Did not arrive" in done.stderr) == (1, True)
    (episode,) = Run(out).episodes()
    assert (episode["outcome"], bool(episode["reference_m"])) == ("out_of_decisions", True)


def test_up_replay_decides_as_bench_does(tmp_path):
    walk = datasets.walk(tmp_path / "walk", count=41)
    assert run("convert", walk, tmp_path / "bag").returncode == 0
    words = [tmp_path / "bag", "--set", "policy.name=scripted_parts:Wanderer", "--set", "harness.mode=off", *SMALL]
    for name, done in (
        ("bench", run("bench", *words, "--methods", "policy", "--out", tmp_path / "bench")),
        ("ros", run("up", "replay", *words, "--out", tmp_path / "ros")),
    ):
        assert done.returncode == 0, f"{name}: {done.stderr}"
    bench, ros = Run(tmp_path / "bench"), Run(tmp_path / "ros")
    for lines, keys in ((Run.decisions, ("episode", "step", "actions_m")), (Run.episodes, ("id", "outcome", "path_m"))):
        plain, over_ros = (
            [[line[key] for key in keys] for line in lines(each) if line["method"] == "policy"] for each in (bench, ros)
        )
        assert len(plain) == len(over_ros) > 1
        for expected, got in zip(plain, over_ros, strict=True):
            assert expected[:2] == got[:2]
            np.testing.assert_allclose(got[2], expected[2], atol=1e-5)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["up", "robot", "--set", "follower.max_speed_mps=-1"], "follower.max_speed_mps"),
        (["up", "robot", "--nodes", "folower"], "Choose among"),
        (["up", "robot", "--remap", "odom=/wheel/odom"], "odom:=/wheel/odom"),
        (["up", "robot", "--namespace", "my robot"], "not a ROS namespace"),
        (["up", "robot", "--nodes", "policy", "--set", "policy.name=strait"], "straight"),
        (["goal", " "], "empty"),
        (["goal", "a door", "--frame", "base_link"], "--position"),
        (["pause", "--wait", "0"], "/follower/pause"),
        (["goal", "a door", "--wait", "1"], "preact-nav up robot"),
    ],
)
def test_bad_input_gets_one_message_with_the_cause(words, cause):
    done = run(*words)
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr


def test_a_follower_that_could_not_keep_an_e_stop_does_not_start(tmp_path, capfd):
    (tmp_path / "preact_nav").touch()
    with Graph([graphs.NodeSpec("follower")], load_settings(), {"ROS_HOME": str(tmp_path)}) as graph:
        assert graph.wait() == ("follower", 1)
    assert "Set ROS_HOME" in capfd.readouterr().err


def test_a_mistyped_ros_parameter_gets_a_suggestion(capfd):
    with Graph([graphs.NodeSpec("follower", {"guard.range_sorce": "scan"})], load_settings()) as graph:
        assert graph.wait() == ("follower", 1)
    assert "Did you mean 'guard.range_source'" in capfd.readouterr().err


def test_doctor_passes_a_sound_robot_and_saves_what_the_models_see(tmp_path):
    with Rig(None, nodes=()) as rig:
        done = run("doctor", "--namespace", rig.namespace, "--out", tmp_path, *SET_PLAIN)
        assert len(rig.robot.commands) == 1
    assert done.returncode == 0, done.stdout
    for fact in ("best-effort", "90 degrees wide", "0.80 m high", "takes Twist", "straight loads"):
        assert fact in done.stdout
    assert PIL.Image.open(tmp_path / "camera.png").getpixel((100, 50)) == RED


def test_doctor_gives_the_fix_for_each_fault(tmp_path):
    with Rig(None, nodes=(), stamped=True) as rig:
        rig.robot.switches.late_s = {"camera": 3}
        words = ["--namespace", rig.namespace, "--remap", "scan:=lidar", "--set", "policy.name=strait", *SMALL]
        done = run("doctor", "--out", tmp_path, *SET_PLAIN, *words)
    assert done.returncode == 1
    for fix in ("Synchronise", "enable_stamped_cmd_vel=true", f"--remap scan:=/{rig.namespace}/scan", "one of: "):
        assert fix in done.stdout


def test_launch_files_need_no_library_from_the_venv():
    """`ros2 launch` runs under the system's Python."""
    root = Path(graphs.__file__).parents[1]
    names = {
        node.module if isinstance(node, ast.ImportFrom) else node.names[0].name
        for file in (root / "preact_nav_ros/launching.py", *root.glob("launch/*.py"))
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    others = [name for name in names if not name.startswith(("launch", "ament_index", "preact_nav_ros.launching"))]
    assert "preact_nav_ros.graphs" in others
    subprocess.run([sys.executable, "-S", "-c", f"import {', '.join(others)}"], cwd=root, check=True)


@pytest.fixture
def launch(tmp_path, monkeypatch):
    if not (importlib.util.find_spec("launch_ros") and shutil.which("ros2")):
        pytest.skip("no launch_ros")
    # `make setup` installs the package into the venv, which nobody has sourced.
    monkeypatch.setenv("AMENT_PREFIX_PATH", sys.prefix, prepend=os.pathsep)

    def robot(rig, *arguments, sections=None):
        parameters, plain = tmp_path / "robot.yaml", dict(pair.split("=") for pair in PLAIN)
        every = {"/**": plain} | (sections or {})
        parameters.write_text(json.dumps({name: {"ros__parameters": values} for name, values in every.items()}))
        arguments += (f"namespace:={rig.namespace}", f"params_file:={parameters}", f"out:={tmp_path / 'run'}")
        ros2 = [sys.executable, shutil.which("ros2")]
        return started(*ros2, "launch", "--noninteractive", "preact_nav", "robot.launch.py", *arguments)

    return robot


def test_robot_launch_file_drives_to_a_goal(tmp_path, launch):
    with Rig(None, nodes=()) as rig, launch(rig):
        rig.client.wait_until_ready()
        rig.client.start(position_m=(2.0, 0.0))
        assert rig.result().outcome == "stopped"
    assert (tmp_path / "run/report.html").exists()


def test_the_shadow_argument_never_drives_whatever_the_parameter_file_says(launch):
    with Rig(None, nodes=()) as rig:
        sections = {f"/{rig.namespace}/follower": {"shadow": False}}
        with launch(rig, "shadow:=true", "nodes:=follower", sections=sections):
            until(lambda: rig.status.state and not rig.status.cause, rig.describe)
            until(lambda: rig.robot.send_path([(0, 0), (9, 0)]) and rig.status.has_path, rig.describe)
            assert rig.stays_still()


def test_the_remaps_argument_renames_topics_but_cannot_make_a_shadow_run_drive(launch):
    with Rig(None, nodes=()) as rig:
        remaps = f"remaps:=/{rig.namespace}/cmd_vel:=cmd_vel, follower/status:=elsewhere"
        heard = []
        rig.node.create_subscription(type(rig.status), "elsewhere", lambda each: heard.append(each), 1)
        with launch(rig, "nodes:=follower", "shadow:=true", remaps, sections={"/**/follower": {"shadow": False}}):
            until(lambda: rig.robot.send_path([(0, 0), (9, 0)]) and heard and heard[-1].has_path)
            assert rig.stays_still()


def test_a_used_run_folder_ends_the_launch(tmp_path, launch):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/run.json").touch()
    with Rig(None, nodes=()) as rig, launch(rig, "nodes:=follower,recorder") as process:
        process.wait(120)
        assert "already holds a run" in process.stdout.read()


def test_a_missing_rviz_leaves_no_node_behind(launch, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", sys.prefix)
    with Rig(None, nodes=()) as rig, launch(rig, "rviz:=true", "nodes:=follower") as process:
        said, _ = process.communicate(timeout=60)
    assert ("'rviz2' not found" in said, "process started" in said) == (True, False), said
