"""Labelled photographs: a folder for each job, with its images and a cases.jsonl.

The job `other-kinds` has no folder. Its cases are model-labelled, lie beside this file, and use the others' images.
"""

import hashlib
import json
import math
from pathlib import Path

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Mount, Pose
from preact_nav_core.observation import Depth, Frame


def cases_of(root, job, part):
    """`part` is development, held-out or all. Every case of one photograph is in the same part."""
    cases = _other_kinds(root) if job == "other-kinds" else _own_cases(root / job)
    return [case for case in cases if part == "all" or _is_held_out(case) == (part == "held-out")]


def _lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def _own_cases(folder):
    return [case | {"folder": folder} for case in _lines(folder / "cases.jsonl")]


def _other_kinds(root):
    cases = _lines(Path(__file__).with_name("other_kinds.jsonl"))
    cameras = {
        (name, own["image"]): own["camera"]
        for name in {case["folder"] for case in cases}
        for own in _own_cases(root / name)
        if not own.get("crop")
    }
    return [
        case | {"folder": root / case["folder"], "camera": cameras[case["folder"], case["image"]]} for case in cases
    ]


def _is_held_out(case):
    return hashlib.sha256(case.get("image", case["id"]).encode()).digest()[0] % 2 == 0


def camera_of(case):
    c = case["camera"]
    mount = Mount(height_m=c["height_m"], pitch_rad=math.radians(c["pitch_deg"]), roll_rad=math.radians(c["roll_deg"]))
    return Camera(c["width"], c["height"], c["fx"], c["fy"], c["cx"], c["cy"], mount)


def picture(case, name, flag=cv2.IMREAD_COLOR_RGB):
    image = cv2.imread(str(case["folder"] / name), flag)
    left, top, right, bottom = case.get("crop") or (0, 0, None, None)
    return np.ascontiguousarray(image[top:bottom, left:right])


def frames_of(case, depth=False):
    camera = camera_of(case)
    listed = case.get("frames") or [{"image": case["image"], "stamp_s": 0.0, "pose": [0, 0, 0]}]
    frames = [Frame(each["stamp_s"], Pose(*each["pose"]), picture(case, each["image"]), camera) for each in listed]
    if depth:
        metres = picture(case, case["depth_mm"], cv2.IMREAD_UNCHANGED).astype(np.float32) / 1000
        measured = Depth(np.where(metres > 0, metres, np.nan), camera.resized(*metres.shape[::-1]))
        return [Frame(frames[-1].stamp_s, frames[-1].pose, frames[-1].rgb, camera, measured)]
    return frames


def share(count, total):
    return f"{count}/{total} ({100 * count / total:.0f}%)" if total else "n/a"
