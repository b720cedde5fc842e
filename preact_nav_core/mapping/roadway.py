"""Where pavement, crossing and road lie near the robot, and which of them it stands on."""

from dataclasses import replace

import numpy as np

from preact_nav_core.geometry import Camera, Floats, Pose, resample
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m, cell_ranges_m, grid_pose
from preact_nav_core.geometry.rolling_grid import RollingGrid
from preact_nav_core.mapping.funnel import sides_of_mouths
from preact_nav_core.perception.measurement import Measurement
from preact_nav_core.perception.road_evidence import RoadEvidence
from preact_nav_core.perception.roads import Roads, Surface, without_depth

_KEPT_M = 8.0
_UNDERFOOT_M, _NEAREST_BAND_M = 1.0, 0.5
_ALL_ROUND = 0.8  # at a kerb, half of the ground round the robot is road
_STRETCH_M = 0.4  # of a path; a shorter one is a drain cover or a stain
_FUNNELLED_M = 4.5  # a mouth that is farther off has yet to be seen well


class Roadway:
    def __init__(self) -> None:
        self._surfaces = RollingGrid(_KEPT_M)
        self._evidence: RoadEvidence | None = None  # kept only without depth

    def add(self, measurement: Measurement) -> Measurement:
        """A robot in the midst of a road, or of a path that looks like one, must be able to drive on it."""
        space, roads = measurement.free_space, measurement.roads
        if roads is None:
            return measurement
        if roads.by_eye:
            space, roads = self._with_earlier_views(roads.level, *roads.by_eye)
        else:
            self.forget_views()
        self._surfaces.add(roads.surfaces)
        is_on_road = self.share_underfoot(space.pose, Surface.ROAD) > _ALL_ROUND
        return replace(measurement, free_space=roads.level if is_on_road else space)

    def forget_views(self) -> None:
        self._evidence = None

    def funnelled(self, space: FreeSpace, margin_m: float) -> FreeSpace:
        """For routes: with the sides of each crossing's mouth closed, unless depth has measured its kerbs."""
        if self._evidence is None:
            return space
        surfaces = self._surfaces.seen_from(space.pose, _KEPT_M)
        is_closed = sides_of_mouths(space.seen_from(space.pose, _KEPT_M), surfaces, margin_m)
        ranges_m = cell_ranges_m(surfaces.size)
        is_closed &= (ranges_m > margin_m) & (ranges_m < _FUNNELLED_M)  # one that is there already must get out
        funnelled = replace(space, cells=space.cells.copy())
        funnelled.mark(cell_centres_m(surfaces.size)[is_closed], Cell.DROP)
        return funnelled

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

    def _with_earlier_views(self, level: FreeSpace, seen: RoadEvidence, camera: Camera) -> tuple[FreeSpace, Roads]:
        earlier, kept = self._evidence, seen.seen_from(grid_pose(level.pose))
        self._evidence = kept.joined(earlier) if earlier else kept
        return without_depth(level, seen.joined(earlier) if earlier else seen, camera)
