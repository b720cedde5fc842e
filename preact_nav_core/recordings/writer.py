"""The one writer of ROS 2 bags."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from mcap.writer import CompressionType, Writer
from ruamel.yaml import YAML

from preact_nav_core import __version__
from preact_nav_core.errors import PreactError
from preact_nav_core.recordings.cdr import Encoder

# Every ROS 2 release reads version 5, in which policies are numbers.
_METADATA_VERSION = 5
_NEVER = "{sec: 9223372036, nsec: 854775807}"
_LATCHED = (
    f"- {{history: 1, depth: 1, reliability: 1, durability: 1, deadline: {_NEVER}, lifespan: {_NEVER}, "
    f"liveliness: 1, liveliness_lease_duration: {_NEVER}, avoid_ros_namespace_conventions: false}}"
)
_shared_encoder = cache(Encoder)  # a data set is thousands of bags


def require_unused(path: Path) -> None:
    if path.exists() and (path.suffix == ".mcap" or not path.is_dir() or any(path.iterdir())):
        raise PreactError(f"{path} already exists. Name a new place for the bag, or remove it.")


class BagWriter:
    """Writes a bare file if `path` ends in .mcap, else a rosbag2 folder. Nothing that exists is overwritten.

    `compress` pays for raw images, not for JPEG or PNG.
    """

    def __init__(self, path: Path, *, compress: bool = False) -> None:
        self._encoder = _shared_encoder()
        self._bare = path.suffix == ".mcap"
        self.file = path if self._bare else path / f"{path.resolve().name}_0.mcap"
        require_unused(path)
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self._stream = self.file.open("xb")
        # Small chunks keep the reading of one frame cheap.
        compression = CompressionType.ZSTD if compress else CompressionType.NONE
        self._mcap = Writer(self._stream, chunk_size=1 << 18, compression=compression)
        self._mcap.start("ros2", f"preact_nav {__version__}")
        self._channels: dict[str, tuple[int, str, str]] = {}
        self._counts: Counter[str] = Counter()
        self._first_ns, self._last_ns = math.inf, 0

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(
        self, topic: str, kind: str, stamp_s: float, fields: Mapping[str, Any] | bytes, *, latched: bool = False
    ) -> None:
        """Write a message, given as for `Encoder.encode` or already encoded."""
        data = fields if isinstance(fields, bytes) else self._encoder.encode(kind, fields)
        if topic not in self._channels:
            schema = self._mcap.register_schema(kind, "ros2msg", self._encoder.definition(kind).encode())
            qos = _LATCHED if latched else ""
            channel = self._mcap.register_channel(topic, "cdr", schema, {"offered_qos_profiles": qos})
            self._channels[topic] = channel, kind, qos
        stamp_ns = round(stamp_s * 1e9)
        self._mcap.add_message(self._channels[topic][0], stamp_ns, data, stamp_ns, self._counts[topic])
        self._counts[topic] += 1
        self._first_ns, self._last_ns = min(self._first_ns, stamp_ns), max(self._last_ns, stamp_ns)

    def close(self) -> None:
        if self._stream.closed:
            return
        with self._stream:
            self._mcap.finish()  # type: ignore[no-untyped-call]
        if not self._bare:
            YAML().dump({"rosbag2_bagfile_information": self._metadata()}, self.file.with_name("metadata.yaml"))

    def _metadata(self) -> dict[str, Any]:
        first_ns = min(self._first_ns, self._last_ns)

        def span() -> dict[str, Any]:  # built anew for each use, or YAML would write an alias
            return {
                "starting_time": {"nanoseconds_since_epoch": first_ns},
                "duration": {"nanoseconds": self._last_ns - first_ns},
                "message_count": self._counts.total(),
            }

        topics = [
            {
                "topic_metadata": {"name": name, "type": kind, "serialization_format": "cdr"}
                | {"offered_qos_profiles": qos},
                "message_count": self._counts[name],
            }
            for name, (_, kind, qos) in self._channels.items()
        ]
        return {
            "version": _METADATA_VERSION,
            "storage_identifier": "mcap",
            **span(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self.file.name],
            "files": [{"path": self.file.name, **span()}],
        }
