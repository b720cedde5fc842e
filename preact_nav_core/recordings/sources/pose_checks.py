"""Refuses a pose table that disagrees with its own travel, and names the reading that would agree."""

import math
from dataclasses import astuple
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.recordings.sources import travel
from preact_nav_core.recordings.sources.clip import Clip
from preact_nav_core.recordings.sources.levelling import is_optical, levelled, on_the_ground
from preact_nav_core.recordings.sources.pose_tables import PoseTable

_COMPASS = "They fit a compass, clockwise from north: give them in degrees, in a column named compass_deg."


def check_poses(
    clip: Clip, table: PoseTable, rows: NDArray[np.intp], path: Path, *, is_timed: bool, trust: bool
) -> None:
    """`rows` are those of the clip's images. With `trust`, a fault is only a warning."""
    places, scale = np.array([astuple(pose) for pose in clip.poses]), clip.notes.metres_per_unit
    positions_m = places[:, :2]
    transforms = upright = table.transforms[rows]
    if table.orientation == "full":
        upright = levelled(transforms, optical=table.is_kitti or is_optical(transforms))
    if is_timed:
        fastest_mps = travel.FASTEST_CAR_MPS if table.is_kitti else travel.FASTEST_MPS
        pace_fault = travel.speed_fault(positions_m, clip.stamps_s, fastest_mps)
    else:
        pace_fault = travel.step_fault(positions_m)
    heading_fault = _heading_fault(places, table, rows, scale)
    fault = pace_fault or heading_fault or travel.climb_fault(upright[:, :3, 3] * scale)
    if fault and not trust:
        raise PreactError(f"{path}: {fault} If the table is right as it is, add --trust-poses.")
    if fault:
        clip.warnings.append(f"{path.name}: {fault}")
    elif not table.is_kitti and (doubt := travel.doubt(positions_m, clip.stamps_s)):
        clip.warnings.append(doubt)
    lacking = [name for name, has in (("time", is_timed), ("heading", table.orientation != "none")) if not has]
    if table.unread and lacking:
        clip.warnings.append(
            f"{path.name} has no {' or '.join(lacking)} that is understood. Not read: {', '.join(table.unread[:12])}. "
            "Known names include time_s, yaw_rad, yaw_deg and compass_deg."
        )


def _heading_fault(places: Floats, table: PoseTable, rows: NDArray[np.intp], scale: float) -> str | None:
    if table.orientation == "none":
        return None
    if table.orientation == "full":
        rivals: dict[str, Floats] = {}
        if not (table.columns or table.is_kitti):
            advice = "They fit with qw first: add the header row time x y z qw qx qy qz."
            rivals[advice] = _with_w_first(table.transforms[rows], scale)
        return travel.heading_fault(places, rivals)

    def facing(yaws_rad: Floats) -> Floats:
        return np.column_stack([places[:, :2], yaws_rad])

    yaws_rad = places[:, 2]
    if table.columns & {"yaw", "yaw_deg", "yaw_rad"}:
        rivals = {
            "They fit if they run clockwise: change their sign.": facing(-yaws_rad),
            _COMPASS: facing(math.pi / 2 - yaws_rad),
        }
    else:
        rivals = {"They fit with x north and y east: swap the names of x and y.": facing(math.pi / 2 - yaws_rad)}
    if table.bare_yaws is None:
        return travel.heading_fault(places, rivals)
    return travel.heading_fault(places, rivals, facing(np.radians(table.bare_yaws[rows])))


def _with_w_first(transforms: Floats, scale: float) -> Floats:
    swapped = transforms.copy()
    quaternions = Rotation.from_matrix(transforms[:, :3, :3]).as_quat()
    swapped[:, :3, :3] = Rotation.from_quat(quaternions, scalar_first=True).as_matrix()
    optical = is_optical(swapped)
    poses, _ = on_the_ground(levelled(swapped, optical=optical), scale, optical=optical)
    return np.array([astuple(pose) for pose in poses])
