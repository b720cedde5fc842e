"""Finds what a bag has beside its camera and poses: a cloud, IMUs, the depth's lens, and fixed transforms on /tf."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.messages.poses import matrix_from
from preact_nav_core.messages.sensors import frame_of
from preact_nav_core.recordings.streams import CLOUDS, IMUS, Stream, Streams, edge_of
from preact_nav_core.recordings.topics import allowed, calibration_of, optional
from preact_nav_core.settings import Settings
from preact_nav_core.settings.replay import ReplaySettings

_WORLDS = ("odom", "map", "world")


def cloud_stream(streams: Streams, settings: Settings) -> Stream | None:
    if settings.guard.range_source != "cloud":
        return None
    return optional(streams.of_type(CLOUDS), "cloud_topic", settings.replay.cloud_topic)


def imu_streams(streams: Streams, settings: ReplaySettings) -> list[Stream]:
    return allowed(streams.of_type(IMUS), "imu_topic", settings.imu_topic)


def depth_calibration(streams: Streams, depth: Stream | None, colour_info: Any | None) -> Any | None:
    """The depth's own CameraInfo: below its topic, as for camera/depth, or else beside it or in its frame."""
    if depth is None:
        return None
    below = f"{depth.topic.name.removesuffix('/compressedDepth').removesuffix('/compressed')}/camera_info"
    options = [streams.calibrations.get(below), calibration_of(streams, depth)]
    # What lies beside the depth may be the colour camera's, and hide the one that is in the depth's frame.
    frame = frame_of(depth.sample)
    if colour_info is not None and frame not in ("", frame_of(colour_info)):
        options += [info for info in streams.calibrations.values() if frame_of(info) == frame]
    return next((info for info in options if info is not None and info is not colour_info), None)


def unmoving_transforms(streams: Streams, odometry_frame: str) -> Iterator[tuple[str, str, Floats]]:
    """Parent, child and matrix of those on /tf that are the same at the start, in the middle and at the end."""
    for edge, stream in streams.moving_transforms.items():
        if edge[0] == odometry_frame or edge[0].endswith(_WORLDS):
            continue
        with suppress(PreactError):
            messages = [stream.message(index) for index in (0, len(stream) // 2, len(stream) - 1)]
            found = [matrix_from(each.transform) for tf in messages for each in tf.transforms if edge_of(each) == edge]
            if np.allclose(found, found[0]):
                yield *edge, found[0]
