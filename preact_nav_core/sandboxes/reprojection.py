"""A world model without a network: it moves the camera through the measured scene."""

import cv2
import numpy as np

from preact_nav_core.geometry import Action, Camera, Floats, Image, Mask, Pose
from preact_nav_core.harness.records import PREVIEW_FRAMES, Rollout
from preact_nav_core.harness.seams import Progress
from preact_nav_core.observation import Observation
from preact_nav_core.perception.range_image import pixel_rays
from preact_nav_core.perception.scene import FAR_M, nearest_depth, scene_of
from preact_nav_core.sandboxes.trajectory import camera_trajectory
from preact_nav_core.settings import Settings

_SOURCE_COLUMNS = 160
_TARGET_COLUMNS = 80  # coarser than the source, so that ground coming closer leaves few gaps
_CRACK = np.ones((5, 5), np.uint8)
_MAX_WIDTH = 640
UNKNOWN_GREY = 127


class Reprojection:
    """Pixels that the current view says nothing about come out plain grey, and are false in `Rollout.known`."""

    def __init__(self, settings: Settings) -> None:
        pass

    def predict(self, observation: Observation, action: Action, progress: Progress | None = None) -> Rollout:
        frame = observation.frame
        points_m = scene_of(frame, observation.percept.free_space, _SOURCE_COLUMNS).points_m.reshape(-1, 3)
        camera = frame.camera.at_most(_MAX_WIDTH)
        rgb = np.asarray(cv2.resize(frame.rgb, (camera.width, camera.height), interpolation=cv2.INTER_AREA), np.uint8)
        positions_m, bearings_rad = camera_trajectory(action)
        views = []
        for index in PREVIEW_FRAMES:
            x_m, y_m = frame.pose.to_world(positions_m[index])
            later = Pose(float(x_m), float(y_m), frame.pose.yaw_at(bearings_rad[index]))
            views.append(_view_from(later, frame.pose, points_m, rgb, camera))
            if progress:
                progress(len(views) / len(PREVIEW_FRAMES))
        frames, known = zip(*views, strict=True)
        return Rollout(frames, known)


def _view_from(later: Pose, now: Pose, points_m: Floats, rgb: Image, camera: Camera) -> tuple[Image, Mask]:
    """Find the later view's depth from the points, then look each of its pixels up in the current image."""
    coarse = camera.at_most(_TARGET_COLUMNS)
    # Closing fills the cracks between spread-out points, and leaves what was really hidden empty.
    nearness = cv2.morphologyEx(1 / nearest_depth(_moved(points_m, now, later), coarse), cv2.MORPH_CLOSE, _CRACK)
    depth_m = 1 / np.maximum(nearness, 1 / FAR_M)
    seen_m = _moved(coarse.mount.position_m + pixel_rays(coarse) * depth_m[..., None], later, now)
    source = camera.project(seen_m)
    known = (nearness > 0) & camera.contains(source)

    size = camera.width, camera.height
    lookup = cv2.resize(np.nan_to_num(source, nan=-1.0).astype(np.float32), size)
    view = cv2.remap(rgb, lookup, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    mask = cv2.resize(known.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    marked = cv2.copyTo(view, mask, np.full_like(view, UNKNOWN_GREY))
    return np.asarray(marked, np.uint8), mask.astype(bool)


def _moved(points_m: Floats, old: Pose, new: Pose) -> Floats:
    return np.concatenate([new.to_local(old.to_world(points_m[..., :2])), points_m[..., 2:]], axis=-1)
