"""Pose files: a table with a header, TUM's eight numbers a line, or KITTI's twelve."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.recordings.sources.pose_columns import METRES_PER_UNIT, NAMES, TICKS_PER_S, respelled
from preact_nav_core.recordings.tables import TextTable, read_table

_QUATERNION = ("qx", "qy", "qz", "qw")
_SHORTEST_RECORDING_NS = 1e6  # as seconds it would be 11 days
_TUM = ("time", "x", "y", "z", *_QUATERNION)


@dataclass(frozen=True, eq=False)
class PoseTable:
    transforms: Floats  # 4x4, sensor to world; NaN where a row is not finite
    lines: list[int]
    orientation: str  # full, yaw or none
    is_kitti: bool = False
    times_s: Floats | None = None
    images: list[str] | None = None
    columns: frozenset[str] = frozenset()  # that a header named
    unread: tuple[str, ...] = ()  # its other columns
    is_rescaled: bool = False  # from a unit that the header gave
    bare_yaws: Floats | None = None  # as written, if the header gave no unit


def read_poses(path: Path) -> PoseTable:
    table = read_table(path, NAMES, frozenset("xy"), respell=respelled)
    if len(table.columns) == 3 and len(table.unread) == 9 and table.unread[0] in ("r00", "r11"):
        table = replace(table, columns={})  # KITTI's matrix under a header, whose tx and ty are not on the ground
    named = frozenset(table.columns)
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
    scales = [METRES_PER_UNIT.get(table.spellings.get(axis, "").rpartition("_")[2], 1.0) for axis in "xyz"]
    if scales[0] != scales[1]:
        raise PreactError(f"{path}: '{table.spellings['x']}' and '{table.spellings['y']}' differ in unit. Use one.")
    for index, axis in enumerate("xyz"):
        if axis in table.columns:
            transforms[:, index, 3] = np.array(table.numbers(axis)) * scales[index]
    orientation = "none"
    missing = [name for name in _QUATERNION if name not in table.columns]
    if 0 < len(missing) < len(_QUATERNION):
        raise PreactError(f"{path} has only part of a quaternion. Add the column(s) {', '.join(missing)}.")
    if not missing:
        orientation, transforms[:, :3, :3] = "full", _rotations(table)
    elif (yaws_rad := _yaws_rad(table)) is not None:
        cos, sin = np.cos(yaws_rad), np.sin(yaws_rad)
        orientation, transforms[:, :2, :2] = "yaw", np.moveaxis(np.array([[cos, -sin], [sin, cos]]), -1, 0)
    is_bare = orientation == "yaw" and named & {"yaw", "yaw_deg", "yaw_rad"} == {"yaw"}
    images = table.texts("image") if "image" in table.columns else None
    return PoseTable(
        transforms,
        lines,
        orientation,
        times_s=_times_s(table),
        images=images,
        columns=named,
        unread=table.unread,
        is_rescaled=scales[0] != 1,
        bare_yaws=np.array(table.numbers("yaw")) if is_bare else None,
    )


def as_seconds(times: Floats) -> Floats:
    """Times since 1970 show their unit by their size."""
    largest = np.nan_to_num(np.abs(times)).max()
    return np.asarray(times / next((ticks for ticks in (1e9, 1e6, 1e3) if largest > 1e8 * ticks), 1.0))


def _times_s(table: TextTable) -> Floats | None:
    # When the pose held, and not when it was recorded. Some drivers leave it at zero.
    if "header_stamp" in table.columns and any(stamps := table.numbers("header_stamp")):
        return _ros_seconds(np.array(stamps), table)
    for unit, ticks in TICKS_PER_S.items():
        if f"time_{unit}" in table.columns:
            return np.asarray(np.array(table.numbers(f"time_{unit}")) / ticks)
    if "header_stamp" in table.columns and "time" in table.columns:
        return _ros_seconds(np.array(table.numbers("time")), table)
    return as_seconds(np.array(table.numbers("time"))) if "time" in table.columns else None


def _ros_seconds(times: Floats, table: TextTable) -> Floats:
    """rostopic writes whole nanoseconds, also of a simulated clock that starts at zero. Other tools write seconds."""
    is_whole = all(text.isdigit() for text in table.texts("header_stamp"))
    return times / 1e9 if is_whole and np.ptp(times) > _SHORTEST_RECORDING_NS else as_seconds(times)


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
        if "compass_deg" in table.columns:  # clockwise from north, with x east and y north (REP 103)
            return np.asarray(math.pi / 2 - np.radians(table.numbers("compass_deg")))
        return None
    yaws = np.array(table.numbers("yaw"))
    for index in np.flatnonzero(np.abs(yaws) > math.tau + 0.01)[:1]:
        raise PreactError(
            f"{table.path}, line {table.rows[index][0]}: a yaw of {yaws[index]:g} may be in degrees. "
            "Name the column yaw_deg or yaw_rad, or compass_deg if it runs clockwise from north."
        )
    return yaws
