"""When `doctor` hears each input, by the clock that the nodes would keep."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from preact_nav_core.doctor import Finding
from preact_nav_ros.clocks import NodeClocks

_DISCOVERY_S = 6.0  # of the wall clock
_FIRST_MESSAGE_S = 1.5  # of simulated time; an input that takes longer is too slow to drive by
_SAME_CLOCK_S = 60.0  # stamps this near to the computer's time are not simulated
_SPIN_S = 0.1


class Stream(NamedTuple):
    rate_hz: float
    age_s: float | None  # None where simulated time is wanted and there is none
    gap_s: float  # the longest


class Arrivals:
    def __init__(self, node: Any) -> None:
        self._node, self._clocks = node, NodeClocks(node)
        self.is_simulated: bool = node.get_parameter("use_sim_time").value
        self._heard: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)  # arrival, and age
        self._ticks = False  # simulated time has been seen to pass
        self._ended_s = self._speed = 0.0

    def hear(self, name: str, stamp_s: float) -> None:
        self._heard[name].append((self._now_s(), self._clocks.now().ros_s - stamp_s))

    def has(self, name: str) -> bool:
        return bool(self._heard[name])

    def listen(self, executor: Any, names: Collection[str], seconds: float, is_awaited: Callable[[], object]) -> None:
        """For `seconds`, from when `names` have been found. A simulated clock that stops ends it."""

        def spin(until: Callable[[], object]) -> None:
            while not until():
                executor.spin_once(timeout_sec=_SPIN_S)

        def after(span_s: float) -> Callable[[], bool]:
            end_s = self._now_s() + span_s
            return lambda: self._now_s() >= end_s or (self._ticks and self._clocks.is_stopped)

        deadline_s = time.monotonic() + max(_DISCOVERY_S, seconds)
        if self.is_simulated:
            spin(lambda: self._clocks.now().steady_s or time.monotonic() > deadline_s)
            self._ticks = self._clocks.now().steady_s > 0
        if self._ticks:
            self._heard.clear()  # it was timed by the other clock
        waited = after(_FIRST_MESSAGE_S * self._ticks)
        spin(lambda: all(map(self.has, names)) or (time.monotonic() > deadline_s and waited()))
        began_s, began_wall_s = self._now_s(), time.monotonic()
        spin(after(seconds * any(self._heard.values())))
        waited = after(_DISCOVERY_S)
        spin(lambda: not is_awaited() or waited())
        self._ended_s = self._now_s()
        self._speed = (self._ended_s - began_s) / max(time.monotonic() - began_wall_s, 1e-9)

    def stream(self, name: str) -> Stream:
        arrivals_s, ages_s = zip(*self._heard[name], strict=True)
        rate_hz = (len(arrivals_s) - 1) / max(self._ended_s - arrivals_s[0], 1e-3)
        age_s = statistics.median(ages_s) if self._ticks or not self.is_simulated else None
        return Stream(rate_hz, age_s, float(np.diff([*arrivals_s, self._ended_s]).max()))

    def wants_sim_time(self, has_clock: bool) -> bool:
        """A robot whose stamps follow the computer's clock is real, whoever else publishes /clock."""
        if self.is_simulated:
            return True
        ages_s = [abs(heard[-1][1]) for heard in self._heard.values() if heard]
        return has_clock and min(ages_s, default=np.inf) > _SAME_CLOCK_S

    def check_clock(self, published: Collection[str]) -> Iterator[Finding]:
        """`published` are the topics that carry a clock."""
        topic = self._node.resolve_topic_name("/clock")
        if not self.is_simulated:
            if published and self.wants_sim_time(has_clock=True):
                yield Finding("warn", "clock", f"{min(published)} is published. In a simulator, give --use-sim-time.")
            elif published:
                facts = f"{min(published)} is published, but the robot's stamps follow the computer's clock."
                yield Finding("warn", "clock", f"{facts} If it is simulated, have it stamp with simulated time.")
        elif topic not in published:
            fix = f"Try --remap /clock:={min(published)}" if published else "Bridge the simulator's clock to ROS"
            facts = f"Nothing publishes {topic}, so time would stand still."
            yield Finding("fail", "clock", f"{facts} {fix}, or on a real robot leave out --use-sim-time.")
        elif not self._ticks or self._clocks.is_stopped:
            yield Finding("fail", "clock", f"{topic} stands still. Let the simulator run, and check again.")
        else:
            pace = f" at {self._speed:.2g} times real time" if any(self._heard.values()) else ""
            yield Finding("ok", "clock", f"{topic} runs{pace}. Rates and ages are in simulated time.")

    def _now_s(self) -> float:
        return self._clocks.now().steady_s if self._ticks else time.monotonic()
