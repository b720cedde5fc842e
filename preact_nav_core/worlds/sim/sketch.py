"""The town as a list of simple shapes. What the robot can hit is derived from what is drawn.

A `Pen` draws as seen by someone who faces the thing: x to the right, y away from them, z up from the pavement.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from PIL.Image import Image

from preact_nav_core.geometry import Floats, Pose, ranges_of

Colour = tuple[int, int, int]
Triple = tuple[float, float, float]
Shape = Literal["box", "taper", "column", "cone", "roller", "ball", "panel", "floor", "disc"]

SHADOW: Colour = (0, 0, 1)  # drawn as a translucent patch
MATT: Colour = (13, 13, 15)
WET: Colour = (28, 33, 41)
DARK = (MATT, WET)  # paints that give a depth camera no return
_OVERHEAD_M = 1.5
_FLAT_M = 0.03


class Picture(NamedTuple):
    """A texture that is drawn only if the town is rendered."""

    draw: Callable[..., Image]
    arguments: tuple[Any, ...] = ()


class Piece(NamedTuple):
    shape: Shape
    centre_m: Triple
    size_m: Triple
    quarter_turns: int
    paint: Colour | Picture
    repeats: tuple[float, float] = (1.0, 1.0)

    @property
    def extent_m(self) -> tuple[float, float]:
        """Size along the town's x and y."""
        width_m, depth_m, _ = self.size_m
        return (depth_m, width_m) if self.quarter_turns % 2 else (width_m, depth_m)

    @property
    def top_m(self) -> float:
        return self.centre_m[2] + self.size_m[2] / 2

    @property
    def is_solid(self) -> bool:
        low = self.top_m - self.size_m[2] < _OVERHEAD_M
        return low and self.top_m > _FLAT_M and self.shape not in ("panel", "floor", "disc")


class Facet(NamedTuple):
    """A flat, convex face at any slant. Its four corners go anticlockwise, seen from outside."""

    corners_m: Floats
    uv: Floats
    paint: Colour | Picture

    @property
    def centre_m(self) -> Triple:
        x, y, z = self.corners_m.mean(axis=0).tolist()
        return x, y, z


@dataclass(frozen=True)
class Pen:
    pieces: list[Piece] = field(default_factory=list)
    origin_m: tuple[float, float] = (0.0, 0.0)
    quarter_turns: int = 0

    @property
    def yaw_rad(self) -> float:
        """The direction of this pen's x axis."""
        return self.quarter_turns * math.pi / 2

    def point(self, x: float, y: float) -> tuple[float, float]:
        for _ in range(self.quarter_turns % 4):
            x, y = -y, x
        return self.origin_m[0] + x, self.origin_m[1] + y

    def local(self, points_m: Floats) -> Floats:
        """The town's points as this pen's (x, y)."""
        return Pose(*self.origin_m, self.yaw_rad + math.pi / 2).to_local(points_m)

    def facet(
        self,
        corners: Sequence[Triple],
        paint: Colour | Picture,
        tile_m: float = 1.0,
        anchor: tuple[float, float] = (0.0, 0.0),
    ) -> Facet:
        """A picture repeats every `tile_m` from `anchor`, so that it runs on from one facet to the next."""
        corners_m = np.array([(*self.point(x, y), z) for x, y, z in corners])
        uv = np.array([((x - anchor[0]) / tile_m, 1 - (y - anchor[1]) / tile_m) for x, y, _ in corners])
        return Facet(corners_m, uv, paint)

    def at(self, x: float, y: float, turn: int = 0) -> "Pen":
        return replace(self, origin_m=self.point(x, y), quarter_turns=(self.quarter_turns + turn) % 4)

    def add(self, shape: Shape, base: Triple, size: Triple, paint: Colour | Picture, tile_m: float = 0.0) -> None:
        """`base` is the middle of the underside. A picture repeats every `tile_m`, or else is stretched."""
        across, up = size[0], size[1] if shape == "floor" else size[2]
        repeats = (across / tile_m, up / tile_m) if tile_m else (1.0, 1.0)
        centre = (*self.point(base[0], base[1]), base[2] + size[2] / 2)
        self.pieces.append(Piece(shape, centre, size, self.quarter_turns, paint, repeats))

    def box(self, base: Triple, size: Triple, colour: Colour) -> None:
        self.add("box", base, size, colour)

    def column(self, base: Triple, diameter: float, height: float, colour: Colour) -> None:
        self.add("column", base, (diameter, diameter, height), colour)

    def panel(self, base: Triple, width: float, height: float, paint: Colour | Picture, tile_m: float = 0.0) -> None:
        """An upright picture, set just proud of whatever is at `base`."""
        self.add("panel", (base[0], base[1] - 0.006, base[2]), (width, 0.0, height), paint, tile_m)

    def wrap(self, z: float, size: Triple, picture: Picture, sides: tuple[int, ...], inset: float = 0.0) -> None:
        """The same picture on some sides of a box at the origin: 0 is its front, 1 its right, and so on."""
        for side in sides:
            width, depth = (size[1], size[0]) if side % 2 else size[:2]
            self.at(0, 0, side).panel((0, -depth / 2, z), width - 2 * inset, size[2], picture)

    def shadow(self, width: float, depth: float, z: float = 0.0) -> None:
        self.add("disc", (0, 0, z + 0.008), (width, depth, 0.0), SHADOW)


