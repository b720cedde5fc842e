"""The three kinds of time that a node keeps. On a robot, the last two are both the computer's steady clock."""

import math
from collections.abc import Callable
from typing import NamedTuple

_SLOWEST_NODES_RATE = 0.1
_STOPPED_S = 2.0  # of the wall clock


class Now(NamedTuple):
    ros_s: float  # the clock of header stamps, which may pause or jump
    steady_s: float  # for whatever the world does: sensors, motion and waiting
    nodes_s: float  # for heartbeats and answers, which come from real processes whatever a simulator does


Clock = Callable[[], Now]


class SimulatedClocks:
    """`steady_s` is simulated time that never goes back.

    `nodes_s` slows down with it, since a simulator that is short of CPU starves the nodes too. But it never stops, so a
    dead node is noticed during a pause, and it never outruns the wall clock on which heartbeats are sent.
    """

    def __init__(self, wall_s: float) -> None:
        self._last = Now(0.0, 0.0, 0.0)
        self._wall_s, self._ticked_s = wall_s, -math.inf
        self._lent_s = 0.0  # by which `nodes_s` has run on since the last tick

    @property
    def is_stopped(self) -> bool:
        """As of the last reading."""
        return self._wall_s - self._ticked_s > _STOPPED_S

    def read(self, ros_s: float, wall_s: float) -> Now:
        last, wall_step_s = self._last, wall_s - self._wall_s
        step_s = max(ros_s - last.ros_s, 0.0) if last.ros_s else 0.0  # ROS time is zero until the first tick
        nodes_step_s = _SLOWEST_NODES_RATE * wall_step_s
        if ros_s == last.ros_s:
            self._lent_s += nodes_step_s
        else:
            nodes_step_s = max(min(step_s, wall_s - self._ticked_s) - self._lent_s, nodes_step_s)
            self._ticked_s, self._lent_s = wall_s, 0.0
        self._last, self._wall_s = Now(ros_s, last.steady_s + step_s, last.nodes_s + nodes_step_s), wall_s
        return self._last
