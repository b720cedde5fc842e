"""A policy's past frames, at its own rate whatever the camera's."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from preact_nav_core.geometry import Image
from preact_nav_core.observation import Frame, Observation


@dataclass(eq=False)
class _Kept[Features]:
    frame: Frame
    features: Features | None = None


class History[Features]:
    """The `length` frames nearest to now, one period ago, two periods ago, and so on. Gaps repeat a frame."""

    def __init__(self, length: int, period_s: float) -> None:
        self._ages_s = period_s * np.arange(length)[::-1]
        self._kept: list[_Kept[Features]] = []
        self._chosen: list[_Kept[Features]] = []

    def clear(self) -> None:
        self._kept, self._chosen = [], []

    def update(self, observation: Observation) -> None:
        current = observation.frame
        if self._kept and current.stamp_s < self._kept[-1].frame.stamp_s:
            self.clear()  # the clock jumped back, as when a bag loops
        for frame in observation.between:
            if frame.stamp_s < current.stamp_s and (not self._kept or frame.stamp_s > self._kept[-1].frame.stamp_s):
                self._kept.append(_Kept(frame))
        newest = _Kept[Features](current)
        if self._kept and self._kept[-1].frame.stamp_s == current.stamp_s:
            replaced = self._kept.pop()
            if np.array_equal(replaced.frame.rgb, current.rgb):
                newest.features = replaced.features
        self._kept.append(newest)

        ages_s = current.stamp_s - np.array([kept.frame.stamp_s for kept in self._kept])
        nearest = np.abs(ages_s - self._ages_s[:, None]).argmin(axis=1)
        self._chosen = [self._kept[index] for index in nearest]
        del self._kept[: nearest[0]]  # time only moves away from these

    @property
    def frames(self) -> list[Frame]:
        """Oldest first, the current frame last."""
        return [kept.frame for kept in self._chosen]

    def features(self, encode: Callable[[Image], Features], count: int | None = None) -> list[Features]:
        """Of the oldest `count` frames, or of all. A frame is encoded once, when it is first needed."""
        found = []
        for kept in self._chosen[:count]:
            if kept.features is None:
                kept.features = encode(kept.frame.rgb)
            found.append(kept.features)
        return found