@dataclass(frozen=True, eq=False)
class Solids:
    """Footprints: rectangles along the town's axes, or circles."""

    centres_m: Floats
    halves_m: Floats
    radii_m: Floats  # zero for a rectangle
    tops_m: Floats

    @classmethod
    def none(cls) -> "Solids":
        return cls(np.empty((0, 2)), np.empty((0, 2)), np.empty(0), np.empty(0))

    @classmethod
    def of(cls, pieces: list[Piece]) -> "Solids":
        solid = [piece for piece in pieces if piece.is_solid]
        halves_m = np.array([piece.extent_m for piece in solid]) / 2
        rounded = np.array([piece.shape in ("column", "cone", "ball") for piece in solid])
        centres_m, tops_m = np.array([piece.centre_m[:2] for piece in solid]), np.array([p.top_m for p in solid])
        return cls(centres_m, halves_m, rounded * halves_m.min(axis=1), tops_m)

    def distances_m(self, point_m: Floats) -> Floats:
        outside_m = np.maximum(np.abs(point_m - self.centres_m) - self.halves_m + self.radii_m[:, None], 0.0)
        return np.asarray(ranges_of(outside_m) - self.radii_m)

    def overlap(self, corner_m: tuple[float, float], opposite_m: tuple[float, float]) -> bool:
        """Whether the box round any footprint reaches into this rectangle."""
        corners_m = np.array([corner_m, opposite_m])
        apart_m: Floats = np.abs(self.centres_m - corners_m.mean(axis=0))
        reach_m: Floats = self.halves_m + np.ptp(corners_m, axis=0) / 2
        return bool((apart_m < reach_m).all(axis=1).any())

    def chosen(self, mask: Any) -> "Solids":
        return Solids(self.centres_m[mask], self.halves_m[mask], self.radii_m[mask], self.tops_m[mask])

    def with_circles(self, centres_m: Floats, radius_m: float, top_m: float) -> "Solids":
        radii_m = np.full(len(centres_m), radius_m)
        return Solids(
            np.vstack([self.centres_m, centres_m]),
            np.vstack([self.halves_m, np.column_stack([radii_m, radii_m])]),
            np.append(self.radii_m, radii_m),
            np.append(self.tops_m, np.full(len(centres_m), top_m)),
        )

    def with_box(self, centre_m: Floats, halves_m: Floats, top_m: float) -> "Solids":
        return Solids(
            np.vstack([self.centres_m, centre_m]),
            np.vstack([self.halves_m, halves_m]),
            np.append(self.radii_m, 0.0),
            np.append(self.tops_m, top_m),
        )

    def ranges_m(self, origin_m: Floats, directions: Floats) -> Floats:
        """How far each unit ray goes before it meets a footprint."""
        offsets_m = self.centres_m - origin_m
        with np.errstate(divide="ignore", invalid="ignore"):
            edges = [(offsets_m + side * self.halves_m) / directions[:, None] for side in (-1, 1)]
            enter_m, leave_m = np.fmin(*edges).max(axis=-1), np.fmax(*edges).min(axis=-1)
            along_m = directions @ offsets_m.T
            circle_m = along_m - np.sqrt(self.radii_m**2 - (offsets_m**2).sum(axis=1) + along_m**2)
        hits_m = np.where(self.radii_m > 0, circle_m, np.where(enter_m <= leave_m, enter_m, np.inf))
        return np.asarray(np.where(hits_m > 0, hits_m, np.inf).min(axis=1, initial=np.inf))
