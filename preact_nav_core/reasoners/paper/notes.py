"""What a robot knows and the paper's JSON fields cannot hold, as sentences. Each is empty if it has nothing to tell."""

import math
from collections.abc import Sequence

import numpy as np

from preact_nav_core.geometry import Action, Camera, Mask
from preact_nav_core.geometry.footprint import Footprint
from preact_nav_core.harness.records import Attempt, Context, Subgoal
from preact_nav_core.harness.remarks import angle_in_words

_MOVED_M, _TURNED_RAD = 0.5, math.radians(10)  # less leaves a subgoal's words true


def robot(camera: Camera, outline: Footprint) -> str:
    """Without these, metres cannot be placed in a picture."""
    width_m = 2 * outline.radius_m if outline.corners_m is None else np.ptp(outline.corners_m[:, 0])
    return (
        f"The robot is {width_m:.1f} m wide. Its camera is {camera.mount.height_m:.1f} m above the ground "
        f"and sees {math.degrees(camera.horizontal_fov_rad):.0f} degrees across."
    )


def memory(context: Context) -> str:
    remarks = [f"Step {record.source_step}: {record.remark}" for record in context.experience if record.remark]
    return "\n".join(filter(None, [*remarks, subgoal_age(context.subgoal)]))


def subgoal_age(subgoal: Subgoal | None) -> str:
    if subgoal is None or (subgoal.progress_m < _MOVED_M and abs(subgoal.turned_rad) < _TURNED_RAD):
        return ""
    return (
        f"The subgoal's distances and sides are old: after it was written, the robot drove {subgoal.progress_m:.1f} m "
        f"and turned {angle_in_words(subgoal.turned_rad)}."
    )


def move(action: Action, earlier: Sequence[Attempt], camera: Camera) -> str:
    turns = [(index, _turn(attempt.action)) for index, attempt in enumerate(earlier)]
    lines = [f"Earlier action {index} {turn}" for index, turn in turns if turn]
    if turn := _turn(action):
        lines.append(f"The current action {turn} A prediction may show the turn in its last frame only.")
    if action.length_m:
        lines.append(_end_in_view(action, camera))
    return "\n".join(lines)


def unknown_part(known: Mask | None) -> str:
    """For a predicted frame's caption."""
    share = 0.0 if known is None else 1 - float(known.mean())
    return f" Flat grey, {share:.0%} of it, could not be predicted." if share >= 0.01 else ""


def _turn(action: Action) -> str:
    if action.end_bearing_rad is None:
        return ""
    angle = angle_in_words(action.end_bearing_rad)
    if action.length_m:
        return f"ends with a turn, to face {angle} of the newest view."
    return f"is a turn on the spot, by {angle}. It needs no free ground ahead, and shows what lies that way."


def _end_in_view(action: Action, camera: Camera) -> str:
    pixel = camera.project(action.waypoints_m[-1])
    if not camera.contains(pixel):
        return "The ground where the current action ends is outside the newest camera frame."
    across, down = (pixel + 0.5) / [camera.width, camera.height]
    return (
        f"On level ground, the current action ends {across:.0%} from the left and {down:.0%} from the top "
        "of the newest camera frame, behind anything that covers that spot."
    )
