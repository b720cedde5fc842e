"""An index of a bag's sensor topics. It holds 48 bytes a message, and messages are read when they are needed."""

import struct
from array import array
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.messages import stamp_of
from preact_nav_core.messages.sensors import is_calibrated
from preact_nav_core.recordings.notes import NOTES_TOPIC, Notes
from preact_nav_core.recordings.storage import Bag, Message, Topic
from preact_nav_core.recordings.storage.bag import ROS_ENCODINGS

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
ODOMETRY = ("nav_msgs/msg/Odometry",)
POSES = ("geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseWithCovarianceStamped")
SCANS = ("sensor_msgs/msg/LaserScan",)
CLOUDS = ("sensor_msgs/msg/PointCloud2",)
IMUS = ("sensor_msgs/msg/Imu",)
_TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
_INDEXED = frozenset((*IMAGES, *ODOMETRY, *POSES, *SCANS, *CLOUDS, *IMUS, *_TRANSFORMS))
_CLOCK_RESET_S = 5.0


class Stream:
    """One topic's messages, or one transform's. Call `sort` before asking for any by index."""

    def __init__(self, bag: Bag, topic: Topic) -> None:
        self.bag, self.topic = bag, topic
        self._added = array("d")  # header stamp, log time, then the place
        self.stamps_s: Floats = np.empty(0)

    def __len__(self) -> int:
        return len(self._added) // 6

    def add(self, stamp_s: float, logged_s: float, place: tuple[float, ...]) -> None:
        self._added.extend((stamp_s, logged_s, *place))

    @property
    def rows(self) -> Floats:
        return np.frombuffer(self._added).reshape(-1, 6)

    @property
    def has_usable_stamps(self) -> bool:
        """False if the driver left them unset, or the clock was reset while recording."""
        stamps_s = self.rows[np.argsort(self.rows[:, 1], kind="stable"), 0]
        return len(self) == 1 or bool(np.ptp(stamps_s) > 0 and np.diff(stamps_s).min() > -_CLOCK_RESET_S)

    def sort(self, *, by_header: bool) -> None:
        rows, column = self.rows, 0 if by_header else 1
        rows[:] = rows[np.argsort(rows[:, column], kind="stable")]
        self.stamps_s = rows[:, column].copy()

    def nearest(self, stamp_s: float) -> int:
        first = max(int(np.searchsorted(self.stamps_s, stamp_s)) - 1, 0)
        return first + int(np.abs(self.stamps_s[first : first + 2] - stamp_s).argmin())

    def around(self, stamp_s: float) -> range:
        """The messages before and after a stamp, or the one at either end."""
        after = int(np.searchsorted(self.stamps_s, stamp_s))
        return range(max(after - 1, 0), min(after + 1, len(self)))

    def message(self, index: int) -> Any:
        return decoded(self.topic, self.bag.read(tuple(map(int, self.rows[index, 2:]))))

    def readable(self) -> Iterator[tuple[int, Any]]:
        """Every message that can be decoded, with its index. The bag's warnings count the rest."""
        failed = 0
        for index in range(len(self)):
            try:
                yield index, self.message(index)
            except PreactError:
                failed += 1
        if failed:
            self.bag.warnings.append(f"{failed} damaged message(s) on {self.topic.name} were left out.")

    @cached_property
    def sample(self) -> Any:
        """The first message that can be decoded; None if there is none."""
        return next((message for _, message in self.readable()), None)


class StreamMessage(NamedTuple):
    stream: Stream
    number: int

    @property
    def stamp_s(self) -> float:
        return float(self.stream.stamps_s[self.number])

    def read(self) -> Any:
        return self.stream.message(self.number)


class Streams:
    def __init__(self, path: Path) -> None:
        self.bag = Bag(path)
        self.notes = Notes()
        self.calibrations: dict[str, Any] = {}  # the first calibrated CameraInfo of each topic
        self._streams: dict[Topic, Stream] = {}
        for message in self.bag.messages():
            if message.topic.encoding in ROS_ENCODINGS:
                self._take(message)

    def of_type(self, kinds: tuple[str, ...]) -> dict[str, Stream]:
        found = (stream for topic, stream in self._streams.items() if topic.type in kinds)
        return {stream.topic.name: stream for stream in found if stream.sample is not None}

    def static_transforms(self) -> Iterator[Any]:
        for name, stream in self.of_type(_TRANSFORMS).items():
            if name.endswith("tf_static"):
                yield from (message for _, message in stream.readable())

    @cached_property
    def moving_transforms(self) -> dict[tuple[str, str], Stream]:
        """By parent and child. Decoding all of /tf is slow, so this is left until a bag needs it."""
        edges: dict[tuple[str, str], Stream] = {}
        for name, stream in self.of_type(_TRANSFORMS).items():
            for index, message in () if name.endswith("tf_static") else stream.readable():
                _, logged_s, *place = stream.rows[index].tolist()
                for each in message.transforms:
                    if (edge := edge_of(each)) not in edges:
                        edges[edge] = Stream(self.bag, stream.topic)
                    edges[edge].add(stamp_of(each), logged_s, tuple(place))
        return edges

    def _take(self, message: Message) -> None:
        topic = message.topic
        if topic.type in _INDEXED:
            if topic not in self._streams:
                self._streams[topic] = Stream(self.bag, topic)
            self._streams[topic].add(_header_stamp_s(message), message.logged_ns / 1e9, message.place)
        elif topic.type == "sensor_msgs/msg/CameraInfo" and topic.name not in self.calibrations:
            with suppress(PreactError):  # the next one will do, and a camera without any is reported
                if is_calibrated(info := decoded(topic, message.data)):
                    self.calibrations[topic.name] = info
        elif topic.name == NOTES_TOPIC:
            self.notes = Notes.parse(decoded(topic, message.data).data)


def read_notes(path: Path) -> Notes:
    """Reads no further than the first message."""
    first = next(Bag(path).messages(), None)
    return Notes.parse(decoded(first.topic, first.data).data) if first and first.topic.name == NOTES_TOPIC else Notes()


def edge_of(transform: Any) -> tuple[str, str]:
    return transform.header.frame_id.lstrip("/"), transform.child_frame_id.lstrip("/")


def decoded(topic: Topic, data: memoryview) -> Any:
    """The types that we read are the same in every release, so a bag's own definitions are never needed."""
    types, kind = _types(topic.encoding), _TRANSFORMS[0] if topic.type in _TRANSFORMS else topic.type
    try:
        # The copy lets go of the chunk that the message came in.
        return (types.deserialize_ros1 if topic.encoding == "ros1" else types.deserialize_cdr)(bytes(data), kind)
    except (SerdeError, struct.error, ValueError, IndexError, AssertionError) as error:
        raise PreactError(f"A message on {topic.name} is damaged: it is not a valid {topic.type}.") from error


@cache
def _types(encoding: str) -> Typestore:
    if encoding == "cdr":
        return get_typestore(Stores.ROS2_JAZZY)
    types = get_typestore(Stores.ROS1_NOETIC)
    types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", _TRANSFORMS[0]))
    return types


def _header_stamp_s(message: Message) -> float:
    """Without decoding the image behind it. ROS 1's sequence number and CDR's preamble are both four bytes."""
    if len(message.data) < 12:
        return message.logged_ns / 1e9
    is_big_endian = message.topic.encoding == "cdr" and message.data[1] == 0
    seconds, nanoseconds = struct.unpack_from(">iI" if is_big_endian else "<iI", message.data, 4)
    return float(seconds + nanoseconds / 1e9)
