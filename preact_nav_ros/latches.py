"""The stops that outlast the follower's process: the e-stop, and the pause of a goal."""

import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from std_msgs.msg import Bool

from preact_nav_core.control.follower import E_STOP
from preact_nav_core.control.watchdogs import Fault
from preact_nav_core.errors import PreactError
from preact_nav_core.files import flush_to_disk
from preact_nav_ros.graphs import kept_files_folder
from preact_nav_ros.managed import ManagedNode
from preact_nav_ros.topics import BEST_EFFORT, RELIABLE, STATE, subscribe


def robot_folder(node: ManagedNode) -> Path:
    """Under ROS_HOME, for one domain and namespace."""
    robot = f"domain_{node.context.get_domain_id()}{quote(node.get_namespace().rstrip('/'), safe='')}"
    return kept_files_folder() / robot


class Latch:
    """A file in the robot's folder. It is set while the file exists."""

    def __init__(self, node: ManagedNode, name: str) -> None:
        self._node, self._file = node, robot_folder(node) / name
        self.text: str | None = None
        self.set_s = 0.0  # wall time
        self.problem = ""
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._file.parent).close()  # better found now than in an emergency
            with suppress(FileNotFoundError):
                self.text, self.set_s = self._file.read_text("utf-8", "replace"), self._file.stat().st_mtime
        except OSError as error:
            raise PreactError(self._explain(error)) from error

    def set(self, text: str | None) -> None:
        """None clears it. A write that fails is tried again at the next call."""
        self.set_s = time.time()
        if text == self.text and not self.problem:
            return
        self.text, self.problem = text, ""
        try:
            if text is None:
                self._file.unlink(missing_ok=True)
            else:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                self._file.write_text(text, "utf-8")
                self._node.in_background(self._flush)
        except OSError as error:
            self.problem = self._explain(error)
            self._node.get_logger().error(self.problem, throttle_duration_sec=30)

    def _flush(self) -> None:
        """An e-stop often cuts the power next."""
        for path in (self._file, self._file.parent):
            with suppress(FileNotFoundError):  # cleared meanwhile
                flush_to_disk(path)

    def _explain(self, error: OSError) -> str:
        return (
            f"The follower cannot keep its {self._file.name} over a restart in {self._file.parent}: {error.strerror}. "
            "Set ROS_HOME to a folder that it can write."
        )


class EStop:
    """Hears `e_stop`. `on_word` is called with each word before the disk is touched, so that no zero waits for it."""

    def __init__(self, node: ManagedNode, on_word: Callable[[bool], None]) -> None:
        self.latch, self._on_word = Latch(node, "e_stop"), on_word
        release = f"ros2 topic pub --once {node.resolve_topic_name('e_stop')} std_msgs/msg/Bool '{{data: false}}'"
        reason = f"The e_stop is set, and a restart does not clear it. Release it with `{release}`."
        self.fault = Fault(E_STOP.cause, f"{reason} Then send a new goal.")
        # No one reader hears every publisher, loses nothing, and learns of a stop that was latched before it began.
        subscribe(node, Bool, "e_stop", self._hear, BEST_EFFORT)
        subscribe(node, Bool, "e_stop", self._hear, RELIABLE)
        subscribe(node, Bool, "e_stop", self._hear_latched, STATE)

    @property
    def engaged(self) -> bool:
        return self.latch.text is not None

    def _hear(self, message: Any) -> None:
        self._on_word(message.data)
        self.latch.set("" if message.data else None)

    def _hear_latched(self, message: Any, info: Any) -> None:
        """A `false` that one publisher latched before another sent the stop is no release."""
        if message.data or info["source_timestamp"] / 1e9 > self.latch.set_s:
            self._hear(message)


class KeptPause:
    """A pause is kept with its goal. A restarted follower must not drive that goal on, and a new graph is not held."""

    def __init__(self, node: ManagedNode) -> None:
        self.latch = Latch(node, "pause")
        self._episode, _, self._reason = (self.latch.text or "").partition("\0")

    def take(self, episode: str) -> str:
        """The reason of the pause in which an earlier follower left this goal, or ""."""
        if episode != self._episode:
            return ""
        reason, self._reason = self._reason, ""
        return reason

    def keep(self, episode: str, pause: Fault | None) -> None:
        if episode:
            self.latch.set(f"{episode}\0{pause.reason}" if pause else None)

    def forget(self) -> None:
        self._reason = ""
        self.latch.set(None)
