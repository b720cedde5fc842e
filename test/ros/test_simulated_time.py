"""A slow or paused simulator changes nothing, with the default watchdogs."""

import signal
import time

import pytest
import rclpy
from builtin_interfaces.msg import Time
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from ros_rig import PLAIN, Rig, until
from rosgraph_msgs.msg import Clock

from preact_nav_ros.clocks import NodeClocks


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("run"), (*PLAIN, "watchdog.give_up_s=2"), sim_time=True) as rig:
        yield rig


@pytest.fixture
def rig(graph):
    graph.robot.clock_rate = 1.0
    graph.reset()
    return graph


def test_a_goal_outlasts_a_pause_and_a_slow_stretch(rig):
    rig.client.start(position_m=(3.0, 0.0), frame="base_link")
    rig.wait_until_moving()
    for rig.robot.clock_rate in (0.0, 0.05):
        time.sleep(1.0)
        for _ in range(30):
            time.sleep(0.1)
            assert rig.status.state in ("driving", "idle"), rig.describe()
        assert rig.robot.clock_rate or rig.robot.last.is_zero
    rig.robot.clock_rate = 1.0
    assert rig.result().outcome == "stopped"
    assert rig.distance_to(3.0, 0.0) < 1.5


def test_a_dead_node_is_noticed_during_a_pause(rig):
    rig.drive()
    rig.robot.clock_rate = 0.0
    rig.signal("policy", signal.SIGKILL)
    until(lambda: rig.status.cause == "policy_silent", rig.describe)
    rig.robot.clock_rate = 1.0
    assert "policy_silent" in rig.result().error_msg


def test_an_unread_tick_does_not_keep_the_executor_awake():
    class Counting(ReentrantCallbackGroup):
        waits = 0

        def can_execute(self, entity):
            self.waits += 1
            return True

    context, counting = rclpy.Context(), Counting()
    rclpy.init(args=["--ros-args", "-p", "use_sim_time:=true", "-r", "/clock:=/own_clock"], context=context)
    node, executor = rclpy.create_node("idle", context=context), SingleThreadedExecutor(context=context)
    try:
        clocks, ticks = NodeClocks(node), node.create_publisher(Clock, "/clock", 1)
        until(lambda: ticks.publish(Clock(clock=Time(sec=5))) or clocks.now().ros_s == 5)
        ticks.publish(Clock(clock=Time(sec=6)))
        node.create_guard_condition(lambda: None, counting)
        executor.add_node(node)
        executor.spin_once(timeout_sec=0.5)
        assert counting.waits < 10
        assert clocks.now().ros_s == 6
    finally:
        executor.shutdown()
        node.destroy_node()
        context.shutdown()
