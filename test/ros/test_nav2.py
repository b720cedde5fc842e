"""The real nodes in front of a scripted FollowPath server. Most of it needs the nav2_msgs of a sourced ROS 2."""

import re
import signal
from contextlib import ExitStack
from importlib.util import find_spec

import pytest
from geometry_msgs.msg import Point, Pose, PoseStamped
from nav_msgs.msg import Path
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from ros_rig import PATIENCE_S, PLAIN, Rig, until
from std_msgs.msg import Header

NAV2 = (*PLAIN, "follower.controller=nav2")


@pytest.mark.skipif(bool(find_spec("nav2_msgs")), reason="nav2_msgs is installed")
def test_without_nav2_msgs_the_follower_says_what_to_install(tmp_path, capfd):
    with Rig(tmp_path, NAV2, nodes=("follower",)) as rig:
        assert rig.graph.processes["follower"].wait(PATIENCE_S) == 1
    assert "follower.controller=nav2 needs nav2_msgs" in capfd.readouterr().err


@pytest.fixture(scope="module")
def shared_rig(tmp_path_factory):
    pytest.importorskip("nav2_msgs")
    from scripted_nav2 import scripted_nav2

    with Rig(tmp_path_factory.mktemp("run"), NAV2) as rig, ExitStack() as stack:
        rig.start_nav2 = lambda: stack.enter_context(scripted_nav2(rig.namespace))
        rig.nav2 = rig.start_nav2()
        set_on(rig, "controller_server", fail_with=0)
        yield rig


def set_on(rig, node, **values):
    parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
    assert all(
        each.successful for each in rig.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results
    )


def test_nav2_alone_drives_to_a_goal_and_back_on_another_publishers_path(rig):
    rig.client.start("", (3.0, 0.0), "odom")
    assert rig.result().outcome == "stopped"
    rig.wait_until_left_alone()
    x_m = rig.robot.x
    assert x_m > 0.5
    rig.robot.send_path([(0, 0), (-0.6, 0)])
    until(lambda: rig.status.cause == "path_done" and rig.distance_to(x_m - 0.6, 0) < 0.25, rig.describe)
    assert [each.node_name for each in rig.node.get_publishers_info_by_topic(f"/{rig.namespace}/cmd_vel")] == [
        "controller_server"
    ]


def test_pause_speed_limit_cancel_and_e_stop_carry_through(rig):
    rig.drive()
    rig.client.pause(PATIENCE_S)
    rig.wait_for_stop("paused")
    rig.wait_until_left_alone()
    rig.client.resume(PATIENCE_S)
    rig.wait_until_moving()
    set_on(rig, "follower", **{"follower.max_speed_mps": 0.2})
    until(lambda: rig.robot.last.linear == pytest.approx(0.2), rig.describe)
    set_on(rig, "follower", **{"follower.max_speed_mps": 0.5})
    until(lambda: rig.robot.last.linear == pytest.approx(0.5), rig.describe)
    rig.client.cancel()
    rig.wait_for_stop("goal_ended")
    rig.drive()
    rig.robot.e_stop(True)
    rig.wait_for_stop("e_stop")
    assert rig.result().outcome == "cancelled"
    assert rig.stays_still()


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("harness", signal.SIGKILL),
        ("follower", signal.SIGKILL),
        ("follower", signal.SIGSTOP),
        ("follower", signal.SIGTERM),
    ],
)
def test_nav2_does_not_drive_on_for_a_node_that_is_gone(rig, name, number):
    rig.drive()
    until(lambda: rig.status.remaining_m > 1.2, rig.describe)
    x_m = rig.robot.x
    rig.signal(name, number)
    until(lambda: rig.robot.last.is_zero, rig.describe)
    assert rig.stays_still()
    assert rig.robot.x - x_m < 1.0  # short of the path's end
    if number != signal.SIGSTOP:
        rig.graph.processes[name].wait(PATIENCE_S)


@pytest.mark.parametrize(
    ("fault", "words"), [({"fail_with": 101}, "INVALID_CONTROLLER (101)"), ({"is_active": False}, "nav2_rejected")]
)
def test_the_result_names_nav2s_error(rig, fault, words):
    set_on(rig, "controller_server", **fault)
    rig.client.start("the far door")
    result = rig.result()
    set_on(rig, "controller_server", fail_with=0, is_active=True)
    assert result.outcome == "error"
    assert words in result.error_msg


def test_another_client_takes_the_controller_and_keeps_it(rig):
    from nav2_msgs.action import FollowPath

    other = ActionClient(rig.node, FollowPath, "follow_path")
    assert other.wait_for_server(PATIENCE_S)
    far = PoseStamped(pose=Pose(position=Point(x=100.0)))
    path = Path(header=Header(frame_id="odom"), poses=[far, far])
    rig.drive()
    reply = other.send_goal_async(FollowPath.Goal(path=path))
    assert re.search("nav2_(preempted|busy)", rig.result().error_msg)  # busy, if it came between two paths
    until(lambda: rig.status.cause == "goal_ended", rig.describe)
    assert not rig.stays_still()
    assert not rig.robot.last.is_zero
    reply.result().cancel_goal_async()


def test_the_brake_node_and_a_restarted_follower_each_cancel_another_publishers_path(tmp_path):
    pytest.importorskip("nav2_msgs")
    from scripted_nav2 import scripted_nav2

    with Rig(tmp_path, NAV2, nodes=("follower",)) as rig, scripted_nav2(rig.namespace):
        set_on(rig, "controller_server", fail_with=0)
        for gone in (["follower"], ["brake", "follower"]):
            until(lambda: (rig.status.state, rig.status.cause) == ("idle", ""), rig.describe)
            rig.robot.send_path([(0, 0), (30, 0)])
            rig.wait_until_moving()
            rig.robot.switches.stalled = True  # so that only a cancel can end the path
            for name in gone:
                rig.graph.processes[name].kill()
                rig.graph.processes[name].wait()
            if "brake" in gone:
                rig.graph.start("follower")
            until(lambda: rig.robot.last.is_zero, rig.describe)
            rig.robot.switches.stalled = False
            if "brake" not in gone:
                rig.graph.start("follower")


def test_a_server_that_dies_ends_the_goal_and_its_successor_is_used(rig):
    rig.drive()
    rig.robot.switches.stalled = True  # as by a base's command timeout
    rig.nav2.kill()
    assert "nav2_" in rig.result().error_msg
    rig.robot.switches.stalled = False
    rig.nav2 = rig.start_nav2()
    set_on(rig, "controller_server", fail_with=0)
    rig.drive()
