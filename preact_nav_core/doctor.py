"""The checks of `preact-nav doctor` that need no ROS: the models, what they are shown, and range data."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np
import PIL.Image

from preact_nav_core.assembly import uses_vlm
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.messages.attitude import lean_deg
from preact_nav_core.observation import Cloud, Frame, Observation, Percept, Ranges, Scan, Tilt
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.policies import load_policy
from preact_nav_core.reasoners.preflight import preflight
from preact_nav_core.sandboxes import load_sandbox
from preact_nav_core.sandboxes.motion_check import check_motion
from preact_nav_core.settings import Settings
from preact_nav_core.vlm import load_chat
from preact_nav_core.vlm.images import fitted

PICTURES = ("camera.png", "vlm.png", "ground.png")
_GRID_M = 4
_MANY = 0.1  # of a scan's beams: 36 degrees of a full turn, which is wider than the robot a metre ahead


class Finding(NamedTuple):
    level: Literal["ok", "warn", "fail"]
    subject: str
    text: str  # with the fix, unless all is well


def save_pictures(frame: Frame, settings: Settings, folder: Path) -> Finding:
    """As perception and the policy get it, as the VLM gets it, and with a grid that shows if the mounting is right."""
    grid = frame.rgb.copy()
    points_m = np.mgrid[-_GRID_M : _GRID_M + 1, 1 : _GRID_M + 1].reshape(2, -1).T
    for (right_m, forward_m), pixel in zip(points_m, frame.camera.project(points_m), strict=True):
        if np.isfinite(pixel).all():
            column, row = pixel.round().astype(int).tolist()
            cv2.drawMarker(grid, (column, row), (255, 220, 0), cv2.MARKER_CROSS, 9)
            if right_m == 0:
                cv2.putText(grid, f"{forward_m} m", (column + 6, row), cv2.FONT_HERSHEY_PLAIN, 1.0, (255, 220, 0))
    folder.mkdir(parents=True, exist_ok=True)
    pictures = (
        PIL.Image.fromarray(frame.rgb),
        fitted(frame.rgb, settings.reasoner.max_image_px),
        PIL.Image.fromarray(grid),
    )
    for name, picture in zip(PICTURES, pictures, strict=True):
        picture.save(folder / name)
    return Finding("ok", "pictures", f"What the models see is in {folder}. Check ground.png's 1 m grid with a tape.")


def check_ranges(name: str, ranges: Ranges, message: Any, settings: Settings) -> Iterator[Finding]:
    """`message` is the one that `ranges` was made from."""
    readings_m = ranges.readings_m
    valid = float((~np.isnan(readings_m)).mean()) if readings_m.size else 0.0
    facts = f"{valid:.0%} of its readings are valid."
    if isinstance(ranges, Cloud):
        facts = f"{len(readings_m)} points are used, from {ranges.origin_m[2]:.2f} m above the ground."
    level: Any = "warn" if valid or name != settings.guard.range_source else "fail"
    if isinstance(ranges, Scan) and valid < 1 - _MANY:
        yield Finding(level, "scan data", f"{facts} {_about_invalid_beams(message, settings)}")
    elif valid:
        yield Finding("ok", f"{name} data", facts)
    else:
        yield Finding(level, f"{name} data", f"{facts} Check the sensor.")

    if isinstance(ranges, Scan | Cloud):
        inside = int((settings.robot.outline.gap_m(_returns_m(ranges, settings)) < 0).sum())
        if inside:
            yield Finding(
                "warn",
                f"{name} outline",
                f"{inside} returns lie inside the robot's outline. The guard drops them, and sees nothing behind them. "
                "If they are not parts of the robot, check robot.radius_m, robot.footprint and the lidar's place.",
            )


def _about_invalid_beams(scan: Any, settings: Settings) -> str:
    zeros = float(np.mean(np.asarray(scan.ranges) == 0)) if len(scan.ranges) else 0.0
    effect = "Ground behind an invalid reading is never taken as free."
    if zeros and not settings.robot.scan_zero_is_clear:
        fix = "If the driver sends 0 where a beam meets nothing, set robot.scan_zero_is_clear=true."
        return f"{zeros:.0%} are 0. {effect} {fix}"
    fix = "Check the sensor. Where a beam meets nothing it must send +inf, or 0 with robot.scan_zero_is_clear=true."
    return f"{effect} {fix}"


def _returns_m(ranges: Scan | Cloud, settings: Settings) -> Floats:
    """Local (right, forward) points. A cloud's ground, and what it sees overhead, are left out."""
    if isinstance(ranges, Cloud):
        up_m = ranges.points_m[:, 2]
        return ranges.points_m[(up_m > settings.robot.max_step_m) & (up_m < settings.robot.height_m), :2]
    hit = np.isfinite(ranges.ranges_m)
    beams = np.column_stack([np.cos(ranges.angles_rad[hit]), np.sin(ranges.angles_rad[hit])])
    directions = beams @ ranges.mount.local_from_body[:2, :2].T
    return np.asarray(ranges.mount.position_m[:2] + directions * ranges.ranges_m[hit, None])


