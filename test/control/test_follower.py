"""How soon each cause stops the robot, on an injected clock."""

import math
from dataclasses import replace

import numpy as np
import pytest
from builders import action_to

from preact_nav_core.control.clocks import Now
from preact_nav_core.control.driver import Command
from preact_nav_core.control.follower import PERIOD_S, Follower, Status
from preact_nav_core.control.holdup import Holdup
from preact_nav_core.control.pacing import is_overtaken, lead_m
from preact_nav_core.control.watchdogs import Fault, Leaps
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action, Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.settings import Settings

AHEAD_M = np.array([[0.0, 0.0], [30.0, 0.0]])


class Bench:
    """A follower on open ground, under way on a goal."""

    def __init__(self, episode="a", **settings):
        self.ros_s = self.steady_s = 100.0
        self.x_m, self.silent, self.frozen, self.stalled, self.paused = 0.0, set(), False, False, False
        self.episode, self.sent = episode, []
        self.follower = Follower(Settings().changed(settings), lambda: Now(self.ros_s, self.steady_s, self.steady_s))
        self.tick()
        self.follower.follow(AHEAD_M, 0.0, self.ros_s)
        self.run(1.0)

    def tick(self):
        self.steady_s += PERIOD_S
        self.ros_s += 0 if self.paused else PERIOD_S
        follower, pose = self.follower, Pose(self.x_m)
        ground = FreeSpace.unknown(3.0, pose, self.ros_s)
        ground.cells[:] = Cell.FREE
        follower.driver.see(ground)
        inputs = {
            "odom": lambda: follower.odometry(pose, self.ros_s),
            "camera": lambda: follower.watchdogs.picture(0 if self.frozen else len(self.sent), self.ros_s),
            "depth": lambda: follower.watchdogs.heard("depth", self.ros_s),
            "policy": lambda: follower.watchdogs.heard("policy"),
            "harness": lambda: follower.supervise(self.episode),
        }
        for name in inputs.keys() - self.silent:
            inputs[name]()
        self.sent.append(command := follower.step())
        self.x_m += command.linear_mps * PERIOD_S if command and not self.stalled else 0.0

    def run(self, seconds):
        for _ in range(round(seconds / PERIOD_S)):
            self.tick()

    def seconds_to_stop(self):
        assert self.sent[-1].linear_mps > 0
        started_s = self.steady_s
        while self.sent[-1].linear_mps or self.sent[-1].angular_radps:
            assert self.steady_s - started_s < 5
            self.tick()
        return round(self.steady_s - started_s, 6)

    @property
    def cause(self):
        return self.follower.status.fault.cause


@pytest.mark.parametrize(
    ("name", "timeout_s"), [("odom", 0.5), ("depth", 0.5), ("harness", 0.5), ("policy", 0.5), ("camera", 1.0)]
)
def test_silence_stops_within_one_period_of_the_timeout(name, timeout_s):
    bench = Bench()
    bench.silent = {name}
    assert timeout_s <= bench.seconds_to_stop() <= timeout_s + PERIOD_S
    assert bench.cause == f"{name}_silent"


def test_silence_is_noticed_when_the_clock_stands_still_too():
    bench = Bench()
    bench.silent, bench.paused = {"odom"}, True
    assert bench.seconds_to_stop() <= 0.55


def test_it_resumes_from_rest_after_a_hiccup_but_not_after_giving_up():
    bench = Bench()
    bench.silent = {"depth"}
    bench.run(2)
    bench.silent = set()
    bench.tick()
    assert 0 < bench.sent[-1].linear_mps <= 0.8 * PERIOD_S + 1e-9
    bench.silent = {"depth"}
    bench.run(6)
    bench.silent = set()
    bench.follower.follow(AHEAD_M, 0.0, bench.ros_s)
    bench.run(1)
    assert (bench.follower.status.state, bench.sent[-1]) == ("aborted", None)


def test_a_frozen_picture_stops_within_the_camera_timeout_and_only_a_new_one_clears_it():
    bench = Bench()
    bench.frozen = True
    assert bench.seconds_to_stop() <= 1.0
    bench.run(2)
    assert bench.cause == "camera_frozen"


