"""What the containers share."""

import bz2
import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import lz4.frame
import zstandard

from preact_nav_core.errors import PreactError

MAX_RECORD_BYTES = 1 << 30

Location = tuple[int, ...]  # where a container finds a message again


class Topic(NamedTuple):
    name: str
    type: str  # as ROS 2 spells it: sensor_msgs/msg/Image
    encoding: str  # cdr or ros1, if it is a ROS message


class Message(NamedTuple):
    topic: Topic
    logged_ns: int
    data: memoryview
    place: Location


class DamagedError(Exception):
    """Bytes that are not what the format says."""


class Container(ABC):
    """One file, opened to read only. `topics` and `warnings` fill as `messages` runs."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self.topics: dict[int, Topic] = {}
        self.warnings: list[str] = []

    @abstractmethod
    def messages(self) -> Iterator[Message]:
        """In the order they are stored."""

    @abstractmethod
    def read(self, place: Location) -> memoryview: ...

    def _warn_cut_short(self, detail: str) -> None:
        self.warnings.append(
            f"{self.name} is cut short or damaged ({detail}), as after a power loss. Only its intact part was read."
        )


class ChunkedFile(Container):
    """MCAP and ROS 1 bags. A place is (offset of a compressed chunk or 0, start in that chunk or the file, length)."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._size = os.fstat(self._descriptor).st_size
        self._last_chunk = 0, memoryview(b"")

    def read(self, place: Location) -> memoryview:
        chunk, start, length = place
        if not chunk:
            return self._bytes(start, length)
        if self._last_chunk[0] != chunk:
            self._last_chunk = chunk, self._unpacked_chunk(chunk)
        return self._last_chunk[1][start : start + length]

    @abstractmethod
    def _unpacked_chunk(self, offset: int) -> memoryview: ...

    def _bytes(self, offset: int, length: int) -> memoryview:
        """Fewer than asked where the file ends."""
        length = max(min(length, self._size - offset), 0)
        if length > MAX_RECORD_BYTES:
            raise DamagedError(f"a record of {length} bytes, over the limit of {MAX_RECORD_BYTES}")
        return memoryview(os.pread(self._descriptor, length, min(offset, self._size)))

    def _warn_lost_chunks(self, count: int) -> None:
        if count:
            self.warnings.append(f"{self.name} has {count} damaged chunk(s), whose messages are lost.")


def decompressed(codec: str, data: memoryview, size: int) -> memoryview:
    """At most `size` bytes. A stream that was cut short gives what it can."""
    if size > MAX_RECORD_BYTES:
        raise DamagedError(f"a chunk of {size} bytes")
    try:
        if codec == "zstd":
            return memoryview(zstandard.ZstdDecompressor().stream_reader(data).read(size))
        if codec in ("lz4", "bz2"):
            stream = lz4.frame.LZ4FrameDecompressor() if codec == "lz4" else bz2.BZ2Decompressor()
            return memoryview(stream.decompress(bytes(data), size))
    except (zstandard.ZstdError, RuntimeError, OSError) as error:
        raise DamagedError(str(error)) from error
    raise PreactError(f"The bag's compression {codec[:20]!r} is not supported. Record with zstd, lz4, bz2 or none.")


def ros2_spelling(kind: str) -> str:
    return kind.replace("/", "/msg/") if kind.count("/") == 1 else kind
