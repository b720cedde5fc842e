"""The robot as the loop's world, for one goal."""

import math
import statistics
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from preact_nav_core.control.follower import HAZARDS, PAUSED
from preact_nav_core.control.holdup import Holdup
from preact_nav_core.control.pacing import is_overtaken, lead_m
from preact_nav_core.control.watchdogs import Fault
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action, Pose
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.episode import Ending, EpisodeOver
from preact_nav_core.observation import Frame
from preact_nav_ros import convert
from preact_nav_ros.managed import ManagedNode
from preact_nav_ros.peer import Peer
from preact_nav_ros.sensors import Packet, Sensors

_POLL_S = 0.1
_PATIENCE_S = 1.5  # at an obstacle, before looking for another way: a person is often gone by then
_SHADOW_STEP_M, _SHADOW_PERIOD_S = 1.0, 5.0
_ASK_AGAIN_S = 2.0  # a request is lost while the follower restarts
_APART_S = 1e-5
_HISTORY = 32
_HAZARDS_FRESH_S = 1.5  # three of the follower's messages


class Links(NamedTuple):
    """What the harness lends to each goal."""

    node: ManagedNode
    sensors: Sensors
    follower: Peer
    hazards: Peer
    waypoints: Any
    wait_at_road: Callable[[], Any]  # asks the follower, from the node's thread


class GoalWorld:
    """`observe` and `execute` run on the worker thread. `end` may come from any, and no path leaves after it."""

    def __init__(self, links: Links, episode: str) -> None:
        self._node, self._sensors, self._follower, self._hazards, self._waypoints, self._ask_to_wait = links
        self._settings, self._episode = links.node.settings, episode
        self._ending: Ending | None = None
        self._changed = threading.Condition()
        self._action: Action | None = None
        self._sent: Any = None  # the last path's stamp
        self._stamp_s = -math.inf
        self.dropped = False  # the last action came too late to be driven
        self.shadow = False  # somebody else drives
        self.why_lost = ""  # while the robot waits for its goal to be placed

    def observe(self) -> Sequence[Frame]:
        raise NotImplementedError

    def execute(self, action: Action) -> None:
        self._send(action)

    def stop(self) -> None:
        with self._changed:
            if self._ending is None:
                self._send(None)

    def end(self, ending: Ending) -> None:
        with self._changed:
            self.stop()
            self._ending = self._ending or ending
            self._changed.notify_all()

    def checkpoint(self) -> None:
        if self._ending:
            raise EpisodeOver(self._ending.outcome, self._ending.reason)

    def notify(self) -> None:
        """Something that `observe` may be waiting for has arrived."""
        with self._changed:
            self._changed.notify_all()

    def add_picture(self, packet: Packet) -> None:
        self.notify()

    def add_status(self, status: Any) -> None:
        self.notify()

    def _wait[T](self, ready: Callable[[], T | None]) -> T:
        with self._changed:
            while True:
                self.checkpoint()
                if result := ready():
                    return result
                self._changed.wait(_POLL_S)

    def _send(self, action: Action | None) -> None:
        with self._changed:
            self.checkpoint()
            # The follower answers by the stamp, and a simulated clock may not have ticked since the last path.
            self._stamp_s = max(self._node.now_s(), self._stamp_s + _APART_S)
            head = convert.header(self._stamp_s, self._sensors.odom_frame)
            self._action, self._sent = action, head.stamp
            self._waypoints.publish(convert.path_to(action, head))


