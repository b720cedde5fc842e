"""A bag as a sequence of frames."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from preact_nav_core.errors import PreactError
from preact_nav_core.messages import Extrinsics, FrameBuilder
from preact_nav_core.messages.frames import RangeSensor
from preact_nav_core.observation import Frame
from preact_nav_core.recordings import topics
from preact_nav_core.recordings.streams import Stream, StreamMessage, Streams
from preact_nav_core.recordings.trajectory import trajectory_of
from preact_nav_core.settings import Settings


class Recording:
    """Opening reads the bag once and keeps only an index. Threads may share it."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self._settings, replay = settings, settings.replay
        streams = Streams(path)
        self.notes, self.warnings = streams.notes, streams.bag.warnings
        self._camera = topics.camera_stream(streams, replay)
        poses = topics.pose_source(streams, replay)
        self._depth, self._scan = topics.depth_stream(streams, replay), topics.scan_stream(streams, replay)
        self.odometry_frame, self.base_frame = poses.frame, poses.base
        self.image_topic, self.image_frame = self._camera.topic.name, _frame_of(self._camera)
        self._frames = FrameBuilder(settings, self)

        self._extrinsics = Extrinsics(settings)
        for message in streams.static_transforms():
            self._extrinsics.add(message)
        sensors = [stream for stream in (self._camera, self._depth, self._scan) if stream]
        self._joints = self._find_joints(streams, map(_frame_of, sensors))
        self._align([*sensors, poses.stream], self._joints)
        self.trajectory = trajectory_of(
            self._camera, poses, replay.max_skew_s, self.notes.scale_at(replay.walking_speed_mps)
        )

        self._info = topics.calibration_of(streams, self._camera)
        self._depth_info = topics.calibration_of(streams, self._depth) if self._depth else None
        self._note_fallbacks()

    def frame(self, index: int) -> Frame:
        """Frame `index` of the trajectory. Raises `PreactError` if one of its messages is damaged."""
        image = StreamMessage(self._camera, int(self.trajectory.images[index]))
        return self._frames.frame(image, self.trajectory.pose(index))

    # What the frame builder reads.

    def info(self, name: Literal["camera", "depth"]) -> Any | None:
        return self._info if name == "camera" else self._depth_info

    def nearest(self, name: RangeSensor, stamp_s: float) -> StreamMessage | None:
        stream = self._depth if name == "depth" else self._scan
        return StreamMessage(stream, stream.nearest(stamp_s)) if stream else None

    def extrinsics_at(self, stamp_s: float) -> Extrinsics:
        return self._extrinsics.plus(joint.message(joint.nearest(stamp_s)) for joint in self._joints)

    def _find_joints(self, streams: Streams, frames: Iterable[str]) -> list[Stream]:
        """The transforms on /tf between the base and a sensor: a hand-held camera's tilt, or a pan-tilt head."""
        loose = [frame for frame in frames if self._extrinsics.transform(self.base_frame, frame) is None]
        if not loose:
            return []
        for stream in streams.moving_transforms.values():
            self._extrinsics.add(stream.sample)
        above_base = self._extrinsics.ancestors(self.base_frame).keys()
        between = {name for frame in loose for name in self._extrinsics.ancestors(frame).keys() - above_base}
        return [stream for (_, child), stream in streams.moving_transforms.items() if child in between]

    def _align(self, streams: list[Stream], joints: list[Stream]) -> None:
        faulty = [stream.topic.name for stream in streams if not stream.has_usable_stamps]
        if faulty:
            self.warnings.append(
                f"The header stamps of {', '.join(faulty)} are unset or run backwards, "
                "so all topics are aligned by when they were recorded."
            )
        for stream in (*streams, *joints):
            stream.sort(by_header=not faulty)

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
        if self._scan:
            try:
                self._extrinsics.scan(self.base_frame, _frame_of(self._scan))
            except PreactError as error:
                self.warnings.append(f"{self._scan.topic.name} is left out. {error}")
                self._scan = None
        first_s, last_s = self.trajectory.stamps_s[[0, -1]]
        skew_s = self._settings.replay.max_skew_s
        for stream in (self._depth, self._scan):
            if stream and (stream.stamps_s[0] > last_s + skew_s or stream.stamps_s[-1] < first_s - skew_s):
                self.warnings.append(f"{stream.topic.name} is left out: its stamps do not overlap the camera's.")


def _frame_of(stream: Stream) -> str:
    return str(stream.sample.header.frame_id)
