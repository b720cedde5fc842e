"""Pose files: a table with a header, TUM's eight numbers a line, or KITTI's twelve."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.recordings.tables import TextTable, read_table

_TICKS_PER_S = {"time_s": 1.0, "time_ms": 1e3, "time_us": 1e6, "time_ns": 1e9}
_TIMES = ("t", "time", "stamp", "timestamp", "time_stamp")
_TIME_UNITS = {**dict.fromkeys(("s", "sec", "secs", "seconds"), "s"), "ms": "ms", "us": "us", "ns": "ns"}
_YAWS = ("yaw", "theta")
_ANGLE_UNITS = {"rad": "rad", "radians": "rad", "deg": "deg", "degrees": "deg"}
_NAMES = {
    **dict.fromkeys(("image", "img", "file", "filename", "file_name", "name", "image_name", "image_path"), "image"),
    **dict.fromkeys(_TIMES, "time"),
    **{f"{name}_{typed}": f"time_{unit}" for name in _TIMES for typed, unit in _TIME_UNITS.items()},
    **{form.format(axis): axis for axis in "xyz" for form in ("{}", "t{}", "p{}", "{}_m", "pos_{}", "position_{}")},
    **{form.format(axis): f"q{axis}" for axis in "xyzw" for form in ("q{}", "q_{}", "quat_{}", "orientation_{}")},
    **dict.fromkeys(_YAWS, "yaw"),
    **{f"{name}_{typed}": f"yaw_{unit}" for name in _YAWS for typed, unit in _ANGLE_UNITS.items()},
}
_QUATERNION = ("qx", "qy", "qz", "qw")
_TUM = ("time", "x", "y", "z", *_QUATERNION)


@dataclass(frozen=True, eq=False)
class PoseTable:
    transforms: Floats  # 4x4, sensor to world; NaN where a row is not finite
    lines: list[int]
    orientation: str  # full, yaw or none
    is_kitti: bool = False
    times_s: Floats | None = None
    images: list[str] | None = None


def read_poses(path: Path) -> PoseTable:
    table = read_table(path, _NAMES, frozenset("xy"))
    lines = [line for line, _ in table.rows]
    if not table.columns:
        width = sum(map(bool, table.rows[0][1]))
        if width == 12:
            return PoseTable(_kitti(table), lines, "full", is_kitti=True)
        if width != len(_TUM):
            raise PreactError(
                f"{path}, line {lines[0]}: {width} numbers are neither TUM's 8 nor KITTI's 12. "
                "Add a header row, such as image,x,y,yaw."
            )
        table = replace(table, columns={name: index for index, name in enumerate(_TUM)})
    transforms = np.tile(np.eye(4), (len(lines), 1, 1))
    for index, axis in enumerate("xyz"):
        transforms[:, index, 3] = table.numbers(axis) if axis in table.columns else 0.0
    orientation = "none"
    missing = [name for name in _QUATERNION if name not in table.columns]
    if 0 < len(missing) < len(_QUATERNION):
        raise PreactError(f"{path} has only part of a quaternion. Add the column(s) {', '.join(missing)}.")
    if not missing:
        orientation, transforms[:, :3, :3] = "full", _rotations(table)
    elif (yaws_rad := _yaws_rad(table)) is not None:
        cos, sin = np.cos(yaws_rad), np.sin(yaws_rad)
        orientation, transforms[:, :2, :2] = "yaw", np.moveaxis(np.array([[cos, -sin], [sin, cos]]), -1, 0)
    images = table.texts("image") if "image" in table.columns else None
    return PoseTable(transforms, lines, orientation, times_s=_times_s(table), images=images)


def as_seconds(times: Floats) -> Floats:
    """Times since 1970 show their unit by their size."""
    largest = np.nan_to_num(np.abs(times)).max()
    return np.asarray(times / next((ticks for ticks in (1e9, 1e6, 1e3) if largest > 1e8 * ticks), 1.0))


def _times_s(table: TextTable) -> Floats | None:
    for column, ticks in _TICKS_PER_S.items():
        if column in table.columns:
            return np.array([time / ticks for time in table.numbers(column)])
    return as_seconds(np.array(table.numbers("time"))) if "time" in table.columns else None


def _kitti(table: TextTable) -> Floats:
    table = replace(table, columns={f"number {index + 1}": index for index in range(12)})
    transforms = np.tile(np.eye(4), (len(table.rows), 1, 1))
    transforms[:, :3] = np.column_stack([table.numbers(name) for name in table.columns]).reshape(-1, 3, 4)
    rotations = transforms[:, :3, :3]
    _require_rotations(table, np.abs(rotations @ rotations.transpose(0, 2, 1) - np.eye(3)).max(axis=(1, 2)))
    return transforms


def _rotations(table: TextTable) -> Floats:
    quaternions = np.column_stack([table.numbers(name) for name in _QUATERNION])
    _require_rotations(table, np.abs(np.linalg.norm(quaternions, axis=1) - 1))
    finite = np.isfinite(quaternions).all(axis=1)
    rotations = np.full((len(finite), 3, 3), np.nan)
    if finite.any():
        rotations[finite] = Rotation.from_quat(quaternions[finite]).as_matrix()
    return rotations


def _require_rotations(table: TextTable, errors: Floats) -> None:
    for index in np.flatnonzero(errors > 0.05)[:1]:
        raise PreactError(
            f"{table.path}, line {table.rows[index][0]}: the orientation is not a rotation. Check the order of "
            "the columns: TUM has time x y z qx qy qz qw, and KITTI the rows of a 3x4 matrix."
        )


def _yaws_rad(table: TextTable) -> Floats | None:
    if "yaw_deg" in table.columns:
        return np.asarray(np.radians(table.numbers("yaw_deg")))
    if "yaw_rad" in table.columns:
        return np.array(table.numbers("yaw_rad"))
    if "yaw" not in table.columns:
        return None
    yaws = np.array(table.numbers("yaw"))
    for index in np.flatnonzero(np.abs(yaws) > math.tau + 0.01)[:1]:
        raise PreactError(
            f"{table.path}, line {table.rows[index][0]}: a yaw of {yaws[index]:g} may be in degrees. "
            "Name the column yaw_deg or yaw_rad."
        )
    return yaws
