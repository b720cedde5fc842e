"""The core's types to ROS messages and back. Standard messages are read by `preact_nav_core.messages`."""

import json
import math
from array import array
from dataclasses import replace
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from nav_msgs.msg import Odometry, Path
from numpy.typing import NDArray
from preact_nav import msg as own
from sensor_msgs import msg as sensor
from std_msgs.msg import Header

from preact_nav_core import messages
from preact_nav_core.geometry import Action, Camera, Floats, Image, Mount, Pose, wrap_angle
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.messages.attitude import is_planar, tilt_of
from preact_nav_core.messages.clouds import cloud_from as placed_cloud
from preact_nav_core.messages.poses import matrix_from
from preact_nav_core.observation import Cloud, Forecast, Frame, Mover, Observation, Percept, Scan, Sighting, Tilt
from preact_nav_core.runs.snapshots import Snapshot

_UNUSED_FOV_DEG = 90.0  # the fallback of cameras that always travel with their calibration
_LEAST_ROLL_RAD = 1e-12  # marks a tilt of zero as measured: an orientation that is exactly level has none
_SIGHTING_FIELDS = ("probability", "id", "variance_m2", "guessed", "confirmed", "rejected")  # alike on both sides


def header(stamp_s: float, frame: str) -> Any:
    seconds, nanoseconds = divmod(round(stamp_s * 1e9), 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame)


def point_to(xy_m: Any) -> Any:
    return geometry.Point(x=float(xy_m[0]), y=float(xy_m[1]))


def pose_to(pose: Pose, tilt: Tilt | None = None) -> Any:
    z, w = math.sin(pose.yaw_rad / 2), math.cos(pose.yaw_rad / 2)
    turn = geometry.Quaternion(z=z, w=w)
    if tilt is not None:
        roll, pitch = (tilt.roll_rad or _LEAST_ROLL_RAD) / 2, tilt.pitch_rad / 2
        # The heading's quaternion times the tilt's, written out because the follower starts sooner without SciPy.
        tilt_x, tilt_y = math.sin(roll) * math.cos(pitch), math.cos(roll) * math.sin(pitch)
        tilt_z, tilt_w = -math.sin(roll) * math.sin(pitch), math.cos(roll) * math.cos(pitch)
        turn.x, turn.y = w * tilt_x - z * tilt_y, w * tilt_y + z * tilt_x
        turn.z, turn.w = w * tilt_z + z * tilt_w, w * tilt_w - z * tilt_z
    return geometry.Pose(position=point_to((pose.x_m, pose.y_m)), orientation=turn)


def tilt_from(pose: Any) -> Tilt | None:
    """Of a Pose that `pose_to` made."""
    transform = matrix_from(pose)
    return None if is_planar(transform) else tilt_of(transform[2, :3])


def odometry_to(pose: Pose, stamp_s: float, tilt: Tilt | None = None) -> Any:
    odometry = Odometry(header=header(stamp_s, "odom"), child_frame_id="base_link")
    odometry.pose.pose = pose_to(pose, tilt)
    return odometry


def velocity_to(linear_mps: float, angular_radps: float, stamped: Any | None) -> Any:
    """A Twist, or with a header a TwistStamped."""
    twist = geometry.Twist(
        linear=geometry.Vector3(x=float(linear_mps)), angular=geometry.Vector3(z=float(angular_radps))
    )
    return twist if stamped is None else geometry.TwistStamped(header=stamped, twist=twist)


def mount_to(mount: Mount, *, optical: bool) -> Any:
    from scipy.spatial.transform import Rotation  # the follower starts sooner without SciPy

    matrix = mount.transform(optical=optical)
    x, y, z, w = Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist()
    forward_m, left_m, up_m = matrix[:3, 3].tolist()
    return geometry.Transform(
        translation=geometry.Vector3(x=forward_m, y=left_m, z=up_m),
        rotation=geometry.Quaternion(x=x, y=y, z=z, w=w),
    )


def image_to(pixels: NDArray[Any], encoding: str = "rgb8", head: Any | None = None) -> Any:
    # Given anything but an array, rclpy checks the bytes one by one: seconds for a large image.
    data = array("B", pixels.tobytes())
    height, width = pixels.shape[:2]
    return sensor.Image(
        header=head or Header(), height=height, width=width, encoding=encoding, step=len(data) // height, data=data
    )


def depth_to(metres: Floats, head: Any | None = None) -> Any:
    return image_to(metres.astype("<f4", copy=False), "32FC1", head)


def optional_image_from(image: Any) -> Image | None:
    return messages.decode_rgb(image) if image.data else None


