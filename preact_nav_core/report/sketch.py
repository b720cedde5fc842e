"""Shapes and labels in pixels. The page draws them as SVG, and the video and the viewers paint them."""

import math
import unicodedata
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageFont

from preact_nav_core.geometry import Floats

Style = Literal["line", "dashed", "band", "solid", "faint", "leader"]  # a band and a solid are filled

ROW_EM, PADDING_EM = 1.25, 0.3
_LONGEST_ROW = 32  # characters
_COLUMNS, _ROWS = np.array([0.0, -1, 1, -2, 2]), np.array(sorted(range(-6, 7), key=abs), float)  # where to try a label
_BUSY_POINTS = 12  # of a shape. To hide one is as bad as to stand a letter's height farther off.


class Shape(NamedTuple):
    style: Style
    colour: str  # a key of COLOURS
    points_px: Floats


class Label(NamedTuple):
    rows: list[str]
    colour: str  # of its plate; "" for none
    box_px: tuple[float, float, float, float]  # left, top, width, height


@cache
def font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size_px)


def without_accents(text: str) -> str:
    """Pillow's own font has none."""
    return "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))


@dataclass
class Sketch:
    width_px: int
    height_px: int
    font_px: int
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    _busy_px: Floats = field(default_factory=lambda: np.empty((0, 2)))  # what labels should leave in sight

    def holds(self, points_px: Floats) -> Floats:
        """Those of the points that are inside."""
        return np.asarray(points_px[((points_px >= 0) & (points_px < [self.width_px, self.height_px])).all(axis=1)])

    def add(self, style: Style, colour: str, points_px: ArrayLike) -> None:
        points = np.asarray(points_px, float)
        points = points[(np.abs(points) < 20 * self.width_px).all(axis=1)]  # the rest are behind the camera, or nearly
        if len(points) > 1:
            self.shapes.append(Shape(style, colour, points))
        if style not in ("faint", "leader"):
            self._busy_px = np.vstack([self._busy_px, self.holds(points[:: len(points) // _BUSY_POINTS + 1])])

    def box(self, colour: str, left: float, top: float, right: float, bottom: float) -> None:
        self.add("line", colour, [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]])
        inside_px = np.stack(np.meshgrid(np.linspace(left, right, 5), np.linspace(top, bottom, 5)), axis=-1)
        self._busy_px = np.vstack([self._busy_px, inside_px.reshape(-1, 2)])

    def ring(self, style: Style, colour: str, middle_px: ArrayLike, radius_px: float) -> None:
        angles_rad = np.linspace(0, 2 * np.pi, 13 if radius_px < 2 * self.font_px else 49)
        self.add(style, colour, middle_px + radius_px * np.column_stack([np.cos(angles_rad), np.sin(angles_rad)]))

    def label(self, text: str, colour: str, anchor_px: Floats) -> None:
        """Just above the anchor, or as near to that as is free and inside. Earlier labels get the better places."""
        rows = [row if len(row) <= _LONGEST_ROW else f"{row[: _LONGEST_ROW - 1]}…" for row in text.splitlines()]
        row_px = ROW_EM * self.font_px
        width = max(_length_px(row, self.font_px) for row in rows) + 2 * PADDING_EM * self.font_px
        height = row_px * len(rows)
        x, y = anchor_px.tolist()
        lefts = _tried(x - width / 2, _COLUMNS * (width + row_px) / 2, self.width_px - width)
        tops = _tried(y - height - row_px / 4, _ROWS * (row_px + 1), self.height_px - height)

        cost = np.hypot(lefts[:, None] - lefts[0], tops - tops[0])
        busy = np.tile(self._busy_px, 2) * [1, 1, 0, 0]
        cost += self.font_px * _overlaps(lefts, tops, width, height, busy)
        taken = np.array([each.box_px for each in self.labels]).reshape(-1, 4)
        cost += self.width_px * _overlaps(lefts, tops, width, height, taken)
        column, row = divmod(int(cost.argmin()), len(tops))
        left, top = float(lefts[column]), float(tops[row])

        nearest = min(max(x, left), left + width), min(max(y, top), top + height)
        if colour and math.dist(nearest, (x, y)) > row_px * 0.6:
            self.add("leader", colour, [(x, y), nearest])
        self.labels.append(Label(rows, colour, (left, top, width, height)))


@lru_cache(maxsize=1024)
def _length_px(text: str, font_px: int) -> float:
    return font(font_px).getlength(without_accents(text))


def _tried(wanted: float, offsets: Floats, most: float) -> Floats:
    """Along one axis, the wanted place first."""
    most = max(most, 0.0)
    return np.asarray(np.minimum(np.maximum(min(max(wanted, 0.0), most) + offsets, 0.0), most))


def _overlaps(lefts: Floats, tops: Floats, width: float, height: float, boxes: Floats) -> Floats:
    """For each left and top, how many of the boxes a label there would cover."""
    x, y, wide, tall = boxes.T
    across = (lefts[:, None] < x + wide) & (lefts[:, None] + width > x)
    down = (tops[:, None] < y + tall) & (tops[:, None] + height > y)
    return np.asarray(across.astype(float) @ down.T)
