"""The real loop and the real reasoner, against scripted replies."""

import json
from pathlib import Path

import numpy as np
import pytest
from builders import Blind, frame

from preact_nav_core.geometry import Action, Pose
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.harness.records import Proposal, Rollout
from preact_nav_core.observation import Goal
from preact_nav_core.reasoners.paper import PaperReasoner
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import Reply

CASES = [json.loads(line) for line in (Path(__file__).parents[2] / "data/decisions.jsonl").read_text().splitlines()]
PREDICTED = np.zeros((9, 16, 3), np.uint8)


class Script:
    """The policy, the VLM and the sandbox of one case. It tells operations apart by what they send."""

    goal_kinds = frozenset({"text"})
    frame_period_s = None

    def __init__(self, waypoints_m):
        self.waypoints_m = np.array(waypoints_m)
        self.calls, self.messages = [], {}

    def reset(self):
        pass

    def propose(self, observation, goal):
        return Proposal(Action(self.waypoints_m, observation.frame.pose, observation.frame.stamp_s), 0.0)

    def predict(self, observation, action, progress=None):
        assert self.calls.pop(0)["op"] == "rollout"
        return Rollout((PREDICTED,) * 4)

    def complete(self, message, schema, max_tokens):
        review = "review_rollout" if any(part is PREDICTED for part in message) else "review"
        marks = {"intent": "establish", "query_useful": review, "path": "revise"}
        operation = next((name for key, name in marks.items() if key in schema["properties"]), "assess")
        call = self.calls.pop(0)
        assert operation == call["op"]
        self.messages[operation] = message
        return Reply(call["reply"] if isinstance(call["reply"], str) else json.dumps(call["reply"]))


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case):
    settings = Settings().changed({"harness.mode": "paper"} | {f"harness.{k}": v for k, v in case["settings"].items()})
    script = Script(case["policy_action_m"])
    parts = Parts(Blind(), script, PaperReasoner(settings, script), script)
    harness = Harness(parts, settings.harness, Goal("a red door"), "offline")
    last_cue = None
    for step, wanted in enumerate(case["decisions"]):
        script.calls = list(wanted["calls"])
        decision = harness.decide(frame(step, Pose(step, 0.0, 0.0)))
        context = decision.context

        assert script.calls == []
        asked = [call for call in wanted["calls"] if call["op"] != "rollout"]
        assert [call.operation for call in context.calls] == [call["op"] for call in asked]
        for call, scripted in zip(context.calls, asked, strict=True):
            assert call.failure == "unreadable" or not isinstance(scripted["reply"], str)
        assert decision.executed_index == wanted["executed_index"]
        np.testing.assert_allclose(decision.released.waypoints_m, wanted["executed_m"], atol=1e-4)
        assert decision.attempts[decision.executed_index].review.expected == wanted["expected"]
        assert [record.source_step for record in context.experience] == wanted["experience_steps"]
        assert (context.subgoal and context.subgoal.created_step) == wanted["subgoal_created_step"]
        if context.experience:
            prompt, *images = script.messages["assess"]
            assert json.loads(prompt.splitlines()[-1])["expected"] == last_cue
            np.testing.assert_array_equal(images, [frame(step - 1).rgb, frame(step).rgb])
        last_cue = wanted["expected"]
