"""The one question that a leading VLM is asked."""

import math
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from preact_nav_core.geometry import Floats, Pose, wrap_angle
from preact_nav_core.harness.remarks import angle_in_words, direction_in_words, turn_between, whereabouts
from preact_nav_core.observation import Frame, Goal
from preact_nav_core.pictures import shrink
from preact_nav_core.planning.lead import Kind
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.asking import Asker
from preact_nav_core.vlm.points import Points
from preact_nav_core.vlm.protocol import Chat, ChatError, ModelCall
from preact_nav_core.vlm.templates import Templates

_LONGEST_NOTE = 300
_SAME_HEADING_RAD = math.radians(5)


class _Reply(BaseModel):
    note: Annotated[str, Field(json_schema_extra={"maxLength": _LONGEST_NOTE})]  # first, so that it thinks in it
    action: Kind
    point: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    turn_deg: Annotated[float, Field(ge=-360, le=360)] | None = None


class Answer(NamedTuple):
    kind: Kind
    note: str
    shares: Floats | None  # of the picture's width and height
    turn_rad: float | None  # positive to the right


class Recap(NamedTuple):
    """What it is told of the trip so far, as it remembers nothing."""

    note: str = ""
    asked_at: Pose | None = None
    driven_m: float = 0.0  # since then
    aim_m: tuple[float, float] | None = None
    objection: str = ""
    action: Kind | None = None  # of its last answer
    start: Pose | None = None  # of the trip
    steps: tuple[str, ...] = ()  # that the robot has begun


class Question:
    def __init__(self, settings: Settings, chat: Chat) -> None:
        self._settings = settings
        self._asker = Asker(settings, chat, Templates(Path(__file__).parent / "prompts", settings.reasoner.prompts_dir))

    def ask(self, calls: list[ModelCall], goal: Goal, frame: Frame, recap: Recap) -> Answer | None:
        """None if the call failed, which `calls` then shows."""
        pose, picture = frame.pose, shrink(frame.rgb, self._settings.reasoner.max_image_px)
        points = Points.of(self._settings.reasoner, picture.shape[1], picture.shape[0])
        reply = self._asker.ask(
            calls,
            "lead",
            [picture] if goal.image is None else [picture, goal.image],
            _Reply,
            fov_deg=round(math.degrees(frame.camera.horizontal_fov_rad)),
            height_m=round(frame.camera.mount.height_m, 1),
            order=goal.text or "Go to the place in the second picture.",
            has_picture=goal.image is not None,
            rough_position=goal.position_m and whereabouts(pose.to_local(goal.position_m)),
            rough_error_m=round(self._settings.perception.rough_position_m),
            note=recap.note,
            motion=recap.asked_at and _motion(recap.asked_at, pose, recap.driven_m),
            aim=recap.aim_m and whereabouts(pose.to_local(recap.aim_m)),
            objection=recap.objection,
            last_action=recap.action,
            trip=recap.start and _since_the_start(recap.start, pose),
            steps=recap.steps,
            is_y_first=points.is_y_first,
            most_x=points.scale[0],
            most_y=points.scale[1],
        )
        if isinstance(reply, ChatError):
            return None
        shares = points.shares((reply.point[0], reply.point[1])) if reply.point else None
        turn_rad = None if reply.turn_deg is None else wrap_angle(math.radians(reply.turn_deg))
        return Answer(reply.action, " ".join(reply.note.split())[:_LONGEST_NOTE], shares, turn_rad)


def _since_the_start(start: Pose, now: Pose) -> str:
    """A model that adds up its own notes of each turn soon loses count."""
    right_m, forward_m = start.to_local(now.position_m).tolist()
    along = f"{abs(forward_m):.0f} m {'ahead' if forward_m > -0.5 else 'back'}"
    aside = f"{abs(right_m):.0f} m to the {'right' if right_m > 0 else 'left'}"
    return f"{along} and {aside}, and faces {direction_in_words(turn_between(start, now))}"


def _motion(before: Pose, now: Pose, driven_m: float) -> str:
    turn_rad = turn_between(before, now)
    heading = f"turned {angle_in_words(turn_rad)}" if abs(turn_rad) > _SAME_HEADING_RAD else "kept its heading"
    return f"{driven_m:.0f} m, and {heading}"
