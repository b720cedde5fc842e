"""The recent past of each transform that moves, for a live /tf and for a bag's."""

import bisect
import math
import threading
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from preact_nav_core.geometry import Floats
from preact_nav_core.messages.poses import rotation_from

SPACING_S, _KEPT = 0.01, 1000  # at least the 10 s that tf2 keeps, however fast they come
_CLOCK_RESET_S = 1.0  # a stamp that is older by less only came out of order
_MOST_LINKS = 2000  # a tracker may name a new frame for everything that it sees
_AT_REST_PER_S = 0.01  # metres, or parts of a quaternion: about a degree a second


class Sample(NamedTuple):
    stamp_s: float
    numbers: Sequence[float]  # the translation's x, y, z and the rotation's x, y, z, w

    @classmethod
    def of(cls, transform: Any, stamp_s: float) -> "Sample":
        shift, turn = transform.translation, transform.rotation
        return cls(stamp_s, (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w))


class _Quaternion(NamedTuple):
    x: float
    y: float
    z: float
    w: float


class MovingLinks:
    """Each link is known by its child frame, as in tf2. Threads may share it."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}  # replaced and never changed, as another thread may be reading it
        self._samples: dict[str, deque[Sample]] = {}
        self._moved: set[str] = set()
        self._lock = threading.Lock()

    def add(self, parent: str, child: str, sample: Sample) -> None:
        """What tf2 ignores is ignored here: a missing name, a frame that is its own parent, and NaN."""
        if not (parent and child and parent != child and math.isfinite(sum(sample.numbers))):
            return
        with self._lock:
            if self.parents.get(child) != parent:
                self._begin(parent, child, sample)
                return
            samples = self._samples[child]
            last = samples[-1]
            if sample.numbers != last.numbers:
                self._moved.add(child)
            if sample.stamp_s < last.stamp_s - _CLOCK_RESET_S:
                samples.clear()
            elif sample.stamp_s < last.stamp_s:
                return
            elif sample.stamp_s == last.stamp_s or (
                len(samples) > 1 and last.stamp_s - samples[-2].stamp_s < SPACING_S
            ):
                samples.pop()
            samples.append(sample)

    def at(self, child: str, stamp_s: float) -> Floats:
        """The 4x4 transform to the parent: interpolated, and held past the ends."""
        with self._lock:
            samples = self._samples[child]
            index = bisect.bisect_left(samples, stamp_s, key=lambda each: each.stamp_s)
            before, after = samples[max(index - 1, 0)], samples[min(index, len(samples) - 1)]
        share = 0.0 if before is after else (stamp_s - before.stamp_s) / (after.stamp_s - before.stamp_s)
        numbers = (np.array(before.numbers) + share * _change(before, after)).tolist()
        matrix = rotation_from(_Quaternion(*numbers[3:]))  # which also normalises it
        matrix[:3, 3] = numbers[:3]
        return matrix

    def newest_s(self, child: str) -> float:
        with self._lock:
            return self._samples[child][-1].stamp_s

    def has_ever_moved(self, child: str) -> bool:
        """ROS 1 repeats fixed transforms on /tf."""
        return child in self._moved

    def is_moving(self, child: str) -> bool:
        """When it was last heard."""
        with self._lock:
            samples = self._samples[child]
            before, after = samples[max(len(samples) - 3, 0)], samples[-1]
        return bool(np.abs(_change(before, after)).max() > _AT_REST_PER_S * (after.stamp_s - before.stamp_s))

    def _begin(self, parent: str, child: str, sample: Sample) -> None:
        parents = self.parents | {child: parent}
        self._samples[child] = deque([sample], maxlen=_KEPT)
        if len(parents) > _MOST_LINKS:
            oldest = min(self.parents.keys() - {child}, key=lambda name: self._samples[name][-1].stamp_s)
            del parents[oldest], self._samples[oldest]
            self._moved.discard(oldest)
        self.parents = parents


def _change(before: Sample, after: Sample) -> Floats:
    """The shorter way round: a quaternion and its negative are one rotation."""
    start, end = np.array(before.numbers), np.array(after.numbers)
    if start[3:] @ end[3:] < 0:
        end[3:] *= -1
    return np.asarray(end - start)
