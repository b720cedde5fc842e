"""Turns decisions into the run folder and into views for RViz and Foxglove, away from the path to the wheels."""

import json
import time
from collections import deque
from pathlib import Path
from typing import Any, ClassVar

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from preact_nav.msg import Decision, FollowerStatus, Record
from sensor_msgs.msg import Image
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from preact_nav_core.geometry import Pose
from preact_nav_core.report.views import VIEW_TOPICS
from preact_nav_core.report.writer import RunWriter
from preact_nav_core.runs import DecisionSnapshot, EpisodeSnapshot
from preact_nav_ros import convert
from preact_nav_ros.graphs import new_run_folder
from preact_nav_ros.managed import ManagedNode, linger
from preact_nav_ros.topics import HISTORY, STATE, advertise, subscribe

_KINDS = {
    "Image": Image,
    "MarkerArray": MarkerArray,
    "OccupancyGrid": OccupancyGrid,
    "Path": PathMessage,
    "String": String,
}
_STRAGGLERS_S = 1.0


class RecorderNode(ManagedNode):
    arguments: ClassVar = {
        "out": ("", "The run folder. Empty: a new one under runs/."),
        "command": ("ros2 run", "What started the run, for run.json."),
        "about": ("{}", "What else defines the run, as JSON, for run.json."),
        "live": (False, "Serve the views to Foxglove on loopback."),
    }

    def __init__(self) -> None:
        super().__init__("recorder")
        self._writer: RunWriter | None = None
        self._runs = 0
        self._standing = ""
        self._ended: deque[tuple[float, EpisodeSnapshot]] = deque()
        self._last_step = ("", -1)
        self._views = {
            topic: advertise(self, _KINDS[kind.rpartition("/")[2]], topic, STATE) for topic, kind in VIEW_TOPICS.items()
        }
        self._goal_text, self._goal_pose = (
            advertise(self, String, "goal_text"),
            advertise(self, PoseStamped, "goal_pose"),
        )
        subscribe(self, Decision, "decision", self._on_decision, HISTORY)
        subscribe(self, Record, "episode", self._on_episode, HISTORY)
        subscribe(self, FollowerStatus, "follower/status", self._on_status, STATE)

    def load(self) -> None:
        folder = Path(self.given["out"] or new_run_folder()).expanduser()
        if self._runs:  # a lifecycle manager configures every node again after one has died
            folder = folder.absolute().with_name(f"{folder.absolute().name}-{self._runs + 1}")
        self._writer = RunWriter(
            folder,
            self.settings,
            self.given["command"],
            json.loads(self.given["about"]),
            live=self.given["live"],
            publish=lambda view: self._views[view.topic].publish(view.data),
            on_goal=self._forward_goal,
        )
        self._runs += 1

    def unload(self) -> None:
        if self._writer is None:
            return
        if self.exit_status is not None:
            self.active = True
            linger(self, 0.6)  # the other nodes end now too, and say how
        self._write_endings(everything=True)
        writer, self._writer = self._writer, None
        writer.close()
        if writer.report_path.exists():
            print(f"Report: {writer.report_path}", flush=True)

    def _on_decision(self, message: Any) -> None:
        if self._writer and self.active:
            self._writer.add_decision(convert.record_from(message.record, DecisionSnapshot))
            self._last_step = message.episode, message.step
            self._write_endings()

    def _on_episode(self, message: Any) -> None:
        if self.active:
            self._ended.append((time.monotonic(), convert.record_from(message, EpisodeSnapshot)))
            self._write_endings()

    def _write_endings(self, *, everything: bool = False) -> None:
        """An episode's line goes after its last decision, which comes on another topic and may be overtaken."""
        while self._writer and self._ended:
            arrived_s, episode = self._ended[0]
            complete = self._last_step == (episode.line["id"], episode.line.get("decisions", 0) - 1)
            if not (complete or everything or time.monotonic() - arrived_s > _STRAGGLERS_S):
                return
            self._writer.add_episode(self._ended.popleft()[1])

    def _on_status(self, status: Any) -> None:
        self._write_endings()
        standing = f"Stopped: {status.reason}" if status.cause not in ("", "path_done", "goal_ended") else ""
        if self._writer and standing != self._standing:
            self._standing = standing
            self._writer.add_status(standing)

    def _forward_goal(self, topic: str, value: Any) -> None:
        if topic == "goal_text":
            self._goal_text.publish(String(data=value))
        else:
            frame, x_m, y_m = value
            head = convert.header(self.now_s(), frame)
            self._goal_pose.publish(PoseStamped(header=head, pose=convert.pose_to(Pose(x_m, y_m))))
