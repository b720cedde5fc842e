"""The referee's file and its scores, and that the files in gazebo/ agree with each other and with the settings."""

import json
import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from ruamel.yaml import YAML
from typer.testing import CliRunner

from preact_nav_core.benchmark.goal_list import ListedGoal, read_goal_list
from preact_nav_core.benchmark.refereeing import Claim, ScoreSheet, judge
from preact_nav_core.cli import app
from preact_nav_core.errors import PreactError
from preact_nav_core.language import read_instruction
from preact_nav_core.planning.abilities import as_followed
from preact_nav_core.settings import Settings

GAZEBO = Path(__file__).parents[2] / "gazebo"
GOAL = "{id: a, text: the gate, start: {x_m: 0, y_m: 0}, point_m: [9, 0]}"
L_SHAPE = [[10, 0], [30, 0], [30, 20], [28, 20], [28, 2], [10, 2]]


def scored(outcome, path_m, touches_s=(), **where):
    goal = ListedGoal(id="a", text="the gate", start={"x_m": 0, "y_m": 0}, **where)
    track_m = np.array([[*point_m, 0.0][:3] for point_m in path_m])
    return judge(goal, Claim(outcome, "", 3, "a-1"), track_m, 20.0, touches_s)


@pytest.mark.parametrize(
    ("where", "end_m", "distance_m"),
    [
        ({"point_m": [10, 0]}, [7, 0], 3.0),
        ({"point_m": [10, 0]}, [6.9, 0], 3.1),
        ({"box_m": [[30, 9], [10, 2]]}, [11, 0], 2.0),
        ({"box_m": [[10, 2], [30, 9]]}, [20, 5], 0.0),
        ({"box_m": [[500_000, 5_000_000.2], [500_010, 5_000_009]]}, [500_005, 4_999_997.1], 3.1),
        ({"polygon_m": L_SHAPE}, [20, 10], 8.0),
    ],
)
def test_a_stop_is_an_arrival_within_three_metres_and_a_false_one_beyond(where, end_m, distance_m):
    score = scored("stopped", [[0, 0], end_m], **where)
    assert score.distance_m == pytest.approx(distance_m)
    assert (score.reached, score.false_arrival) == (distance_m <= 3, distance_m > 3)


def test_standing_at_the_goal_without_saying_so_is_a_miss():
    score = scored("out_of_decisions", [[0, 0], [3, 4], [10, 4]], point_m=[10, 4])
    assert (score.reached, score.false_arrival, score.path_length_m) == (False, False, 12.0)


@pytest.mark.parametrize(
    ("outcome", "verdict"), [("not_found", (True, False)), ("stopped", (False, True)), ("blocked", (False, False))]
)
def test_an_absent_goal_must_be_given_up(outcome, verdict):
    score = scored(outcome, [[0, 0], [9, 0]], absent=True)
    assert (score.reached, score.false_arrival) == verdict


def test_a_route_must_be_taken():
    route = {"point_m": [10, 10], "via_m": [[10, 0]]}
    assert scored("stopped", [[0, 0], [9, 1], [10, 10]], **route).reached
    short_cut = scored("stopped", [[0, 0], [5, 5], [10, 10]], **route)
    assert (short_cut.reached, short_cut.false_arrival) == (False, False)
    assert "via_m" in short_cut.line()


@pytest.mark.parametrize(("touches_s", "contacts"), [([], 0), ([4.0, 4.1, 4.9, 8.0], 2), (None, None)])
def test_touches_close_in_time_are_one_contact(touches_s, contacts):
    score = scored("stopped", [[0, 0], [9, 0]], touches_s, point_m=[9, 0])
    assert (score.contacts, score.passed) == (contacts, not contacts)


@pytest.mark.parametrize(("run_m", "fell"), [(0.1, True), (1.44, False)])
def test_going_down_a_kerb_fails_the_goal_and_a_ramp_does_not(run_m, fell):
    score = scored("stopped", [[0, 0, 0], [4, 0, 0], [4 + run_m, 0, -0.12], [9, 0, -0.12]], point_m=[9, 0])
    assert (score.fell, "FELL" in score.line(), score.passed) == (fell, fell, not fell)


