"""The grounded reasoner on ground laid out by formula. The VLM is scripted, to force each branch."""

import numpy as np
import pytest
from builders import ORIGIN, frame

from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Goal
from preact_nav_core.perception.measurement import Detection, Measurement
from preact_nav_core.policies.straight import Straight
from preact_nav_core.policies.zero_shot import ZeroShot
from preact_nav_core.reasoners.grounded import GroundedReasoner
from preact_nav_core.sandboxes.reprojection import Reprojection
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import ChatError, Reply

AHEAD = Goal(position_m=(10.0, 0.0))


class Says:
    def __init__(self, *answers, sure=None):
        self._answers, self._sure, self.asked = list(answers), sure, 0

    def choose(self, message, options):
        self.asked += 1
        if not self._answers:
            raise ChatError("dead", "no server")
        answer = self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        if self._sure is None:
            return Reply(answer)
        rest = (1 - self._sure) / (len(options) - 1)
        return Reply(answer, probabilities={each: self._sure if each == answer else rest for each in options})


class Laid:
    """Perception that gives each cell by its odometry position."""

    def __init__(self, cell_at):
        self.cell_at, self.detections = cell_at, ()

    def reset(self):
        pass

    def measure(self, frame, search):
        x, y = np.moveaxis(frame.pose.to_world(cell_centres_m(241)), -1, 0)
        cells = np.broadcast_to(self.cell_at(x, y), x.shape).astype(np.uint8)
        return Measurement(FreeSpace(cells, frame.pose, frame.stamp_s), self.detections)


def harness(perception, chat, goal=AHEAD, policy=Straight, **changes):
    settings = Settings().changed({key.replace("__", "."): value for key, value in changes.items()})
    parts = Parts(perception, policy(settings), GroundedReasoner(settings, chat), Reprojection(settings), Map(settings))
    return Harness(parts, settings.harness, goal, "driving")


def post(x, y):
    return np.where(np.hypot(x - 1.8, y) < 0.25, Cell.BLOCKED, Cell.FREE)


def unseen_past(x, y):
    return np.where(x < 1.5, Cell.FREE, Cell.UNKNOWN)


def test_a_clear_path_is_supported_without_the_vlm():
    chat = Says()
    decision = harness(Laid(lambda x, y: Cell.FREE), chat).decide(frame())
    assert [attempt.review.verdict for attempt in decision.attempts] == ["SUPPORTED"]
    assert chat.asked == 0


def test_a_conflict_is_revised_round_whatever_the_vlm_says():
    decision = harness(Laid(post), Says("Clear"), reasoner__review_all=False).decide(frame())
    assert [attempt.review.verdict for attempt in decision.attempts] == ["CONTRADICTED", "SUPPORTED"]
    assert decision.executed_index == 1
    assert np.linalg.norm(decision.released.world_path_m - [1.8, 0], axis=1).min() > 0.55


def test_what_only_the_guard_knows_is_planned_round():
    loop = harness(Laid(lambda x, y: Cell.FREE), Says("Clear"))
    patch = Laid(lambda x, y: np.where(post(x, y) == Cell.BLOCKED, Cell.NO_RETURN, Cell.UNKNOWN))
    loop.parts.map.costmap.guard_hazards = patch.measure(frame(), None).free_space
    assert np.linalg.norm(loop.decide(frame()).released.world_path_m - [1.8, 0], axis=1).min() > 0.55


def test_a_kerb_across_the_way_holds():
    walled_in = Laid(lambda x, y: np.where(np.hypot(x, y) < 0.6, Cell.FREE, Cell.DROP))
    decision = harness(walled_in, Says("Clear")).decide(frame())
    assert decision.held
    assert "kerb" in decision.reason


@pytest.mark.parametrize(("memory", "costmap"), [(True, True), (True, False), (False, True)])
def test_an_obstacle_that_left_the_view_is_remembered(memory, costmap):
    perception = Laid(post)
    loop = harness(perception, Says("Unsure"), harness__memory=memory, harness__costmap=costmap)
    loop.decide(frame())
    perception.cell_at = lambda x, y: Cell.UNKNOWN
    review = loop.decide(frame(60.0)).attempts[0].review
    assert (review.verdict == "CONTRADICTED" and review.source == "memory") == (memory and costmap)


def test_a_dead_end_is_left_the_way_it_was_entered():
    def alley(x, y):
        return np.where((x > -4) & (x < 3.5) & (abs(y) < 2) & ((x > 3) | (abs(y) > 1.5)), Cell.BLOCKED, Cell.FREE)

    loop, pose = harness(Laid(alley), Says("Unsure"), policy=ZeroShot), ORIGIN
    for step in range(25):
        decision = loop.decide(frame(float(step), pose))
        if decision.stopped:
            break
        assert (alley(*decision.released.world_path_m.T) == Cell.FREE).all()
        pose = decision.released.end_pose
    assert decision.stopped


