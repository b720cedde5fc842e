"""A scripted VLM leads in a scripted street."""

import json
import math
import re
import threading

import numpy as np
import pytest
from builders import frame
from street import Street, with_side_streets

from preact_nav_core.geometry import Pose
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.points import Points
from preact_nav_core.vlm.protocol import ChatError, Reply

CAMERA = frame().camera
LED = {"reasoner__role": "lead", "reasoner__points": "xy_1000", "sim__answer_s": 1.0, "harness__search_m": 24}


def reply(action, point=None, turn_deg=None, note="so far so good"):
    return Reply(json.dumps({"note": note, "action": action, "point": point, "turn_deg": turn_deg}))


class Knows:
    """It knows a way of points, of which the last is the goal."""

    def __init__(self, street, *way_m):
        self._street, self._way_m, self.prompts = street, list(way_m), []

    def complete(self, message, schema, max_tokens):
        self.prompts.append(message[0])
        pose = self._street.trail[-1]
        if len(self._way_m) > 1 and pose.distance_to(self._way_m[0]) < 3:
            del self._way_m[0]
        local_m = pose.to_local(self._way_m[0])
        range_m = np.hypot(*local_m)
        if len(self._way_m) == 1 and range_m < 2:
            return reply("arrived")
        pixel = CAMERA.project([*local_m * min(4.5 / range_m, 1), 0.0])
        if not CAMERA.contains(pixel):
            return reply("turn", turn_deg=math.degrees(pose.bearing_to(self._way_m[0])))
        action = "goal_here" if len(self._way_m) == 1 and range_m < 4.5 else "go_by"
        return reply(action, (1000 * pixel / [CAMERA.width, CAMERA.height]).tolist())


class Guesses:
    def __init__(self, seed):
        self._rng = np.random.default_rng(seed)

    def complete(self, message, schema, max_tokens):
        action = self._rng.choice(["keep_on", "goal_here", "go_by", "turn", "arrived"])
        return reply(action, self._rng.uniform(0, 1000, 2).tolist(), self._rng.uniform(-180, 180))


def test_it_leads_round_a_corner_to_a_thing_that_perception_cannot_find():
    street = Street(ground=with_side_streets)
    vlm = Knows(street, (10, 0), (10, -12))
    assert street.drive("the gate", vlm=vlm, **LED).outcome == "stopped"
    assert street.trail[-1].distance_to((10, -12)) < 2.5
    assert len(vlm.prompts) <= math.ceil(len(street.decisions) / 2)
    assert "start of the trip" in vlm.prompts[0]
    assert all("the gate" in prompt and "so far so good" in prompt for prompt in vlm.prompts[1:])
    assert any(each.context.subgoal and "VLM points" in each.context.subgoal.intent for each in street.decisions)


def test_a_request_says_how_far_the_trip_has_come_without_the_models_notes():
    street = Street(("bench", 5, -1.5), ground=with_side_streets)
    vlm = Knows(street, (5, -0.5), (10, 0), (10, -12))
    street.drive("go to the bench, then the gate", vlm=vlm, **LED)
    first, *_, last = vlm.prompts
    assert re.search(r"is due: .*bench", first)
    assert re.search(r"is due: .*gate.*\n.*are done: .*bench", last)
    told = re.search(r"it is now (\d+) m ahead and (\d+) m to the right", last)
    assert (int(told[1]), -int(told[2])) == pytest.approx(street.trail[-1].position_m, abs=4)
    assert "Your last action was" in last


def test_it_leads_past_a_look_alike_at_which_the_map_would_stop():
    street = Street(("gate", 6, -1.5))
    assert street.drive("the gate", vlm=Knows(street, (18, 0)), **LED).outcome == "stopped"
    assert street.trail[-1].distance_to((18, 0)) < 2.5


def test_an_arrival_that_the_map_contradicts_is_not_claimed():
    street = Street(("gate", 4, -1.5), ("gate", 20, -1.5))
    vlm = Knows(street, (4, -1.2))
    ending = street.drive("the second gate", vlm=vlm, **LED)
    assert ending.outcome != "stopped" or street.trail[-1].distance_to((20, -1.5)) < 3
    assert any("By the robot's map" in prompt for prompt in vlm.prompts)


class Says:
    """Then it dies, unless the last answer is to keep on."""

    def __init__(self, *replies):
        self._replies = list(replies)

    def complete(self, message, schema, max_tokens):
        if not self._replies:
            raise ChatError("dead", "no server")
        return self._replies[0] if "keep_on" in self._replies[0].text else self._replies.pop(0)


def at(action, ahead_m, right_m=0.0):
    return reply(action, (1000 * CAMERA.project([right_m, ahead_m, 0.0]) / [CAMERA.width, CAMERA.height]).tolist())


@pytest.mark.parametrize(
    ("text", "position_m", "answers"),
    [("the gate next to the bench", None, 1), ("the gate", (40, 0), 3), ("go to the bench, then the gate", None, 3)],
)
def test_its_word_does_not_make_up_for_a_neighbour_a_position_or_a_stop(text, position_m, answers):
    street = Street(("gate", 4, -1.2))
    vlm = Says(*[at("goal_here", 4, 1.2), reply("arrived"), reply("arrived")][:answers])
    assert street.drive(text, position_m=position_m, vlm=vlm, **LED | {"harness__search_m": 6}).outcome != "stopped"


@pytest.mark.parametrize(
    ("text", "replies", "ends_m"),
    [
        ("go 4 metres and stop", [at("go_by", 4)], 4),
        ("the gate", [at("goal_here", 9), reply("keep_on")], 14),
    ],
)
def test_an_old_answer_does_not_keep_the_robot_from_its_goal(text, replies, ends_m):
    street = Street(("gate", 14, -1.5))
    assert street.drive(text, vlm=Says(*replies), **LED).outcome == "stopped"
    assert street.trail[-1].x_m == pytest.approx(ends_m, abs=1.5)


@pytest.mark.parametrize("seed", range(3))
def test_one_that_guesses_loses_the_lead(seed):
    street = Street(("gate", 14, -1.5))
    assert street.drive("the gate", vlm=Guesses(seed), **LED | {"harness__search_m": 60}).outcome == "stopped"
    assert street.trail[-1].distance_to((14, -1.5)) < 3


@pytest.mark.parametrize("fault", ["hangs", "dead"])
def test_the_map_carries_on_without_it(fault):
    over = threading.Event()

    class Broken:
        def complete(self, message, schema, max_tokens):
            if fault == "hangs":
                over.wait()
            raise ChatError("dead", "no server")

    street = Street(("gate", 14, -1.5))
    try:
        assert street.drive("the gate", vlm=Broken(), real_time=True, **LED).outcome == "stopped"
    finally:
        over.set()
    assert Pose(14, -1.5).distance_to(street.trail[-1].position_m) < 3
    assert any("no server" in "".join(each.warnings) for each in street.decisions) == (fault == "dead")


@pytest.mark.parametrize(
    ("model", "written"),
    [
        ("Qwen/Qwen3.8-27B", (250, 500)),
        ("Qwen/Qwen2.5-VL-7B-Instruct", (160, 180)),
        ("gemini-robotics-er", (500, 250)),
        ("allenai/Molmo-7B-D-0924", (25, 50)),
        ("another", (160, 180)),
    ],
)
def test_each_family_writes_points_its_own_way(model, written):
    points = Points.of(Settings().changed({"reasoner.model": model}).reasoner, 640, 360)
    assert points.written(np.array([0.25, 0.5])) == written
    assert points.shares(written).tolist() == [0.25, 0.5]
