"""Follows a video from keyframe to keyframe, and notes where and why it could not."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image
from preact_nav_core.recordings.video import matching, two_views
from preact_nav_core.recordings.video.lens import optical_rays
from preact_nav_core.recordings.video.two_views import FEWEST_POINTS, Motion

DARK, BLANK, SUDDEN = "too dark", "blank or blurred", "changing too much from frame to frame"

_LONGEST_FLOW_S = 0.3  # over longer gaps, optical flow locks on to the wrong paving stone
_PATIENCE_S = 1.5  # for the keyframe's view to come back, as after somebody has crossed it
_LEAST_FOLLOWED, _RENEW_BELOW = 0.25, 0.6  # shares of the keyframe's corners
_STILL_PX, _STEP_PX = 1.2, 6.0  # of flow that no turn explains
_LOW_PERCENTILE = 70
_DARK_GREY, _FEW_CORNERS = 25, 60


class Shot(NamedTuple):
    """A frame that is kept for the bag."""

    time_s: float
    image: Path


class Step(NamedTuple):
    """From one keyframe to the next. Each shot has its motion from the first; the last shot is the next keyframe."""

    start: Shot
    shots: list[Shot]
    motions: list[Motion]


@dataclass
class Tracker:
    camera: Camera
    stretches: list[list[Step]] = field(default_factory=list)  # each without a break
    faults: list[tuple[float, str]] = field(default_factory=list)  # time and cause, for each shot that was not placed

    def __post_init__(self) -> None:
        self._step: Step | None = None
        self._direction: Floats = np.array([0.0, 0.0, 1.0])
        # In the keyframe, and in the last shot that was placed.
        self._placed_pixels: tuple[Floats, Floats] = np.empty((0, 2)), np.empty((0, 2))

    def add(self, time_s: float, grey: Image, shot: Shot | None) -> None:
        """Frames that are no shot only carry the optical flow."""
        if self._step:
            self._follow(time_s, grey)
        if shot is None:
            return
        if self._step and self._place(self._step, shot, grey):
            return
        if self._step:
            self.faults.append((time_s, _cause(min(self._key, grey, key=lambda each: len(matching.corners(each))))))
            placed_s = (self._step.shots or [self._step.start])[-1].time_s
            if time_s - placed_s < _PATIENCE_S and self._corner_count >= FEWEST_POINTS:
                return
            self.finish()
        self.stretches.append([])
        self._begin(shot, grey)

    def finish(self) -> None:
        """Ends the stretch, with the travel since its last keyframe."""
        if self._step and self._step.shots:
            self._step.motions[-1] = self._motion(*self._placed_pixels, is_key=True) or self._step.motions[-1]
            self.stretches[-1].append(self._step)
        self._step = None

    def _begin(self, shot: Shot, grey: Image) -> None:
        self._step = Step(shot, [], [])
        self._key = self._latest = grey
        self._latest_s = shot.time_s
        self._key_pixels = self._pixels = matching.corners(grey)
        self._corner_count = len(self._pixels)

    def _follow(self, time_s: float, grey: Image) -> None:
        if time_s - self._latest_s > _LONGEST_FLOW_S:
            self._key_pixels = self._pixels = self._pixels[:0]
        pixels = matching.followed(self._latest, grey, self._pixels)
        kept = np.isfinite(pixels[:, 0])
        self._key_pixels, self._pixels = self._key_pixels[kept], pixels[kept]
        self._latest, self._latest_s = grey, time_s

    def _place(self, step: Step, shot: Shot, grey: Image) -> bool:
        share = len(self._pixels) / max(self._corner_count, 1)
        motion, is_key = None, share < _RENEW_BELOW
        if share >= _LEAST_FOLLOWED:
            motion = self._motion(self._key_pixels, self._pixels, is_key=is_key)
        if motion is None:
            motion, is_key = self._motion(*matching.recognised(self._key, grey), is_key=True), True
        if motion is None:
            return False
        step.shots.append(shot)
        step.motions.append(motion)
        if motion.direction.any():
            self._direction, is_key = motion.direction, True
        if is_key:
            self.stretches[-1].append(step)
            self._begin(shot, grey)
        self._placed_pixels = self._key_pixels, self._pixels
        return True

    def _motion(self, key_pixels: Floats, pixels: Floats, *, is_key: bool) -> Motion | None:
        """Travel waits for enough parallax, so that noise does not add up while the camera stands."""
        if len(pixels) < FEWEST_POINTS:
            return None
        before, after = optical_rays(self.camera, key_pixels), optical_rays(self.camera, pixels)
        turn, misses_px = two_views.turn(before, after, self.camera.fx)
        # Travel shows in the low part of the picture, which is nearest. A passer-by moves only a part of that.
        is_low = key_pixels[:, 1] >= np.percentile(key_pixels[:, 1], _LOW_PERCENTILE)
        if max(turn.parallax_px, float(np.median(misses_px[is_low]))) < (_STILL_PX if is_key else _STEP_PX):
            return turn
        return two_views.move(before, after, self.camera.fx, self._direction)


def _cause(grey: Image) -> str:
    if grey.mean() < _DARK_GREY:
        return DARK
    return BLANK if len(matching.corners(grey)) < _FEW_CORNERS else SUDDEN