def test_an_unchanging_picture_at_rest_is_no_fault():
    bench = Bench()
    bench.follower.stop()
    bench.tick()
    bench.frozen = True
    bench.run(10)
    assert bench.follower.status.fault is None


def test_stalled_wheels_end_the_goal_but_a_slow_robot_is_not_stalled():
    bench = Bench()
    bench.stalled = True
    assert bench.seconds_to_stop() <= 1.7
    assert bench.cause == "stalled"
    slow = Bench(**{"follower.max_speed_mps": 0.01})
    slow.run(4)
    assert slow.follower.status.state == "driving"


@pytest.mark.parametrize(
    ("cause", "change"),
    [
        ("e_stop", lambda bench: bench.follower.e_stop(True)),
        ("paused", lambda bench: bench.follower.pause()),
        ("shadow", lambda bench: bench.follower.shadow(True)),
        ("inactive", lambda bench: bench.follower.deactivate()),
        ("goal_ended", lambda bench: setattr(bench, "episode", "")),
        ("odom_jump", lambda bench: setattr(bench, "x_m", -0.4)),
        (
            "odom_invalid",
            lambda bench: bench.follower.watchdogs.odometry(Pose(math.nan), bench.ros_s) or bench.silent.add("odom"),
        ),
        ("clock_jump", lambda bench: setattr(bench, "ros_s", 3.0)),
        ("invalid_path", lambda bench: bench.follower.follow(AHEAD_M * math.nan, 0.0, bench.ros_s)),
        ("path_too_old", lambda bench: bench.follower.follow(AHEAD_M, 0.0, bench.ros_s - 3)),
    ],
)
def test_these_stop_at_the_next_step(cause, change):
    bench = Bench()
    change(bench)
    assert (bench.seconds_to_stop(), bench.cause) == (PERIOD_S, cause)


def test_a_brief_e_stop_between_two_steps_still_ends_the_goal():
    bench = Bench()
    bench.follower.e_stop(True)
    bench.follower.e_stop(False)
    bench.follower.follow(AHEAD_M, 0.0, bench.ros_s)
    bench.run(1)
    assert not any(command and command.linear_mps for command in bench.sent[-20:])
    assert bench.sent[-1] is None


def test_shadow_sends_nothing():
    assert set(Bench(shadow=True).sent) == {None}


def test_it_stands_until_its_brake_listens():
    bench = Bench(episode="")
    bench.follower.watchdogs.awaits_brake = True
    bench.run(1.0)
    assert (bench.follower.status.fault.cause, bench.sent[-1].linear_mps) == ("brake_silent", 0)
    bench.follower.watchdogs.awaits_brake = False
    bench.run(1.0)
    assert bench.follower.status == Status("driving")


def test_shadow_that_comes_later_brakes_and_its_end_starts_nothing():
    bench = Bench(episode="")
    bench.follower.shadow(True)
    bench.follower.follow(AHEAD_M, 0.0, bench.ros_s)
    bench.run(1)
    assert bench.sent[-20:] == [Command()] * 5 + [None] * 15
    bench.follower.shadow(False)
    bench.run(1)
    assert (set(bench.sent[-20:]), bench.cause) == ({None}, "shadow")


def test_activation_clears_its_own_cause_and_the_old_path_stays_dropped():
    bench = Bench(episode="")
    bench.follower.deactivate()
    bench.follower.follow(AHEAD_M, 0.0, bench.ros_s)
    bench.run(1)
    assert (bench.sent[-1], bench.cause) == (None, "inactive")
    bench.follower.activate()
    bench.tick()
    assert (bench.sent[-1], bench.follower.status) == (None, Status("idle"))