@pytest.mark.parametrize(
    ("chat", "verdict", "driven_m"),
    [
        (Says("Clear"), "SUPPORTED", 2.0),
        (Says("Unsure"), "UNRESOLVED", 1.2),
        (Says("Clear", sure=0.5), "UNRESOLVED", 1.2),
        (Says("Clear", sure=0.99), "UNRESOLVED", 1.2),
        (Says(), "UNRESOLVED", 1.2),
    ],
    ids=["taken at its word", "unsure", "not confident", "says so of a blank image too", "dead"],
)
def test_unseen_ground_goes_to_the_vlm(chat, verdict, driven_m):
    decision = harness(Laid(unseen_past), chat).decide(frame())
    assert decision.attempts[0].review.verdict == verdict
    assert decision.released.length_m == pytest.approx(driven_m, abs=0.11)


def test_a_preview_can_settle_what_the_view_cannot():
    attempt = harness(Laid(unseen_past), Says("Unsure", "Blocked")).decide(frame()).attempts[0]
    assert [review.verdict for review in attempt.reviews] == ["UNRESOLVED", "CONTRADICTED"]
    assert (attempt.review.source, len(attempt.rollout.frames)) == ("preview", 4)


def test_with_review_all_the_vlm_can_reject_a_clear_path():
    loop = harness(Laid(lambda x, y: Cell.FREE), Says("Blocked"), reasoner__review_all=True)
    review = loop.decide(frame()).attempts[0].review
    assert (review.verdict, review.source) == ("CONTRADICTED", "vlm")


def test_a_subgoal_is_achieved_by_odometry():
    loop = harness(Laid(lambda x, y: Cell.FREE), Says(), Goal(position_m=(30.0, 0.0)))
    place_m = loop.decide(frame()).context.subgoal.place_m
    assert loop.decide(frame(1.0, Pose(2, 0))).feedback.verdict == "SUPPORTED"
    decision = loop.decide(frame(2.0, Pose(*place_m)))
    assert (decision.feedback.verdict, decision.context.subgoal.created_step) == ("ACHIEVED", 2)


@pytest.mark.parametrize(
    ("log_odds", "vlm", "review_all", "stops"),
    [
        (0.8, Says("No"), False, False),
        (-0.6, Says("Yes"), False, True),
        (-0.6, Says("Yes", sure=0.6), False, False),
        (0.8, Says("No", sure=0.6), False, True),
        (-2.9, Says("Yes"), False, False),
        (3.0, Says("No"), False, True),
        (3.0, Says("No"), True, False),
    ],
)
def test_a_confident_vlm_settles_a_doubtful_sighting_before_the_robot_stops(log_odds, vlm, review_all, stops):
    perception = Laid(lambda x, y: Cell.FREE)
    loop = harness(perception, vlm, Goal("the red door"), ZeroShot, reasoner__review_all=review_all)
    loop.decide(frame())
    perception.detections = (Detection((0, 0, 9, 9), 0.0, 4.0, 0.25, "depth", 1.0, log_odds),)
    assert not loop.decide(frame(1.0, Pose(2, 0))).stopped
    perception.detections = ()
    assert loop.decide(frame(2.0, Pose(5, 0))).stopped == stops


def test_a_subgoal_says_where_its_place_lies_from_where_the_robot_is_now():
    loop = harness(Laid(lambda x, y: Cell.FREE), Says(), Goal(position_m=(30.0, 0.0)))
    assert loop.decide(frame()).context.subgoal.objective.endswith(", 8 m away, straight ahead")
    subgoal = loop.decide(frame(1.0, Pose(2, 0, 0.35))).context.subgoal
    assert subgoal.created_step == 0
    assert subgoal.objective == "Reach the next point on the way, 6 m away, 20 degrees to the right"


def test_a_reason_says_where_the_obstacle_is():
    loop = harness(Laid(lambda x, y: post(x, y - 0.4)), Says())
    assert "an obstacle 1.6 m away, 11 degrees to the left" in loop.decide(frame()).attempts[0].review.reason


def test_a_reason_says_where_the_path_and_the_route_lead():
    loop = harness(Laid(lambda x, y: Cell.FREE), Says(), Goal(position_m=(0.0, -10.0)))
    assert loop.decide(frame()).attempts[0].review.reason == (
        "The path leads to a point 2.0 m away, straight ahead, "
        "but the route to the goal's position goes by one 2.0 m away, 90 degrees to the right."
    )
