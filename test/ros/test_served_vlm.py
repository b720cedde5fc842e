"""The harness tries a served VLM before the first goal."""

import json
import threading

from loopback import answering
from ros_rig import Rig, until


def served(url, mode):
    pairs = ("policy.name=straight", "reasoner.backend=openai", "reasoner.model=m")
    return (*pairs, f"reasoner.url={url}/v1", f"harness.mode={mode}")


def test_paper_mode_refuses_goals_until_the_server_takes_the_largest_request(tmp_path):
    images, limit = [], 1

    def answer(request, body):
        images.append(sum(part["type"] == "image_url" for part in json.loads(body)["messages"][-1]["content"]))
        if images[-1] > limit:
            return 400, {"error": {"message": f"At most {limit} image(s) may be provided in one request."}}
        return 200, {"choices": [{"message": {"content": "unreadable"}, "finish_reason": "stop"}]}

    with answering(answer) as url, Rig(tmp_path, served(url, "paper")) as rig:
        rig.client.wait_until_ready()
        rig.client.start("the far door")
        result = rig.result()
        assert (result.outcome, "At most 1 image" in result.error_msg, images[0]) == ("refused", True, 7)
        limit = 8
        until(lambda: rig.client.start("the far door") or not rig.client.result(1) or rig.result().episode)


def test_grounded_mode_drives_while_the_server_hangs(tmp_path):
    asked, over = threading.Event(), threading.Event()

    def answer(request, body):
        if not asked.is_set():
            asked.set()
            over.wait()
        return 404, {}

    with answering(answer) as url, Rig(tmp_path, (*served(url, "grounded"), "reasoner.deadline_s=600")) as rig:
        try:
            until(asked.is_set)
            rig.client.wait_until_ready()
            rig.client.start(position_m=(4.0, 0.0))
            rig.wait_until_moving()
        finally:
            over.set()


def test_a_leading_vlm_is_asked_while_the_robot_drives(tmp_path):
    asked, may_answer = threading.Event(), threading.Event()

    def answer(request, body):
        content = "yes"
        if b"goal_here" in body:
            asked.set()
            may_answer.wait()
            content = json.dumps({"note": "it is on the left", "action": "turn", "point": None, "turn_deg": -90})
        return 200, {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}

    pairs = ("reasoner.role=lead", "reasoner.deadline_s=600")
    with answering(answer) as url, Rig(tmp_path, (*served(url, "grounded"), *pairs)) as rig:
        try:
            rig.client.wait_until_ready()
            rig.drive("the gate")
            until(asked.is_set)
        finally:
            may_answer.set()
        until(lambda: rig.robot.yaw > 1.0, rig.describe)
        until(lambda: any("the VLM's point" in each.subgoal for each in list(rig.decisions)))
