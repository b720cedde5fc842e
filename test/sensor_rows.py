"""A robot's sensors over level ground, as rows for `bags.write_mcap`. Each can be mounted or calibrated wrongly."""

import math
from dataclasses import replace

import numpy as np
from bags import IMAGE, ODOMETRY, TF, image, transforms, write_mcap
from scipy.spatial.transform import Rotation

from preact_nav_core.geometry import Camera, Mount
from preact_nav_core.recordings import fields
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.settings import Settings

INFO, CLOUD, IMU = (f"sensor_msgs/msg/{name}" for name in ("CameraInfo", "PointCloud2", "Imu"))
EYE = Camera(64, 48, 40.0, 41.0, 33.0, 22.0, Mount(0.2, 0.0, 0.6, pitch_rad=0.25))
STAMPS_S = [100 + index / 2 for index in range(8)]
SKY = 255


def body(*place, **angles):
    return Mount(*place, **angles).transform(optical=False)


def ground_depth_m(camera):
    down = -camera.rays(camera.pixels)[..., 2]
    return np.where(down > 0.02, camera.mount.height_m / down.clip(0.02), np.nan).astype(np.float32)


def quaternion(transform):
    return dict(zip("xyzw", Rotation.from_matrix(transform[:3, :3]).as_quat(), strict=True))


def odometry(stamp_s, transform, child="base_link", world="odom"):
    place = {"position": dict(zip("xyz", transform[:3, 3], strict=True)), "orientation": quaternion(transform)}
    return {"header": fields.header(stamp_s, world), "child_frame_id": child, "pose": {"pose": place}}


def odometry_rows(pose=lambda base: base, **frames):
    """The base drives along x at 1 m/s. `pose` makes what is published of that."""
    return [("/odom", ODOMETRY, s, odometry(s, pose(body(s - 100)), **frames)) for s in STAMPS_S]


def static_rows(*edges):
    return [("/tf_static", TF, 100, transforms(100, *edges))]


def mounted(camera=EYE, frame="eye"):
    return static_rows(("base_link", frame, camera.mount.transform(optical=True)))


def colour_rows(camera=EYE, told=None, topic="/camera/image_raw", frame="eye"):
    rgb = np.dstack([np.isnan(ground_depth_m(camera)) * np.uint8(SKY)] * 3)
    info = ("/camera/camera_info", INFO, 100, fields.camera_info(100, frame, told or camera))
    return [info, *((topic, IMAGE, s, image(rgb, stamp_s=s, frame=frame)) for s in STAMPS_S)]


def depth_rows(camera=EYE, topic="/camera/depth", frame="eye"):
    return [(topic, IMAGE, s, image(ground_depth_m(camera), "32FC1", s, frame)) for s in STAMPS_S]


def imu_rows(orientation, topic="/imu", frame="imu", covariance=0.01, late_s=0.0):
    content = {"orientation": quaternion(orientation), "orientation_covariance": [covariance] + [0.0] * 8}
    return [(topic, IMU, s, {"header": fields.header(s - late_s, frame)} | content) for s in STAMPS_S]


def cloud(points_m, stamp_s=100.0, frame="lidar", kind="<f4", rows=1, padding=0):
    """With z first and an intensity between, as no reader may assume the order."""
    layout = np.dtype([("z", kind), ("intensity", "u1"), ("x", kind), ("y", kind)])
    packed = np.zeros(len(points_m), layout)
    packed["x"], packed["y"], packed["z"] = np.transpose(points_m)
    data = np.pad(packed.view(np.uint8).reshape(rows, -1), ((0, 0), (0, padding)))
    datatype = {"f4": 7, "f8": 8}[kind[1:]]
    return {
        "header": fields.header(stamp_s, frame),
        "height": rows,
        "width": len(packed) // rows,
        "fields": [{"name": name, "offset": layout.fields[name][1], "datatype": datatype} for name in "zxy"],
        "is_bigendian": kind[0] == ">",
        "point_step": layout.itemsize,
        "row_step": data.shape[1],
        "data": data,
    }


def rolled(camera, roll_deg):
    return replace(camera, mount=replace(camera.mount, roll_rad=math.radians(roll_deg)))


def recorded(folder, rows, **settings):
    """Settings are given as robot__radius_m=0.4."""
    changed = Settings().changed({key.replace("__", "."): value for key, value in settings.items()})
    path = folder / f"{len(list(folder.iterdir()))}.mcap"
    return Recording(write_mcap(path, sorted(rows, key=lambda row: row[2])), changed)