class RobotWorld(GoalWorld):
    """Time runs on: the follower drives one action while the next is decided."""

    real_time = True

    def __init__(
        self, links: Links, episode: str, frame_period_s: float | None, why_lost: Callable[[], str], *, shadow: bool
    ) -> None:
        super().__init__(links, episode)
        self.shadow, self._why_lost = shadow, why_lost
        self.resumes = 0
        self._paused, self._resumes_when_seen = self._follower.last.cause == PAUSED.cause, 0
        self._holdup = Holdup(self._settings)
        self._period_s = frame_period_s
        self._between: deque[tuple[Packet, Pose]] = deque(maxlen=_HISTORY)
        self._sampled_s = -math.inf
        self._sent_s = self._observed_s = 0.0
        self._blocked_since_s = math.inf
        self._thinking_s: deque[float] = deque(maxlen=5)
        self._seen: Packet | None = None

    def observe(self) -> Sequence[Frame]:
        self._wait(self._is_time)
        self._wait_until_placed()
        # After a stop, and above all after a turn, only a picture taken since then shows what is ahead.
        standing = self._action and not self._follower.last.has_path
        packet, pose = self._next_view(self._node.now_s() - _POLL_S if standing else -math.inf)
        self._observed_s, self._seen, self._resumes_when_seen = self._node.steady_s(), packet, self.resumes
        self.dropped = False
        # Unusable range data is left out. The follower stops if it depends on it.
        frame = self._sensors.frames.frame(packet, pose, self._warn)
        frame = replace(frame, earlier=self._sensors.earlier(packet.stamp_s))
        with self._changed:
            between = [each for each in self._between if each[0].stamp_s < packet.stamp_s]
            self._between.clear()
        return [*(self._sensors.frames.picture(*each) for each in between), frame]

    def execute(self, action: Action) -> None:
        self._sent_s, self._blocked_since_s = self._node.steady_s(), math.inf
        self._thinking_s.append(self._sent_s - self._observed_s)
        overtaken = self._sensors.pose and is_overtaken(action, self._sensors.pose)
        self.dropped = bool(overtaken or self._was_paused)
        if self.dropped or not action.length_m:
            self._send(None)  # what was being driven is no longer wanted, so it ends at once
        if not self.dropped:
            self._send(action)

    def wait_out_pause(self) -> bool:
        self._wait(lambda: not self._paused)
        was_paused = self._was_paused
        self.dropped = self.dropped or was_paused
        return was_paused

    def wait_at_road(self) -> None:
        resumes, asked_s = self.resumes, -math.inf

        def is_over() -> bool:
            nonlocal asked_s
            if self.resumes == resumes and not self._paused and self._node.steady_s() - asked_s > _ASK_AGAIN_S:
                asked_s = self._node.steady_s()
                self._node.soon(self._ask_to_wait)
            return self.resumes > resumes and not self._paused

        self._wait(is_over)

    def held_by(self) -> str:
        return self._holdup.near(self._sensors.pose)

    def guard_hazards(self) -> FreeSpace | None:
        is_fresh = self._hazards.quiet_s < _HAZARDS_FRESH_S
        return convert.free_space_from(self._hazards.last) if is_fresh else None

    def add_status(self, status: Any) -> None:
        with self._changed:
            # A follower that has restarted learns of the pause with the goal.
            if status.episode == self._episode:
                paused = status.cause == PAUSED.cause
                self.resumes += self._paused and not paused
                self._paused = paused
                if status.cause in HAZARDS:
                    self._holdup.note(Fault(status.cause, status.reason), self._sensors.pose)
        self.notify()

    def add_picture(self, packet: Packet) -> None:
        """Keep those that a policy with a frame history may want. Twice its rate lets it choose the nearest."""
        with self._changed:
            due = self._period_s and packet.stamp_s - self._sampled_s >= self._period_s / 2
            if due and (pose := self._sensors.pose_at(packet.stamp_s)):
                self._between.append((packet, pose))
                self._sampled_s = packet.stamp_s
        self.notify()

    @property
    def _was_paused(self) -> bool:
        """Since the last picture was taken."""
        return self._paused or self.resumes != self._resumes_when_seen

    def _is_time(self) -> bool:
        status, now_s, pose = self._follower.last, self._node.steady_s(), self._sensors.pose
        blocked = status.state == "waiting" and status.cause in HAZARDS
        if status.episode != self._episode or (status.state in ("waiting", "aborted") and not blocked):
            return False
        if self._action is None:
            return True
        if status.path_stamp != self._sent:  # not taken up yet, or replaced by another publisher's
            return now_s - self._sent_s > self._settings.watchdog.path_max_age_s
        if self.shadow:
            moved = pose and self._action.pose.distance_to(pose.position_m) > _SHADOW_STEP_M
            return bool(moved) or now_s - self._sent_s > _SHADOW_PERIOD_S
        if self._node.now_s() < self._stamp_s + self._action.wait_s:
            return False
        self._blocked_since_s = min(self._blocked_since_s, now_s) if blocked else math.inf
        if not status.has_path or now_s - self._blocked_since_s > _PATIENCE_S:
            return True
        return bool(status.remaining_m < lead_m(self._action, statistics.median(self._thinking_s), self._settings))

    def _wait_until_placed(self) -> None:
        """Stand while the transform or the fix that places the goal is missing."""
        limit_s, started_s = self._settings.watchdog.unplaced_goal_s, self._node.steady_s()

        def is_placed() -> bool:
            nonlocal started_s
            self.why_lost = self._why_lost()
            if self.why_lost and self._action:
                self._send(None)
            if self._paused:
                started_s = self._node.steady_s()
            elif self.why_lost and self._node.steady_s() - started_s > limit_s:
                raise PreactError(f"{self.why_lost} The robot waited {limit_s:g} s (watchdog.unplaced_goal_s).")
            return not (self.why_lost or self._paused)

        self._wait(is_placed)

    def _next_view(self, not_before_s: float) -> tuple[Packet, Pose]:
        """A new, fresh picture whose pose is known."""
        limits, sensors, started_s = self._settings.watchdog, self._sensors, self._node.steady_s()

        def view() -> tuple[Packet, Pose] | None:
            nonlocal started_s
            if self._paused:
                started_s = self._node.steady_s()
                return None
            # The follower usually names the fault first, but it may be on another computer and see none.
            if self._node.steady_s() - started_s > 2 * limits.give_up_s:
                raise PreactError("The harness gets no fresh image with odometry. Run `preact-nav doctor` beside it.")
            packet = sensors.newest_picture()
            if packet is None or packet is self._seen or packet.stamp_s < not_before_s:
                return None
            pose = sensors.pose_at(packet.stamp_s)
            fresh = abs(self._node.now_s() - packet.stamp_s) <= limits.camera_timeout_s
            return (packet, pose) if fresh and pose else None

        return self._wait(view)

    def _warn(self, warning: str) -> None:
        self._node.get_logger().warning(warning, throttle_duration_sec=30)
