"""The follower in front of a scripted controller server, on an injected clock."""

import math

import numpy as np
import pytest
import shapely

from preact_nav_core.control.clocks import Now
from preact_nav_core.control.follower import HAZARDS, PERIOD_S, Follower
from preact_nav_core.control.nav2 import faults
from preact_nav_core.control.nav2.own_goals import OwnGoals, new_goal_id
from preact_nav_core.control.nav2.speed_limit import Limit, SharedLimit
from preact_nav_core.geometry import Pose, wrap_angle
from preact_nav_core.geometry.fence import Fence, Region
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m
from preact_nav_core.settings import Settings


class Bench:
    """A follower on a goal, and the server, whose controller turns to the path and drives along it."""

    action = "/follow_path"

    def __init__(self, path_m=((0, 0), (30, 0)), end_yaw_rad=0.0, **settings):
        self.now_s, self.pose, self.silent = 100.0, Pose(), set()
        self.is_ready, self.hangs, self.fails_with, self.steers = True, False, None, None
        self.top_mps, self.share, self.cancel_steps = 0.5, 1.0, 0
        self.blind_m = 0.0  # the sensor shows nothing nearer than this, once the robot has set off
        self.goal, self.sent, self._cancel_in = None, [], None
        self.is_drop = lambda x_m, y_m: x_m > math.inf
        self.follower = Follower(Settings().changed(settings), lambda: Now(*[self.now_s] * 3), self)
        self.run(PERIOD_S)
        self.follow(path_m, end_yaw_rad)

    @property
    def may_be_driving(self):
        return self.goal is not None

    def answer_to(self, handover):
        self.answers = handover

    def send(self, goal_id, poses):
        assert self._cancel_in is None, "Nav2 would end this goal along with the cancelled one"
        if self.goal:
            self.answers.on_end(self.goal[0], faults.after_abort(0, ""))
        self.goal = goal_id, poses
        self.sent.append(poses)

    def cancel(self):
        if self.goal and self._cancel_in is None:
            self._cancel_in = self.cancel_steps

    def limit_speed(self, share):
        self.share = share

    def follow(self, path_m, end_yaw_rad=0.0):
        self.follower.follow(np.array(path_m, float), end_yaw_rad, self.now_s)

    def end(self, trouble):
        (goal_id, _), self.goal, self._cancel_in = self.goal, None, None
        self.answers.on_end(goal_id, trouble)

    def run(self, seconds):
        follower = self.follower
        for _ in range(round(seconds / PERIOD_S)):
            self.now_s += PERIOD_S
            ground = FreeSpace.unknown(3.0, self.pose, self.now_s)
            x_m, y_m = np.moveaxis(self.pose.to_world(cell_centres_m(ground.size)), -1, 0)
            ground.cells[:] = np.where(self.is_drop(x_m, y_m), Cell.DROP, Cell.FREE)
            if self.pose.x_m > 0.5:
                ground.cells[np.hypot(x_m - self.pose.x_m, y_m - self.pose.y_m) < self.blind_m] = Cell.UNKNOWN
            if round(self.now_s / PERIOD_S) % 4 == 1:
                follower.driver.see(ground)
            follower.odometry(self.pose, self.now_s)
            follower.watchdogs.picture(round(self.now_s * 100), self.now_s)
            for name in {"depth", "policy"} - self.silent:
                follower.watchdogs.heard(name, self.now_s)
            if "harness" not in self.silent:
                follower.supervise("a")
            command = follower.step()
            assert not (command and (command.linear_mps or command.angular_radps) and self.goal)
            if self.goal and not self.hangs:
                self._control()
        return self

    @property
    def status(self):
        status = self.follower.status
        return status.state, status.fault.cause if status.fault else ""

    def _control(self):
        if self._cancel_in == 0:
            return self.end(faults.CANCELLED)
        if self._cancel_in:
            self._cancel_in -= 1
        if self.fails_with:
            return self.end(self.fails_with)
        pose, poses = self.pose, self.goal[1]
        gaps_m = [pose.distance_to(each.position_m) for each in poses]
        speed_mps, left_rad = 0.0, wrap_angle(poses[-1].yaw_rad - pose.yaw_rad)
        if gaps_m[-1] > 0.1:
            left_rad = -pose.bearing_to(poses[min(np.argmin(gaps_m) + 8, len(poses) - 1)].position_m)
            speed_mps = self.top_mps * self.share * (abs(left_rad) < 0.8)
        elif abs(left_rad) < 0.1:
            return self.end(None)
        if self.steers is not None:
            speed_mps, left_rad = self.top_mps, wrap_angle(self.steers - pose.yaw_rad)
        moved = pose.moved([0.0, speed_mps * PERIOD_S])
        self.pose = Pose(moved.x_m, moved.y_m, pose.yaw_rad + float(np.clip(3 * left_rad, -1, 1)) * PERIOD_S)
        return self.answers.on_feedback(self.goal[0])


