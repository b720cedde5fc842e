"""The one decoder of sensor_msgs/PointCloud2. sensor_msgs_py needs ROS, and bags are read without it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Mount
from preact_nav_core.observation import Cloud

MOST_POINTS = 40_000  # a 16-beam lidar's whole turn fits, and a larger cloud costs no more than that
_KINDS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8"}  # sensor_msgs/PointField
_FARTHEST_M = 1e4  # past any lidar's reach; some drivers send the largest float for no return


def cloud_from(message: Any, ground_from_sensor: Floats) -> Cloud:
    """`ground_from_sensor` is the 4x4 ROS transform from the cloud's frame to the ground under the base."""
    mount = Mount.from_transform(ground_from_sensor, optical=False)
    local_from_sensor = Mount().local_from_body @ ground_from_sensor[:3, :3]
    points_m = decode_points_m(message) @ local_from_sensor.T + mount.position_m
    return Cloud(points_m.astype(np.float32), mount.position_m)


def decode_points_m(message: Any) -> Floats:
    """N x (x, y, z) in the cloud's own frame, thinned to `MOST_POINTS`, without the beams that met nothing."""
    count = message.width * message.height
    if not count:
        return np.empty((0, 3))
    columns = [_column(message, name) for name in "xyz"]
    if count > MOST_POINTS:
        # One point at random from each run. A fixed stride could fall in step with the rings, and lose whole ones.
        starts = np.arange(MOST_POINTS) + np.random.default_rng(0).random(MOST_POINTS)
        kept = np.divmod((starts * (count / MOST_POINTS)).astype(np.intp), message.width)
        columns = [column[kept] for column in columns]
    with np.errstate(invalid="ignore"):  # a signalling NaN
        points_m = np.array([column.ravel() for column in columns], dtype=float)
    # NaN fails both tests. Many drivers put a beam without a return at the origin.
    extents_m = np.abs(points_m).max(axis=0)
    return np.asarray(points_m[:, (extents_m > 0) & (extents_m < _FARTHEST_M)].T)


def _column(message: Any, name: str) -> NDArray[Any]:
    """A view of one field, as height x width."""
    field = next((each for each in message.fields if each.name.lower() == name), None)
    if field is None or field.datatype not in _KINDS:
        names = ", ".join(each.name for each in message.fields) or "none"
        raise PreactError(f"The point cloud has no numeric field '{name}' (its fields: {names}). Publish x, y and z.")
    stored = np.dtype((">" if message.is_bigendian else "<") + _KINDS[field.datatype])
    data, step = np.frombuffer(message.data, np.uint8), message.point_step
    row_step = max(message.row_step, message.width * step)  # some drivers leave it at 0
    if field.offset + stored.itemsize > step or (message.height - 1) * row_step + message.width * step > len(data):
        raise PreactError(
            f"A {message.width}x{message.height} point cloud came with {len(data)} bytes, {step} to a point, "
            f"which cannot hold its '{name}' at offset {field.offset}. Check the lidar's driver."
        )
    return np.ndarray((message.height, message.width), stored, data, field.offset, (row_step, step))
