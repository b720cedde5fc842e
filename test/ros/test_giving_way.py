"""A scripted reasoner always waits, and gives the age of the frame's earlier reading as its reason."""

import json

import numpy as np
from ros_rig import Rig, until

from preact_nav_core.observation import EARLIER_S

PAIRS = (
    "policy.name=scripted_parts:Policy",
    "reasoner.name=scripted_parts:Reasoner",
    "harness.sandbox=false",
    "guard.range_source=scan",
)


def test_a_wait_is_stood_out_and_frames_come_with_an_earlier_reading(tmp_path):
    with Rig(tmp_path / "run", PAIRS) as rig:
        rig.client.wait_until_ready()
        rig.client.start("give way")
        until(lambda: len(rig.decisions) >= 4, rig.describe)
        assert (rig.robot.x, rig.robot.yaw) == (0, 0)
        lines = [json.loads(each.record.json) for each in list(rig.decisions)[1:]]
    assert (np.diff([line["stamp_s"] for line in lines]) > 1.0).all()
    ages_s = [float(age) for line in lines if (age := line["reviews"][0][0]["reason"]) != "None"]
    assert ages_s
    assert np.abs(np.array(ages_s) - EARLIER_S).max() <= EARLIER_S / 2
