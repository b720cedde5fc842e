"""`paper` mode on the real nodes, with a server that stalls once it has written its verdict."""

import json
import threading

import pytest
from ros_rig import Rig, until
from scripted_vlm import streaming

STALL_S = 1.5


@pytest.mark.parametrize("breaks_off", [False, True])
def test_the_robot_starts_on_the_verdict_and_records_when(tmp_path, breaks_off):
    armed, go_on = threading.Event(), threading.Event()

    def pieces(operation, text):
        if operation != "review" or not armed.is_set():
            yield text
            return
        verdict, _, rest = text.partition(",")
        yield verdict
        go_on.wait()
        if not breaks_off:
            yield f",{rest}"

    with streaming(pieces) as pairs, Rig(tmp_path, (*pairs, "policy.name=straight")) as rig:
        try:
            rig.client.wait_until_ready()
            armed.set()
            rig.client.start(position_m=(30.0, 0.0))
            rig.wait_until_moving()
            assert not rig.stays_still(STALL_S)
            assert not rig.decisions
        finally:
            go_on.set()
        line = json.loads(until(lambda: list(rig.decisions))[0].record.json)
        assert (line["held"], line["started_early"]) == (breaks_off, not breaks_off)
        # The whole decision took the stall too. Only a hold was released that late.
        assert (sum(line["timings_s"].values()) - line["time_to_act_s"] > STALL_S - 0.1) != breaks_off
        if breaks_off:
            until(lambda: rig.robot.last.linear == 0, rig.describe)
