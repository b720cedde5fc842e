"""A bag as a sequence of frames."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.messages import Extrinsics, FrameBuilder
from preact_nav_core.messages.attitude import has_orientation, lean_deg
from preact_nav_core.messages.extrinsics import is_base_name
from preact_nav_core.messages.frames import RANGE_SENSORS, RangeSensor, Warn
from preact_nav_core.messages.links import MovingLinks, Sample
from preact_nav_core.messages.mount_check import check_mount
from preact_nav_core.messages.odometry import Odometer
from preact_nav_core.messages.sensors import frame_of
from preact_nav_core.observation import Frame, Tilt
from preact_nav_core.recordings import extra_topics, topics
from preact_nav_core.recordings.streams import Stream, StreamMessage, Streams, edge_of
from preact_nav_core.recordings.topics import PoseSource
from preact_nav_core.recordings.trajectory import history_of, trajectory_of
from preact_nav_core.settings import Settings

_FRAMES_CHECKED = 5  # spread over the route, so that one ramp or one passer-by is outvoted


class Recording:
    """Opening reads the bag once and keeps only an index. Threads may share it."""

    awaited_info = ""

    def __init__(self, path: Path, settings: Settings) -> None:
        self._settings, replay = settings, settings.replay
        streams = Streams(path)
        self.notes, self.warnings = streams.notes, streams.bag.warnings
        self._camera = topics.camera_stream(streams, replay)
        poses = topics.pose_source(streams, replay)
        found = {
            "depth": topics.depth_stream(streams, replay),
            "scan": topics.scan_stream(streams, replay),
            "cloud": extra_topics.cloud_stream(streams, settings),
        }
        self._sensors = {name: stream for name, stream in found.items() if stream}
        self.image_topic, self.image_frame = self._camera.topic.name, _frame_of(self._camera)
        self.depth_topic = self._sensors["depth"].topic.name if "depth" in self._sensors else ""
        self._frames = FrameBuilder(settings, self)

        self._extrinsics = _fixed_transforms(streams, poses, settings)
        self.odometer = Odometer(self._extrinsics)
        self.odometer.follow(poses.frame, poses.base if _names_its_child(poses) else "")
        self.base_frame = self.odometer.base_frame
        sensors = [self._camera, *self._sensors.values()]
        self._joints = self._find_joints(streams, map(_frame_of, sensors))
        by_header = self._align([*sensors, poses.stream], list(self._joints.values()))
        self._poses = history_of(poses, self.odometer)
        self.odometry_frame = self.odometer.frame
        scale = self.notes.scale_at(replay.walking_speed_mps)
        self.trajectory = trajectory_of(self._camera, poses, self._poses, replay.max_skew_s, scale, self.notes.breaks_s)

        self._info = topics.calibration_of(streams, self._camera)
        self._depth_info = extra_topics.depth_calibration(streams, self._sensors.get("depth"), self._info)
        self._note_fallbacks()
        self._choose_imu(streams, by_header=by_header)
        self._check_frames()

    def frame(self, index: int, warn: Warn | None = None) -> Frame:
        """Frame `index` of the trajectory. Raises `PreactError` if its image is damaged.

        Range data that cannot be used is left out. `warnings` says so once, and `warn` is told if that is news.
        """

        def note(warning: str) -> None:
            self.warnings.append(warning)
            if warn:
                warn(warning)

        image = StreamMessage(self._camera, int(self.trajectory.images[index]))
        return replace(self._frames.frame(image, self.trajectory.pose(index), note), is_recorded=True)

    # What the frame builder reads.

    def info(self, name: Literal["camera", "depth"]) -> Any | None:
        return self._info if name == "camera" else self._depth_info

    def nearest(self, name: RangeSensor | Literal["imu"], stamp_s: float) -> StreamMessage | None:
        stream = self._sensors.get(name)
        return StreamMessage(stream, stream.nearest(stamp_s)) if stream else None

    def extrinsics_at(self, stamp_s: float) -> Extrinsics:
        links = MovingLinks()
        for edge, stream in self._joints.items():
            for index in stream.around(stamp_s):
                found = [each.transform for each in stream.message(index).transforms if edge_of(each) == edge]
                links.add(*edge, Sample.of(found[-1], float(stream.stamps_s[index])))
        return self._extrinsics.with_joints(links.parents, lambda child: links.at(child, stamp_s))

    def odometry_tilt_at(self, stamp_s: float) -> Tilt | None:
        return self._poses.tilt_at(stamp_s, self._settings.replay.max_skew_s)

    def _find_joints(self, streams: Streams, frames: Iterable[str]) -> dict[tuple[str, str], Stream]:
        """The transforms on /tf between the base and a sensor: a hand-held camera's tilt, or a pan-tilt head."""
        loose = [frame for frame in frames if self._extrinsics.transform(self.base_frame, frame) is None]
        if not loose:
            return {}
        for stream in streams.moving_transforms.values():
            self._extrinsics.add(stream.sample)
        above_base = set(self._extrinsics.ancestors(self.base_frame))
        between = {name for frame in loose for name in self._extrinsics.ancestors(frame)} - above_base
        return {edge: stream for edge, stream in streams.moving_transforms.items() if edge[1] in between}

    def _align(self, streams: list[Stream], joints: list[Stream]) -> bool:
        """Returns whether it is by header stamps."""
        faulty = [stream.topic.name for stream in streams if not stream.has_usable_stamps]
        if faulty:
            self.warnings.append(
                f"The header stamps of {', '.join(faulty)} are unset or run backwards, "
                "so all topics are aligned by when they were recorded."
            )
        for stream in (*streams, *joints):
            stream.sort(by_header=not faulty)
        return not faulty

    def _note_fallbacks(self) -> None:
        camera = self._settings.camera
        if self._info is None:
            self.warnings.append(
                f"The bag has no calibration for {self._camera.topic.name}, "
                f"so camera.horizontal_fov_deg={camera.horizontal_fov_deg:g} is used."
            )
        if self._extrinsics.camera_in_tree(self.base_frame, self.image_frame) is None:
            self.warnings.append(
                f"The bag's transforms do not place the camera, so camera.height_m={camera.height_m:g} "
                f"and camera.pitch_deg={camera.pitch_deg:g} are used."
            )
        for name, place in (("scan", self._extrinsics.scan), ("cloud", self._extrinsics.cloud)):
            try:
                if name in self._sensors:
                    place(self.base_frame, _frame_of(self._sensors[name]))
            except PreactError as error:
                self.warnings.append(f"{self._sensors.pop(name).topic.name} is left out. {error}")
        if self._settings.guard.range_source == "cloud" and "cloud" not in self._sensors:
            self.warnings.append("guard.range_source is cloud, but the bag has no point cloud that can be used.")
        first_s, last_s = self.trajectory.stamps_s[[0, -1]]
        skew_s = self._settings.replay.max_skew_s
        for stream in self._sensors.values():
            if stream.stamps_s[0] > last_s + skew_s or stream.stamps_s[-1] < first_s - skew_s:
                self.warnings.append(f"{stream.topic.name} is left out: its stamps do not overlap the camera's.")

    def _choose_imu(self, streams: Streams, *, by_header: bool) -> None:
        """The first that gives a tilt. Many cameras have one without an orientation, which is worth no warning."""
        if not self._sensors.keys() & {"depth", "cloud"}:
            return
        faults = []
        for stream in extra_topics.imu_streams(streams, self._settings.replay):
            stream.sort(by_header=by_header)
            middle = StreamMessage(stream, len(stream) // 2)  # a filter needs a moment to settle
            try:
                self._frames.imu_tilt(middle)
            except PreactError as error:
                if self._settings.replay.imu_topic or has_orientation(stream.sample):
                    faults.append(f"{stream.topic.name} is left out. {error}")
            else:
                self._sensors["imu"] = stream
                return
        self.warnings += faults

    def _check_frames(self) -> None:
        """Build a few frames now, so that what is wrong with them is among the warnings before any is used."""
        has_ranges = self._sensors.keys() & set(RANGE_SENSORS)
        indices = np.linspace(0, len(self.trajectory) - 1, _FRAMES_CHECKED if has_ranges else 1)
        frames = []
        for index in np.unique(indices.astype(int)).tolist():
            with suppress(PreactError):  # a damaged image is reported when it is asked for
                frames.append(self.frame(index))
        if depths := [frame.depth for frame in frames if frame.depth]:
            names = (_frame_of(self._sensors["depth"]), self.image_frame)
            check = check_mount(depths, self._extrinsics, self.base_frame, names, self._settings)
            if check and check.fixes:
                self.warnings.append(str(check))
        tilts = [ranges.tilt for frame in frames for ranges in (frame.depth, frame.cloud) if ranges and ranges.tilt]
        least_deg = min(map(lean_deg, tilts), default=0.0)
        if math.tan(math.radians(least_deg)) > self._settings.robot.max_slope:
            source = self._sensors["imu"].topic.name if "imu" in self._sensors else "the odometry"
            self.warnings.append(
                f"By {source} the base leans {least_deg:.0f} degrees or more throughout, past robot.max_slope. "
                "If the ground was level, correct that sensor's transform in tf_static."
            )


def _fixed_transforms(streams: Streams, poses: PoseSource, settings: Settings) -> Extrinsics:
    extrinsics = Extrinsics(settings)
    for message in streams.static_transforms():
        extrinsics.add(message)
    if not is_base_name(extrinsics.base_of(poses.base)):
        # ROS 1 repeats fixed transforms on /tf. They may join the sensor that the odometry follows to the base.
        for edge in extra_topics.unmoving_transforms(streams, poses.frame):
            extrinsics.link(*edge)
    return extrinsics


def _names_its_child(poses: PoseSource) -> bool:
    """A PoseStamped does not say what it is the pose of."""
    return poses.is_transform or hasattr(poses.stream.sample, "child_frame_id")


def _frame_of(stream: Stream) -> str:
    return frame_of(stream.sample)
