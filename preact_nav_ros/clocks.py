"""A node's time, from /clock under `use_sim_time`."""

import threading
import time
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup

from preact_nav_core.control.clocks import Now, SimulatedClocks


class NeverExecuted(ReentrantCallbackGroup):
    """For a subscription whose messages are taken by hand."""

    def can_execute(self, entity: Any) -> bool:
        return False


class NodeClocks:
    """Any thread may read them.

    rclpy would wake for every tick of /clock, and Gazebo sends a thousand a second. So the newest tick is taken only
    when the time is asked for.
    """

    def __init__(self, node: Any) -> None:
        self._clock, self._lock = node.get_clock(), threading.Lock()
        self._simulated = SimulatedClocks(time.monotonic())
        topic = node.resolve_topic_name("/clock")
        self._ticks = next((each for each in node.subscriptions if each.topic_name == topic), None)
        # Under Fast DDS, a subscription's event handlers wake the executor too, for as long as a message is unread.
        for entity in (self._ticks, *self._ticks.event_handlers) if self._ticks else ():
            entity.callback_group = NeverExecuted()

    @property
    def is_stopped(self) -> bool:
        """The simulator is paused, or is no longer heard."""
        return bool(self._ticks) and self._simulated.is_stopped

    def now(self) -> Now:
        if self._ticks is None:
            wall_s = time.monotonic()
            return Now(self._ros_s(), wall_s, wall_s)
        with self._lock:
            if self._ticks and (taken := self._ticks.handle.take_message(self._ticks.msg_type, False)):
                self._ticks.callback(taken[0])
            return self._simulated.read(self._ros_s(), time.monotonic())

    def close(self) -> None:
        """Before the node is destroyed: its worker may still ask for the time."""
        with self._lock:
            self._ticks = None

    def _ros_s(self) -> float:
        return float(self._clock.now().nanoseconds / 1e9)
