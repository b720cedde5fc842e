"""Takes the road out of the free ground. To depth, a road past a dropped kerb is as level as the pavement."""

from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Camera, Floats, Mask
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_ranges_m, distance_from
from preact_nav_core.perception.masks import without_specks
from preact_nav_core.perception.projection import grid_view
from preact_nav_core.perception.road_evidence import RoadEvidence
from preact_nav_core.perception.surfaces import Patches

# By trial on development towns and photographs. Shares of the head's belief that a patch is ground:
_MAYBE_ROAD, _SURELY_ROAD, _ROADWAY = 0.45, 0.65, 0.6
_MAYBE_CROSSING, _COARSE_M = 0.15, 1.8  # far off, a crossing is only a part of the patches that show it
_SURELY_CROSSING, _FINE_M = 0.7, 0.9
_SPECK_M2, _STRIPE_M = 0.15, 1.0
_OUTLINE_M, _CROSSINGS_OUTLINE_M = 0.2, 0.25  # how wrong the road's outline may be, by a pavement and by stripes
_BESIDE_DEPTH_M, _BESIDE_DEPTH_RANGE_M = 0.3, 7.0
_BESIDE_DEPTH_PATCHES = 0.8  # of smoothing, so that a stain does not make the robot wait


class Surface(IntEnum):
    """Kept in the grids of `Cell`, so none has a value to which those give a meaning."""

    UNKNOWN = 0
    PAVEMENT = 1
    ROAD = 3
    CROSSING = 6


class Roads(NamedTuple):
    surfaces: FreeSpace  # a `Surface` for each cell of level ground in view
    level: FreeSpace  # the free space for a robot that is on the road already
    by_eye: tuple[RoadEvidence, Camera] | None = None  # without depth, which would have measured the kerbs


def beside_depth(level: FreeSpace, patches: Patches, named: Floats) -> tuple[FreeSpace, Roads]:
    """Depth finds every kerb, so only plain road counts."""
    road, crossing = RoadEvidence.of(level, patches, named, _BESIDE_DEPTH_PATCHES).shares
    is_road = _plainly((road > _SURELY_ROAD) & (road > crossing))
    surfaces = _surfaces(level, patches.camera, is_road, road + crossing > _ROADWAY)
    is_plain = distance_from(np.isin(surfaces.cells, (Surface.PAVEMENT, Surface.CROSSING))) > _BESIDE_DEPTH_M
    is_plain &= cell_ranges_m(level.size) < _BESIDE_DEPTH_RANGE_M
    return _without(is_road & is_plain & (level.cells == Cell.FREE), level, patches.camera), Roads(surfaces, level)


def without_depth(level: FreeSpace, evidence: RoadEvidence, camera: Camera) -> tuple[FreeSpace, Roads]:
    """Any doubt counts as road, except where a nearer look may yet show a crossing."""
    road, crossing = evidence.shares
    may_be_crossing = evidence.is_coarser_than(_COARSE_M) & (crossing > _MAYBE_CROSSING)
    is_roadway = road + crossing > _ROADWAY
    is_striped = _with_dark_stripes((crossing > _SURELY_CROSSING) & ~evidence.is_coarser_than(_FINE_M))
    is_road = _plainly((road > _MAYBE_ROAD) & (road > crossing) & ~(may_be_crossing | is_striped))
    is_in_doubt = distance_from(is_road) <= np.where(is_roadway, _CROSSINGS_OUTLINE_M, _OUTLINE_M)
    space = _without(is_in_doubt & ~may_be_crossing & (level.cells != Cell.BLOCKED), level, camera)
    return space, Roads(_surfaces(level, camera, is_road, is_roadway), level, (evidence, camera))


def _with_dark_stripes(crossing: Mask) -> Mask:
    """One that fills the bottom of a picture looks like road."""
    return np.asarray(distance_from(distance_from(_plainly(crossing)) > _STRIPE_M / 2) > _STRIPE_M / 2)


def _plainly(cells: Mask) -> Mask:
    return without_specks(cells, _SPECK_M2 / CELL_M**2)


def _surfaces(level: FreeSpace, camera: Camera, is_road: Mask, is_roadway: Mask) -> FreeSpace:
    labels = np.select([is_road, is_roadway], [Surface.ROAD, Surface.CROSSING], Surface.PAVEMENT)
    is_seen = grid_view(camera, level.size).visible & np.isin(level.cells, (Cell.FREE, Cell.DROP))
    return replace(level, cells=(labels * is_seen).astype(np.uint8))


def _without(road: Mask, level: FreeSpace, camera: Camera) -> FreeSpace:
    """Ground under the view is no longer assumed where the first that shows beyond it is road."""
    view, cells = grid_view(camera, level.size), np.where(road, np.uint8(Cell.DROP), level.cells)
    opens_on_road = road[view.first_row, np.arange(level.size)]
    cells[view.below & opens_on_road & (cells == Cell.ASSUMED)] = Cell.UNKNOWN
    return replace(level, cells=cells)
