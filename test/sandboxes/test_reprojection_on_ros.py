"""Movers on their way to the sandbox node and back."""

from contextlib import closing

import numpy as np
from builders import action_to
from preact_nav.action import Predict
from preact_nav.msg import Heartbeat
from rclpy.action import ActionClient
from ros_rig import Rig, on_private_network, until
from walkers import EMPTY_TOWN, coat_pixels, observed, world_with_walker

from preact_nav_core.messages import decode_rgb
from preact_nav_core.sandboxes.reprojection import Reprojection
from preact_nav_ros import convert
from preact_nav_ros.topics import LATEST


def test_the_node_predicts_a_walker_as_the_class_does(tmp_path):
    with closing(world_with_walker((1.8, 3.5), (-0.6, 0.0))) as world:
        observation = observed(world)
    action = action_to(0.0, 1.5, observation.frame.pose, observation.frame.stamp_s)
    expected = Reprojection(EMPTY_TOWN).predict(observation, action)

    with on_private_network(), Rig(tmp_path / "run", (), ["sandbox"]) as rig:
        client, beats = ActionClient(rig.node, Predict, "sandbox/predict"), []
        rig.node.create_subscription(Heartbeat, "sandbox/heartbeat", lambda beat: beats.append(beat.ready), LATEST)
        until(lambda: beats.count(True) > 1 and client.server_is_ready())
        goal = Predict.Goal(
            observation=convert.observation_to(observation, "odom"), move=convert.move_to(action, "odom")
        )
        handle = until(client.send_goal_async(goal).result)
        result = until(handle.get_result_async().result).result
        client.destroy()

    (forecast,) = map(convert.forecast_from, result.forecasts)
    assert result.has_forecasts
    np.testing.assert_allclose(forecast.path_m, expected.forecasts[0].path_m)
    drawn, wanted = coat_pixels(decode_rgb(result.frames[-1])), coat_pixels(expected.frames[-1])
    assert (drawn & wanted).sum() > 0.9 * (drawn | wanted).sum()
