"""Waiting at a road's edge, through the real nodes. A scripted head calls all ground a crossing."""

import numpy as np
from ros_rig import Rig, until
from small_models import small_models


def test_the_robot_waits_at_a_crossing_until_resume(tmp_path):
    path = next(pair for pair in small_models() if "surface_head" in pair).partition("=")[2]
    np.savez(tmp_path / "crossing.npz", **(dict(np.load(path)) | {"bias": [0, 9.0, 0, 0]}))
    pairs = (
        "policy.name=scripted_parts:Policy",
        "harness.mode=off",
        f"perception.surface_head={tmp_path / 'crossing.npz'}",
    )
    with Rig(tmp_path / "run", pairs) as rig:
        rig.client.wait_until_ready()
        rig.client.start("the far door")
        until(lambda: rig.status.cause == "paused", rig.describe)
        assert "edge of a road" in rig.status.reason
        assert (rig.robot.x < 1.0, rig.stays_still()) == (True, True)

        rig.client.resume()
        until(lambda: rig.robot.x > 2.5, rig.describe)
