"""Builds frames from messages, by the same rules for a live robot and for its bag."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, Protocol

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Mount, Pose
from preact_nav_core.messages.extrinsics import Extrinsics
from preact_nav_core.messages.images import decode_rgb
from preact_nav_core.messages.sensors import camera_from, depth_from, scan_from
from preact_nav_core.observation import Depth, Frame, Scan
from preact_nav_core.settings import Settings

RangeSensor = Literal["depth", "scan"]
RANGE_SENSORS: tuple[RangeSensor, ...] = ("depth", "scan")

# As in image_proc's image_rect_color and ZED's rect/image, and not in direct/image_raw.
_RECTIFIED = re.compile(r"(^|[/_])rect(ified)?($|[/_])")


class Unread(Protocol):
    """A message that is decoded only if it is wanted."""

    @property
    def stamp_s(self) -> float: ...

    def read(self) -> Any: ...


class Feed(Protocol):
    """A robot's topics, or a bag's."""

    base_frame: str
    image_topic: str

    @property
    def image_frame(self) -> str:
        """The colour image's frame_id."""

    def info(self, name: Literal["camera", "depth"]) -> Any | None:
        """The CameraInfo."""

    def nearest(self, name: RangeSensor, stamp_s: float) -> Unread | None: ...

    def extrinsics_at(self, stamp_s: float) -> Extrinsics: ...


class FrameBuilder:
    def __init__(self, settings: Settings, feed: Feed) -> None:
        self._feed = feed
        self._fov_deg = settings.camera.horizontal_fov_deg
        self._max_skew_s = settings.replay.max_skew_s

    def frame(self, image: Unread, pose: Pose, on_unusable: Callable[[str], None] | None = None) -> Frame:
        """With the range data of its moment. If that is unusable this raises, or tells `on_unusable` and goes on."""
        frame = self.picture(image, pose)
        for name in RANGE_SENSORS:
            message = self._feed.nearest(name, image.stamp_s)
            if message is None or not self.are_paired(image, message):
                continue
            try:
                frame = with_ranges(frame, self.ranges(name, message))
            except PreactError as error:
                if on_unusable is None:
                    raise
                on_unusable(f"The {name} is not used. {error}")
        return frame

    def are_paired(self, one: Unread, other: Unread) -> bool:
        return abs(one.stamp_s - other.stamp_s) <= self._max_skew_s

    def picture(self, image: Unread, pose: Pose) -> Frame:
        """Without range data."""
        rgb = decode_rgb(image.read())
        height, width = rgb.shape[:2]
        mount = self._camera_mount(image.stamp_s)
        rectified = bool(_RECTIFIED.search(self._feed.image_topic))
        camera = camera_from(self._feed.info("camera"), width, height, mount, self._fov_deg, rectified=rectified)
        return Frame(image.stamp_s, pose, rgb, camera)

    def ranges(self, name: RangeSensor, unread: Unread) -> Depth | Scan:
        """Depth without a place or a calibration of its own is taken as registered to the colour image."""
        feed, message = self._feed, unread.read()
        extrinsics = feed.extrinsics_at(unread.stamp_s)
        if name == "scan":
            return scan_from(message, extrinsics.scan(feed.base_frame, message.header.frame_id))
        own_mount = extrinsics.camera_in_tree(feed.base_frame, message.header.frame_id)
        mount = own_mount or self._camera_mount(unread.stamp_s)
        return depth_from(message, feed.info("depth") or feed.info("camera"), mount, self._fov_deg)

    def _camera_mount(self, stamp_s: float) -> Mount:
        return self._feed.extrinsics_at(stamp_s).camera(self._feed.base_frame, self._feed.image_frame)


def with_ranges(frame: Frame, ranges: Depth | Scan) -> Frame:
    return replace(frame, depth=ranges) if isinstance(ranges, Depth) else replace(frame, scan=ranges)