def test_a_pause_frees_the_wheels_and_keeps_the_goal_through_any_silence():
    bench = Bench()
    bench.follower.pause("A road is ahead.")
    bench.follower.follow(AHEAD_M, 0.0, bench.ros_s)  # decided before the harness heard of the pause
    bench.silent = {"odom", "depth", "camera", "harness", "policy"}
    bench.run(60)
    assert bench.sent[-1200:] == [Command()] * 5 + [None] * 1195
    assert bench.follower.status == Status("waiting", Fault("paused", "A road is ahead."))
    bench.follower.resume()
    bench.run(1)
    bench.silent = set()
    bench.run(1)
    assert (bench.follower.status, bench.sent[-1]) == (Status("idle"), Command())
    bench.follower.follow(AHEAD_M, 0.0, bench.ros_s)
    bench.tick()
    assert 0 < bench.sent[-1].linear_mps <= 0.8 * PERIOD_S + 1e-9


@pytest.mark.parametrize(("moved_m", "state"), [(0.1, "driving"), (1.0, "idle")])
def test_another_publishers_path_outlasts_a_pause_unless_the_robot_was_moved(moved_m, state):
    bench = Bench(episode="")
    bench.follower.pause()
    for _ in range(300):
        bench.x_m += moved_m / 300
        bench.tick()
    bench.follower.resume()
    bench.run(0.5)
    assert (bench.follower.status.state, bool(bench.sent[-1])) == (state, state == "driving")


@pytest.mark.parametrize(
    ("cause", "change"),
    [("e_stop", lambda bench: bench.follower.e_stop(True)), ("odom_jump", lambda bench: setattr(bench, "x_m", 5e6))],
)
def test_these_end_even_a_paused_goal(cause, change):
    bench = Bench()
    bench.follower.pause()
    change(bench)
    bench.tick()
    bench.follower.resume()
    bench.run(1)
    assert (bench.follower.status.state, bench.cause, bench.sent[-1]) == ("aborted", cause, None)


def test_the_speed_limit_is_lowered_and_lifted_but_never_raised():
    bench = Bench()
    for speed_mps in (0.1, 0.5):
        bench.follower.limit_speed(speed_mps)
        bench.run(1)
        assert bench.sent[-1].linear_mps == pytest.approx(speed_mps)
    for speed_mps in (0.51, 0.0, -0.1, math.nan, math.inf):
        with pytest.raises(PreactError, match=r"at most 0\.5"):
            bench.follower.limit_speed(speed_mps)


def test_a_hazard_is_named_only_near_where_it_held_the_robot():
    holdup = Holdup(Settings())
    assert holdup.near(Pose()) == ""
    holdup.note(Fault("drop", "The ground drops ahead."), Pose(2))
    assert holdup.near(Pose(1.2)) == "The guard, which reads the depth, held the robot. The ground drops ahead. (drop)"
    assert holdup.near(Pose(3.5)) == ""


def test_missed_odometry_is_no_leap_but_a_change_to_utm_is():
    leaps = Leaps(Settings())
    assert [leaps.odometry(Pose(x_m), stamp_s) for x_m, stamp_s in ((0, 0), (0.2, 0), (30, 10))] == [None] * 3
    assert leaps.odometry(Pose(5e5, 5e6), 10.05).cause == "odom_jump"


def test_the_next_decision_starts_earlier_the_longer_decisions_take():
    settings, action = Settings(), action_to(0, 2)
    assert 0 < lead_m(action, 0.1, settings) < lead_m(action, 0.8, settings) <= 1
    assert lead_m(replace(action, renew_after_m=0.5), 0.1, settings) == pytest.approx(action.length_m - 0.5)
    assert lead_m(action, 30, settings) == lead_m(Action.turn(1.0, Pose(), 0.0), 0.1, settings) == 0
    assert lead_m(action_to(0, 6), 0.1, settings) == pytest.approx(4)


def test_an_action_is_overtaken_once_the_robot_has_left_it_or_passed_its_end():
    action = action_to(0, 2)
    assert [is_overtaken(action, pose) for pose in (Pose(1, 0.1), Pose(1, 0.6), Pose(2.1, 0))] == [False, True, True]
    assert not is_overtaken(Action.turn(1.0, Pose(), 0.0), Pose(1, 0))
