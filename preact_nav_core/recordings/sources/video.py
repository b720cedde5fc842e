"""A video without poses, as a phone takes it."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image, Pose, length_m
from preact_nav_core.pictures import shrink
from preact_nav_core.recordings.notes import Label, Notes
from preact_nav_core.recordings.sources.calibration import camera_of
from preact_nav_core.recordings.sources.clip import FIRST_STAMP_S, Clip, Options
from preact_nav_core.recordings.video import ground, verdict
from preact_nav_core.recordings.video.decoding import Video
from preact_nav_core.recordings.video.lens import Lens
from preact_nav_core.recordings.video.route import Route, route_of
from preact_nav_core.recordings.video.tracking import Shot, Tracker

_PHONE_HEIGHT_M = 1.4  # held in front of the chest
_PHONE_FOV_DEG = 65.0  # along the longer side: a main lens of 26 mm equivalent, cropped a little to steady the video
# A little under 1/15 s and 1/5 s, so that uneven times do not skip a frame.
_TRACKED_GAP_S, _KEPT_GAP_S = 0.06, 0.19
_LONGEST_PX, _JPEG_QUALITY = 1920, 90  # no network is given more
_FEWEST_SHOTS = 3
_LEAST_MEASURED = 0.25  # of the steps, for the rest to be scaled by
_SHORTEST_WALK_M = 1.0
_MOST_TILT_DISAGREEMENT_DEG = 5.0


def read_video(path: Path, options: Options, scratch: Path, on_frame: Callable[[str], None]) -> Clip:
    """The clip's images are written to `scratch`, so memory does not grow with the video."""
    options.refuse("a video", "poses", "scale", "split", "trust_poses")
    video, notes = Video(path, options.rate_hz), Notes(source=path.stem, assumptions=[verdict.ROUGH])
    clip = Clip([path], np.empty(0), [], np.empty((0, 2)), _PHONE_HEIGHT_M, notes)
    with closing(video.frames(_TRACKED_GAP_S)) as frames:
        first = next(frames)
        clip.camera = _camera(clip, first[1], options)
        lens = Lens(clip.camera)
        tracker, kept_s = Tracker(lens.pinhole), list[float]()
        for time_s, bgr in chain([first], frames):
            shot = None
            if not kept_s or time_s - kept_s[-1] >= _KEPT_GAP_S:
                shot = Shot(time_s, scratch / f"{len(kept_s):06d}.jpg")
                shot.image.write_bytes(_jpeg(bgr))
                kept_s.append(time_s)
                on_frame(f"{path.name}: tracked to {time_s:.0f} s")
            tracker.add(time_s, lens.grey(bgr), shot)
    tracker.finish()
    routes = _routes(tracker, lens, lambda shot: on_frame(f"{path.name}: measured to {shot.time_s:.0f} s"))
    verdict.require_tracked(path, routes, tracker.faults, np.array(kept_s))
    _fill(clip, routes, options)
    notes.assumptions += verdict.doubts(routes, tracker.faults, np.array(kept_s))
    if video.decoded_frames < 0.9 * video.promised_frames:
        clip.warnings.append(
            f"Only {video.decoded_frames} of the {video.promised_frames} frames of {path.name} could be decoded. "
            "Unless it was trimmed, copy it again."
        )
    return clip


def _camera(clip: Clip, bgr: Image, options: Options) -> Camera:
    """A calibration is in the video's own pixels, and the bag's images may be smaller."""
    height, width = bgr.shape[:2]
    if not (options.fov_deg or options.intrinsics or options.calibration):
        half_width = math.tan(math.radians(_PHONE_FOV_DEG) / 2) * width / max(width, height)
        fov_deg = math.degrees(2 * math.atan(half_width))
        clip.notes.assumptions.append(f"field of view: {fov_deg:.0f} degrees across, as a phone's main lens (--fov)")
        options = replace(options, fov_deg=max(fov_deg, 20))
    kept_height, kept_width = shrink(bgr, _LONGEST_PX).shape[:2]
    return camera_of(clip, width, height, options).resized(kept_width, kept_height)


def _jpeg(bgr: Image) -> bytes:
    return cv2.imencode(".jpg", shrink(bgr, _LONGEST_PX), [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


def _routes(tracker: Tracker, lens: Lens, on_shot: Callable[[Shot], None]) -> list[Route]:
    """Each begins where the last ended. A stretch that has no scale joins the tracker's faults."""

    @lru_cache(maxsize=1)  # a step begins with the shot that ended the last
    def texture_of(shot: Shot) -> Floats:
        on_shot(shot)
        bgr = cv2.imdecode(np.fromfile(shot.image, np.uint8), cv2.IMREAD_COLOR)
        return ground.texture(lens.grey(np.asarray(bgr)))

    routes: list[Route] = []
    for steps in tracker.stretches:
        if 1 + sum(len(step.shots) for step in steps) < _FEWEST_SHOTS:
            continue
        route = route_of(steps, lens.pinhole, texture_of, routes[-1].poses[-1] if routes else Pose())
        if route.measured >= _LEAST_MEASURED * route.moves:
            routes.append(route)
        else:
            tracker.faults += [(shot.time_s, verdict.NO_GROUND) for shot in route.shots]
    return routes


def _fill(clip: Clip, routes: list[Route], options: Options) -> None:
    shots, notes = [shot for route in routes for shot in route.shots], clip.notes
    clip.images = [shot.image for shot in shots]
    clip.stamps_s = FIRST_STAMP_S + np.array([shot.time_s for shot in shots])
    clip.poses = [pose for route in routes for pose in route.poses]
    clip.tilts_rad = np.vstack([route.tilts_rad for route in routes])
    notes.breaks_s = [FIRST_STAMP_S + route.shots[0].time_s for route in routes[1:]]
    if options.goal:
        start_s = max([clip.stamps_s[0], *notes.breaks_s])
        notes.labels, notes.route = [Label(text=options.goal, stamp_s=clip.stamps_s[-1], start_s=start_s)], clip.route

    pitch_deg = math.degrees(clip.tilts_rad[:, 1].mean())
    has_walked = length_m(np.array([pose.position_m for pose in clip.poses])) >= _SHORTEST_WALK_M
    if options.pitch_deg is None:
        origin = "from the way travelled" if has_walked else "a guess, as the camera hardly travels"
        side = "down" if pitch_deg >= 0 else "up"
        notes.assumptions.append(f"camera tilt: {abs(pitch_deg):.0f} degrees {side} on average, {origin} (--pitch)")
        return
    clip.tilts_rad[:, 1] -= math.radians(pitch_deg)  # the mount has the mean, and each frame keeps its shake
    if has_walked and abs(pitch_deg - options.pitch_deg) > _MOST_TILT_DISAGREEMENT_DEG:
        clip.warnings.append(
            f"The way travelled gives a tilt of {pitch_deg:.0f} degrees, not {options.pitch_deg:g}. "
            "Leave --pitch out unless it was measured."
        )
