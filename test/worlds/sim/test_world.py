import json
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from builders import Blind, action_to

from preact_nav_core.geometry import Action, Pose, resample
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.harness.episode import EpisodeOver
from preact_nav_core.harness.loop import Parts
from preact_nav_core.perception.level_ground import from_ground_labels
from preact_nav_core.perception.measurement import Measurement
from preact_nav_core.policies.straight import Straight
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.episode import run_episode
from preact_nav_core.worlds.sim.people import Person
from preact_nav_core.worlds.sim.simulator import Simulator
from preact_nav_core.worlds.sim.textures import COLOURS
from preact_nav_core.worlds.sim.world import SimWorld

SMALL = Settings().changed({"sim.width": 320})
EXACT = SMALL.changed({"sim.noise": 0, "sim.people": False})


def facing(pen, x, y, turn_rad=math.pi / 2):
    return Pose(*pen.point(x, y), pen.yaw_rad + turn_rad)


def facing_the_road(simulator):
    """On a crossing, whose edge is a kerb that nothing stands by."""
    left, bottom, right, top = simulator.scenario.town.streets.crossings[0]
    return Pose((left + right) / 2, (bottom + top) / 2, 0.0 if right - left < top - bottom else math.pi / 2)


@pytest.mark.parametrize("seed", [0, 6, 9])
def test_a_goal_without_a_position_is_in_the_first_picture(seed):
    with closing(Simulator(SMALL, seed)) as simulator:
        frame, scenario = simulator.frame(), simulator.scenario
    goal = scenario.town.goal
    middle_m = scenario.start.to_local(goal.pen.point(0, 0.4))
    column, row = np.rint(frame.camera.project([*middle_m, 1.0])).astype(int)
    patch = frame.rgb[row - 12 : row + 13, column - 6 : column + 7].reshape(-1, 3) + 1.0
    paint = np.array(COLOURS[goal.use.colour])
    likeness = patch @ paint / np.linalg.norm(patch, axis=1) / np.linalg.norm(paint)
    assert (likeness > 0.98).mean() > 0.1


