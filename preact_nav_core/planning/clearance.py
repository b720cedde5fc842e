"""How far the robot's footprint can follow a path over measured ground."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Floats, Mask, length_m, resample
from preact_nav_core.geometry.arcs import ARC_STEP_M
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m, cell_ranges_m, distance_from
from preact_nav_core.settings import Settings

Limit = Literal["obstacle", "drop", "no_return", "unseen"]

SLACK_M = CELL_M / 2  # waypoints cut the corners of the arc that was checked
_HAZARDS: dict[Cell, Limit] = {Cell.BLOCKED: "obstacle", Cell.DROP: "drop", Cell.NO_RETURN: "no_return"}


class PathCheck(NamedTuple):
    clear_m: float
    limit: Limit | None  # the first conflict anywhere on the path, else "unseen", else None
    hazard_m: Floats | None = None  # where that conflict's hazard is, local


def margin_m_of(settings: Settings) -> float:
    """From the robot's centre to any hazard."""
    return settings.robot.outline.radius_m + settings.guard.margin_m + SLACK_M


class Clearance:
    """It keeps the guard's own margin, so that the guard has no cause to stop on a path that was checked here.

    A polygon is taken as the circle that holds it, in which the robot can always turn.
    """

    def __init__(self, space: FreeSpace, settings: Settings) -> None:
        self.space = space
        self._radius_m = settings.robot.outline.radius_m
        self.margin_m = margin_m_of(settings)

        unseen = (space.cells == Cell.UNKNOWN) & (cell_ranges_m(space.size) > self._radius_m)
        unseen[[0, -1]] = unseen[:, [0, -1]] = True
        self._to_unseen_m = distance_from(unseen)
        self.to_hazard_m = distance_from(np.isin(space.cells, list(_HAZARDS)))
        # A robot that is already inside the margin may still move, as long as it gets no closer.
        self.needed_m = min(self.margin_m, float(self.room_m(np.zeros(2))))

    def room_m(self, points_m: Floats) -> Floats:
        """Distance from local points to the nearest obstacle or drop."""
        return np.asarray(self.to_hazard_m[self.space.index(points_m)[:2]])

    def clear_steps(self, paths_m: Floats) -> NDArray[np.intp]:
        """For paths with a point every `ARC_STEP_M`, the index of the last point that can be reached."""
        conflict, unseen = self._faults(paths_m)
        passable = ~(conflict | unseen)[..., 1:]
        return np.asarray(np.logical_and.accumulate(passable, axis=-1).sum(axis=-1))

    def check(self, path_m: Floats) -> PathCheck:
        points_m = resample(path_m, ARC_STEP_M)
        steps = int(self.clear_steps(points_m))
        if steps == len(points_m) - 1:
            return PathCheck(length_m(path_m), None)
        conflict, _ = self._faults(points_m)
        if not conflict.any():
            return PathCheck(steps * ARC_STEP_M, "unseen")
        return PathCheck(steps * ARC_STEP_M, *self._hazard_near(points_m[conflict][0]))

    def assumed_m(self, path_m: Floats) -> float:
        """How much of a path crosses ground that is only taken to be free, as it is too near to see."""
        return float((self.space.at(resample(path_m, ARC_STEP_M)[1:]) == Cell.ASSUMED).sum() * ARC_STEP_M)

    def _faults(self, points_m: Floats) -> tuple[Mask, Mask]:
        cells = self.space.index(points_m)[:2]
        conflict = self.to_hazard_m[cells] < max(self.needed_m - SLACK_M, SLACK_M)
        unseen = self._to_unseen_m[cells] < self._radius_m - SLACK_M
        return conflict, unseen

    def _hazard_near(self, point_m: Floats) -> tuple[Limit, Floats]:
        around_m = point_m + cell_centres_m(2 * round(self.margin_m / CELL_M) + 1)
        cells = self.space.at(around_m)
        for kind, limit in _HAZARDS.items():
            if len(places_m := around_m[cells == kind]):
                return limit, places_m[np.linalg.norm(places_m - point_m, axis=1).argmin()]
        return "drop", point_m
