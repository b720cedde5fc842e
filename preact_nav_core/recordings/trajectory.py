"""Where the robot was at each camera frame."""

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.messages import PoseHistory
from preact_nav_core.messages.odometry import Odometer
from preact_nav_core.messages.poses import bare_pose, matrix_from
from preact_nav_core.recordings.streams import Stream, edge_of
from preact_nav_core.recordings.topics import PoseSource

# A step is impossible if it is longer than this slack, plus its time at a speed far above the recording's usual.
_SLACK_M, _SLACK_RAD = 0.5, 1.0
_FASTEST_MPS, _FASTEST_RADPS = 3.0, 6.0
_STAMP_ROUNDING_S = 1e-6


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The usable frames: those with a pose."""

    images: NDArray[np.intp]  # their indices in the camera's stream
    stamps_s: Floats
    positions_m: Floats
    yaws_rad: Floats
    stretches: tuple[range, ...]  # runs of frames without a jump of the odometry

    def __len__(self) -> int:
        return len(self.images)

    def pose(self, index: int) -> Pose:
        x_m, y_m = self.positions_m[index].tolist()
        return Pose(x_m, y_m, float(self.yaws_rad[index]))


def trajectory_of(
    camera: Stream, source: PoseSource, history: PoseHistory, skew_s: float, scale: float, breaks_s: Sequence[float]
) -> Trajectory:
    """Adds to the bag's warnings whatever it leaves out. A break is a jump that the poses do not show."""
    warnings = camera.bag.warnings
    stamps_s, *columns = history.columns
    before_breaks = np.searchsorted(stamps_s, np.array(breaks_s) - _STAMP_ROUNDING_S) - 1
    is_inside = (before_breaks >= 0) & (before_breaks < len(stamps_s) - 1)  # the bag may have been cut since
    jumps = np.union1d(_jumps(stamps_s, *columns), before_breaks[is_inside])
    # Sparse poses are interpolated, but a gap much longer than their period is not bridged.
    tolerance_s = max(skew_s, float(np.median(np.diff(stamps_s)))) if len(stamps_s) > 1 else skew_s
    rows = np.full((len(camera), 3), np.nan)
    for index, stamp_s in enumerate(camera.stamps_s.tolist()):
        if stamps_s[0] - skew_s <= stamp_s <= stamps_s[-1] + skew_s and (pose := history.at(stamp_s, tolerance_s)):
            rows[index] = pose.x_m, pose.y_m, pose.yaw_rad
    # A frame within a jump has begun more of them than it has finished, and no pose.
    begun = np.searchsorted(stamps_s[jumps], camera.stamps_s, "left")
    finished = np.searchsorted(stamps_s[jumps + 1], camera.stamps_s, "right")
    images = np.flatnonzero(np.isfinite(rows[:, 0]) & (begun <= finished))
    if not len(images):
        raise PreactError(
            f"No image of {camera.topic.name} (stamped {camera.stamps_s[0]:.1f} to {camera.stamps_s[-1]:.1f} s) has a "
            f"pose on {source.stream.topic.name} ({stamps_s[0]:.1f} to {stamps_s[-1]:.1f} s). "
            "Record both with one clock: check use_sim_time."
        )
    if len(images) < len(camera):
        warnings.append(f"{len(camera) - len(images)} of {len(camera)} images have no pose, and were left out.")
    if len(jumps):
        first_s = stamps_s[jumps[0]] - stamps_s[0]
        warnings.append(f"The odometry jumps {len(jumps)} time(s), first {first_s:.1f} s in. The route is split there.")
    ends = [0, *(np.flatnonzero(np.diff(finished[images])) + 1).tolist(), len(images)]
    stretches = tuple(range(start, stop) for start, stop in pairwise(ends))
    return Trajectory(images, camera.stamps_s[images], rows[images, :2] * scale, rows[images, 2], stretches)


def history_of(source: PoseSource, odometer: Odometer) -> PoseHistory:
    """Every pose of the base. Adds to the bag's warnings whatever it leaves out."""
    stamps_s, numbers, count = array("d"), array("d"), 0
    for index, message in source.stream.readable():
        if source.is_transform:
            place = next(each for each in message.transforms if edge_of(each) == (source.frame, source.base)).transform
        else:
            place = bare_pose(message)
        transform = matrix_from(place)
        count += 1
        if math.isfinite(transform.sum()):
            stamps_s.append(source.stream.stamps_s[index])
            numbers.frombytes(transform.tobytes())
    if not stamps_s:
        raise PreactError(f"No pose on {source.stream.topic.name} is finite. Choose another replay.pose_topic.")
    if len(stamps_s) < count:
        source.stream.bag.warnings.append(f"{count - len(stamps_s)} pose(s) are not finite, and were left out.")

    transforms = np.frombuffer(numbers).reshape(-1, 4, 4)
    odometer.settle_axes(transforms)
    history = PoseHistory()
    for stamp_s, transform in zip(stamps_s, transforms, strict=True):
        history.add(stamp_s, *odometer.read(transform))
    return history


def _jumps(stamps_s: Floats, x_m: Floats, y_m: Floats, yaws_rad: Floats) -> NDArray[np.intp]:
    """Indices of the poses after which the odometry was reset."""
    if len(stamps_s) < 2:
        return np.empty(0, np.intp)
    steps_s, steps_m = np.diff(stamps_s), np.hypot(np.diff(x_m), np.diff(y_m))
    usual_mps = np.sort(steps_m / np.maximum(steps_s, 1e-3))[(len(steps_m) - 1) * 3 // 4]
    too_far = steps_m > _SLACK_M + steps_s * max(_FASTEST_MPS, 4 * usual_mps)
    return np.flatnonzero(too_far | (np.abs(np.diff(np.unwrap(yaws_rad))) > _SLACK_RAD + steps_s * _FASTEST_RADPS))
