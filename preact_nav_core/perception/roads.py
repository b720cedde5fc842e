"""Takes the road out of the free ground. To depth, a road past a dropped kerb is as level as the pavement."""

from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Floats, Mask
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m, cell_ranges_m, distance_from
from preact_nav_core.perception.masks import without_specks
from preact_nav_core.perception.projection import GridView, grid_view
from preact_nav_core.perception.surfaces import Named, Patches

_KERB_M = 0.15  # a high kerb

# By trial on development towns and photographs. Shares of the head's belief that a patch is ground:
_MAYBE_ROAD, _SURELY_ROAD, _ROADWAY = 0.45, 0.65, 0.6
_SMOOTHING_PATCHES = 0.8
_SPECK_M2 = 0.15
_OUTLINE_M, _CROSSINGS_OUTLINE_M = 0.15, 0.35  # how wrong the road's outline may be, by a pavement and by stripes
_CORNER_M = 1.0  # a route that joins or leaves a crossing cuts as close to the kerb as it may
_SIDE_SHARE = 0.2  # of the picture's width
_BESIDE_DEPTH_M, _BESIDE_DEPTH_RANGE_M = 0.3, 7.0


class Surface(IntEnum):
    """Kept in the grids of `Cell`, so none has a value to which those give a meaning."""

    UNKNOWN = 0
    PAVEMENT = 1
    ROAD = 3
    CROSSING = 6


class Roads(NamedTuple):
    surfaces: FreeSpace  # a `Surface` for each cell of level ground in view
    level: FreeSpace  # the free space for a robot that is on the road already
    has_depth: bool = False  # so the kerbs have been measured


def without_road(level: FreeSpace, patches: Patches, named: Floats, *, has_depth: bool) -> tuple[FreeSpace, Roads]:
    """Depth finds every kerb, so beside it only plain road counts. Without it, any doubt counts as road."""
    surfaces = _surfaces(level, patches, named, _SURELY_ROAD if has_depth else _MAYBE_ROAD)
    road = without_specks(surfaces.cells == Surface.ROAD, _SPECK_M2 / CELL_M**2)
    space = replace(level, cells=level.cells.copy())
    if has_depth:
        is_clear_of_the_rest = distance_from(np.isin(surfaces.cells, (Surface.PAVEMENT, Surface.CROSSING)))
        is_plain = (is_clear_of_the_rest > _BESIDE_DEPTH_M) & (cell_ranges_m(space.size) < _BESIDE_DEPTH_RANGE_M)
        space.cells[road & is_plain & (space.cells == Cell.FREE)] = Cell.DROP
    else:
        space.cells[_may_be_road(road, surfaces, patches) & (space.cells != Cell.BLOCKED)] = Cell.DROP
    view = grid_view(patches.camera, space.size)
    if not has_depth:
        is_unsure = (surfaces.cells == Surface.CROSSING) & _at_the_sides(view, patches.camera)
        space.cells[is_unsure & (space.cells == Cell.FREE)] = Cell.UNKNOWN
    opens_on_road = (space.cells != level.cells)[view.first_row, np.arange(space.size)]
    space.cells[view.below & opens_on_road & (space.cells == Cell.ASSUMED)] = Cell.UNKNOWN
    return space, Roads(surfaces, level, has_depth)


def _may_be_road(road: Mask, surfaces: FreeSpace, patches: Patches) -> Mask:
    """The most room is left where a crossing meets the kerb. In the middle of one there is no step to keep from."""
    is_by_stripes, is_by_pavement = (
        distance_from(surfaces.cells == each) <= _CORNER_M for each in (Surface.CROSSING, Surface.PAVEMENT)
    )
    doubt_m = np.where(is_by_stripes, _CROSSINGS_OUTLINE_M, _OUTLINE_M)
    is_in_doubt = distance_from(_sunk(road, surfaces, patches)) <= doubt_m
    return np.asarray(np.where(is_by_stripes & ~is_by_pavement, road, is_in_doubt))


def _surfaces(level: FreeSpace, patches: Patches, named: Floats, least_road: float) -> FreeSpace:
    named = patches.enlarged(cv2.GaussianBlur(named, (5, 5), _SMOOTHING_PATCHES))
    ground = np.maximum(1 - named[..., Named.OTHER], 1e-6)
    road, crossing = named[..., Named.ROAD] / ground, named[..., Named.CROSSING] / ground
    is_road, is_crossing = (road > least_road) & (road > crossing), road + crossing > _ROADWAY
    labels = np.select([is_road, is_crossing], [Surface.ROAD, Surface.CROSSING], Surface.PAVEMENT)

    view = grid_view(patches.camera, level.size)
    cells = np.zeros_like(level.cells)
    cells[view.visible] = labels[view.pixel_rows, view.pixel_columns]
    cells[~np.isin(level.cells, (Cell.FREE, Cell.DROP))] = Surface.UNKNOWN
    return replace(level, cells=cells)


def _at_the_sides(view: GridView, camera: Camera) -> Mask:
    """There the head cannot see where stripes end, and takes the road beside them for more of the crossing."""
    at_the_sides = np.zeros_like(view.visible)
    at_the_sides[view.visible] = np.abs(view.pixel_columns / camera.width - 0.5) > 0.5 - _SIDE_SHARE
    return at_the_sides


def _sunk(road: Mask, level: FreeSpace, patches: Patches) -> Mask:
    """The road lies lower than the plane it was laid on, so the kerb beyond it is farther off than it seems."""
    mount, wide = patches.camera.mount, replace(level, cells=road * np.uint8(Cell.DROP))
    eye_m, road_m = mount.position_m[:2], cell_centres_m(level.size)[road]
    for share in (0.5, 1.0):
        wide.mark(eye_m + (road_m - eye_m) * (1 + share * _KERB_M / mount.height_m), Cell.DROP)
    return np.asarray(wide.cells == Cell.DROP)
