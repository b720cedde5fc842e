"""Builds frames from messages, by the same rules for a live robot and for its bag."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, Protocol

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Mount, Pose
from preact_nav_core.messages.attitude import has_orientation, tilt_from_imu
from preact_nav_core.messages.clouds import cloud_from
from preact_nav_core.messages.extrinsics import Extrinsics
from preact_nav_core.messages.images import decode_depth_m, decode_rgb
from preact_nav_core.messages.lenses import is_rectified, misfit_of, upright
from preact_nav_core.messages.odometry import Odometer
from preact_nav_core.messages.sensors import camera_from, check_scan, frame_of, is_calibrated, scan_from
from preact_nav_core.observation import Cloud, Depth, Frame, Ranges, Scan, Tilt
from preact_nav_core.settings import Settings

RangeSensor = Literal["depth", "scan", "cloud"]
RANGE_SENSORS: tuple[RangeSensor, ...] = ("depth", "scan", "cloud")
Warn = Callable[[str], None]

_SAME_LENS_M = 0.005  # a RealSense's colour and depth lenses, among the closest, are 15 mm apart


class Unread(Protocol):
    """A message that is decoded only if it is wanted."""

    @property
    def stamp_s(self) -> float: ...

    def read(self) -> Any: ...


class Feed(Protocol):
    """A robot's topics, or a bag's. It has a cloud only if the guard depends on one."""

    odometer: Odometer
    image_topic: str
    depth_topic: str

    @property
    def image_frame(self) -> str:
        """The colour image's frame_id."""

    @property
    def awaited_info(self) -> str:
        """The topic of a CameraInfo that depth needs and that is about to arrive, if there is one."""

    def info(self, name: Literal["camera", "depth"]) -> Any | None:
        """The CameraInfo."""

    def nearest(self, name: RangeSensor | Literal["imu"], stamp_s: float) -> Unread | None: ...

    def extrinsics_at(self, stamp_s: float) -> Extrinsics: ...

    def odometry_tilt_at(self, stamp_s: float) -> Tilt | None: ...


def _unheard(_: str) -> None:
    pass


