"""Every cause of a stop, with the real nodes. How soon each acts is in test_follower.py and benchmarks/stops.py."""

import math
import signal
import time

import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from ros_rig import Rig, until
from std_msgs.msg import Bool

from preact_nav_core.errors import PreactError
from preact_nav_core.messages import stamp_of
from preact_nav_ros.topics import BEST_EFFORT, STATE

AHEAD = [(0, 0), (3, 0)]


@pytest.fixture(scope="module")
def shared_rig(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("run")) as rig:
        yield rig


def test_cancel_ends_with_zero_and_then_leaves_cmd_vel_alone(rig):
    rig.drive()
    rig.client.cancel()
    result = rig.result()
    assert (result.outcome, result.error_code) == ("cancelled", result.CANCELLED)
    rig.wait_until_left_alone()
    assert rig.robot.last.is_zero


@pytest.mark.parametrize("name", ["camera", "odom", "scan"])
def test_a_silent_input_stops_the_robot_and_is_named(rig, name):
    rig.drive()
    rig.robot.switches.silent = {name}
    rig.wait_for_stop(f"{name}_silent")
    assert name in rig.status.reason
    assert rig.stays_still()


@pytest.mark.parametrize("name", ["camera", "odom", "scan"])
def test_a_steady_stream_with_old_stamps_never_moves_the_robot(rig, name):
    rig.robot.switches.late_s = {name: 3.0}
    until(lambda: rig.status.cause == f"{name}_stale", rig.describe)
    rig.client.start("the far door")
    rig.robot.send_path(AHEAD)
    assert rig.stays_still(1.5)


def test_a_hiccup_pauses_and_a_lasting_fault_ends_the_goal(rig):
    rig.drive()
    rig.robot.switches.silent = {"scan"}
    rig.wait_for_stop("scan_silent")
    rig.robot.switches.silent = set()
    rig.wait_until_moving()
    rig.robot.switches.silent = {"scan"}
    result = rig.result()
    assert result.outcome == "error"
    assert "scan_silent" in result.error_msg
    rig.robot.switches.silent = set()
    assert rig.stays_still()


def test_a_scan_of_nothing_but_nan_is_a_failed_sensor(rig):
    rig.drive()
    rig.robot.switches.blind_scan = True
    rig.wait_for_stop("scan_invalid")


def test_a_frozen_picture_under_fresh_stamps(rig):
    rig.drive()
    rig.robot.switches.frozen = True
    rig.wait_for_stop("camera_frozen")
    assert rig.stays_still()


def test_stalled_wheels(rig):
    rig.drive()
    rig.robot.switches.stalled = True
    result = rig.result()
    assert (result.outcome, "stalled" in result.error_msg) == ("blocked", True)
    until(lambda: rig.robot.last.is_zero)


@pytest.mark.parametrize("jump_m", [0.5, 5e6])
def test_an_odometry_jump_discards_the_path_and_a_new_goal_works(rig, jump_m):
    rig.drive()
    rig.robot.y += jump_m
    assert "odom_jump" in rig.result().error_msg
    until(lambda: rig.robot.last.is_zero)
    assert rig.stays_still()
    rig.drive()


def test_e_stop_is_latched_and_the_old_goal_does_not_resume(rig):
    rig.drive()
    rig.robot.e_stop(True)
    assert "e_stop" in rig.result().error_msg
    rig.wait_for_stop("e_stop")
    rig.robot.send_path(AHEAD)
    rig.client.start("another door")
    assert "e_stop" in rig.result().error_msg
    assert rig.stays_still()
    rig.robot.e_stop(False)
    assert rig.stays_still()
    rig.drive()


@pytest.mark.parametrize("qos", [BEST_EFFORT, STATE], ids=["best effort", "latched"])
def test_e_stop_is_heard_from_any_publisher(rig, qos):
    publisher = rig.node.create_publisher(Bool, "e_stop", qos)
    rig.drive()
    until(lambda: publisher.publish(Bool(data=True)) or rig.status.cause == "e_stop")
    rig.wait_for_stop("e_stop")
    rig.node.destroy_publisher(publisher)


def test_e_stop_outlasts_a_restart_and_an_older_latched_false(rig):
    other = rig.node.create_publisher(Bool, "e_stop", STATE)
    other.publish(Bool(data=False))
    rig.drive()
    rig.robot.e_stop(True)
    assert "data: false" in rig.result().error_msg
    rig.restart("follower")
    restarted_s = time.time()
    until(lambda: stamp_of(rig.status) > restarted_s and rig.status.cause != "inactive", rig.describe)
    until(lambda: rig.robot.send_path(AHEAD) and stamp_of(rig.status) > restarted_s and rig.status.path_stamp.sec)
    assert (rig.stays_still(), rig.status.cause) == (True, "e_stop")
    rig.node.destroy_publisher(other)


def test_a_pause_keeps_the_goal_and_frees_cmd_vel_even_over_a_restart(rig):
    rig.drive()
    episode = rig.status.episode
    assert rig.client.pause() == "The robot is paused."
    rig.wait_for_stop("paused")
    rig.wait_until_left_alone()
    since_s, decisions = time.monotonic(), len(rig.decisions)
    rig.restart("follower")
    restarted_s = time.time()
    until(lambda: stamp_of(rig.status) > restarted_s and rig.status.cause == "paused", rig.describe)
    assert rig.client.result(0.6) is None
    assert "preact-nav resume" in rig.client.feedback.summary
    assert (rig.robot.since(since_s), len(rig.decisions)) == ([], decisions)
    assert rig.client.resume().startswith("The pause is over.")
    rig.wait_until_moving()
    assert rig.status.episode == episode


