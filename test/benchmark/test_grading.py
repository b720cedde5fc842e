"""`probe`, with scripted VLMs whose grades are known."""

import json
from dataclasses import replace
from itertools import islice

import pytest
from bench_parts import guessing_server, on_server
from loopback import answering

from preact_nav_core.benchmark.controls import Abstains
from preact_nav_core.benchmark.grading import POINTING, SKILLS, Examiner, Grades
from preact_nav_core.cli.probe import probe
from preact_nav_core.errors import PreactError
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import ModelCall
from preact_nav_core.worlds.sim.staged import stages

SMALL = ["sim.width=160"]


@pytest.fixture(scope="module")
def staged():
    return list(islice(stages(Settings().changed({"sim.width": 160}), 0), 3))


def test_each_stage_has_the_answers_it_claims(staged):
    for stage in staged:
        assert stage.is_drivable(stage.clear, 0.3)
        assert not stage.is_drivable(stage.blocked, 0.01)
        assert stage.arriving[1].pose.distance_to(stage.goal_m) < 3 < stage.still_far[1].pose.distance_to(stage.goal_m)
        assert stage.frames[-1].camera.contains(stage.frames[-1].camera.project(stage.blocked.waypoints_m[-1]))


def test_unreadable_replies_earn_nothing_in_paper_mode(staged):
    examiner = Examiner(Settings(), Abstains())
    examiner.examine(staged[0])
    assert examiner.grades.valid_share == 0
    assert not any(any(examiner.grades.answers[skill]) for skill, (_, bar) in SKILLS.items() if bar)


def test_paper_mode_is_advised_only_if_every_bar_is_met():
    call = ModelCall("review", "", 3, "{}", 2.0)
    good = Grades({skill: [True] for skill in SKILLS | POINTING}, [call])
    assert good.may_lead
    assert not replace(good, answers=good.answers | {"points_at_goal": [False]}).may_lead
    assert good.summary()["mode"] == "paper"
    for worse in (
        replace(good, answers=good.answers | {"clear_path": [False]}),
        replace(good, calls=[replace(call, seconds=30.0)]),
        replace(good, calls=[call, replace(call, failure="unreadable")]),
    ):
        assert (worse.summary()["mode"], len(worse.shortfalls)) == ("grounded", 1)


def test_the_command_grades_a_served_vlm_and_names_a_refusal(capsys):
    with guessing_server() as address:
        probe(towns=2, as_json=True, pairs=SMALL + on_server(address))
        summary = json.loads(capsys.readouterr().out)
        probe(towns=1, pairs=SMALL + on_server(address))
    assert "Use harness.mode=grounded" in capsys.readouterr().out
    assert {each["asked"] for each in summary["skills"].values()} == {2}
    with answering(lambda *_: (401, {"error": {"message": "no"}})) as address, pytest.raises(PreactError, match="key"):
        probe(towns=1, pairs=SMALL + on_server(address))
