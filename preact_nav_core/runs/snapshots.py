"""What is kept of a decision or an episode: one JSON line and a few compressed images."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Action, Camera, Floats, Image, Mount, Pose, resample
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace
from preact_nav_core.harness.episode import Ending
from preact_nav_core.harness.records import PREVIEW_FRAMES, Basis, Candidate, Decision, Rollout
from preact_nav_core.language import echo, echo_step
from preact_nav_core.observation import Goal
from preact_nav_core.pictures import decode, jpeg, shrink
from preact_nav_core.runs.jumps import resample_between_jumps
from preact_nav_core.runs.records import DecisionRecord, EpisodeRecord, GoalRecord, Json

EpisodeKey = tuple[str, str]  # the episode's id, and the method that ran it

PATH_SPACING_M = 0.5
VIEW_PX, _PREDICTED_PX, _MAP_PX = 640, 320, 1600  # longest side
COSTMAP_REACH_M = 15.0  # past any action and subgoal, at a quarter of the whole costmap's cost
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
        """As this frame alone shows it."""
        return self._grid("free_space.png")

    @property
    def costmap(self) -> FreeSpace | None:
        """What the verdicts were measured against, if they were."""
        return self._grid("costmap.png")

    def _grid(self, name: str) -> FreeSpace | None:
        cells = self.image(name)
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
    return _png(np.where(has_no_value, np.uint8(Cell.UNKNOWN), space.cells))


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
    released, belief = decision.released, decision.belief
    if belief.basis:
        images["costmap.png"] = _costmap_png(belief.basis.costmap)
    if decision.goal_picture is not None and decision.goal_picture.size:
        images["taken.jpg"] = jpeg(shrink(decision.goal_picture, _PREDICTED_PX))
    steps = [echo_step(step) for step in context.instruction.steps] if context.instruction else []
    line = {
        "episode": episode,
        "method": method,
        "step": context.step,
        "actions_m": decision.actions,
        "turns_rad": [action.end_bearing_rad for action in decision.actions],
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
        "instruction": {"steps": steps, "current": belief.step_index} if steps else None,
        "candidates": [_in_view(each, view.shape[1] / frame.rgb.shape[1]) for each in belief.candidates],
        "route": belief.basis and _route(belief.basis),
        "grounds": belief.grounds,
        "sightings": percept.sightings,
        "movers": percept.movers,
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


def _png(cells: NDArray[np.uint8]) -> bytes:
    return cv2.imencode(".png", cells)[1].tobytes()


def _costmap_png(costmap: FreeSpace) -> bytes:
    margin = max(costmap.size // 2 - round(COSTMAP_REACH_M / CELL_M), 0)
    kept = slice(margin, costmap.size - margin)
    return _png(costmap.cells[kept, kept])


def _in_view(candidate: Candidate, scale: float) -> Candidate:
    """With its box in the pixels of the stored picture."""
    if candidate.box_px is None:
        return candidate
    left, top, right, bottom = (round(scale * each) for each in candidate.box_px)
    return replace(candidate, box_px=(left, top, right, bottom))


def _route(basis: Basis) -> Json | None:
    if basis.route_m is None:
        return None
    return {"points_m": resample(basis.route_m, PATH_SPACING_M).round(2), "leads_to": basis.leads_to}


def _predicted(index: int, rollout: Rollout) -> dict[str, bytes]:
    return {
        name: jpeg(shrink(rgb, _PREDICTED_PX))
        for name, rgb in zip(predicted_names(index), rollout.frames, strict=False)
    }


def _resampled(path_m: Floats | None) -> Floats | list[float]:
    return (
        resample_between_jumps(np.asarray(path_m, float), PATH_SPACING_M) if path_m is not None and len(path_m) else []
    )
