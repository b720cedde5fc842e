"""A world model without a network: it moves the camera through the measured scene, and movers along their tracks."""

import cv2
import numpy as np

from preact_nav_core.geometry import Action, Floats, Image, Mask, Pose
from preact_nav_core.harness.records import PREVIEW_FRAMES, Rollout
from preact_nav_core.harness.seams import Progress
from preact_nav_core.observation import Forecast, Observation
from preact_nav_core.perception.range_image import pixel_rays
from preact_nav_core.perception.scene import FAR_M, nearest_depth, scene_of
from preact_nav_core.sandboxes.cutouts import Cutout
from preact_nav_core.sandboxes.trajectory import pose_after, preview_times_s
from preact_nav_core.settings import Settings

_SOURCE_COLUMNS = 160
_TARGET_COLUMNS = 80  # coarser than the source, so that ground coming closer leaves few gaps
_CRACK = np.ones((5, 5), np.uint8)
_FRINGE = np.ones((9, 9), np.uint8)  # a mover's outline is only as sharp as its points
_UNDERFOOT_M = 0.3  # or the ground would cut off its feet
_MAX_WIDTH = 640
UNKNOWN_GREY = 127


class Reprojection:
    """Pixels that the current view says nothing about come out plain grey, and are false in `Rollout.known`.

    Movers keep their course and their speed.
    """

    def __init__(self, settings: Settings) -> None:
        self._limits = settings.follower

    def predict(self, observation: Observation, action: Action, progress: Progress | None = None) -> Rollout:
        scene, views = _Scene(observation), []
        for after_s in preview_times_s(action, self._limits):
            views.append(scene.view(pose_after(action, after_s, self._limits), observation.frame.stamp_s + after_s))
            if progress:
                progress(len(views) / len(PREVIEW_FRAMES))
        frames, known = zip(*views, strict=True)
        return Rollout(frames, known, tuple(map(Forecast.of, observation.percept.movers)))


class _Scene:
    """The current picture, as still points and a cutout for each mover."""

    def __init__(self, observation: Observation) -> None:
        frame = observation.frame
        self._pose, self._camera = frame.pose, frame.camera.at_most(_MAX_WIDTH)
        self._size = self._camera.width, self._camera.height
        self._rgb = np.asarray(cv2.resize(frame.rgb, self._size, interpolation=cv2.INTER_AREA), np.uint8)
        points_m = scene_of(frame, observation.percept.free_space, _SOURCE_COLUMNS).points_m
        in_view = (each for each in observation.percept.movers if each.is_in_view)
        self._cutouts = [Cutout.of(each, frame.pose, points_m, self._camera) for each in in_view]

        moving = np.zeros(self._rgb.shape[:2], np.uint8)
        for cutout in self._cutouts:
            moving[cutout.pixels] = 1
        self._moving = cv2.dilate(moving, _FRINGE)
        is_still = cv2.resize(self._moving, points_m.shape[1::-1], interpolation=cv2.INTER_NEAREST) == 0
        self._still_m = points_m[is_still]

    def view(self, later: Pose, stamp_s: float) -> tuple[Image, Mask]:
        view, known, depth_m = self._still_view(later)
        for cutout in self._cutouts:
            figure, figure_m = cutout.drawn(self._rgb, self._camera, later, stamp_s)
            in_front = figure_m < np.where(known, depth_m + _UNDERFOOT_M, np.inf)
            view[in_front], depth_m[in_front], known[in_front] = figure[in_front], figure_m[in_front], True
        view[~known] = UNKNOWN_GREY
        return view, known

    def _still_view(self, later: Pose) -> tuple[Image, Mask, Floats]:
        """Find the later view's depth from the points, then look each of its pixels up in the current image."""
        camera, coarse = self._camera, self._camera.at_most(_TARGET_COLUMNS)
        # Closing fills the cracks between spread-out points, and leaves what was really hidden empty.
        nearness = 1 / nearest_depth(_moved(self._still_m, self._pose, later), coarse)
        nearness = np.asarray(cv2.morphologyEx(nearness, cv2.MORPH_CLOSE, _CRACK))
        depth_m = 1 / np.maximum(nearness, 1 / FAR_M)
        seen_m = _moved(coarse.mount.position_m + pixel_rays(coarse) * depth_m[..., None], later, self._pose)
        source = camera.project(seen_m)
        is_seen = ((nearness > 0) & camera.contains(source)).astype(np.uint8)

        lookup = cv2.resize(np.nan_to_num(source, nan=-1.0).astype(np.float32), self._size)
        view = cv2.remap(self._rgb, lookup, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        was_hidden = cv2.remap(self._moving, lookup, None, cv2.INTER_NEAREST)
        known = cv2.resize(is_seen, self._size, interpolation=cv2.INTER_NEAREST) > was_hidden
        return np.asarray(view, np.uint8), np.asarray(known), np.asarray(cv2.resize(depth_m, self._size))


def _moved(points_m: Floats, old: Pose, new: Pose) -> Floats:
    return np.concatenate([new.to_local(old.to_world(points_m[..., :2])), points_m[..., 2:]], axis=-1)
