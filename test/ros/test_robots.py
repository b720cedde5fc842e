"""Robots that differ from the usual one."""

import signal
import time

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Path
from ros_rig import PLAIN, Rig, until

from preact_nav_core.messages import stamp_of
from preact_nav_core.perception.surfaces import BUILT_IN_HEAD
from preact_nav_core.settings import load_settings
from preact_nav_ros.graphs import NodeSpec
from preact_nav_ros.processes import Graph
from preact_nav_ros.topics import STATE, ros_arguments


def test_stamped_commands_follow_a_simulated_clock_even_when_it_goes_back(tmp_path):
    with Rig(tmp_path, (*PLAIN, "enable_stamped_cmd_vel=true"), stamped=True, sim_time=True) as rig:
        rig.reset()
        rig.drive()
        assert min(abs(command.age_s) for command in rig.robot.since(1)) < 0.2
        rig.robot.clock_shift_s -= 100
        assert "clock_jump" in rig.result().error_msg
        until(lambda: rig.robot.last.is_zero)
        assert rig.stays_still()
        rig.client.start(position_m=(2.0, 0.0), frame="base_link")
        assert rig.result().outcome == "stopped"


def test_a_base_that_takes_the_other_velocity_type_is_reported(tmp_path):
    with Rig(tmp_path, nodes=("follower",), stamped=True) as rig:
        said = []
        rig.node.create_subscription(DiagnosticArray, "/diagnostics", lambda m: said.append(m.status[0].message), 10)
        until(lambda: any("enable_stamped_cmd_vel=true" in message for message in list(said)))


def test_shadow_decides_on_a_compressed_camera_and_never_drives(tmp_path):
    with Rig(tmp_path, ("policy.name=scripted_parts:Policy", "harness.mode=off", "shadow=true")) as rig:
        rig.robot.switches.encoding = "jpeg"
        rig.client.wait_until_ready()
        for rig.robot.switches.encoding in ("jpeg", "png"):
            time.sleep(0.3)
            rig.client.start("red")
            assert rig.result().outcome == "stopped"
        rig.client.start("one decision")
        assert rig.result().decisions == 2
        assert rig.node.count_publishers(f"/{rig.namespace}/cmd_vel") == 0


def beside(rig, name, **parameters):
    """A node that is started apart from the rig's."""
    arguments = ros_arguments(rig.namespace, (), use_sim_time=False)
    return Graph([NodeSpec(name, parameters)], load_settings("cpu", PLAIN), {}, arguments)


def test_a_shadow_node_holds_a_follower_started_apart_until_it_comes_back_without(tmp_path):
    with Rig(tmp_path, nodes=("follower", "harness")) as rig:
        with beside(rig, "policy", shadow=True):
            rig.client.wait_until_ready()
            until(lambda: "shadow=true on: policy" in rig.status.reason, rig.describe)
            rig.client.start("the far door")
            until(lambda: rig.status.has_path and "shadow=true on: policy" in rig.status.reason, rig.describe)
            rig.client.cancel()
        until(lambda: rig.robot.send_path([(0, 0), (9, 0)]) and rig.status.has_path and not rig.status.episode)
        rig.signal("follower", signal.SIGSTOP)  # nor does the harness brake for a follower that drove nothing
        time.sleep(0.8)
        rig.signal("follower", signal.SIGCONT)
        assert rig.stays_still(0.3)
        assert rig.robot.since(1) == []
        with beside(rig, "policy"):
            until(lambda: rig.status.cause == "shadow", rig.describe)
            rig.client.wait_until_ready()
            rig.drive()


def test_a_lidar_that_is_dead_at_boot_is_a_fault(tmp_path):
    with Rig(tmp_path, (*PLAIN, "watchdog.give_up_s=3")) as rig:
        rig.robot.switches.silent = {"scan"}
        rig.client.wait_until_ready()
        rig.client.start("the far door")
        assert "scan is silent" in rig.result().error_msg
        assert all(command.is_zero for command in rig.robot.since(0))


def test_with_the_camera_alone_it_drives_slower_and_only_on_ground_that_was_seen(tmp_path):
    # The stand-in's picture is one flat colour, so the head is made to call it pavement.
    np.savez(head := tmp_path / "pavement.npz", **(dict(np.load(BUILT_IN_HEAD)) | {"bias": [99.0, 0, 0, 0]}))
    pairs = (*PLAIN, "guard.range_source=camera", f"perception.surface_head={head}")
    with Rig(tmp_path, pairs, real_models=True) as rig:
        rig.reset()
        rig.robot.send_path([(0, 0), (3, 0)])
        rig.wait_for_stop("unseen_ground")
        assert rig.robot.x == 0
        rig.client.start(position_m=(3.0, 0.0))
        assert rig.result().outcome == "stopped"
        assert max(command.linear for command in rig.robot.since(0)) == pytest.approx(0.3)


def test_a_lidar_is_never_guessed_at_and_tf_static_places_it(tmp_path):
    with Rig(tmp_path, nodes=("follower",)) as rig:
        rig.robot.switches.backward_lidar, rig.robot.switches.wall_x_m = True, 1.2
        until(lambda: rig.status.cause == "scan_invalid", rig.describe)
        assert "laser" in rig.status.reason

        tf = pytest.importorskip("tf2_msgs.msg")
        mount = TransformStamped(child_frame_id="laser")
        mount.header.frame_id, mount.transform.rotation.z, mount.transform.rotation.w = "base_link", 1.0, 0.0
        rig.node.create_publisher(tf.TFMessage, "/tf_static", STATE).publish(tf.TFMessage(transforms=[mount]))
        until(lambda: not rig.status.cause, rig.describe)
        rig.robot.send_path([(0, 0), (3, 0)])
        rig.wait_for_stop("obstacle")
        assert 0.3 < rig.robot.x < 0.9


def test_with_the_camera_alone_a_bad_picture_is_forgotten_even_if_its_path_was_dropped(tmp_path):
    with Rig(tmp_path, (*PLAIN, "guard.range_source=camera"), nodes=("follower",)) as rig:
        rig.reset()
        rig.robot.switches.encoding = "unknown9"
        until(lambda: rig.robot.send_path([(0, 0), (3, 0)]) and rig.status.cause == "camera_invalid", rig.describe)
        rig.robot.send_path([])
        until(lambda: not rig.status.has_path, rig.describe)
        rig.robot.switches.encoding = "rgb8"
        until(lambda: rig.status.cause != "camera_invalid", rig.describe, timeout_s=20)


def test_a_turn_is_made_before_the_next_look_though_the_clock_seldom_ticks(tmp_path):
    pairs = ("policy.name=zero_shot", "harness.mode=off", "guard.range_source=scan")
    with Rig(tmp_path, pairs, sim_time=True) as rig:
        stamps = []
        rig.node.create_subscription(Path, "waypoints", lambda path: stamps.append(stamp_of(path)), 100)
        rig.reset()
        stamps.clear()
        rig.client.start(position_m=(-5.0, 0.1), frame="base_link")
        until(lambda: len(rig.decisions) > 1, rig.describe)
        assert len(set(stamps)) == len(stamps) > 1
        assert abs(rig.decisions[1].moves[0].pose.orientation.z) > 0.9