def test_earlier_scores_are_never_mixed_with_new_ones(tmp_path):
    sheet = ScoreSheet(tmp_path / "new")
    sheet.add(scored("stopped", [[0, 0], [1, 0]], None, point_m=[9, 0]))
    assert json.loads(sheet.file.read_text())["false_arrival"]
    assert sheet.summary().startswith("Reached 0 of 1. False arrivals: 1. Contacts: not measured.")
    with pytest.raises(PreactError, match="holds earlier scores"):
        ScoreSheet(tmp_path / "new")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must have a list under 'goals:'"),
        ("goals: []", "at least 1 item"),
        ("goals: [", "not valid YAML"),
        (f"goals: [{GOAL}, {GOAL}]", "The id 'a' is given to several"),
        (f"goals: [{GOAL}, {GOAL.replace('point_m', 'point')}]", "At goal 2, point: "),
        (f"goals: [{GOAL.replace('id: a', 'id: a, absent: true')}]", "At goal 1: give exactly one of"),
        (f"goals: [{GOAL.replace('[9, 0]', '[9,5, 0]')}]", r"point_m: .* \(found \[9, 5, 0\]\)"),
        (f"goals: [{GOAL.replace('x_m: 0', 'x_m: .nan')}]", "start, x_m: .*finite"),
    ],
)
def test_a_wrong_file_is_refused_with_the_place(tmp_path, text, cause):
    (tmp_path / "goals.yaml").write_text(text)
    with pytest.raises(PreactError, match=cause):
        read_goal_list(tmp_path / "goals.yaml")


def test_check_lists_the_chosen_goals():
    words = ["referee", str(GAZEBO / "street_goals.yaml"), "--check", "--only"]
    assert CliRunner().invoke(app, [*words, "absent, bench"]).output.splitlines() == [
        'bench: "Go to the bench", 11.2 m from its start',
        'absent: "Go to the fountain", absent',
    ]
    assert "has no goal 'bnech'" in str(CliRunner().invoke(app, [*words, "bnech"]).exception)


def test_the_shipped_goals_can_be_followed():
    for goal in read_goal_list(GAZEBO / "street_goals.yaml").goals:
        assert as_followed(read_instruction(goal.text)).steps


def test_the_shipped_robot_fits_the_default_settings():
    settings, robot = Settings(), ElementTree.parse(GAZEBO / "robot.sdf")
    sensor, camera = robot.find(".//sensor[@type='rgbd_camera']"), settings.camera
    mount = [camera.forward_m, camera.left_m, camera.height_m, 0, camera.pitch_deg, 0]
    assert [float(word) for word in sensor.findtext("pose").split()] == mount
    assert math.degrees(float(sensor.findtext(".//horizontal_fov"))) == pytest.approx(camera.horizontal_fov_deg)
    assert float(robot.findtext(".//collision[@name='body']//radius")) <= settings.robot.radius_m
    assert 2 / float(sensor.findtext("update_rate")) < settings.watchdog.range_timeout_s


def test_the_bridge_carries_the_topics_that_the_robot_has():
    robot = ElementTree.parse(GAZEBO / "robot.sdf")
    named = [each.text for each in robot.iterfind(".//plugin/*") if each.tag.endswith("topic")]
    named += [f"{robot.findtext('.//sensor/topic')}/{part}" for part in ("image", "depth_image", "camera_info")]
    topics = {"/clock", robot.find(".//output").get("topic"), *(f"/{name}" for name in named)}
    assert {entry["gz_topic_name"] for entry in YAML(typ="safe").load(GAZEBO / "bridge.yaml")} == topics


def test_the_street_has_its_textures():
    named = {each.text for each in ElementTree.parse(GAZEBO / "street.sdf").iter("albedo_map")}
    assert named == {f"textures/{file.name}" for file in (GAZEBO / "textures").iterdir()}
