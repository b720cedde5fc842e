"""Goals through every node, with scripted parts that force each branch."""

import importlib
import json
import time
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from released import example
from ros_rig import Rig, until
from std_msgs.msg import String

from preact_nav_core.errors import PreactError
from preact_nav_core.report.views import VIEW_TOPICS
from preact_nav_core.runs import Run
from preact_nav_ros import client, convert, graphs
from preact_nav_ros.topics import STATE

SCRIPTED = (
    "policy.name=scripted_parts:Policy",
    "reasoner.name=scripted_parts:Reasoner",
    "sandbox.name=scripted_parts:Sandbox",
    "ros.policy_deadline_s=5",
)


@pytest.fixture(scope="module")
def shared_rig(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("run"), SCRIPTED, graphs.ROBOT_NODES, reliable=True) as rig:
        yield rig


def lines(rig):
    return [json.loads(decision.record.json) for decision in list(rig.decisions)]


def test_a_goal_is_reached_while_thinking_on_the_move_and_is_recorded(rig):
    rig.client.start(position_m=(4.0, 0.0))
    result = rig.result()
    assert (result.outcome, result.error_code, result.error_msg) == ("stopped", result.NONE, "")
    assert rig.client.feedback.distance_travelled_m > 2
    rig.wait_until_left_alone()
    assert rig.robot.last.is_zero
    assert rig.distance_to(4, 0) < 1
    assert (result.final_pose.header.frame_id, result.confidence, result.picture.width) == ("odom", 1.0, 0)
    assert result.final_pose.pose.position.x == pytest.approx(rig.robot.x, abs=0.3)

    assert [decision.step for decision in rig.decisions] == list(range(result.decisions))
    assert rig.decisions[-1].stopped
    assert rig.decisions[0].verdicts == ["SUPPORTED"]
    assert rig.decisions[0].moves[0].waypoints[-1].x == pytest.approx(2)
    # Each decision starts before the 2 m path of the last one ends.
    assert max(b["pose"]["x_m"] - a["pose"]["x_m"] for a, b in pairwise(lines(rig))) < 1.95

    episode = until(lambda: [each for each in Run(rig.out).episodes() if each["id"] == result.episode])[0]
    assert episode["outcome"] == "stopped"
    assert episode["path_m"][-1][0] > 2.8
    assert sum(each["episode"] == result.episode for each in Run(rig.out).decisions()) == result.decisions


def test_a_named_spot_is_driven_to_until_the_odometry_jumps(rig):
    rig.client.name_spot("dock")
    rig.client.start("go back to the dock")
    assert rig.result().outcome == "stopped"
    assert until(lambda: lines(rig))[0]["stop_score"] == 1
    rig.robot.x += 5
    time.sleep(1.0)
    rig.client.start("the dock")
    assert "was lost when the odometry jumped" in rig.result().error_msg
    with pytest.raises(PreactError, match="cannot be a name"):
        rig.client.name_spot("left of the door")


def test_the_recorder_publishes_every_view_and_keeps_it_for_late_viewers(rig):
    rig.client.start("preview")
    until(lambda: len(rig.decisions) >= 2, rig.describe)
    rig.client.cancel()
    views = {}
    for topic, kind in VIEW_TOPICS.items():
        package, _, name = kind.split("/")
        message = getattr(importlib.import_module(f"{package}.msg"), name)
        rig.node.create_subscription(message, topic, partial(views.__setitem__, topic), STATE)
    until(lambda: views.keys() == VIEW_TOPICS.keys(), lambda: f"Heard only {list(views)}.")
    assert views["views/predicted"].data
    assert views["views/markers"].markers


def test_a_left_turn_has_positive_y_and_positive_yaw_rate(rig):
    since_s = time.monotonic()
    rig.client.start("left")
    until(lambda: rig.robot.y > 0.1 and rig.decisions, rig.describe)
    assert rig.decisions[0].moves[0].waypoints[-1].y == pytest.approx(1)
    assert next(each.angular for each in rig.robot.since(since_s) if each.angular) > 0


@pytest.mark.parametrize("frame", ["odom", "base_link"])
def test_a_plain_path_is_followed_to_its_end_without_a_goal(rig, frame):
    rig.robot.x, rig.robot.yaw = 3.0, np.pi / 2
    time.sleep(1)
    arc = np.linspace(0, 0.6, 8)
    rig.robot.send_path(np.column_stack([2 * np.sin(arc), 2 - 2 * np.cos(arc)]).tolist(), frame=frame)
    rig.wait_until_moving()
    rig.wait_for_stop("path_done")
    assert rig.distance_to(3 - 0.35, 1.13) < 0.15
    assert rig.robot.yaw == pytest.approx(np.pi / 2 + 0.56, abs=0.15)


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ({"text": "  "}, "empty"),
        ({"text": "x" * 1001}, "1001 characters"),
        ({"position_m": (np.nan, 0.0)}, "not finite"),
        ({"position_m": (1.0, 0.0), "frame": "map"}, "'map'"),
    ],
)
def test_a_bad_goal_is_refused_with_its_cause(rig, goal, cause):
    rig.client.start(**goal)
    result = rig.result()
    assert (result.outcome, result.error_code) == ("refused", result.REFUSED)
    assert cause in result.error_msg