def test_a_path_is_handed_over_densely_with_headings_and_is_done_when_nav2_says_so():
    bench = Bench([(0, 0), (1, 0), (1, 1)], 3.0).run(10)
    [poses] = bench.sent
    assert np.linalg.norm(np.diff([each.position_m for each in poses], axis=0), axis=1).max() < 0.051
    assert [poses[0].yaw_rad, poses[-2].yaw_rad, poses[-1].yaw_rad] == pytest.approx([0, math.pi / 2, 3.0])
    assert bench.status == ("idle", "path_done")
    assert bench.pose.distance_to([1, 1]) < 0.11


def test_nav2_holds_five_metres_of_a_long_path_at_most_and_never_stops_for_the_next():
    bench = Bench([(0, 0), (9, 0)]).run(18.5)
    assert len(bench.sent) > 1
    assert all(poses[-1].x_m - poses[0].x_m < 5.01 for poses in bench.sent)
    assert bench.status == ("idle", "path_done")
    assert bench.pose.x_m > 8.89


def test_a_new_path_preempts_and_after_a_stop_waits_for_the_cancel():
    bench = Bench().run(1)
    bench.follow([(0, 0), (3, 0.2)])
    assert bench.run(PERIOD_S).status == ("driving", "")
    assert len(bench.sent) == 2
    assert bench.sent[1][0].x_m == pytest.approx(0.5, abs=0.06)
    bench.cancel_steps = 6
    bench.follower.stop()
    bench.follow([(0, 0), (3, 0)])
    assert len(bench.run(0.2).sent) == 2
    assert len(bench.run(0.3).sent) == 3


STOPS = {
    "e_stop": lambda bench: bench.follower.e_stop(True),
    "paused": lambda bench: bench.follower.pause(),
    "inactive": lambda bench: bench.follower.deactivate(),
    "shadow": lambda bench: bench.follower.shadow(True),
    "odom_jump": lambda bench: setattr(bench, "pose", Pose(9.0)),
    "harness_silent": lambda bench: bench.silent.add("harness"),
    "depth_silent": lambda bench: bench.silent.add("depth"),
}


@pytest.mark.parametrize("cause", STOPS)
def test_whatever_stops_the_follower_cancels_the_goal(cause):
    bench = Bench().run(0.5)
    assert bench.goal
    STOPS[cause](bench)
    bench.run(0.6 if cause.endswith("silent") else PERIOD_S)
    assert (bench.goal, bench.status[1]) == (None, cause)
    assert len(bench.run(1).sent) == 1


def test_the_rest_of_the_path_is_sent_when_a_fault_clears_or_the_clock_runs_again():
    bench = Bench().run(1)
    bench.silent = {"depth"}
    bench.run(1).silent = set()
    assert bench.run(0.1).sent[1][0].x_m == pytest.approx(bench.pose.x_m, abs=0.11)
    bench.follower.nav2.is_clock_stopped = True
    assert not bench.run(0.1).goal
    bench.follower.nav2.is_clock_stopped = False
    assert bench.run(0.1).goal


def test_in_shadow_nav2_gets_nothing():
    bench = Bench(shadow=True).run(1)
    assert (bench.sent, bench.share, bench.status) == ([], 1.0, ("driving", ""))


