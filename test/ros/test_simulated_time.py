"""A slow or paused simulator changes nothing, with the default watchdogs."""

import signal
import time

import pytest
from ros_rig import PLAIN, Rig, until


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
