"""Runs a list of goals against a running graph in Gazebo, and scores each by the true pose."""

import copy
import math
import signal
import time
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from nav_msgs.msg import Odometry
from preact_nav.action import NavigateToGoal
from preact_nav.msg import FollowerStatus, Heartbeat
from rclpy.action import ActionClient
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from preact_nav_core.benchmark.goal_list import GoalList, ListedGoal, read_goal_list
from preact_nav_core.benchmark.refereeing import Claim, ScoreSheet, judge
from preact_nav_core.control.follower import AT_ROAD
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose, wrap_angle
from preact_nav_core.messages import stamp_of
from preact_nav_core.messages.poses import pose_from
from preact_nav_ros import gazebo
from preact_nav_ros.client import goal_request
from preact_nav_ros.managed import ManagedNode, linger
from preact_nav_ros.mission import new_episode_id
from preact_nav_ros.peer import Peer
from preact_nav_ros.topics import BEST_EFFORT, SENSOR, STATE, advertise, subscribe

Waits = Iterator[None]

_TICK_S = 0.05
_SETTLE_S, _PLACING_S = 1.0, 3.0  # simulated, so that a slow or paused Gazebo changes nothing
_LOST_S = 30.0  # on the wall clock: longer than DDS takes to find a process again
_PLACED_M, _PLACED_RAD = 0.2, 0.1
_PATH_STEP_M = 0.05  # a robot that stands still trembles, which must not add to its path
_JUMP_M, _JUMP_BACK_S = 100.0, 2  # far beyond watchdog.max_jump_m
_JUMPS = 20  # odometry is read best-effort, so one could be lost