def check_tilt(tilt: Tilt, topic: str, settings: Settings) -> Finding:
    roll_deg, pitch_deg = map(math.degrees, tilt)
    facts = f"By {topic} the base has {roll_deg:z.1f} degrees of roll and {pitch_deg:z.1f} of pitch."
    # On level ground, an error this large uses up half of the slope that may be driven.
    if math.tan(math.radians(lean_deg(tilt))) <= settings.robot.max_slope / 2:
        return Finding("ok", "tilt", facts)
    return Finding("warn", "tilt", f"{facts} If it stands level, correct that sensor's transform in tf_static.")


def check_models(settings: Settings, frame: Frame | None) -> Iterator[Finding]:
    """One part's failure does not hide the next one's."""
    for subject, check in (("policy", _policy), ("perception", _perception), ("VLM", _vlm), ("sandbox", _sandbox)):
        try:
            yield from check(settings, frame)
        except PreactError as error:
            yield Finding("fail", subject, str(error))


def _policy(settings: Settings, frame: Frame | None) -> Iterator[Finding]:
    policy, name = load_policy(settings), settings.policy.name
    yield Finding("ok", "policy", f"{name} loads, and takes a goal's {', '.join(sorted(policy.goal_kinds))}.")
    if frame and (expected := getattr(policy, "fov_deg", None)):
        fov_deg = math.degrees(frame.camera.horizontal_fov_rad)
        facts = f"The camera's is {fov_deg:.0f} degrees, and {name} expects {expected[0]:g} to {expected[1]:g}."
        fits = expected[0] <= round(fov_deg) <= expected[1]
        fix = "" if fits else " Its turns will be off: use another lens or another policy."
        yield Finding("ok" if fits else "warn", "field of view", facts + fix)


def _perception(settings: Settings, frame: Frame | None) -> Iterator[Finding]:
    Perceiver(settings).load()
    yield Finding("ok", "perception", "Its models load.")


def _vlm(settings: Settings, frame: Frame | None) -> Iterator[Finding]:
    if uses_vlm(settings) and not settings.reasoner.name:
        yield Finding("ok", "VLM", f"{preflight(settings, load_chat(settings))}.")


def _sandbox(settings: Settings, frame: Frame | None) -> Iterator[Finding]:
    if settings.harness.mode == "off" or not settings.harness.sandbox:
        return
    sandbox = load_sandbox(settings)
    if frame is None:
        yield Finding(
            "warn", "sandbox", f"{settings.sandbox.name} loads. Its motion is checked once there is a camera."
        )
        return
    percept = Percept(Perceiver(settings).measure(frame).free_space)
    for check in check_motion(sandbox, Observation((frame,), percept)):
        yield Finding("ok" if check.ok else "warn", f"sandbox {check.name}", check.detail)
