"""Which of an action server's goals are ours, so that they can be cancelled without touching anyone else's.

Nav2 drives on when its client dies. So the mark is in the goal's ID, where the brake and a restarted follower see it.
"""

import math
import secrets
from collections.abc import Mapping

_MARK = b"preact"
_ID_BYTES = 16
_ASK_AGAIN_S = 0.25
_OVERDUE_S = 2.0  # a controller may brake gently before it ends the goal


def new_goal_id() -> bytes:
    return _MARK + secrets.token_bytes(_ID_BYTES - len(_MARK))


def is_own(goal_id: bytes) -> bool:
    return goal_id.startswith(_MARK)


class OwnGoals:
    """True while the server may be driving one of them."""

    def __init__(self) -> None:
        self._asked_s: dict[bytes, float] = {}  # when each was last asked to end
        self._first_asked_s: dict[bytes, float] = {}

    def __bool__(self) -> bool:
        return bool(self._asked_s)

    def opened(self, goal_id: bytes) -> None:
        self._asked_s.setdefault(goal_id, -math.inf)

    def closed(self, goal_id: bytes) -> None:
        self._asked_s.pop(goal_id, None)
        self._first_asked_s.pop(goal_id, None)

    def listed(self, is_open: Mapping[bytes, bool]) -> None:
        """The server's list of every client's goals."""
        for goal_id, still_open in is_open.items():
            if still_open and is_own(goal_id):
                self.opened(goal_id)
            else:
                self.closed(goal_id)

    def due_for_cancel(self, steady_s: float) -> list[bytes]:
        """Each comes up again until it is closed: a request can be lost, or overtake its goal."""
        due = [goal_id for goal_id, asked_s in self._asked_s.items() if steady_s - asked_s >= _ASK_AGAIN_S]
        self._asked_s.update(dict.fromkeys(due, steady_s))
        self._first_asked_s = dict.fromkeys(due, steady_s) | self._first_asked_s
        return due

    def is_overdue(self, steady_s: float) -> bool:
        return any(steady_s - asked_s > _OVERDUE_S for asked_s in self._first_asked_s.values())