@pytest.mark.parametrize(
    ("switch", "value", "cause"),
    [
        ("is_ready", False, "nav2_absent"),
        ("hangs", True, "nav2_silent"),
        ("fails_with", faults.REJECTED, "nav2_rejected"),
        *[("fails_with", faults.after_abort(code, ""), "nav2_error") for code in (102, 107, 108)],
    ],
)
def test_a_server_in_trouble_holds_the_robot_and_ends_the_goal_if_that_lasts(switch, value, cause):
    bench = Bench()
    healthy = getattr(bench, switch)
    setattr(bench, switch, value)
    assert bench.run(2).status == ("waiting", cause)
    setattr(bench, switch, healthy)
    assert bench.run(1).status == ("driving", "")
    bench.follower.stop()
    bench.run(0.1).follow([(0, 0), (30, 0)])
    setattr(bench, switch, value)
    assert bench.run(6.5).status == ("aborted", cause)


@pytest.mark.parametrize(
    ("trouble", "cause", "words"),
    [
        (faults.after_abort(101, "No such name."), "nav2_error", "INVALID_CONTROLLER (101): No such name. Set"),
        (faults.after_abort(177, ""), "nav2_error", "(177)"),
        (faults.after_abort(0, ""), "nav2_preempted", "Another node"),
        (faults.CANCELLED, "nav2_cancelled", "Another node"),
    ],
)
def test_what_no_retry_can_mend_ends_the_goal(trouble, cause, words):
    bench = Bench().run(0.5)
    bench.end(trouble)
    assert bench.run(1).status == ("aborted", cause)
    assert words in bench.follower.status.fault.reason
    assert len(bench.sent) == 1


def test_another_clients_path_is_not_preempted():
    bench = Bench()
    for _ in range(5):
        bench.answers.on_feedback(bytes(16))
        assert bench.run(0.2).status == ("waiting", "nav2_busy")
    assert not bench.sent
    assert bench.run(1.2).status == ("driving", "")


def test_the_brakes_cancel_for_a_follower_that_hung_leaves_the_goal():
    bench = Bench().run(0.5)
    bench.now_s += 0.4
    bench.end(faults.CANCELLED)
    assert bench.run(0.7).status == ("driving", "")
    assert bench.goal


def test_a_controller_without_a_way_counts_as_a_hazard_until_the_robot_moves():
    bench = Bench().run(0.5)
    bench.fails_with = faults.after_abort(106, "")
    bench.run(0.1)
    assert {bench.run(PERIOD_S).status for _ in range(40)} == {("waiting", "nav2_blocked")}
    assert "nav2_blocked" in HAZARDS
    assert bench.follower.held_by.startswith("Nav2's controller finds no way along the path. It gave NO_VALID_CONTROL")
    bench.fails_with = None
    assert bench.run(1).status == ("driving", "")


def test_the_guard_takes_the_path_back_before_a_drop_that_nav2_cannot_see():
    bench = Bench()
    bench.is_drop = lambda x_m, y_m: x_m > 2
    assert bench.run(5).status == ("waiting", "drop")
    for _ in range(6):
        bench.follow([(0, 0), (3, 0)])
        assert bench.run(0.8).status == ("waiting", "drop")
    assert 1.0 < bench.pose.x_m < 1.6
    bench.follow([bench.pose.position_m, (0, 0)], math.pi)
    assert bench.run(8).status == ("idle", "path_done")


def test_a_path_that_grazes_a_drop_is_handed_over_a_little_to_one_side():
    bench = Bench([(0, 0), (4, 0)])
    bench.is_drop = lambda x_m, y_m: (abs(x_m - 2) < 0.2) & (y_m > 0.3)
    assert bench.run(14).status == ("idle", "path_done")
    assert min(each.y_m for each in bench.sent[-1]) < -0.05


def test_the_robot_backs_out_to_see_a_hazard_again_that_has_slipped_under_the_view():
    bench = Bench([(0, 0), (4, 0)])
    bench.is_drop, bench.blind_m = (lambda x_m, y_m: (abs(x_m - 2.5) < 0.1) & (abs(y_m) < 1)), 0.9
    while bench.run(PERIOD_S).status != ("waiting", "drop"):
        assert bench.pose.x_m < 2.2
    bench.is_drop = lambda x_m, y_m: x_m > math.inf
    assert bench.run(22).status == ("idle", "path_done")
    assert bench.pose.x_m > 3.8


