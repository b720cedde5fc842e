"""ROS 1 bags (http://wiki.ros.org/Bags/Format/2.0)."""

import struct
from collections.abc import Iterator

from preact_nav_core.recordings.storage.base import (
    ChunkedFile,
    DamagedError,
    Message,
    Topic,
    decompressed,
    ros2_spelling,
)

MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _BAG_HEADER, _CHUNK, _CONNECTION = b"\2", b"\3", b"\5", b"\7"
_LENGTH = struct.Struct("<I")
_FAULTS = (DamagedError, struct.error, KeyError, UnicodeDecodeError)

Attributes = dict[bytes, bytes]


class Ros1File(ChunkedFile):
    def messages(self) -> Iterator[Message]:
        offset, lost, index_at = len(MAGIC), 0, 0
        try:
            while offset < self._size:
                fields, start, end = self._head(offset)
                if fields[b"op"] == _BAG_HEADER:
                    index_at = int.from_bytes(fields[b"index_pos"], "little")
                elif fields[b"op"] in (_CHUNK, _CONNECTION, _MESSAGE):
                    try:
                        yield from self._top_record(fields, offset, start, end)
                    except _FAULTS:
                        lost += end <= self._size
                offset = end
        except _FAULTS:
            pass
        self._warn_lost_chunks(lost)
        # The index follows the last message, and is written when the bag is closed.
        if not 0 < index_at <= min(offset, self._size):
            self._warn_cut_short(f"its records end at byte {min(offset, self._size)} of {self._size}")

    def _head(self, offset: int) -> tuple[Attributes, int, int]:
        length = _LENGTH.unpack(self._bytes(offset, _LENGTH.size))[0]
        fields, start, end = _record(self._bytes(offset, length + 2 * _LENGTH.size), 0)
        return fields, offset + start, offset + end

    def _top_record(self, fields: Attributes, offset: int, start: int, end: int) -> Iterator[Message]:
        if fields[b"op"] != _CHUNK:
            return self._records(self._bytes(offset, end - offset), 0, offset)
        if fields[b"compression"] == b"none":
            return self._records(self._bytes(start, end - start), 0, start)
        return self._records(self._unpacked_chunk(offset), offset, 0)

    def _records(self, records: memoryview, chunk: int, origin: int) -> Iterator[Message]:
        end = 0
        while end < len(records):
            fields, start, end = _record(records, end)
            if end > len(records):
                raise DamagedError
            key = _LENGTH.unpack(fields[b"conn"])[0]
            if fields[b"op"] == _CONNECTION:
                kind = _fields(records[start:end])[b"type"].decode()
                self.topics[key] = Topic(fields[b"topic"].decode(), ros2_spelling(kind), "ros1")
            else:
                seconds, nanoseconds = struct.unpack("<II", fields[b"time"])
                place = (chunk, origin + start, end - start)
                yield Message(self.topics[key], seconds * 10**9 + nanoseconds, records[start:end], place)

    def _unpacked_chunk(self, offset: int) -> memoryview:
        fields, start, end = self._head(offset)
        size = _LENGTH.unpack(fields[b"size"])[0]
        records = decompressed(fields[b"compression"].decode(), self._bytes(start, end - start), size)
        if end <= self._size and len(records) != size:
            raise DamagedError
        return records


def _record(data: memoryview, offset: int) -> tuple[Attributes, int, int]:
    """A record's header, and where its data starts and ends."""
    header_end = offset + _LENGTH.size + _LENGTH.unpack_from(data, offset)[0]
    start = header_end + _LENGTH.size
    end = start + _LENGTH.unpack_from(data, header_end)[0]
    return _fields(data[offset + _LENGTH.size : header_end]), start, end


def _fields(header: memoryview) -> Attributes:
    fields, end = {}, 0
    while end < len(header):
        start = end + _LENGTH.size
        end = start + _LENGTH.unpack_from(header, end)[0]
        name, equals, value = bytes(header[start:end]).partition(b"=")
        if not equals:
            raise DamagedError
        fields[name] = value
    return fields
