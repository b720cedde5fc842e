"""The harness's side of a replay. Nothing may be lost or paired by chance, or decisions would differ from `bench`'s.

`bag_replay` sends every topic for every frame, with one stamp, and then says in the follower's place that the move
is over and which frame is current.
"""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from preact_nav import msg as own

from preact_nav_core.messages import stamp_of
from preact_nav_core.observation import Frame
from preact_nav_ros import convert
from preact_nav_ros.managed import ManagedNode
from preact_nav_ros.topics import HISTORY, subscribe
from preact_nav_ros.world import GoalWorld, Links
from preact_nav_ros.world_node import FRAME_TOPICS


class ExactFrames:
    """Joins messages that have the same stamp."""

    def __init__(self, node: ManagedNode) -> None:
        self._parts: defaultdict[float, dict[str, Any]] = defaultdict(dict)
        self._lock = threading.Lock()
        for part, (kind, topic) in FRAME_TOPICS.items():
            subscribe(node, kind, topic, partial(self._add, part), HISTORY)

    def clear(self) -> None:
        with self._lock:
            self._parts.clear()

    def up_to(self, stamp_s: float) -> list[Frame]:
        """None until that frame is whole. Each topic keeps its order, so the earlier ones then are too."""
        with self._lock:
            if len(self._parts[stamp_s]) < len(FRAME_TOPICS):
                return []
            whole = [parts for _, parts in sorted(self._parts.items()) if len(parts) == len(FRAME_TOPICS)]
            self._parts.clear()
        return [_frame_from(**parts) for parts in whole]

    def _add(self, part: str, message: Any) -> None:
        value = message.pose.pose if part == "pose" else message.transform if part.endswith("mount") else message
        with self._lock:
            self._parts[stamp_of(message)][part] = value


def _frame_from(cloud: Any, cloud_origin: Any, **fields: Any) -> Frame:
    frame = convert.frame_from(own.Frame(header=fields["image"].header, **fields))
    return replace(frame, cloud=convert.cloud_from(cloud, cloud_origin.pose), is_recorded=True)


class LockstepWorld(GoalWorld):
    def __init__(self, links: Links, episode: str, frames: ExactFrames) -> None:
        super().__init__(links, episode)
        self._frames = frames
        frames.clear()

    def observe(self) -> Sequence[Frame]:
        def frames() -> list[Frame]:
            status = self._follower.last
            moved = status.episode == self._episode and (self._action is None or status.path_stamp == self._sent)
            return self._frames.up_to(stamp_of(status)) if moved else []

        return self._wait(frames)
