from types import SimpleNamespace

import pytest
from run_builders import decision

from preact_nav_core.geometry import Pose
from preact_nav_core.harness.episode import Ending
from preact_nav_core.observation import Goal
from preact_nav_ros.mission import Mission


@pytest.mark.parametrize("jumped", [Pose(5e5, 6e6), Pose(40, 0), Pose(float("nan"), 0)])
def test_a_jump_of_the_odometry_is_no_travel(jumped):
    destination = SimpleNamespace(goal=Goal("the gate"), position_m=None, record=None)
    mission = Mission("trip", SimpleNamespace(method="full", max_decisions=9), destination, None, None)
    for pose in (Pose(0, 0), Pose(1, 0), jumped, jumped):
        mission.add_pose(pose)
    assert mission.feedback("").distance_travelled_m == 1
    assert mission.record(Ending("error", "It jumped.")).line["path_m"] == [[0, 0], [0.5, 0], [1, 0]]


def test_the_feedback_names_a_spot_all_the_way():
    destination = SimpleNamespace(goal=Goal(position_m=(5.0, 0.0)), record=None)
    request, world = SimpleNamespace(method="full", max_decisions=9), SimpleNamespace(dropped=False)
    mission = Mission("trip", request, destination, world, None, "dock")
    mission.add_decision(decision(), "odom")
    assert mission.feedback("").understood == 'Go back to the spot "dock".'
