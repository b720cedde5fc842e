"""From labels of pixels to cells on the ground."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Camera, Mask
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m


class GridView(NamedTuple):
    visible: Mask
    pixel_rows: NDArray[np.intp]  # of the visible cells
    pixel_columns: NDArray[np.intp]
    first_row: NDArray[np.intp]  # each grid column's nearest visible cell
    below: Mask  # between the robot and the image's lower edge


@lru_cache(maxsize=8)
def grid_view(camera: Camera, size: int) -> GridView:
    pixels = np.rint(camera.project(cell_centres_m(size)))
    visible = camera.contains(pixels)
    columns, rows = pixels[visible].astype(np.intp).T
    first_row, row = visible.argmax(axis=0), np.arange(size)[:, None]
    enters_from_below = visible.any(axis=0) & (pixels[first_row - 1, np.arange(size), 1] >= camera.height)
    return GridView(visible, rows, columns, first_row, enters_from_below & (row >= size // 2) & (row < first_row))


def project_to_grid(labels: NDArray[np.uint8], camera: Camera, space: FreeSpace) -> FreeSpace:
    """Give each cell the label of the pixel that it appears in, and fill the strip below the view."""
    view = grid_view(camera, space.size)
    space.cells[view.visible] = labels[view.pixel_rows, view.pixel_columns]
    assume_below(space, view)
    return space


def assume_below(space: FreeSpace, view: GridView) -> None:
    opens_on_free = np.isin(space.cells[view.first_row, np.arange(space.size)], (Cell.FREE, Cell.ASSUMED))
    space.cells[view.below & opens_on_free] = Cell.ASSUMED