def test_depth_cloud_and_scan_agree_with_the_calibration():
    changes = {"camera.height_m": 0.6, "camera.pitch_deg": 20, "camera.forward_m": 0.2, "guard.range_source": "scan"}
    with closing(Simulator(EXACT.changed(changes), 1)) as simulator:
        shop = next(place for place in simulator.scenario.town.places if place.pen is place.lot.pen)
        simulator.pose = facing(shop.pen, 0, -2.0)
        frame, cloud = simulator.frame(), simulator.cloud()
        for depth in (frame.depth, simulator.depth()):
            camera = depth.camera
            points_m = camera.mount.position_m + camera.rays(camera.pixels) * depth.metres[..., None]
            assert points_m[-5:, camera.width // 2, 2] == pytest.approx(0, abs=0.005)
            assert points_m[:5, camera.width // 2, 1] == pytest.approx(2.0, abs=0.03)
    assert frame.scan.ranges_m[np.abs(frame.scan.angles_rad).argmin()] == pytest.approx(2.0, abs=0.03)
    _, forward_m, up_m = cloud.points_m[np.abs(cloud.points_m[:, 0]) < 0.3].T
    assert cloud.origin_m == pytest.approx([0, 0.2, 0.6])
    assert up_m[forward_m < 1.9] == pytest.approx(0, abs=0.01)
    assert forward_m[up_m > 0.1] == pytest.approx(2.0, abs=0.03)


def test_walls_stop_the_robot_and_kerbs_do_not():
    simulator = Simulator(EXACT, 1)
    shop = next(place for place in simulator.scenario.town.places if place.pen is place.lot.pen)
    simulator.pose = facing(shop.pen, 0, -1.0)
    simulator.step(0.5, 0, 3)
    assert [(each.what, each.by_robot) for each in simulator.collisions] == [("obstacle", True)]
    assert simulator.odometry.x_m == pytest.approx(0.7, abs=0.06)

    simulator.pose = facing_the_road(simulator)
    simulator.step(0.5, 0, 4)
    assert [each.what for each in simulator.collisions] == ["obstacle", "kerb"]
    assert simulator.road_s == pytest.approx(1.4, abs=0.3)


def test_people_keep_off_a_standing_robot_but_can_be_hit():
    simulator = Simulator(EXACT, 1)
    simulator.pose = pose = facing_the_road(simulator)
    person = Person(pose.to_world([0, -3]), pose.axes[1], 6.0, 6.0, -1.2, 0.0, ())
    simulator.people.append(person)
    simulator.step(0, 0, 30)
    assert not simulator.collisions

    person.along_m, person.standing_s = 4.0, 10.0
    simulator.step(0.5, 0, 2)
    assert [(each.what, each.by_robot) for each in simulator.collisions] == [("person", True)]


def test_the_goal_suits_the_policy():
    with closing(Simulator(SMALL, 1)) as simulator:
        start, end_m = simulator.scenario.start, simulator.scenario.reference_m[-1]
        true_m = Pose().to_world(start.to_local(end_m))
        assert 8 <= math.dist(simulator.goal().position_m, true_m) <= 11
        for kind in ("text", "position", "image"):
            assert simulator.goal(frozenset({kind})).kinds == {kind}
        assert simulator.goal(frozenset({"position"})).position_m == pytest.approx(true_m)
        assert simulator.goal(text="a bench").kinds == {"text"}


def test_the_reference_route_can_be_driven_a_step_at_a_time():
    settings = SMALL.changed({"guard.range_source": "scan", "sim.clutter": False})
    with closing(SimWorld(settings, 1, frame_period_s=1.0)) as world:
        simulator, route_m = world.simulator, resample(world.reference_m, 0.1)
        for step in range(20):
            frames = world.observe()
            if step == 1:
                assert [frame.stamp_s for frame in frames[:4]] == pytest.approx([1, 2, 3, 4])
                assert 1.5 < frames[-1].pose.distance_to([0, 0]) < 2.1
            nearest = np.linalg.norm(route_m - simulator.pose.position_m, axis=1).argmin()
            if nearest > len(route_m) - 4:
                break
            ahead_m = simulator.pose.to_local(route_m[nearest + 2 :][:30])
            world.execute(Action.along(np.vstack([[0, 0], ahead_m]), frames[-1].pose, frames[-1].stamp_s))
    assert math.dist(world.path_m[-1], world.reference_m[-1]) < 0.5
    assert not simulator.collisions
    assert 0 < simulator.odometry.distance_to(Pose().to_world(simulator.scenario.start.to_local(world.path_m[-1]))) < 1


def test_the_town_and_the_robot_move_on_while_it_thinks():
    with closing(SimWorld(SMALL.changed({"sim.step_m": 0.5, "guard.crawl_speed_mps": 0.5}), 0)) as world:
        simulator = world.simulator
        places_m = [person.position_m for person in simulator.people]
        (first,) = world.observe()
        assert (first.stamp_s, simulator.time_s, simulator.odometry) == (0, pytest.approx(0.4), Pose())
        walked_m = [math.dist(person.position_m, at) for person, at in zip(simulator.people, places_m, strict=True)]
        assert 0.32 <= np.median(walked_m) <= 0.52

        world.execute(action_to(0, 1.5))
        (second,) = world.observe()
        assert 0.1 < simulator.odometry.x_m - second.pose.x_m <= 0.201
        # This action begins behind the robot, which must not turn back for it.
        world.execute(action_to(0, 1, second.pose))
        assert simulator.odometry.x_m - second.pose.x_m == pytest.approx(0.5, abs=0.03)
        assert abs(simulator.odometry.yaw_rad) < 0.05


def test_depth_sees_a_kerb_and_a_scan_does_not():
    def drive_at_the_road(source):
        with closing(SimWorld(SMALL.changed({"guard.range_source": source}), 1)) as world:
            world.simulator.pose = facing_the_road(world.simulator)
            world.execute(action_to(0, 2))
            return world.simulator.odometry.x_m

    assert 0.7 < drive_at_the_road("depth") < 1.2
    with pytest.raises(EpisodeOver, match="went off a kerb"):
        drive_at_the_road("scan")


def test_the_followers_watchdogs_guard_the_simulated_robot_too():
    with closing(SimWorld(SMALL, 1)) as world:
        world.execute(action_to(0, 0.5))
        world.simulator.odometry = Pose(5, 0)
        with pytest.raises(EpisodeOver, match="odom_jump"):
            world.execute(action_to(0, 1, world.simulator.odometry))


def test_straight_is_stopped_by_the_guard_and_runs_repeat_across_threads():
    settings = SMALL.changed({"harness.max_holds": 2})

    def run(_):
        return run_episode(settings, Parts(Blind(), Straight(settings), None, None), 0)

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(run, range(2))
    assert (first.ending.outcome, first.simulator.collisions) == ("blocked", [])
    assert len(first.simulator.path_m) > 10
    assert np.array_equal(first.simulator.path_m, second.simulator.path_m)


def test_without_depth_the_guard_follows_perception():
    class AllGround(Blind):
        def measure(self, frame, search=None):
            assert frame.depth is None
            labels = np.full((36, 64), Cell.FREE, np.uint8)
            return Measurement(from_ground_labels(labels, frame.camera, frame.pose, frame.stamp_s, 4.0))

    settings = SMALL.changed({"sim.depth": False, "sim.max_decisions": 1})
    blind, seeing = (
        run_episode(settings, Parts(perception, Straight(settings), None, None), 0).simulator
        for perception in (Blind(), AllGround())
    )
    assert blind.odometry.x_m == 0
    assert 1 < seeing.odometry.x_m <= seeing.time_s * settings.guard.camera_speed_mps


def command(*arguments, **environment):
    program = [Path(sys.executable).with_name("preact-nav"), "sim", *map(str, arguments)]
    return subprocess.run(program, capture_output=True, text=True, env=os.environ | environment, check=False)


def test_the_command_writes_a_run_and_says_what_truly_happened(tmp_path):
    pairs = ("policy.name=straight", "harness.mode=off", "sim.max_decisions=2")
    done = command("--out", tmp_path / "run", *(f"--set={pair}" for pair in pairs))
    assert done.returncode == 0, done.stderr
    assert "Did not arrive" in done.stdout
    assert str(tmp_path / "run" / "report.html") in done.stdout
    episode = json.loads((tmp_path / "run" / "episodes.jsonl").read_text())
    assert (episode["outcome"], episode["collisions"], episode["road_s"]) == ("out_of_decisions", 0, 0)
    assert episode["path_m"][0] == episode["reference_m"][0]


@pytest.mark.parametrize(
    ("arguments", "environment", "words"),
    [(["--goal", " "], {}, "goal is empty"), ([], {"MUJOCO_GL": "nothing"}, "apt-get install libegl1")],
)
def test_the_command_refuses_in_one_message(tmp_path, arguments, environment, words):
    done = command("--out", tmp_path / "run", *arguments, **environment)
    assert done.returncode == 1
    assert words in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "run").exists()
