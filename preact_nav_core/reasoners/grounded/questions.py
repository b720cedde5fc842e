"""What the grounded reasoner asks the VLM. Each is a short choice, and only a confident answer counts."""

import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from preact_nav_core.geometry import Action, Floats, Image, resample
from preact_nav_core.harness.records import Context, Review, Rollout
from preact_nav_core.observation import Frame, Sighting
from preact_nav_core.perception.crops import window
from preact_nav_core.planning.targets import Target
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.asking import Asker
from preact_nav_core.vlm.protocol import Chat
from preact_nav_core.vlm.templates import Templates

_PATH_COLOUR = (255, 0, 255)
_PATH_OPTIONS = ("Clear", "Blocked", "Unsure")
_PLACES = ("corner", "crossing", "entrance", "passage", "square", "pavement")

# By trial on development towns.
_CROP_M = 4.0  # holds a shop's door and its sign
_RECOGNISABLE_M = (2.0, 7.0)  # any nearer, only a part of the thing is in view
_USABLE_PREVIEW = 0.5  # share of a predicted frame that is known


class Questions:
    def __init__(self, settings: Settings, chat: Chat | None) -> None:
        """Without a VLM, no question has an answer."""
        templates = Templates(Path(__file__).parent / "prompts", settings.reasoner.prompts_dir)
        self._choose = Asker(settings, chat, templates).confident_choice if chat else lambda *_, **__: None

    def review_path(self, context: Context, action: Action, measured: Review) -> Review:
        frame = context.observation.frame
        drawn = _with_path(frame, action)
        if drawn is None:
            return measured  # neither the VLM nor a preview can judge ground that is out of view
        answer = self._choose(context.calls, "grounded_path", [drawn], _PATH_OPTIONS, **_purpose(context))
        review = _judged(measured, answer, "the drawn path")
        return replace(review, query_useful=review.verdict == "UNRESOLVED")

    def review_preview(self, context: Context, action: Action, measured: Review, rollout: Rollout) -> Review:
        known = [mask.mean() for mask in rollout.known] if rollout.known else [1.0] * len(rollout.frames)
        usable = [frame for frame, share in zip(rollout.frames, known, strict=True) if share >= _USABLE_PREVIEW]
        if not usable:
            return replace(measured, prediction_quality="INCONCLUSIVE")
        answer = self._choose(context.calls, "grounded_preview", usable[-1:], _PATH_OPTIONS, **_purpose(context))
        review = _judged(measured, answer, "the preview")
        if review is measured:
            return replace(measured, prediction_quality="INCONCLUSIVE")
        return replace(review, prediction_quality="COHERENT", source="preview")

    def better_way(self, context: Context, first: Target, second: Target) -> Target | None:
        frame = context.observation.frame
        pixels = frame.camera.project(np.array([first.route_m[-1], second.route_m[-1]]))
        apart = abs(pixels[0, 0] - pixels[1, 0]) > frame.camera.width / 3
        if not (context.goal.text and frame.camera.contains(pixels).all() and apart):
            return None
        left, right = (first, second) if pixels[0, 0] < pixels[1, 0] else (second, first)
        answer = self._choose(context.calls, "grounded_way", [frame.rgb], ("Left", "Right"), goal=context.goal.text)
        return {"Left": left, "Right": right}.get(answer or "")

    def name_of(self, context: Context, local_m: Floats) -> str | None:
        frame = context.observation.frame
        crop = _crop_at(frame, local_m)
        if crop is None:
            return None
        answer = self._choose(context.calls, "grounded_place", [crop], _PLACES)
        return answer and f"the {answer}"

    def shows_goal(self, context: Context, sighting: Sighting) -> bool | None:
        """None without a good view or a confident answer."""
        frame = context.observation.frame
        nearest_m, farthest_m = _RECOGNISABLE_M
        if not (context.wanted and nearest_m <= frame.pose.distance_to(sighting.position_m) <= farthest_m):
            return None
        crop = _crop_at(frame, frame.pose.to_local(sighting.position_m))
        if crop is None or sighting.stamp_s != frame.stamp_s:
            return None
        # Given the whole order, a small model answers near even odds whatever the picture shows.
        fields = {"goal": context.goal.text, "subject": context.wanted}
        answer = self._choose(context.calls, "grounded_goal", [crop], ("Yes", "No"), **fields)
        return None if answer is None else answer == "Yes"


def _purpose(context: Context) -> dict[str, str]:
    return {"goal": context.goal.text, "objective": context.subgoal.objective if context.subgoal else ""}


def _judged(measured: Review, answer: str | None, evidence: str) -> Review:
    if answer == "Blocked":
        return replace(measured, verdict="CONTRADICTED", reason=f"The VLM finds {evidence} blocked.", source="vlm")
    if answer == "Clear" and measured.verdict == "UNRESOLVED":
        return replace(measured, verdict="SUPPORTED", reason=f"The VLM finds {evidence} clear.", source="vlm")
    return measured


def _crop_at(frame: Frame, local_m: Floats) -> Image | None:
    area = window(frame.camera, np.append(local_m, 0.4 * _CROP_M), _CROP_M)
    return area and frame.rgb[area]


def _with_path(frame: Frame, action: Action) -> Image | None:
    """None if the path ends out of view."""
    pixels = frame.camera.project(resample(action.path_m, 0.1))
    inside = frame.camera.contains(pixels)
    if not inside[-1]:
        return None
    drawn = frame.rgb.copy()
    width = math.ceil(frame.camera.width / 100)
    cv2.polylines(drawn, [np.rint(pixels[inside]).astype(np.int32)], False, _PATH_COLOUR, width, cv2.LINE_AA)
    return drawn
