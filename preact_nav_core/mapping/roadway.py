"""Where pavement, crossing and road lie near the robot, and which of them it stands on."""

from dataclasses import replace

import numpy as np

from preact_nav_core.geometry import Floats, Pose, resample
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_ranges_m, distance_from
from preact_nav_core.geometry.rolling_grid import RollingGrid
from preact_nav_core.perception.measurement import Measurement
from preact_nav_core.perception.roads import Roads, Surface

_KEPT_M = 8.0
_UNDERFOOT_M, _NEAREST_BAND_M = 1.0, 0.5
_ALL_ROUND = 0.8  # at a kerb, half of the ground round the robot is road
_STRETCH_M = 0.4  # of a path; a shorter one is a drain cover or a stain
_PLAINLY_SEEN_M, _VOUCHED_S, _OUTLINE_M = 4.5, 15.0, 0.15  # by trial on development towns


class Roadway:
    def __init__(self) -> None:
        self._surfaces = RollingGrid(_KEPT_M)
        self._plain_road = RollingGrid(_KEPT_M)

    def add(self, measurement: Measurement) -> Measurement:
        """A robot in the midst of a road, or of a path that looks like one, must be able to drive on it."""
        if measurement.roads is None:
            return measurement
        self._surfaces.add(measurement.roads.surfaces)
        is_on_road = self.share_underfoot(measurement.free_space.pose, Surface.ROAD) > _ALL_ROUND
        if is_on_road:
            return replace(measurement, free_space=measurement.roads.level)
        return replace(measurement, free_space=self._with_remembered_road(measurement.free_space, measurement.roads))

    def share_underfoot(self, pose: Pose, surface: Surface) -> float:
        """Until the robot has moved, the nearest ground that it has seen stands for that."""
        cells = self._surfaces.seen_from(pose, _KEPT_M).cells
        ranges_m = cell_ranges_m(len(cells))[cells != Surface.UNKNOWN]
        if not len(ranges_m):
            return 0.0
        is_near = ranges_m < max(_UNDERFOOT_M, float(ranges_m.min()) + _NEAREST_BAND_M)
        return float(np.mean(cells[cells != Surface.UNKNOWN][is_near] == surface))

    def edge_m(self, world_path_m: Floats) -> float | None:
        """How far along a path the first stretch of road or crossing begins."""
        is_roadway = np.isin(self._surfaces.at(resample(world_path_m, CELL_M)), (Surface.ROAD, Surface.CROSSING))
        # What the path ends in may go on.
        steps = round(_STRETCH_M / CELL_M)
        stretches = np.lib.stride_tricks.sliding_window_view(np.pad(is_roadway, (0, steps - 1), "edge"), steps)
        begins = np.flatnonzero(stretches.all(axis=1))
        return float(begins[0]) * CELL_M if len(begins) else None

    def _with_remembered_road(self, space: FreeSpace, roads: Roads) -> FreeSpace:
        """Beside many stripes, a corner of road passes for crossing. The last view knew better."""
        if roads.has_depth:
            return space
        surfaces = roads.surfaces.cells
        self._plain_road.forget(Cell.DROP, space.stamp_s - _VOUCHED_S)
        was_road = self._plain_road.seen_from(space.pose, space.reach_m).cells == Cell.DROP
        is_road = (space.cells == Cell.DROP) & (cell_ranges_m(space.size) < _PLAINLY_SEEN_M)
        self._plain_road.add(replace(space, cells=is_road * np.uint8(Cell.DROP)))
        is_doubted = distance_from(was_road & (surfaces == Surface.CROSSING)) <= _OUTLINE_M
        return replace(space, cells=np.where(is_doubted & (space.cells == Cell.FREE), np.uint8(Cell.DROP), space.cells))
