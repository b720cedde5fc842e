"""Our speed limit on Nav2's `speed_limit` topic, where the last message wins and speed zones publish too."""

import math
from typing import NamedTuple

_REPEAT_S = 1.0  # a controller server that restarts has forgotten it


class Limit(NamedTuple):
    value: float = 0.0  # 0 is no limit
    is_percent: bool = True


class SharedLimit:
    """Ours is a percentage, as Nav2's controllers take a speed above their own top speed for the new top speed."""

    def __init__(self, top_mps: float) -> None:
        self._top_mps = top_mps
        self._others = self._in_force = Limit()
        self._sent_s = -math.inf

    def heard(self, limit: Limit) -> None:
        """From another publisher."""
        self._others = self._in_force = limit

    def to_publish(self, share: float, steady_s: float) -> Limit | None:
        """The lower of ours and theirs, or None if that is in force."""
        others_share = self._others.value / (100 if self._others.is_percent else self._top_mps) or 1.0
        is_ours = share < min(others_share, 1.0)
        wanted = Limit(100 * share) if is_ours else self._others
        if wanted == self._in_force and not (is_ours and steady_s - self._sent_s > _REPEAT_S):
            return None
        self._in_force, self._sent_s = wanted, steady_s
        return wanted