def test_a_controller_that_keeps_steering_at_a_drop_loses_the_goal_before_the_edge():
    bench = Bench(**{"follower.nav2_max_stray_m": 5})
    bench.is_drop, bench.steers = (lambda x_m, y_m: y_m > 1), 1.2
    for _ in range(10):
        bench.run(2).follow([bench.pose.position_m, bench.pose.position_m + np.array([3, -0.5])])
    assert bench.status == ("aborted", "nav2_cornered")
    assert bench.pose.y_m < 0.7


def test_a_robot_that_strays_loses_the_path():
    bench = Bench()
    bench.steers = 0.5
    assert bench.run(4).status == ("idle", "nav2_strayed")
    assert bench.pose.y_m < 0.55


def test_a_turn_on_the_spot_is_two_poses_or_for_a_car_an_arc():
    bench = Bench([(0, 0)] * 9, -2.0).run(4)
    assert bench.sent == [[Pose(0, 0, -2.0)] * 2]
    assert bench.status == ("idle", "path_done")
    car = Bench([(0, 0)] * 9, -2.0, **{"follower.nav2_turn_radius_m": 0.8}).run(0.1)
    assert [each.distance_to([0, -0.8]) for each in car.sent[0]] == pytest.approx([0.8] * len(car.sent[0]), abs=0.01)
    assert car.sent[0][-1].yaw_rad == pytest.approx(-math.pi / 3)
    car.follow([(0, 0), (2, 0)], 2.0)
    assert car.run(0.1).sent[-1][-1].yaw_rad == pytest.approx(0, abs=1e-6)


def test_a_lowered_speed_limit_is_passed_on_and_lifted_and_must_be_kept():
    bench = Bench()
    bench.follower.limit_speed(0.2)
    assert bench.run(3).share == pytest.approx(0.4)
    assert bench.status == ("driving", "")
    bench.top_mps = 1.0
    assert bench.run(2.5).status == ("aborted", "nav2_too_fast")
    assert bench.share == 1.0


def test_our_speed_limit_never_lifts_that_of_a_speed_zone():
    limit, zone = SharedLimit(top_mps=0.5), Limit(0.3, is_percent=False)
    assert limit.to_publish(1.0, 0.0) is None
    limit.heard(zone)
    assert limit.to_publish(0.8, 0.0) is None
    assert limit.to_publish(0.4, 0.0) == Limit(40.0)
    assert limit.to_publish(0.4, 0.1) is None
    assert limit.to_publish(1.0, 0.2) == zone
    limit.heard(Limit())
    assert limit.to_publish(0.8, 0.3) == Limit(80.0)
    assert limit.to_publish(1.0, 0.4) == Limit()


def test_only_our_goals_are_cancelled_and_again_until_they_end():
    goals, ours, theirs = OwnGoals(), new_goal_id(), bytes(range(16))
    goals.listed({ours: True, theirs: True})
    assert [goals.due_for_cancel(at_s) for at_s in (0.0, 0.1, 0.3)] == [[ours], [], [ours]]
    assert goals.is_overdue(2.1)
    goals.listed({ours: False, theirs: True})
    assert not goals
    assert not goals.is_overdue(2.1)


@pytest.mark.parametrize("steers_out", [False, True])
def test_nav2_is_given_no_path_past_the_geofence_and_is_stopped_at_it(steers_out):
    bench = Bench(path_m=((0, 0), (30, 0)))
    bench.follower.driver.keep_within(Fence(Region(shapely.box(-2, -1.2, 3, 1.2)), Pose(), margin_m=0.4))
    if steers_out:
        bench.steers = 0.3
    bench.run(9)
    assert max(pose.x_m for poses in bench.sent for pose in poses) <= 2.6
    assert bench.sent
    assert bench.goal is None
    assert bench.pose.x_m < 2.6
    assert 0.1 * steers_out <= abs(bench.pose.y_m) < 0.8
    assert steers_out or bench.follower.status.fault.cause == "geofence"
