import json
from contextlib import closing

import numpy as np
import pytest

from preact_nav_core.benchmark.oracle_vlm import OracleVlm
from preact_nav_core.benchmark.oracles import show_the_truth
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose, resample
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.world import SimWorld

PICTURE = np.zeros((360, 640, 3), np.uint8)


def test_the_oracle_points_along_the_route_and_then_at_the_goal():
    settings = Settings().changed({"bench.oracle_errors": 0.0, "reasoner.points": "pixels"})
    oracle, actions = OracleVlm(settings), []
    with closing(SimWorld(settings, 0)) as world:
        show_the_truth(world, oracle, None)
        simulator, route_m = world.simulator, resample(world.reference_m, 0.05)
        for index in range(0, len(route_m) - 20, 20):
            ahead_m = route_m[index + 19] - route_m[index]
            simulator.pose = pose = Pose(*route_m[index], np.arctan2(*ahead_m[::-1]))
            answer = json.loads(oracle.complete(["", PICTURE], {}, 99).text)
            actions.append(answer["action"])
            if answer["action"] == "go_by":
                point_m = pose.to_world(simulator.camera.ground_points(answer["point"]))
                assert np.linalg.norm(route_m[index:] - point_m, axis=1).min() < 0.3
    assert actions[0] == "go_by"
    assert {"goal_here", "arrived"} & set(actions[-4:])


def test_an_oracle_is_refused_outside_the_simulator():
    with pytest.raises(PreactError, match="simulator's truth"):
        show_the_truth(object(), OracleVlm(Settings()))
