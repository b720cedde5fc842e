"""Views from along the way, kept so that a later goal can be looked for in them."""

import math
from collections import deque

from preact_nav_core.geometry import Pose, wrap_angle
from preact_nav_core.perception.measurement import View

_MOST_VIEWS = 100  # of up to 1 MB each
# Under one action's length: of the views on the way to a thing, often only one shows it well.
_SAME_SPOT_M, _SAME_WAY_RAD = 1.5, math.radians(30)


class Album:
    def __init__(self) -> None:
        self._views: deque[View] = deque(maxlen=_MOST_VIEWS)

    @property
    def views(self) -> tuple[View, ...]:
        return tuple(self._views)

    def add(self, view: View) -> None:
        """It takes the place of any from an earlier visit. Within one visit, the first from each spot stays."""
        if self._views and _are_alike(self._views[-1].pose, view.pose):
            return
        for older in [each for each in self._views if _are_alike(each.pose, view.pose)]:
            self._views.remove(older)
        self._views.append(view)

    def forget(self, before_s: float) -> None:
        while self._views and self._views[0].stamp_s < before_s:
            self._views.popleft()


def _are_alike(first: Pose, second: Pose) -> bool:
    is_near = first.distance_to(second.position_m) < _SAME_SPOT_M
    return is_near and abs(wrap_angle(first.yaw_rad - second.yaw_rad)) < _SAME_WAY_RAD