def camera_to(camera: Camera, head: Any | None = None) -> Any:
    return sensor.CameraInfo(
        header=head or Header(),
        width=camera.width,
        height=camera.height,
        distortion_model=camera.model,
        d=[float(each) for each in camera.distortion],
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([camera.matrix, np.zeros(3)]).ravel(),
    )


def scan_to(scan: Scan, head: Any | None = None) -> Any:
    first_rad, last_rad = float(scan.angles_rad[0]), float(scan.angles_rad[-1])
    return sensor.LaserScan(
        header=head or Header(),
        angle_min=first_rad,
        angle_max=last_rad,
        angle_increment=(last_rad - first_rad) / max(len(scan.angles_rad) - 1, 1),
        range_max=float(scan.max_range_m),
        ranges=array("f", scan.ranges_m.astype(np.float32).tobytes()),
    )


def cloud_to(cloud: Cloud | None, head: Any) -> Any:
    """In ROS axes, from the ground under the base. It is empty if there is no cloud."""
    local_m = cloud.points_m if cloud else np.empty((0, 3))
    points_m = (local_m @ Mount().local_from_body).astype("<f4")
    kind = sensor.PointField.FLOAT32
    fields = [sensor.PointField(name=name, offset=4 * i, datatype=kind, count=1) for i, name in enumerate("xyz")]
    return sensor.PointCloud2(
        header=head,
        height=1,
        width=len(points_m),
        fields=fields,
        point_step=12,
        row_step=points_m.nbytes,
        data=array("B", points_m.tobytes()),
        is_dense=True,
    )


def cloud_origin_to(cloud: Cloud | None) -> Any:
    """A Pose for what a PointCloud2 cannot hold: where the lidar is, and the base's tilt. z is NaN with no cloud."""
    if cloud is None:
        return geometry.Pose(position=geometry.Point(z=math.nan))
    right_m, forward_m, up_m = cloud.origin_m.tolist()
    origin = pose_to(Pose(forward_m, -right_m), cloud.tilt)
    origin.position.z = float(up_m)
    return origin


def cloud_from(message: Any, origin: Any) -> Cloud | None:
    at = origin.position
    if math.isnan(at.z):
        return None
    return Cloud(placed_cloud(message, np.eye(4)).points_m, Mount(at.x, at.y, at.z).position_m, tilt_from(origin))


def frame_to(frame: Frame, odom: str) -> Any:
    """The pose holds the depth's tilt. A cloud is left out: only the harness uses one, and it does not send it on."""
    message = own.Frame(
        header=header(frame.stamp_s, odom),
        pose=pose_to(frame.pose, frame.depth.tilt if frame.depth else None),
        image=image_to(frame.rgb),
        camera_info=camera_to(frame.camera),
        camera_mount=mount_to(frame.camera.mount, optical=True),
    )
    if frame.depth:
        message.depth, message.depth_info = depth_to(frame.depth.metres), camera_to(frame.depth.camera)
        message.depth_mount = mount_to(frame.depth.camera.mount, optical=True)
    if frame.scan:
        message.scan, message.scan_mount = scan_to(frame.scan), mount_to(frame.scan.mount, optical=False)
    return message


def frame_from(message: Any) -> Frame:
    def mount(transform: Any, optical: bool = True) -> Mount:
        return Mount.from_transform(matrix_from(transform), optical=optical)

    image, depth, scan = message.image, None, None
    if message.depth.data:
        depth = messages.depth_from(message.depth, message.depth_info, mount(message.depth_mount), _UNUSED_FOV_DEG)
        depth = replace(depth, tilt=tilt_from(message.pose))
    if message.scan.ranges:
        scan = messages.scan_from(message.scan, mount(message.scan_mount, optical=False))
    camera = messages.camera_from(
        message.camera_info, image.width, image.height, mount(message.camera_mount), _UNUSED_FOV_DEG
    )
    return Frame(
        messages.stamp_of(message), messages.pose_from(message), messages.decode_rgb(image), camera, depth, scan
    )


def free_space_to(space: FreeSpace, odom: str) -> Any:
    cells = array("B", space.cells.tobytes())
    return own.FreeSpace(header=header(space.stamp_s, odom), pose=pose_to(space.pose), cells=cells)


def free_space_from(message: Any) -> FreeSpace:
    cells = np.array(message.cells, np.uint8).reshape(math.isqrt(len(message.cells)), -1)
    return FreeSpace(cells, messages.pose_from(message), messages.stamp_of(message))


def sighting_to(sighting: Sighting, odom: str) -> Any:
    return own.Sighting(
        header=header(sighting.stamp_s, odom),
        position=point_to(sighting.position_m),
        **{name: getattr(sighting, name) for name in _SIGHTING_FIELDS},
    )


