"""What is said and labelled of a decision and of an ending."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from builders import ORIGIN, action_to
from run_builders import decision, ended

from preact_nav_core.geometry import Action
from preact_nav_core.harness.records import Attempt, Review
from preact_nav_core.report.endings import ending_of, has_failed
from preact_nav_core.report.sketch import Sketch
from preact_nav_core.report.sketches import camera_sketch
from preact_nav_core.report.story import headline, tags
from preact_nav_core.runs import snapshot

SHORT_M = np.array([[0.0, 0.0], [-3.0, 0.0]])


@pytest.mark.parametrize(
    ("given", "kind", "words"),
    [
        ({}, "right", "Arrived. It stopped 0.0 m from the goal."),
        ({"path_m": SHORT_M}, "wrong", "But the goal is 7.2 m away."),
        ({"reference_m": None}, "unchecked", "Believes that it arrived."),
        ({"stops_m": [[0.0, 9.0]]}, "wrong", "Left out a stop."),
        ({"is_absent": True}, "wrong", "But there is no such place."),
        ({"is_absent": True, "outcome": "not_found"}, "right", "That is right"),
        ({"outcome": "not_found"}, "wrong", "Did not find the goal."),
    ],
)
def test_only_ground_truth_says_arrived(given, kind, words):
    line = ended(**given).line | {"reason": "Arrived." if "outcome" not in given else ""}  # as the release wrote it
    told = ending_of(line)
    assert (told.kind, has_failed(line)) == (kind, kind == "wrong")
    assert words in str(told)
    assert ("Arrived" in str(told)) == (not given)


def test_every_contradicted_decision_is_overruled_whether_or_not_it_was_revised():
    found = {story: tags(snapshot(decision(story=story), "walk").line) for story in ("plain", "revised", "held")}
    assert found == {"plain": [], "revised": ["overruled", "revised"], "held": ["overruled"]}


def proposing(action):
    return snapshot(replace(decision(), attempts=(Attempt(action, (Review("SUPPORTED"),)),), released=action), "walk")


def test_a_turn_is_called_one():
    kept = proposing(Action.turn(-0.7, ORIGIN, 0.0))
    assert headline(kept.line) == "Turning 40° left, as the policy proposed"
    assert ["< Policy: turn 40° left"] in [label.rows for label in camera_sketch(kept, 520, 13).labels]


def test_a_path_that_the_camera_does_not_show_is_labelled_on_its_side():
    label = camera_sketch(proposing(action_to(2, 0, ORIGIN)), 520, 13).labels[-1]
    assert label.rows == ["Policy: 2.0 m, out of view"]
    assert label.box_px[0] > 260


def test_labels_of_one_place_stay_inside_and_apart():
    sketch = Sketch(420, 315, 13)
    for number in range(6):
        sketch.label(f"candidate {number}\n“A SIGN”", "candidate", np.array([410.0, 5.0]))
    boxes = [(np.array(each.box_px[:2]), np.add(each.box_px[:2], each.box_px[2:])) for each in sketch.labels]
    assert all((low >= 0).all() and (high <= [420, 315]).all() for low, high in boxes)
    assert not any(((a[0] < b[1]) & (b[0] < a[1])).all() for a, b in combinations(boxes, 2))
