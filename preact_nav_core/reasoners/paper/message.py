"""What a message holds (appendix C.1): the placeholders of table 5, as JSON text, and the images in order."""

import json
from collections.abc import Sequence

from preact_nav_core.geometry import Action
from preact_nav_core.harness.records import (
    PREVIEW_FRAMES,
    ROLLOUT_FRAMES,
    Attempt,
    Context,
    Feedback,
    Review,
    Rollout,
    Subgoal,
    Transition,
)
from preact_nav_core.reasoners.paper import notes
from preact_nav_core.reasoners.paper.replies import ReviewReply, SubgoalReply
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import Part


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def destination(context: Context, settings: Settings) -> str:
    """A goal of any kind, in words. One that is only text stays as it was given."""
    goal, sentences = context.goal, []
    if "text" in goal.kinds:
        sentences.append(goal.text)
    if goal.image is not None:
        sentences.append("The place that the destination photo shows.")
    if goal.position_m is not None:
        right_m, forward_m = context.observation.frame.pose.to_local(goal.position_m)
        point = f"x={_rounded(right_m, 1)} m, y={_rounded(forward_m, 1)} m from the current view"
        error = f"That may be {settings.perception.rough_position_m:g} m off, so find the place itself by sight."
        sentences.append(f"It lies roughly at {point}. {error}" if sentences else f"The point {point}.")
    return " ".join(sentences)


def context_fields(context: Context, settings: Settings) -> dict[str, str]:
    experience = [
        {
            "source_step": record.source_step,
            "action_in_source_camera_m": waypoints(record.action),
            "progress_m": _rounded(record.progress_m),
            "expected": record.expected,
            "observed_feedback": _feedback(record.feedback),
        }
        for record in context.experience
    ]
    return {
        "destination_view": to_json(destination(context, settings)),
        "observed_experience": to_json(experience),
        "subgoal": to_json(context.subgoal and _subgoal(context.subgoal)),
        "robot_notes": notes.robot(context.observation.frame.camera, settings.robot.outline),
        "memory_notes": notes.memory(context),
    }


def action_fields(context: Context, action: Action, earlier: Sequence[Attempt]) -> dict[str, str]:
    reviews = [
        {"action_index": index, "action_m": waypoints(attempt.action), "review": review_record(attempt.review)}
        for index, attempt in enumerate(earlier)
    ]
    return {
        "current_action_m": to_json(waypoints(action)),
        "earlier_reviews": to_json(reviews),
        "move_notes": notes.move(action, earlier, context.observation.frame.camera),
    }


def review_fields(context: Context, settings: Settings, action: Action, earlier: Sequence[Attempt]) -> dict[str, str]:
    right_m, forward_m = action.waypoints_m[-1]
    endpoint = {"endpoint_x_m": f"{right_m:.3f}", "endpoint_y_m": f"{forward_m:.3f}"}
    return context_fields(context, settings) | action_fields(context, action, earlier) | endpoint


def assess_fields(context: Context, settings: Settings, transition: Transition) -> dict[str, str]:
    return context_fields(context, settings) | {
        "executed_action_m": to_json(waypoints(transition.action)),
        "expected_future_cues": to_json(transition.expected),
        "memory_notes": notes.subgoal_age(context.subgoal),
        "move_notes": transition.remark,
    }


def review_record(review: Review) -> dict[str, object]:
    return {name: getattr(review, name) for name in ReviewReply.model_fields}


def waypoints(action: Action) -> list[list[float]]:
    return [[_rounded(right_m), _rounded(forward_m)] for right_m, forward_m in action.waypoints_m]


def images(context: Context, rollout: Rollout | None = None) -> list[Part]:
    """Real frames, the current one last, then predicted ones. Whatever is not a camera frame has a caption."""
    parts: list[Part] = []
    if context.goal.image is not None:
        parts += ["Destination photo:", context.goal.image, "Camera frames:"]
    parts += [frame.rgb for frame in context.observation.frames]
    if rollout:
        masks = rollout.known or [None] * len(rollout.frames)
        for index, frame, known in zip(PREVIEW_FRAMES, rollout.frames, masks, strict=False):
            parts += [f"Predicted, not observed: frame {index} of {ROLLOUT_FRAMES}.{notes.unknown_part(known)}", frame]
    return parts


def _subgoal(subgoal: Subgoal) -> dict[str, object]:
    record = {name: getattr(subgoal, name) for name in (*SubgoalReply.model_fields, "status", "created_step")}
    record["progress_m"] = _rounded(subgoal.progress_m)
    if subgoal.latest_feedback:
        record["latest_feedback"] = _feedback(subgoal.latest_feedback)
    return record


def _feedback(feedback: Feedback) -> dict[str, str]:
    return {"verdict": feedback.verdict, "reason": feedback.reason}


def _rounded(metres: float, digits: int = 2) -> float:
    return round(float(metres), digits) + 0.0  # adding zero drops the sign of -0.0
