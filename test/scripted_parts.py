"""Parts for the nodes to load, whose behaviour the goal's words choose. They force branches and faults."""

import time

import numpy as np

from preact_nav_core.geometry import Action
from preact_nav_core.harness.records import Feedback, Proposal, Review
from preact_nav_core.sandboxes.reprojection import Reprojection


class Policy:
    goal_kinds = frozenset({"text", "position"})
    frame_period_s = 0.4

    def __init__(self, settings):
        self.reset()

    def reset(self):
        self._asked = 0

    def propose(self, observation, goal):
        self._asked += 1
        if goal.text == "policy hangs" and self._asked > 1:
            time.sleep(6)
        if goal.text == "policy fails":
            raise ValueError("no such layer")
        end_m = {"left": (-1.0, 1.5), "slow preview": (-1.0, 1.5), "not a number": (np.nan, 2.0)}.get(
            goal.text, (0.0, 2.0)
        )
        frame = observation.frame
        action = Action(np.linspace((0, 0), end_m, 9)[1:], frame.pose, frame.stamp_s)
        red = frame.rgb[-1, -1, 0] > 150 and frame.rgb[-1, -1, 2] < 80
        stops = {
            "red": red,
            "history": self._asked > 1 and len(observation.between) > 1,
            "one decision": self._asked > 1,
        }
        return Proposal(action, float(stops.get(goal.text, False)))


class Reasoner:
    def __init__(self, settings):
        pass

    def reset(self):
        pass

    def establish(self, context):
        return None

    def review(self, context, action, earlier, rollout):
        words, later = context.goal.text, context.step > 0
        if words == "slow review" and later:
            time.sleep(8)
        if words == "contradicted" or (words == "contradicted later" and later):
            return Review("CONTRADICTED", "a wall")
        if words == "give way":
            frame = context.observation.frame
            return Review("CONTRADICTED", f"{frame.earlier and frame.stamp_s - frame.earlier.stamp_s}", wait_s=1.5)
        if "preview" in words and rollout is None:
            return Review("UNRESOLVED", query_useful=True, clear_m=1.0)
        return Review("SUPPORTED")

    def revise(self, context, contradicted, earlier):
        return None

    def assess(self, context, transition):
        return Feedback("SUPPORTED")


class Sandbox(Reprojection):
    """Takes a minute, unless it is cancelled, over a path that turns left."""

    def predict(self, observation, action, progress=None):
        for step in range(600 if action.waypoints_m[-1, 0] < -0.5 else 0):
            progress(step / 600)
            time.sleep(0.1)
        return super().predict(observation, action, progress)


class Wanderer(Policy):
    """Its action depends on every picture, pose and mounting that it is given, so that none can differ unnoticed."""

    def propose(self, observation, goal):
        frames = [*observation.frames, *observation.between]
        digest = sum(frame.rgb.mean() + frame.pose.x_m + frame.camera.mount.pitch_rad for frame in frames)
        frame = observation.frame
        bearing_rad = frame.pose.bearing_to(goal.position_m) + 0.1 * np.sin(digest / 50)
        end_m = 2 * np.sin(bearing_rad), 2 * np.cos(bearing_rad)
        return Proposal(Action(np.linspace((0, 0), end_m, 9)[1:], frame.pose, frame.stamp_s), 0.0)