class FrameBuilder:
    """`warn` is told what is doubtful or left out, with its fix."""

    def __init__(self, settings: Settings, feed: Feed) -> None:
        self._feed = feed
        self._fov_deg = settings.camera.horizontal_fov_deg
        self._max_skew_s = settings.replay.max_skew_s
        self._zero_is_clear = settings.robot.scan_zero_is_clear
        self._told: set[str] = set()

    def frame(self, image: Unread, pose: Pose, warn: Warn) -> Frame:
        """With the range data of its moment, unless that is unusable. Each fault is told once."""

        def tell(text: str, topic: str = "") -> None:
            if (topic or text) not in self._told:
                self._told.add(topic or text)
                warn(text)

        for doubt in self._feed.odometer.doubts():
            tell(doubt)
        frame = self.picture(image, pose, tell)
        for name in RANGE_SENSORS:
            message = self._feed.nearest(name, image.stamp_s)
            if message is None or not self.are_paired(image, message):
                continue
            if name == "depth" and self._feed.awaited_info:  # no fault, and it must not use up the one warning
                continue
            try:
                frame = with_ranges(frame, self.ranges(name, message, tell))
            except PreactError as error:
                tell(f"The {name} is left out wherever it cannot be used. {error}", name)
        return frame

    def are_paired(self, one: Unread, other: Unread) -> bool:
        return abs(one.stamp_s - other.stamp_s) <= self._max_skew_s

    def picture(self, image: Unread, pose: Pose, warn: Warn = _unheard) -> Frame:
        """Upright, and without range data."""
        message, feed = image.read(), self._feed
        rgb, info, rectified = decode_rgb(message), feed.info("camera"), is_rectified(feed.image_topic)
        height, width = rgb.shape[:2]
        if misfit := misfit_of(info, width, height, rectified=rectified):
            instead = f". camera.horizontal_fov_deg={self._fov_deg:g} is used" if misfit.is_matrix_wrong else ""
            warn(f"The calibration of {feed.image_topic} {misfit.text}{instead}. Calibrate the camera at this size.")
            info = None if misfit.is_matrix_wrong else info
        elif info is not None and self._lens_gap_m(frame_of(info), frame_of(message), image.stamp_s) != 0:
            warn(
                f"The calibration of {feed.image_topic} is stamped '{frame_of(info)}' and the image "
                f"'{frame_of(message)}', so it may be another lens's. Publish the image's own camera_info beside it."
            )
        camera = camera_from(info, width, height, self._camera_mount(image.stamp_s), self._fov_deg, rectified=rectified)
        return Frame(image.stamp_s, pose, *upright(rgb, camera))

    def ranges(self, name: RangeSensor, unread: Unread, warn: Warn = _unheard) -> Ranges:
        """Raises if the message cannot be read, or if its geometry cannot be right."""
        message, stamp_s = unread.read(), unread.stamp_s
        if name == "depth":
            return self._depth(message, stamp_s, warn)
        return self._scan(message, stamp_s) if name == "scan" else self._cloud(message, stamp_s)

    def tilt_at(self, stamp_s: float) -> Tilt | None:
        """By the IMU, or else by the odometry. None if neither has one that is fresh and believable."""
        imu = self._feed.nearest("imu", stamp_s)
        if imu is not None and abs(imu.stamp_s - stamp_s) <= self._max_skew_s:
            with suppress(PreactError):
                return self.imu_tilt(imu)
        return self._feed.odometry_tilt_at(stamp_s)

    def imu_tilt(self, unread: Unread) -> Tilt:
        """Raises if the IMU gives none."""
        message, base = unread.read(), self._feed.odometer.base_frame
        if not has_orientation(message):
            raise PreactError("Its messages have no orientation. Run a filter such as imu_filter_madgwick on them.")
        frame = frame_of(message) or base
        transform = self._feed.extrinsics_at(unread.stamp_s).from_ground(base, frame)
        if transform is None or self._feed.odometer.follows_a_sensor:
            raise PreactError(f"tf_static does not join its frame '{frame}' to the base. Publish that transform.")
        return tilt_from_imu(message, transform)

    def _scan(self, message: Any, stamp_s: float) -> Scan:
        check_scan(message)
        mount = self._feed.extrinsics_at(stamp_s).scan(self._feed.odometer.base_frame, frame_of(message))
        return scan_from(message, mount, zero_is_clear=self._zero_is_clear)

    def _cloud(self, message: Any, stamp_s: float) -> Cloud:
        frame, odometer = frame_of(message), self._feed.odometer
        if frame in (odometer.frame, "odom", "map"):
            raise PreactError(f"The cloud is in the fixed frame '{frame}'. Use the lidar's own topic.")
        transform = self._feed.extrinsics_at(stamp_s).cloud(odometer.base_frame, frame)
        return replace(cloud_from(message, transform), tilt=self.tilt_at(stamp_s))

    def _depth(self, message: Any, stamp_s: float, warn: Warn) -> Depth:
        """Depth without a place of its own is taken to sit where the colour camera does."""
        feed, metres, frame = self._feed, decode_depth_m(message), frame_of(message)
        height, width = metres.shape
        info, rectified = self._depth_lens(frame, stamp_s, warn)
        if misfit := misfit_of(info, width, height, rectified=rectified):
            fault = f"The calibration used for {feed.depth_topic} {misfit.text}. Publish the depth's own camera_info."
            if misfit.is_matrix_wrong or misfit.is_shape_wrong:
                raise PreactError(fault)
            warn(fault)
        own_mount = feed.extrinsics_at(stamp_s).camera_in_tree(feed.odometer.base_frame, frame)
        mount = own_mount or self._camera_mount(stamp_s)
        camera = camera_from(info, width, height, mount, self._fov_deg, rectified=rectified)
        return Depth(*upright(metres, camera), self.tilt_at(stamp_s))

    def _depth_lens(self, frame: str, stamp_s: float, warn: Warn) -> tuple[Any | None, bool]:
        """The CameraInfo, and whether its P applies. Depth without its own is taken as registered to the colour."""
        feed = self._feed
        if topic := feed.awaited_info:
            raise PreactError(f"Its calibration has not arrived yet on {topic}.")
        info, colour_frame = feed.info("depth"), feed.image_frame.lstrip("/")
        is_borrowed = info is None or not is_calibrated(info)
        if is_borrowed:
            info = feed.info("camera")
        lens_frame = "" if info is None else frame_of(info)
        if is_borrowed and not self._lens_gap_m(lens_frame, frame, stamp_s):
            lens_frame = colour_frame or lens_frame  # the image's frame says what the depth would be registered to

        gap_m = self._lens_gap_m(lens_frame, frame, stamp_s)
        facts = (
            f"{feed.depth_topic} is in the frame '{frame}', but the only lens known for it is that of '{lens_frame}'"
        )
        fix = "Publish the depth's own camera_info beside it, or use depth that is aligned to the colour image."
        if gap_m:
            raise PreactError(f"{facts}, {gap_m * 1000:.0f} mm away. {fix}")
        if gap_m is None:
            warn(f"{facts}. Unless the depth is registered to that, its distances are wrong. {fix}")
        is_registered = is_borrowed or (frame == colour_frame and not feed.depth_topic.endswith("raw"))
        return info, is_rectified(feed.depth_topic) or (is_registered and is_rectified(feed.image_topic))

    def _lens_gap_m(self, one: str, other: str, stamp_s: float) -> float | None:
        """0 for two names of one lens, or where a name is missing. None if the tree does not say."""
        if one == other or not (one and other):
            return 0.0
        transform = self._feed.extrinsics_at(stamp_s).transform(one, other)
        if transform is None:
            return None
        gap_m = float(np.linalg.norm(transform[:3, 3]))
        return gap_m if gap_m > _SAME_LENS_M else 0.0

    def _camera_mount(self, stamp_s: float) -> Mount:
        return self._feed.extrinsics_at(stamp_s).camera(self._feed.odometer.base_frame, self._feed.image_frame)


def with_ranges(frame: Frame, ranges: Ranges) -> Frame:
    if isinstance(ranges, Depth):
        return replace(frame, depth=ranges)
    return replace(frame, scan=ranges) if isinstance(ranges, Scan) else replace(frame, cloud=ranges)
