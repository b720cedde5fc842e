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


def test_arrived_where_it_pointed_once_does_not_end_a_trip():
    lead, there = Lead(), Pose(5.0, 0.0, 0.0)
    arrived = Advice("arrived", there, (5.0, 0.0), is_located=True)
    lead.hear(Advice("goal_here", Pose(), (5.5, 0.0), is_located=True))
    lead.hear(arrived)
    assert not lead.vouches_for_goal

    lead.hear(Advice("goal_here", there, (5.5, 0.0), is_located=True))
    lead.hear(arrived)
    assert lead.vouches_for_goal


def test_new_answers_do_not_keep_the_robot_waiting_at_a_doubtful_goal():
    lead, waits = Lead(), []
    for _ in range(8):
        lead.hear(Advice("go_by", Pose(), (5.0, 0.0), is_located=True))
    for _ in range(6):
        lead.refuse_goal("")
        lead.hear(Advice("goal_here", Pose(), (0.5, 0.0), is_located=True))
        lead.wait_at_goal(Pose())
        waits.append(lead.goal_m is not None)
    assert waits == [True] * 4 + [False] * 2
