"""How a world's pauses and its guard bear on the end of a goal."""

from builders import Blind, frame

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.harness.episode import navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.observation import Goal
from preact_nav_core.policies.straight import Straight
from preact_nav_core.settings import Settings

SETTINGS = Settings().changed({"harness.mode": "off", "harness.max_holds": 3})


class Stuck:
    """It never moves, and is paused during each of its first decisions."""

    def __init__(self, pauses=0):
        self.resumes, self._pauses, self.actions = 0, pauses, []

    def observe(self):
        return [frame(0.0, Pose())]

    def execute(self, action):
        self.actions.append(action)

    def stop(self):
        pass

    def wait_out_pause(self):
        paused = self.resumes < self._pauses
        self.resumes += paused
        return paused

    def held_by(self):
        return "The ground drops ahead. (drop)"

    def guard_hazards(self):
        return None


class Late(Straight):
    asked = 0

    def propose(self, observation, goal):
        self.asked += 1
        raise PreactError(f"Late {self.asked} times.")


def run(world, max_decisions, policy=Straight):
    parts = Parts(Blind(), policy(SETTINGS), None, None)
    return navigate(world, Harness(parts, SETTINGS.harness, Goal("a door"), "driving"), max_decisions, lambda _: None)


def test_a_blocked_goal_names_what_held_the_robot():
    ending = run(Stuck(), 10)
    assert ending.outcome == "blocked"
    assert ending.reason.endswith("cannot drive the path. The ground drops ahead. (drop)")


def test_a_failure_during_a_pause_ends_the_goal_only_if_it_comes_again():
    assert run(Stuck(pauses=1), 10, Late).reason == "Late 2 times."


def test_decisions_that_a_pause_overtook_are_not_driven_and_count_towards_no_limit():
    world = Stuck(pauses=12)
    assert (run(world, 2).outcome, len(world.actions)) == ("out_of_decisions", 2)


def test_the_planner_gets_the_guards_hazards_as_they_are_after_the_frame():
    events = []

    class Guarded(Stuck):
        def guard_hazards(self):
            events.append("hazards")

    parts = Parts(Blind(), Straight(SETTINGS), None, None)
    harness = Harness(parts, SETTINGS.harness, Goal("a door"), "driving", None, lambda _: events.append("ground"))
    navigate(Guarded(), harness, 1, lambda _: None)
    assert events == ["ground", "hazards"]