def sighting_from(message: Any) -> Sighting:
    return Sighting(
        position_m=(message.position.x, message.position.y),
        stamp_s=messages.stamp_of(message),
        **{name: getattr(message, name) for name in _SIGHTING_FIELDS},
    )


def mover_to(mover: Mover, odom: str) -> Any:
    x_mps, y_mps = mover.velocity_mps
    return own.Mover(
        header=header(mover.stamp_s, odom),
        position=point_to(mover.position_m),
        velocity=geometry.Vector3(x=x_mps, y=y_mps),
        radius_m=mover.radius_m,
        unseen_s=mover.stamp_s - mover.seen_s,
    )


def mover_from(message: Any) -> Mover:
    at, velocity, stamp_s = message.position, message.velocity, messages.stamp_of(message)
    return Mover((at.x, at.y), (velocity.x, velocity.y), message.radius_m, stamp_s, stamp_s - message.unseen_s)


def forecast_to(forecast: Forecast) -> Any:
    return own.Forecast(path=[point_to(each_m) for each_m in forecast.path_m], radius_m=float(forecast.radius_m))


def forecast_from(message: Any) -> Forecast:
    return Forecast(np.array([(point.x, point.y) for point in message.path]), message.radius_m)


def observation_to(observation: Observation, odom: str) -> Any:
    percept = observation.percept
    return own.Observation(
        frames=[frame_to(frame, odom) for frame in observation.frames],
        between=[frame_to(frame, odom) for frame in observation.between],
        free_space=free_space_to(percept.free_space, odom),
        sightings=[sighting_to(each, odom) for each in percept.sightings],
        movers=[mover_to(each, odom) for each in percept.movers],
    )


def observation_from(message: Any) -> Observation:
    sightings, movers = tuple(map(sighting_from, message.sightings)), tuple(map(mover_from, message.movers))
    percept = Percept(free_space_from(message.free_space), sightings, movers)
    return Observation(tuple(map(frame_from, message.frames)), percept, tuple(map(frame_from, message.between)))


def move_to(action: Action, odom: str) -> Any:
    return own.Move(
        header=header(action.stamp_s, odom),
        pose=pose_to(action.pose),
        waypoints=[point_to(point_m) for point_m in _ROS_AXES.to_world(action.waypoints_m)],
        end_yaw=[] if action.end_bearing_rad is None else [-float(action.end_bearing_rad)],
    )


def move_from(message: Any) -> Action:
    waypoints_m = _ROS_AXES.to_local(np.reshape([(point.x, point.y) for point in message.waypoints], (-1, 2)))
    end_bearing_rad = -message.end_yaw[0] if message.end_yaw else None
    return Action(waypoints_m, messages.pose_from(message), messages.stamp_of(message), end_bearing_rad)


_ROS_AXES = Pose()  # seen from here, odometry coordinates are the base's own


def path_to(action: Action | None, head: Any) -> Any:
    """An empty path stops the robot. The poses carry the image's stamp, and the last one says where to face."""
    if action is None:
        return Path(header=head)
    points_m = action.world_path_m
    steps_m = np.diff(points_m, axis=0)[1:]
    yaws_rad = [action.pose.yaw_rad, *np.arctan2(steps_m[:, 1], steps_m[:, 0]), action.end_pose.yaw_rad]
    seen = header(action.stamp_s, head.frame_id)
    poses = [pose_to(Pose(x_m, y_m, yaw_rad)) for (x_m, y_m), yaw_rad in zip(points_m, yaws_rad, strict=True)]
    return Path(header=head, poses=[geometry.PoseStamped(header=seen, pose=pose) for pose in poses])


def path_from(path: Any, origin: Pose) -> tuple[Floats, float]:
    """Points and last heading in the odometry frame, of a path whose own frame lies at `origin`."""
    points_m = np.array([(each.pose.position.x, each.pose.position.y) for each in path.poses])
    yaw_rad = origin.yaw_rad + messages.pose_from(path.poses[-1]).yaw_rad
    return origin.place(points_m), wrap_angle(yaw_rad) if math.isfinite(yaw_rad) else yaw_rad


def record_to(snapshot: Snapshot[Any]) -> Any:
    images = [
        sensor.CompressedImage(
            header=Header(frame_id=name), format="png" if name.endswith(".png") else "jpeg", data=array("B", data)
        )
        for name, data in snapshot.images.items()
    ]
    return own.Record(json=json.dumps(snapshot.line), images=images)


def record_from[Kind: Snapshot[Any]](message: Any, kind: type[Kind]) -> Kind:
    images = {each.header.frame_id: bytes(each.data) for each in message.images}
    return kind(json.loads(message.json), images)
