"""The referee against the real nodes. The stand-in robot and a scripted `gz` command take Gazebo's place."""

import json
import math
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from ros_rig import PATIENCE_S, Rig, until
from small_models import small_models
from std_msgs.msg import Bool

from preact_nav_core.geometry import Pose
from preact_nav_ros import convert

SCRIPTED = ("policy.name=scripted_parts:Policy", "harness.mode=off")
GZ = """#!/bin/sh
if [ "$2" = --list ]; then echo /world/yard/set_pose; exit; fi
echo "$@" > "$0.part" && mv "$0.part" "$0.request" && echo "data: true"
"""


class Yard:
    """Like Gazebo, it moves the model `robot` without turning its wheels, and agrees to move any other."""

    def __init__(self, rig, folder):
        self.rig, self.folder, self.kerb_x_m = rig, folder, math.inf
        self._start = self._odometry_at_start = Pose()
        (folder / "gz").write_text(GZ)
        (folder / "gz").chmod(0o755)
        self._truth = rig.node.create_publisher(Odometry, "true_pose", 10)
        self._bumper = rig.node.create_publisher(Bool, "bumper", 10)
        rig.node.create_timer(0.05, self._step)

    def _step(self):
        robot, request = self.rig.robot, self.folder / "gz.request"
        odometry = Pose(robot.x, robot.y, robot.yaw)
        if request.exists():
            text = request.read_text()
            request.unlink()
            if "/world/yard/set_pose" in text and 'name: "robot"' in text:
                x_m, y_m, _, z, w = map(float, re.findall(r"\b[xyzw]: ([^ }]+)", text))
                self._start, self._odometry_at_start = Pose(x_m, y_m, 2 * math.atan2(z, w)), odometry
        x_m, y_m = self._start.to_world(self._odometry_at_start.to_local(odometry.position_m)).tolist()
        pose = Pose(x_m, y_m, self._start.yaw_rad + odometry.yaw_rad - self._odometry_at_start.yaw_rad)
        self._truth.publish(convert.odometry_to(pose, self.rig.node.get_clock().now().nanoseconds / 1e9))
        if x_m > self.kerb_x_m:
            self._bumper.publish(Bool(data=True))

    @contextmanager
    def referee(self, out, *goals, **common):
        out.mkdir(exist_ok=True)
        (out / "goals.yaml").write_text(json.dumps({"goals": goals, **common}))
        command = [sys.executable, "-c", "from preact_nav_core.cli import main; main()", "referee", out / "goals.yaml"]
        command += ["--out", out, "--namespace", self.rig.namespace]
        environment = os.environ | {"PATH": f"{self.folder}{os.pathsep}{os.environ['PATH']}"}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            try:
                yield process
            finally:
                process.terminate()

    def run(self, out, *goals, **common):
        with self.referee(out, *goals, **common) as process:
            said = process.communicate(timeout=3 * PATIENCE_S)[0].decode()
        lines = [line for file in out.glob("scores.jsonl") for line in file.read_text().splitlines()]
        return process.returncode, said, [json.loads(line) for line in lines]


def goal(name, text, x_m=0, yaw_deg=0, **rest):
    return {"id": name, "text": text, "start": {"x_m": x_m, "y_m": 0, "yaw_deg": yaw_deg}, **rest}


def test_a_wait_at_a_road_ends_the_goal_unless_it_may_cross(tmp_path):
    head = next(pair for pair in small_models() if "surface_head" in pair).partition("=")[2]
    np.savez(tmp_path / "crossing.npz", **(dict(np.load(head)) | {"bias": [0, 9.0, 0, 0]}))
    with Rig(tmp_path / "run", (*SCRIPTED, f"perception.surface_head={tmp_path / 'crossing.npz'}")) as rig:
        rig.client.wait_until_ready()
        _, said, scores = Yard(rig, tmp_path).run(
            tmp_path,
            goal("waits", "the far door", absent=True),
            goal("crosses", "the far door", absent=True, may_cross=True),
            max_decisions=2,
        )
    assert [score["outcome"] for score in scores] == ["waited_at_road", "out_of_decisions"], said


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("run"), (*SCRIPTED, "guard.range_source=scan")) as rig:
        rig.client.wait_until_ready()
        yield Yard(rig, tmp_path_factory.mktemp("bin"))


def test_each_goal_starts_in_its_place_and_is_judged_by_the_true_pose(yard, tmp_path):
    yard.kerb_x_m = 50.2
    status, said, (near, far, endless) = yard.run(
        tmp_path,
        goal("near", "red", x_m=20, point_m=[22, 0]),
        goal("far", "red", x_m=-20, point_m=[22, 0]),
        goal("endless", "the far door", x_m=50, absent=True, max_decisions=2),
    )
    assert (near["reached"], near["contacts"], near["distance_m"]) == (True, 0, pytest.approx(2, abs=0.5))
    assert (far["reached"], far["false_arrival"]) == (False, True)
    assert (endless["outcome"], endless["decisions"], endless["reached"]) == ("out_of_decisions", 2, False)
    assert endless["contacts"] >= 1
    assert endless["path_length_m"] == pytest.approx(endless["path_m"][-1][0] - 50, abs=0.1)
    assert (status, "far: FALSE ARRIVAL" in said, "Reached 1 of 3. False arrivals: 1." in said) == (1, True, True)


def test_nothing_is_remembered_from_before_the_start(yard, tmp_path):
    yard.rig.client.name_spot("dock")
    _, _, (score,) = yard.run(tmp_path, goal("dock", "go to the dock", point_m=[0, 0]))
    assert (score["outcome"], "lost when the odometry jumped" in score["reason"]) == ("refused", True)


def test_a_rough_position_is_given_in_the_odometry_and_success_exits_zero(yard, tmp_path):
    robot = yard.rig.robot
    ahead_m = Pose(robot.x, robot.y, robot.yaw).to_world((0, 6))
    yard.rig.decisions.clear()
    status, said, _ = yard.run(tmp_path, goal("a", "red", -7, yaw_deg=90, point_m=[-7, 1], rough_position_m=[-7, 6]))
    assert status == 0, said
    line = json.loads(until(lambda: yard.rig.decisions)[-1].record.json)
    assert line["goal"]["position_m"] == pytest.approx(ahead_m, abs=0.05)


def test_a_robot_of_another_name_is_noticed(yard, tmp_path):
    status, said, scores = yard.run(tmp_path, goal("a", "red", x_m=-90, point_m=[0, 0]), robot="husky")
    assert (status, scores, "Traceback" in said) == (1, [], False)
    assert "Check that its model is named 'husky'" in said


def test_ctrl_c_cancels_the_goal(yard, tmp_path):
    with yard.referee(tmp_path, goal("a", "the far door", absent=True, max_decisions=1000)) as process:
        yard.rig.wait_until_moving()
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 128 + signal.SIGINT
    yard.rig.wait_for_stop("goal_ended")
