"""Keeps a path that was given in the map where it lies in the map."""

import numpy as np

from preact_nav_core.control.driver import Driver
from preact_nav_core.control.watchdogs import Fault
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.localisation.locator import Locator

_AHEAD_M = 3.0  # a correction matters by how far it moves the next stretch
_WORTH_MOVING_M = 0.1  # a localiser jitters by less


class PathFrame:
    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self._frame, self._origin = "", Pose()

    def begin(self, frame: str) -> Pose:
        """Where a new path's frame lies. Raises if that is not known."""
        self._frame, frame, tree = "", frame.lstrip("/"), self._locator.tree
        self._origin = self._locator.origin_of(frame)
        if frame != tree.odometer.frame and not tree.is_on_the_robot(frame):
            self._frame = frame
        return self._origin

    def correct(self, driver: Driver) -> Fault | None:
        """Move the driver's path with its frame, or say why it must wait."""
        if not self._frame:
            return None
        try:
            origin = self._locator.origin_of(self._frame)
        except PreactError as error:
            return Fault("path_unplaced", f"The path cannot be placed. {error}")
        correction = origin.compose(self._origin.inverse())
        next_m = self._locator.pose.place([(0.0, 0.0), (_AHEAD_M, 0.0)])
        if np.linalg.norm(correction.place(next_m) - next_m, axis=1).max() > _WORTH_MOVING_M:
            driver.move_path(correction)
            self._origin = origin
        return None