class RefereeNode(ManagedNode):
    """Its work is one generator, which yields wherever it waits."""

    arguments: ClassVar = {
        "goals": ("", "The YAML file of goals."),
        "out": ("", "The folder for the scores."),
        "only": ("", "The ids of the goals to run, with commas between. Empty: all."),
        "wait_s": (120.0, "How long to wait for Gazebo and the graph, on the wall clock."),
    }

    def __init__(self) -> None:
        super().__init__("referee")
        self._harness = Peer(self, Heartbeat, "harness/heartbeat")
        self._follower = Peer(self, FollowerStatus, "follower/status", STATE)
        self._odometry = Peer(self, Odometry, "odom", SENSOR)
        self._jump = advertise(self, Odometry, "odom")
        self._client = ActionClient(self, NavigateToGoal, "navigate_to_goal")
        self._resume = self.create_client(Trigger, "follower/resume")
        self._truth = subscribe(self, Odometry, "true_pose", self._on_true_pose, BEST_EFFORT)
        self._bumper = subscribe(self, Bool, "bumper", self._on_bumper, BEST_EFFORT)
        self._pose, self._stamp_s = Pose(), math.nan
        self._at_m = (0.0, 0.0, 0.0)
        self._track_m: list[tuple[float, float, float]] = []
        self._touches_s: list[float] = []
        self._handle: Any = None
        self._work_left: Waits | None = None
        self.every(_TICK_S, self._tick)

    def load(self) -> None:
        if not (self.given["goals"] and self.given["out"]):
            raise PreactError("The referee needs the parameters `goals`, a YAML file, and `out`, a folder.")
        only = str(self.given["only"]).replace(",", " ").split()
        listed = read_goal_list(Path(self.given["goals"]).expanduser(), only)
        self._work_left = self._run_all(listed, ScoreSheet(Path(self.given["out"]).expanduser()))

    def halt(self, reason: str) -> None:
        if self._handle:
            self._handle.cancel_goal_async()
        if self._work_left and self.exit_status == 0:  # ended by a signal
            self.exit_status = 128 + signal.SIGINT

    def unload(self) -> None:
        self._work_left = None
        if self._handle and self.exit_status is not None:
            linger(self, 0.3)  # for the cancellation to get out

    def _tick(self) -> None:
        if self.active and self._work_left:
            next(self._work_left, None)

    def _run_all(self, listed: GoalList, sheet: ScoreSheet) -> Waits:
        yield from self._until_ready()
        service = yield from self._result_of(self.in_background(gazebo.find_pose_service))
        for goal in listed.goals:
            yield from self._put_at_start(service, listed.robot, goal)
            yield from self._make_odometry_jump()
            yield from self._until_ready()
            self._track_m, self._touches_s, began_s = [self._at_m], [], self._stamp_s
            claim = yield from self._pursue(goal, goal.max_decisions or listed.max_decisions)
            duration_s = self._stamp_s - began_s
            yield from self._simulated(_SETTLE_S)  # it is judged where it comes to rest
            track_m = np.array([*self._track_m, self._at_m])
            touches_s = self._touches_s if self._bumper.get_publisher_count() else None
            sheet.add(judge(goal, claim, track_m, duration_s, touches_s))
            print(sheet.scores[-1].line(), flush=True)
        print(sheet.summary(), flush=True)
        self._work_left = None
        self.exit_status = 0 if all(score.passed for score in sheet.scores) else 1

    def _until_ready(self) -> Waits:
        wait_s, since_s = float(self.given["wait_s"]), time.monotonic()
        while missing := self._missing():
            if time.monotonic() - since_s > wait_s:
                raise PreactError(f"The referee waited {wait_s:g} s. {missing}")
            yield

    def _missing(self) -> str:
        if math.isnan(self._stamp_s):
            return f"No true pose came on {self._truth.topic_name}. Check that Gazebo runs, and that it is bridged."
        if not self._odometry.last.header.frame_id:
            return f"No odometry came on {self._jump.topic_name}. Give the referee the same remapping as the graph."
        if not (self._harness.last.ready and self._client.server_is_ready()):
            return self._harness.last.reason or "No harness node was heard. Start one with `preact-nav up robot`."
        return ""

    def _put_at_start(self, service: str, model: str, goal: ListedGoal) -> Waits:
        start = goal.start.pose
        yield from self._result_of(self.in_background(lambda: gazebo.place(service, model, goal.start)))

        def is_there() -> bool:
            turn_rad = abs(wrap_angle(self._pose.yaw_rad - start.yaw_rad))
            return self._pose.distance_to(start.position_m) < _PLACED_M and turn_rad < _PLACED_RAD

        yield from self._simulated(_PLACING_S, is_there)
        yield from self._simulated(_SETTLE_S)
        if not is_there():
            raise PreactError(
                f"The robot is at ({self._pose.x_m:.1f}, {self._pose.y_m:.1f}), not at the start of '{goal.id}'. "
                f"Check that its model is named '{model}', or give `robot:`, and that the start is on clear ground."
            )

    def _make_odometry_jump(self) -> Waits:
        """The wheels did not turn, so the nodes would keep the last goal's ground and places. A jump voids them."""
        far = copy.deepcopy(self._odometry.last)
        far.pose.pose.position.x += _JUMP_M
        # A pose that is only a little older than a node's newest would be dropped as late.
        far.header.stamp.sec = max(far.header.stamp.sec - _JUMP_BACK_S, 0)
        for _ in range(_JUMPS):
            self._jump.publish(far)
            yield
        yield from self._simulated(_SETTLE_S)

    def _pursue(self, goal: ListedGoal, max_decisions: int) -> Generator[None, None, Claim]:
        position_m = None
        if goal.rough_position_m:
            x_m, y_m = pose_from(self._odometry.last).to_world(self._pose.to_local(goal.rough_position_m)).tolist()
            position_m = x_m, y_m
        request = goal_request(goal.text, position_m, "", None)
        request.episode, request.max_decisions = f"{goal.id}-{new_episode_id()}", max_decisions
        self._handle = yield from self._result_of(self._client.send_goal_async(request), request.episode)
        ended = self._handle.get_result_async()
        gave_up = False
        for _ in self._result_of(ended, request.episode):
            # Nobody else would resume it, and no decision is made meanwhile, so the goal would never end.
            if self._waits_at_road and goal.may_cross:
                yield from self._end_the_wait()
            elif self._waits_at_road and not gave_up:
                gave_up = True
                self._handle.cancel_goal_async()
            yield
        self._handle, result = None, ended.result().result
        yield from self._end_the_wait()
        if gave_up:
            reason = "It stood at the edge of a road, and the goal lacks `may_cross: true`."
            return Claim("waited_at_road", reason, result.decisions, result.episode)
        return Claim(result.outcome, result.error_msg, result.decisions, result.episode)

    @property
    def _waits_at_road(self) -> bool:
        return bool(self._follower.last.reason == AT_ROAD)

    def _end_the_wait(self) -> Waits:
        while self._waits_at_road and self._resume.service_is_ready():
            self._resume.call_async(Trigger.Request())
            yield from self._simulated(_SETTLE_S, lambda: not self._waits_at_road)

    def _result_of(self, future: Any, episode: str = "") -> Generator[None, None, Any]:
        """With `episode`, the harness must go on pursuing it: one that died or was restarted never answers."""
        pursued_s = time.monotonic()
        while not future.done():
            if not episode or (self._harness.last.episode == episode and self._client.server_is_ready()):
                pursued_s = time.monotonic()
            if time.monotonic() - pursued_s > _LOST_S:
                raise PreactError(f"The harness has lost the goal {episode}: it died or was restarted. See its log.")
            self._check_truth()
            yield
        return future.result()

    def _simulated(self, seconds: float, is_over: Callable[[], bool] = lambda: False) -> Waits:
        since_s = self._stamp_s
        while abs(self._stamp_s - since_s) < seconds and not is_over():  # a reset turns the clock back
            self._check_truth()
            yield

    def _check_truth(self) -> None:
        if not self._truth.get_publisher_count():
            raise PreactError(f"Nothing publishes {self._truth.topic_name} any longer. Start Gazebo's bridge again.")

    def _on_true_pose(self, message: Any) -> None:
        self._pose, self._stamp_s = pose_from(message), stamp_of(message)
        self._at_m = self._pose.x_m, self._pose.y_m, message.pose.pose.position.z
        if self._track_m and math.dist(self._track_m[-1], self._at_m) >= _PATH_STEP_M:
            self._track_m.append(self._at_m)

    def _on_bumper(self, message: Any) -> None:
        if message.data:
            self._touches_s.append(self._stamp_s)
