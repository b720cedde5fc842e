import math

from preact_nav_core.geometry import Pose
from preact_nav_core.planning.lead import Advice, Lead


def asked_to_face_east(lead, pose):
    lead.hear(Advice("turn", pose, turn_rad=pose.yaw_rad))
    lead.update(pose)
    return lead.look_yaw_rad


def test_a_turn_is_made_once_on_a_spot_so_that_a_way_round_can_set_off():
    lead, setting_off = Lead(), Pose(0.0, 0.0, -math.pi / 2)
    assert asked_to_face_east(lead, setting_off) == 0
    lead.update(Pose(0.0, 0.0, 0.0))

    assert asked_to_face_east(lead, setting_off) is None
    assert lead.aim_m == (3, 0)
    assert "go round" in lead.objection
    assert asked_to_face_east(lead, Pose(0.0, -1.0, -math.pi / 2)) == 0