def test_the_speed_limit_is_lowered_while_driving(rig):
    def limit(value):
        change = Parameter("follower.max_speed_mps", value=value).to_parameter_msg()
        return rig.call(SetParameters, "follower/set_parameters", parameters=[change]).results[0]

    rig.drive()
    assert limit(0.07).successful
    until(lambda: [each.linear for each in list(rig.robot.commands)[-5:]] == [0.07] * 5, rig.describe)
    assert all("at most 0.5" in limit(value).reason for value in (0.6, 0.0))
    assert not any(limit(value).successful for value in (math.nan, "fast", None))
    assert limit(0.5).successful
    rig.wait_until_moving()


def test_a_hung_follower_is_braked_for_on_another_publishers_path(rig):
    rig.robot.send_path(AHEAD)
    rig.wait_until_moving()
    rig.signal("follower", signal.SIGSTOP)
    until(lambda: rig.robot.last.is_zero, rig.describe, timeout_s=4)
    rig.signal("follower", signal.SIGCONT)


def test_a_new_goal_replaces_the_old_one(rig):
    rig.drive()
    with type(rig.client)(rig.namespace) as other:
        other.wait_until_ready()
        other.start(position_m=(1.5, 0.0), frame="base_link")
        assert "replaced" in rig.result().error_msg
        assert other.result(60).outcome == "stopped"


@pytest.mark.parametrize(
    ("points", "options", "cause"),
    [
        ([(0, 0), (math.nan, 0), (3, 0)], {}, "invalid_path"),
        ([(0, 0), (math.inf, 0)], {}, "invalid_path"),
        (AHEAD, {"frame": "map"}, "invalid_path"),
        (AHEAD, {"age_s": 30}, "path_too_old"),
    ],
)
def test_a_bad_path_stops_the_good_one_before_it(rig, points, options, cause):
    rig.robot.send_path(AHEAD)
    rig.wait_until_moving()
    rig.robot.send_path(points, **options)
    rig.wait_for_stop(cause)
    assert rig.stays_still()


def test_the_guard_stops_before_a_wall_and_the_goal_ends_blocked(rig):
    rig.robot.switches.wall_x_m = 1.5
    rig.drive()
    rig.wait_for_stop("obstacle")
    assert 0.5 < rig.robot.x < 1.5 - 0.3
    result = rig.result()
    assert (result.outcome, "reads the scan" in result.error_msg) == ("blocked", True)
    assert result.error_msg.endswith("(obstacle)")
    assert rig.robot.x < 1.5 - 0.3


@pytest.mark.parametrize("name", ["harness", "policy"])
def test_a_node_that_hangs(rig, name):
    rig.drive()
    rig.signal(name, signal.SIGSTOP)
    rig.wait_for_stop(f"{name}_silent")
    until(lambda: rig.status.state == "aborted" or not rig.status.episode, rig.describe)
    rig.signal(name, signal.SIGCONT)
    assert rig.stays_still(1.5)
    assert rig.result().outcome == "error"


def test_a_deactivated_follower_stops_and_takes_no_path_until_it_is_activated(rig):
    def change(transition):
        assert rig.call(ChangeState, "follower/change_state", transition=Transition(id=transition)).success

    rig.drive()
    change(Transition.TRANSITION_DEACTIVATE)
    result = rig.result()
    assert (result.outcome, "deactivated" in result.error_msg) == ("cancelled", True)
    rig.wait_for_stop("inactive")
    rig.robot.send_path(AHEAD)
    assert rig.stays_still()
    change(Transition.TRANSITION_ACTIVATE)
    assert rig.stays_still()
    rig.client.wait_until_ready(10)
    rig.drive()


@pytest.mark.parametrize("name", ["follower", "harness", "policy"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_the_last_command_is_zero_however_a_node_ends(tmp_path, name, number):
    with Rig(tmp_path) as rig:
        rig.reset()
        rig.drive()
        rig.signal(name, number)
        if number == signal.SIGINT:
            time.sleep(0.02)
            rig.signal(name, number)  # as under `ros2 launch`
        assert rig.graph.processes[name].wait(60) == (-number if number == signal.SIGKILL else 0)
        until(lambda: rig.robot.last.is_zero, rig.describe, timeout_s=4)
        assert rig.stays_still(0.5)
        if (name, number) == ("harness", signal.SIGKILL):
            with pytest.raises(PreactError, match="harness went silent"):
                rig.result()


@pytest.mark.parametrize("ending", ["cancel", "shutdown"])
def test_a_killed_follower_is_braked_for_even_if_the_goal_ends_before_it_is_missed(tmp_path, ending):
    with Rig(tmp_path) as rig:
        rig.reset()
        rig.drive()
        rig.signal("follower", signal.SIGKILL)
        if ending == "cancel":
            rig.client.cancel()
        else:
            rig.signal("harness", signal.SIGINT)  # as under `ros2 launch`
        until(lambda: rig.robot.last.is_zero, rig.describe, timeout_s=4)
        rig.wait_until_left_alone()


def test_a_client_does_not_wait_for_a_goal_that_a_restarted_harness_has_forgotten(rig):
    rig.drive()
    rig.restart("harness")
    with pytest.raises(PreactError, match="restarted"):
        rig.result()
    assert rig.stays_still()
