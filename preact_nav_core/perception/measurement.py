"""What perception is asked, and what it answers."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image, Mask, Pose
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.perception.appearance import Appearance
from preact_nav_core.perception.boxes import Box, Proposals
from preact_nav_core.perception.roads import Roads
from preact_nav_core.perception.scene import Scene

# depth: the camera measured it. ground: from where the thing meets level ground in the picture.
# guess: it lies past what either can tell, so only the bearing is known.
RangeSource = Literal["depth", "ground", "guess"]
LOCATED_M2 = 6.0  # a guess with less variance tells one shop front from the next


@dataclass(frozen=True)
class Detection:
    """One look at something that may be the goal."""

    box_px: tuple[int, int, int, int]  # left, top, right, bottom
    bearing_rad: float  # from the robot's base, positive to the right
    range_m: float
    range_variance_m2: float
    range_source: RangeSource
    height_m: float
    log_odds: float  # that it is what was looked for
    other: Appearance | None = None  # what that was, if one of the search's others
    picture: Image | None = field(default=None, compare=False)  # what is in the box
    text: str = ""  # of the sign, if it was found by one
    is_wide: bool = True  # it is a building, or may be
    share_in_view: float = 1.0
    shows_the_whole: bool = False  # of a building, which a nearer view of a part cannot gainsay

    @property
    def local_m(self) -> Floats:
        """(right, forward)."""
        return np.array([self.range_m * math.sin(self.bearing_rad), self.range_m * math.cos(self.bearing_rad)])


@dataclass(frozen=True, eq=False)
class Revisit:
    """A place that gets another look, even if nothing stands out there now."""

    position_m: Floats  # local (right, forward, up)
    nearest_m: float  # whatever is seen nearer than this hides it
    guessed: bool


class Band(NamedTuple):
    """The rows of a picture in which things stand, with an embedding and a point for each patch."""

    patches: Floats
    scene: Scene


class Sign(NamedTuple):
    """A line of text."""

    text: str
    confidence: float
    position_m: Floats  # local (right, forward, up)
    range_variance_m2: float
    range_source: RangeSource
    box: tuple[float, float, float, float] = (0.0, 0.0, 1.0, 1.0)  # left, top, right, bottom, as shares of the picture

    @property
    def is_located(self) -> bool:
        return self.range_source != "guess" or self.range_variance_m2 < LOCATED_M2


@dataclass(eq=False)
class View:
    """All of a frame that is needed to look for any thing in it, packed to be kept.

    The fields that may be None are filled in when a goal first needs them.
    """

    pose: Pose
    stamp_s: float
    jpeg: bytes
    camera: Camera
    has_depth: bool
    scene: Scene
    band: Band | None = None
    signs: tuple[Sign, ...] | None = None
    known_things: tuple[Box, ...] | None = None
    proposals: Proposals | None = None


class Recollection(NamedTuple):
    view: View
    detections: tuple[Detection, ...]


@dataclass(frozen=True, eq=False)
class Search:
    """What to look for in one frame: words, a picture, or both."""

    wanted: Appearance | None
    picture: Image | None
    revisit: Revisit | None = None
    others: tuple[Appearance, ...] = ()  # its neighbours, and what the next step is about
    earlier: tuple[View, ...] = ()  # to be searched as well, when a step begins
    counts: bool = False  # whether it matters which like things come before the one that is wanted


class ByEye(NamedTuple):
    """What the map must know of ground that was found without depth."""

    placed_well_m: float  # farther off, the ground seems to run on under walls
    hidden: Mask  # cells in view that something stands in front of


@dataclass(frozen=True, eq=False)
class Measurement:
    free_space: FreeSpace
    detections: tuple[Detection, ...] = ()
    doubtful: Mask | None = None  # cells that show a drop whose edge is not in view
    by_eye: ByEye | None = None
    view: View | None = None
    recalled: tuple[Recollection, ...] = ()  # from the search's earlier views
    roads: Roads | None = None
    seeks_building: bool = False  # by its words