def test_goals_come_on_topics_too_and_a_refused_one_disturbs_nothing(rig):
    text, pose = (
        rig.node.create_publisher(String, "goal_text", 1),
        rig.node.create_publisher(PoseStamped, "goal_pose", 1),
    )
    until(lambda: text.get_subscription_count() and pose.get_subscription_count())
    time.sleep(0.5)
    text.publish(String(data="the far door"))
    rig.wait_until_moving()
    episode = rig.status.episode
    rig.client.start("")
    assert rig.result().outcome == "refused"
    rig.wait_until_moving()
    assert rig.status.episode == episode
    pose.publish(PoseStamped(header=convert.header(0, "base_link")))
    until(lambda: rig.decisions[-1].stopped)


def test_during_a_slow_review_commands_go_on_and_after_a_cancel_its_answer_is_discarded(rig):
    rig.drive("slow review")
    rig.wait_for_stop("path_done")
    waiting_s = time.monotonic()
    until(lambda: len(rig.robot.since(waiting_s)) > 10)
    rig.client.cancel()
    assert rig.result().decisions == 1
    assert rig.robot.x < 2.2
    rig.client.start("red")  # it runs after the late answer
    assert rig.result().outcome == "stopped"
    assert all(command.is_zero for command in rig.robot.since(waiting_s))


def test_a_contradicted_action_is_never_driven(rig):
    since_s = time.monotonic()
    rig.client.start("contradicted")
    until(lambda: len(rig.decisions) >= 2, rig.describe)
    assert all(decision.held for decision in rig.decisions)
    assert not any(command.linear for command in rig.robot.since(since_s))
    assert abs(rig.robot.yaw) > 0.5


def test_a_hold_ends_the_path_that_is_being_driven(rig):
    rig.client.start("contradicted later")
    until(lambda: len(rig.decisions) >= 2, rig.describe)
    # On a straight path the yaw rate is rounding noise, not always zero.
    turn = until(lambda: abs((last := rig.robot.last).angular) > 0.01 and last, rig.describe)
    assert turn.linear == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [("policy hangs", "did not answer"), ("policy fails", "no such layer"), ("not a number", "finite waypoints")],
)
def test_a_broken_policy_ends_the_goal(rig, words, cause):
    rig.client.start(words)
    result = rig.result()
    assert (result.outcome, cause in result.error_msg) == ("error", True)
    until(lambda: rig.robot.last.is_zero)
    assert rig.robot.x < 2.2


def test_a_policy_gets_the_frames_between_decisions_and_is_reset_for_each_goal(rig):
    for words in ("history", "one decision"):
        rig.client.start(words)
        assert (rig.result().outcome, rig.result().decisions) == ("stopped", 2)


@pytest.mark.parametrize("encoding", ["bgr8", "rgba8", "bgra8"])
def test_red_reaches_the_policy_as_red(rig, encoding):
    rig.robot.switches.encoding = encoding
    time.sleep(0.3)
    rig.client.start("red")
    assert (rig.result().outcome, rig.result().decisions) == ("stopped", 1)


def test_a_position_is_in_the_odometrys_frame_whatever_its_name(rig):
    rig.robot.switches.odom_frame = "map"
    until(lambda: rig.status.header.frame_id == "map")
    rig.client.start(position_m=(0.0, 0.0))
    assert (rig.result().outcome, rig.result().decisions) == ("stopped", 1)


def test_parameters_are_described_and_read_only(rig):
    speed, mode = rig.call(
        DescribeParameters, "follower/describe_parameters", names=["follower.max_speed_mps", "harness.mode"]
    ).descriptors
    assert (speed.description, speed.floating_point_range[0].to_value) == ("Speed limit.", 3)
    assert "paper" in mode.additional_constraints
    change = Parameter("guard.margin_m", value=0.2).to_parameter_msg()
    assert not rig.call(SetParameters, "follower/set_parameters", parameters=[change]).results[0].successful


def test_every_node_reports_diagnostics(rig):
    latest = {}
    rig.node.create_subscription(
        DiagnosticArray, "/diagnostics", lambda report: latest.update({report.status[0].name: report.status[0]}), 10
    )
    rig.robot.switches.silent = {"depth"}
    until(lambda: {f"/{rig.namespace}/{name}" for name in graphs.ROBOT_NODES} <= latest.keys())
    until(lambda: "depth is silent" in latest[f"/{rig.namespace}/follower"].message)
    assert "depth_age_s" in [pair.key for pair in latest[f"/{rig.namespace}/follower"].values]


def test_a_cancel_reaches_the_sandbox_and_its_death_only_loses_previews(rig):
    rig.client.start("slow preview")
    time.sleep(2)
    rig.client.cancel()
    rig.client.start("preview")  # it would wait a minute behind a preview that went on
    until(lambda: rig.decisions, timeout_s=40)
    assert sum(image.header.frame_id.startswith("predicted") for image in rig.decisions[0].record.images) == 4

    rig.graph.processes["sandbox"].kill()
    until(lambda: any("No preview" in "".join(line["warnings"]) for line in lines(rig)), rig.describe)
    rig.wait_until_moving()


def test_the_released_manuals_client(rig, monkeypatch, capsys):
    """The example names no namespace, and its goal is one that the scripted policy never reaches."""
    monkeypatch.setattr(client, "Navigator", partial(client.Navigator, rig.namespace))
    exec(example("ros-interface").replace("> 50", "> 0.5"), {})
    assert capsys.readouterr().out.splitlines()[-1] == "cancelled The goal was cancelled."
