"""A recorded suite on a robot's topics. The recording waits for each action, so results equal `bench`'s."""

import sys
from collections import Counter, deque
from contextlib import ExitStack
from typing import Any, ClassVar

from nav_msgs.msg import Path
from preact_nav.msg import FollowerStatus

from preact_nav_core.benchmark import metrics
from preact_nav_core.benchmark.results import Result
from preact_nav_core.benchmark.suites import Trial, load_suite
from preact_nav_core.cli.progress import ProgressBar
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action, Pose, wrap_angle
from preact_nav_core.harness.episode import Ending, EpisodeOver
from preact_nav_core.messages import pose_from, stamp_of
from preact_nav_core.runs import episode_snapshot
from preact_nav_ros import convert
from preact_nav_ros.managed import HEARTBEAT_S
from preact_nav_ros.topics import HISTORY, STATE, advertise, subscribe
from preact_nav_ros.world_node import FRAME_TOPICS, WorldNode


class BagReplayNode(WorldNode):
    arguments: ClassVar = {"suite": ("", "A recording or a suite, as for `preact-nav bench`.")}

    def __init__(self) -> None:
        super().__init__("bag_replay")
        self.advertise_frame_topics(FRAME_TOPICS, HISTORY)
        self._status = FollowerStatus(state="idle")
        self._status_publisher = advertise(self, FollowerStatus, "follower/status", STATE)
        subscribe(self, Path, "waypoints", self._on_path)
        self._stack, self._episode_stack = ExitStack(), ExitStack()
        self._trial: Trial | None = None
        self._ending: Ending | None = None  # the recording's own, which outranks the harness's
        self._moves = 0
        self._outcomes: Counter[str] = Counter()
        self.every(HEARTBEAT_S, self._tick)

    def load(self) -> None:
        if self.given["suite"] in ("", "sim"):
            raise PreactError("Give bag_replay a recording or a suite file as `suite`. `up sim` runs the simulator.")
        suite = load_suite(self.given["suite"], self.settings, warn=self.get_logger().warning)
        self._suite_settings, self._tasks = suite.settings, deque(suite.tasks)
        self._progress = self._stack.enter_context(ProgressBar("Episodes", len(self._tasks)))

    def unload(self) -> None:
        self._stack.close()
        super().unload()

    def _tick(self) -> None:
        self._status_publisher.publish(self._status)
        if self._trial is None:
            if self.harness_is_ready and not self.harness.last.episode and self._tasks:
                self._start()
        elif self._ending:
            if self.feedback.decisions >= self._moves:  # the decision that ended it is on record
                self.cancel_goal()
        elif self.harness.last.episode == self._task.id != self._status.episode:
            self._move(None, FollowerStatus().path_stamp)

    def _start(self) -> None:
        self._task, self._ending, self._moves = self._tasks.popleft(), None, 0
        policy = self.harness.last
        try:
            opened = self._task.open(self._suite_settings, frozenset(policy.goal_kinds), policy.frame_period_s or None)
            self._trial = self._episode_stack.enter_context(opened)
        except PreactError as error:
            self._record(Ending("error", str(error)), 0, goal=None, reference_m=None, path_m=None)
            return
        self.send_goal(self._trial.goal, self._task.id, self._trial.max_decisions)

    def _on_path(self, path: Any) -> None:
        if self._trial and path.poses and not self._ending:
            start = pose_from(path.poses[0])
            points_m, end_yaw_rad = convert.path_from(path, Pose())
            bearing_rad = wrap_angle(start.yaw_rad - end_yaw_rad)
            self._moves += 1
            self._move(
                Action(start.to_local(points_m[1:]), start, stamp_of(path.poses[0]), bearing_rad), path.header.stamp
            )

    def _move(self, action: Action | None, path_stamp: Any) -> None:
        assert self._trial
        try:
            if action:
                self._trial.world.execute(action)
            frames = self._trial.world.observe()
        except EpisodeOver as over:
            self._ending = over.ending
        except PreactError as error:
            self._ending = Ending("error", str(error))
        else:
            for frame in frames:
                self.publish_frame(frame, FRAME_TOPICS)
            head = convert.header(frames[-1].stamp_s, "odom")
            self._status = FollowerStatus(header=head, state="idle", episode=self._task.id, path_stamp=path_stamp)
            self._status_publisher.publish(self._status)

    def finish(self, ending: Ending, decisions: int) -> None:
        trial, self._trial = self._trial, None
        if trial:
            with self._episode_stack:
                self._record(self._ending or ending, decisions, goal=trial.goal, **trial.details())

    def _record(self, ending: Ending, decisions: int, **details: Any) -> None:
        episode = episode_snapshot(
            self._task.id, source=self._task.source, method=self.method, ending=ending, **details
        )
        episode.line["success"] = metrics.score([Result.model_validate(episode.line)])[0].sr > 0
        self.record(episode, decisions)
        outcome = "arrived" if episode.line["success"] else ending.outcome.replace("stopped", "stopped elsewhere")
        self._outcomes[outcome] += 1
        self._progress.advance(f"{self._task.id}: {outcome}")
        if not self._tasks:
            self._stack.close()
            print(f"Episodes: {', '.join(f'{count} {name}' for name, count in self._outcomes.items())}.", flush=True)
            failed = self._outcomes.keys() == {"error"}
            if failed:
                print(f"bag_replay: Every episode ended in an error. {ending.reason}", file=sys.stderr)
            self.succeeded, self.exit_status = not (failed or ending.outcome == "cancelled"), int(failed)
