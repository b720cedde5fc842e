"""What is kept of a decision or an episode: one JSON line and a few compressed images."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import cv2
import numpy as np

from preact_nav_core.geometry import Action, Camera, Floats, Image, Mount, Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.harness.episode import Ending
from preact_nav_core.harness.records import PREVIEW_FRAMES, Decision, Rollout
from preact_nav_core.language import echo
from preact_nav_core.observation import Goal
from preact_nav_core.pictures import decode, jpeg, shrink
from preact_nav_core.runs.jumps import resample_between_jumps
from preact_nav_core.runs.records import DecisionRecord, EpisodeRecord, GoalRecord, Json

EpisodeKey = tuple[str, str]  # the episode's id, and the method that ran it

PATH_SPACING_M = 0.5
VIEW_PX, _PREDICTED_PX, _MAP_PX = 640, 320, 1600  # longest side
_URL_SECRETS = re.compile(r"(://)(?:[^/\s]*@)?([^\s?#]*)(?:\?[^\s'\"]*)?")


@dataclass(frozen=True)
class Snapshot[Line]:
    """Plain data, so that it can be pickled, or sent as JSON text beside a list of named images."""

    line: Line
    images: dict[str, bytes]  # by file name, such as "view.jpg"

    def image(self, name: str) -> Image | None:
        return decode(self.images[name]) if name in self.images else None


class DecisionSnapshot(Snapshot[DecisionRecord]):
    @property
    def pose(self) -> Pose:
        return Pose(**self.line["pose"])

    @property
    def camera(self) -> Camera:
        """Calibration of "view.jpg"."""
        camera: Json = dict(self.line["camera"])
        camera["mount"] = Mount(**camera["mount"])
        camera["distortion"] = tuple(camera["distortion"])
        return Camera(**camera)

    @property
    def free_space(self) -> FreeSpace | None:
        cells = self.image("free_space.png")
        return None if cells is None else FreeSpace(cells[..., 0], self.pose, self.line["stamp_s"])


class EpisodeSnapshot(Snapshot[EpisodeRecord]):
    pass


@dataclass(frozen=True, eq=False)
class TopDown:
    """A picture of the world from above, with x to the right and y up."""

    rgb: Image
    extent_m: tuple[float, float, float, float]  # least x, least y, greatest x, greatest y


def free_space_png(space: FreeSpace) -> bytes:
    has_no_value = space.cells == Cell.NO_RETURN  # in the format
    return cv2.imencode(".png", np.where(has_no_value, np.uint8(Cell.UNKNOWN), space.cells))[1].tobytes()


def snapshot(decision: Decision, episode: str, method: str = "") -> DecisionSnapshot:
    """`method` tells apart the methods that ran one episode."""
    context = decision.context
    frame, percept = context.observation.frame, context.observation.percept
    view = shrink(frame.rgb, VIEW_PX)
    free_space = percept.free_space.seen_from(frame.pose, percept.free_space.reach_m)
    images = {"view.jpg": jpeg(view, 85), "free_space.png": free_space_png(free_space)}
    if context.goal.image is not None and context.step == 0:
        images["goal.jpg"] = jpeg(shrink(context.goal.image, _PREDICTED_PX))
    for index, attempt in enumerate(decision.attempts):
        if attempt.rollout:
            images |= _predicted(index, attempt.rollout)
    released = decision.released
    line = {
        "episode": episode,
        "method": method,
        "step": context.step,
        "actions_m": decision.actions,
        "executed_index": decision.executed_index,
        "held": decision.held,
        "time_to_act_s": decision.time_to_act_s,
        "started_early": decision.started_early,
        "released_m": released,
        "turn_rad": released and released.end_bearing_rad,
        "stopped": decision.stopped,
        "stop_score": decision.stop_score,
        "reason": decision.reason,
        "stamp_s": frame.stamp_s,
        "pose": frame.pose,
        "camera": frame.camera.resized(view.shape[1], view.shape[0]),
        "goal": _goal(context.goal),
        "understood": echo(context.instruction) if context.instruction else "",
        "sightings": percept.sightings,
        "reviews": [attempt.reviews for attempt in decision.attempts],
        "revisions": [attempt.revision for attempt in decision.attempts],
        "feedback": decision.feedback,
        "memory": {"subgoal": context.subgoal, "experience": context.experience},
        "calls": context.calls,
        "timings_s": decision.timings_s,
        "warnings": decision.warnings,
    }
    return DecisionSnapshot(plain(line), images)


def episode_snapshot(
    episode: str,
    *,
    source: str,
    method: str,
    ending: Ending,
    goal: Goal | None,
    reference_m: Floats | None,
    path_m: Floats | None,
    top_down: TopDown | None = None,
    odometry_origin: Pose | None = None,
    **extra: object,
) -> EpisodeSnapshot:
    """`odometry_origin` places the decisions' frame in that of the paths and the map, where the two differ.

    `extra` adds fields to the line, such as `collisions=0` or `protocol={...}`.
    """
    line = {
        "id": episode,
        "source": source,
        "method": method,
        "outcome": ending.outcome,
        "reason": ending.reason,
        "goal": goal and _goal(goal),
        "reference_m": _resampled(reference_m),
        "path_m": _resampled(path_m),
        "odometry_origin": odometry_origin,
        "map_extent_m": top_down and top_down.extent_m,
    }
    images = {"map.jpg": jpeg(shrink(top_down.rgb, _MAP_PX))} if top_down else {}
    return EpisodeSnapshot(plain(line | extra), images)


def predicted_names(index: int) -> list[str]:
    """The images of the preview of one of a decision's actions."""
    return [f"predicted-{index}-{frame}.jpg" for frame in PREVIEW_FRAMES]


def plain(value: Any) -> Any:
    """Strict JSON values. A URL loses its user, password and query, since errors and settings may quote one."""
    if isinstance(value, Action):
        value = value.waypoints_m
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, float):
        return round(value, 6) if math.isfinite(value) else None
    return _URL_SECRETS.sub(r"\1\2", value) if isinstance(value, str) else value


def _goal(goal: Goal) -> GoalRecord:
    return {"text": goal.text, "position_m": plain(goal.position_m), "image": goal.image is not None}


def _predicted(index: int, rollout: Rollout) -> dict[str, bytes]:
    return {
        name: jpeg(shrink(rgb, _PREDICTED_PX))
        for name, rgb in zip(predicted_names(index), rollout.frames, strict=False)
    }


def _resampled(path_m: Floats | None) -> Floats | list[float]:
    return (
        resample_between_jumps(np.asarray(path_m, float), PATH_SPACING_M) if path_m is not None and len(path_m) else []
    )
